//! Calling a method from Rust.

use cortado_classfile::Kind;
use smallvec::SmallVec;

use crate::values::words_of;
use crate::{Arguments, ClassRef, FromJava, JavaResult, MethodRef, Obj, ToJava, Value, Vm};

impl Vm {
    /// Puts the arguments of a call of `method` where a collection cannot lose them.
    pub(crate) fn argument_values(&self, method: MethodRef, mut words: &[u64]) -> Vec<Value> {
        let next = |kind: Kind| {
            let value = Value::from_word(self, Some(kind), words[0]);
            words = &words[kind.words().into()..];
            value
        };
        method.argument_kinds().map(next).collect()
    }

    /// Runs exactly `method`, whose class is initialised, on the words that the bytecode would push.
    #[inline]
    pub(crate) fn call_with_words(&self, method: MethodRef, words: &[u64]) -> JavaResult<u64> {
        assert_eq!(words.len(), usize::from(method.argument_words), "the arguments of {method}");
        self.run_method(method, words)
    }

    /// Runs exactly `method`. If it is static, its class is initialised first.
    pub fn call_with_values(&self, method: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
        assert!(method.argument_kinds().map(Some).eq(arguments.iter().map(Value::kind)), "the arguments of {method}");
        if method.is_static() {
            self.initialise(method.class)?;
        }
        Ok(Value::from_word(self, method.result, self.call_with_words(method, &words_of(arguments))?))
    }

    /// Like [`Vm::call_with_values`], with conversions. A result type of `()` drops any result.
    pub fn call<T: FromJava>(&self, method: MethodRef, arguments: Arguments<'_>) -> JavaResult<T> {
        assert!(T::KIND.is_none() || T::KIND == method.result, "the result of {method}");
        let values = arguments.iter().map(|argument| argument.to_value(self)).collect::<JavaResult<Vec<_>>>()?;
        self.call_with_values(method, &values)?.to(self)
    }

    /// Calls a static method of a class that the boot loader finds.
    pub fn call_static<T: FromJava>(
        &self,
        class: &str,
        name: &str,
        descriptor: &str,
        arguments: Arguments<'_>,
    ) -> JavaResult<T> {
        self.call(self.method(self.boot_class(class)?, name, descriptor)?, arguments)
    }

    /// Calls a method of the library, or whatever overrides it in the receiver's class. `arguments` leaves the receiver out.
    pub fn call_virtual<T: FromJava>(
        &self,
        receiver: &Obj,
        name: &str,
        descriptor: &str,
        arguments: Arguments<'_>,
    ) -> JavaResult<T> {
        // A subclass may have a static or private method of the same name and type, which overrides nothing.
        let class = receiver.class();
        let senior = class.ancestors().filter_map(|class| self.find_declared_method(class, name, descriptor)).last();
        let resolved = senior.map_or_else(|| self.method(class, name, descriptor), Ok)?;
        let selected = self.select(class, resolved).map_err(|error| self.raise(error))?;
        self.call(selected, &with_receiver(receiver, arguments))
    }

    /// `new class(arguments)`, by the constructor with this descriptor.
    pub fn construct(&self, class: ClassRef, descriptor: &str, arguments: Arguments<'_>) -> JavaResult<Obj> {
        let constructor = self.method(class, "<init>", descriptor)?;
        let object = self.new_instance(class)?;
        self.call::<()>(constructor, &with_receiver(&object, arguments))?;
        Ok(object)
    }
}

fn with_receiver<'a>(receiver: &'a Obj, arguments: Arguments<'a>) -> SmallVec<[&'a dyn ToJava; 8]> {
    std::iter::once(receiver as &dyn ToJava).chain(arguments.iter().copied()).collect()
}
