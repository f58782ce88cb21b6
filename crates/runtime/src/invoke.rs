//! Calling a method, whichever way it runs now.

use cortado_classfile::Kind;
use smallvec::SmallVec;

use crate::classes::LinkError;
use crate::interpreter::Body;
use crate::natives::{Form, LeafFn, NativeFn};
use crate::perm::Perm;
use crate::threads::Activation;
use crate::{ClassRef, FromJava, JavaResult, MethodRef, Obj, ToJava, Value, Vm, jit};

/// One in this many of the interpreter's calls of a method comes to [`Vm::route`], which asks the JIT about it.
const CALL_SAMPLING_PERIOD: u32 = 128;

/// The arguments of a call from Rust, the receiver first.
pub type Arguments<'a> = &'a [&'a dyn ToJava];

#[derive(Clone, Copy)]
pub(crate) enum Route {
    Interpreted(Perm<Body>),
    Native,
    Compiled(jit::Entry),
}

impl Vm {
    /// The method's body, if it may be called with no frame on record, because nothing will look for one.
    #[inline]
    pub(crate) fn leaf_of(&self, method: MethodRef) -> Option<LeafFn> {
        let Form::Leaf(function) = method.native?.0 else { return None };
        (!method.is_synchronized() && !self.is_watched()).then_some(function)
    }

    /// Counts a call and says how to make it. Unless it fails it moves no object, so the arguments need no roots.
    #[inline]
    pub(crate) fn route(&self, method: MethodRef) -> JavaResult<Route> {
        if method.native.is_some() {
            return Ok(Route::Native);
        }
        if !method.has_code() {
            return Err(self.raise(LinkError::NoBody(method)));
        }
        method.profile.invocations.bump();
        if let Some(entry) = jit::entry_for(self, method) {
            return Ok(Route::Compiled(entry));
        }
        let body = self.body_of(method)?;
        method.interpreted.sample_calls(if self.options.stress.compile { 2 } else { CALL_SAMPLING_PERIOD });
        Ok(Route::Interpreted(body))
    }

    #[inline]
    pub(crate) fn follow(&self, route: Route, method: MethodRef, arguments: &[u64]) -> JavaResult<u64> {
        match route {
            Route::Interpreted(body) => self.interpret(body, arguments),
            Route::Compiled(entry) => jit::call(self, entry, method, arguments),
            Route::Native => self.with_activation(Activation::Native(method), || {
                let native = method.native.expect("the route is this method's");
                if method.is_synchronized() {
                    return self.call_synchronized_native(native, method, arguments);
                }
                native.call(self, method, arguments)
            }),
        }
    }

    #[cold]
    fn call_synchronized_native(&self, native: NativeFn, method: MethodRef, arguments: &[u64]) -> JavaResult<u64> {
        let values = self.argument_values(method, arguments);
        let lock = match values.first() {
            Some(Value::Object(Some(receiver))) if !method.is_static() => receiver.clone(),
            _ => self.mirror(method.class)?,
        };
        self.synchronized(&lock, || native.call(self, method, &words_of(&values)))
    }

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
        self.follow(self.route(method)?, method, words)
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

fn words_of(values: &[Value]) -> SmallVec<[u64; 8]> {
    let words = |value: &Value| std::iter::repeat_n(value.word(), value.kind().map_or(0, Kind::words).into());
    values.iter().flat_map(words).collect()
}
