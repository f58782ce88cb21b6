//! Conversions between Java values and Rust types, for arguments, results and fields.

use cortado_classfile::Kind;
use cortado_heap::Ref;

use crate::classes::Implicit;
use crate::values::Word;
use crate::{ClassRef, JavaResult, Obj, Value, Vm};

/// A Java value that stays right when objects move: a number, `Option<Obj>`, `Option<ClassRef>` or [`Unused`].
pub trait Held {
    const KIND: Option<Kind> = Some(Kind::Reference);

    /// Moves no object.
    fn hold(vm: &Vm, word: u64) -> Self;
}

/// A word on its way from a native to its caller. No other crate can make or read one.
pub struct Returned(pub(crate) u64);

/// A Rust type that a Java value converts to. Where the type has no room for null, that throws `NullPointerException`.
pub trait FromJava: Sized {
    /// A number, `Option<Obj>` or `Option<ClassRef>`.
    type Held: Held;
    const KIND: Option<Kind> = <Self::Held as Held>::KIND;

    fn from_java(vm: &Vm, held: Self::Held) -> JavaResult<Self>;
}

/// A Rust type that converts to a Java value, which may allocate.
pub trait ToJava {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value>;

    /// The same, without the cost of another handle.
    #[doc(hidden)]
    fn to_result(&self, vm: &Vm) -> JavaResult<Returned> {
        Ok(Returned(self.to_value(vm)?.word()))
    }
}

/// The arguments of a call from Rust, the receiver first.
pub type Arguments<'a> = &'a [&'a dyn ToJava];

impl Value {
    /// # Panics
    /// If a `T` is of another kind.
    pub fn to<T: FromJava>(&self, vm: &Vm) -> JavaResult<T> {
        assert!(T::KIND.is_none() || T::KIND == self.kind(), "{self:?} is of another kind");
        T::from_java(vm, Held::hold(vm, self.word()))
    }
}

/// A reference that a native has no use for.
pub struct Unused;

/// Converts to `null`.
pub struct Null;

macro_rules! held_as_they_are {
    ($($type:ty: $kind:expr, |$word:pat_param| $value:expr;)*) => {$(
        impl Held for $type {
            const KIND: Option<Kind> = $kind;

            #[inline]
            fn hold(_: &Vm, $word: u64) -> Self {
                $value
            }
        }

        impl FromJava for $type {
            type Held = Self;

            #[inline]
            fn from_java(_: &Vm, held: Self) -> JavaResult<Self> {
                Ok(held)
            }
        }
    )*};
}
held_as_they_are! {
    (): None, |_| {};
    Unused: Some(Kind::Reference), |_| Unused;
}

macro_rules! numbers {
    ($($type:ty: $kind:ident),*) => {$(
        held_as_they_are!($type: Some(Kind::$kind), |word| Word::from_word(word););

        impl ToJava for $type {
            fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
                Ok(Value::from_word(vm, Some(Kind::$kind), self.to_word()))
            }

            #[inline]
            fn to_result(&self, _: &Vm) -> JavaResult<Returned> {
                Ok(Returned(self.to_word()))
            }
        }
    )*};
}
numbers!(bool: Int, i8: Int, u16: Int, i16: Int, i32: Int, i64: Long, f32: Float, f64: Double);

impl Held for Option<Obj> {
    #[inline]
    fn hold(vm: &Vm, word: u64) -> Self {
        vm.handle(Ref::from_word(word))
    }
}

impl Held for Option<ClassRef> {
    #[inline]
    fn hold(vm: &Vm, word: u64) -> Self {
        Ref::from_word(word).non_null().map(|mirror| vm.class_mirrored_at(mirror).expect("a java.lang.Class"))
    }
}

impl FromJava for Obj {
    type Held = Option<Obj>;

    #[inline]
    fn from_java(vm: &Vm, object: Option<Obj>) -> JavaResult<Self> {
        object.ok_or_else(|| vm.throw_implicit(Implicit::NullPointer))
    }
}

/// From a `java.lang.Class`.
impl FromJava for ClassRef {
    type Held = Option<ClassRef>;

    #[inline]
    fn from_java(vm: &Vm, class: Option<ClassRef>) -> JavaResult<Self> {
        class.ok_or_else(|| vm.throw_implicit(Implicit::NullPointer))
    }
}

/// An unpaired surrogate becomes U+FFFD.
impl FromJava for String {
    type Held = Option<Obj>;

    fn from_java(vm: &Vm, string: Option<Obj>) -> JavaResult<Self> {
        Ok(vm.string_text(&Obj::from_java(vm, string)?))
    }
}

impl<T: FromJava<Held = Option<Referent>>, Referent> FromJava for Option<T>
where
    Option<Referent>: Held,
{
    type Held = Option<Referent>;

    #[inline]
    fn from_java(vm: &Vm, held: Self::Held) -> JavaResult<Self> {
        held.is_some().then(|| T::from_java(vm, held)).transpose()
    }
}

impl ToJava for Null {
    fn to_value(&self, _: &Vm) -> JavaResult<Value> {
        Ok(Value::Object(None))
    }
}

impl ToJava for () {
    fn to_value(&self, _: &Vm) -> JavaResult<Value> {
        Ok(Value::Void)
    }
}

impl ToJava for Value {
    fn to_value(&self, _: &Vm) -> JavaResult<Value> {
        Ok(self.clone())
    }
}

impl ToJava for Obj {
    fn to_value(&self, _: &Vm) -> JavaResult<Value> {
        Ok(Value::Object(Some(self.clone())))
    }

    #[inline]
    fn to_result(&self, _: &Vm) -> JavaResult<Returned> {
        Ok(Returned(self.raw().to_word()))
    }
}

impl ToJava for ClassRef {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        Ok(Value::Object(Some(vm.mirror(*self)?)))
    }
}

impl ToJava for str {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        Ok(Value::Object(Some(vm.new_string(self)?)))
    }
}

impl ToJava for String {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        self.as_str().to_value(vm)
    }
}

impl<T: ToJava + ?Sized> ToJava for &T {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        (**self).to_value(vm)
    }
}

/// `None` is null.
impl<T: ToJava> ToJava for Option<T> {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        self.as_ref().map_or(Ok(Value::Object(None)), |value| value.to_value(vm))
    }

    #[inline]
    fn to_result(&self, vm: &Vm) -> JavaResult<Returned> {
        self.as_ref().map_or(Ok(Returned(0)), |value| value.to_result(vm))
    }
}

impl<T: ToJava> ToJava for JavaResult<T> {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        self.as_ref().map_err(Clone::clone)?.to_value(vm)
    }

    #[inline]
    fn to_result(&self, vm: &Vm) -> JavaResult<Returned> {
        self.as_ref().map_err(Clone::clone)?.to_result(vm)
    }
}
