//! Conversions between Java values and Rust types, for arguments, results and fields.

use cortado_classfile::Kind;
use cortado_heap::Ref;

use super::Word;
use crate::exceptions::Implicit;
use crate::{ClassRef, JavaResult, Obj, Vm};

/// A Java value with its kind. Booleans, bytes, chars and shorts are ints.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Object(Option<Obj>),
}

impl Value {
    pub fn from_word(vm: &Vm, kind: Option<Kind>, word: u64) -> Self {
        match kind {
            None => Value::Void,
            Some(Kind::Int) => Value::Int(Word::from_word(word)),
            Some(Kind::Long) => Value::Long(Word::from_word(word)),
            Some(Kind::Float) => Value::Float(Word::from_word(word)),
            Some(Kind::Double) => Value::Double(Word::from_word(word)),
            Some(Kind::Reference) => Value::Object(vm.handle(Word::from_word(word))),
        }
    }

    pub fn word(&self) -> u64 {
        match *self {
            Value::Void | Value::Object(None) => 0,
            Value::Int(value) => Word::to_word(value),
            Value::Long(value) => Word::to_word(value),
            Value::Float(value) => Word::to_word(value),
            Value::Double(value) => Word::to_word(value),
            Value::Object(Some(ref object)) => Word::to_word(object.raw()),
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Value::Void => None,
            Value::Int(_) => Some(Kind::Int),
            Value::Long(_) => Some(Kind::Long),
            Value::Float(_) => Some(Kind::Float),
            Value::Double(_) => Some(Kind::Double),
            Value::Object(_) => Some(Kind::Reference),
        }
    }
}

/// A Rust type that a Java value converts to. Where the type has no room for null, that throws `NullPointerException`.
pub trait FromJava: Sized {
    const KIND: Option<Kind> = Some(Kind::Reference);

    /// Moves no object unless it fails.
    fn from_word(vm: &Vm, word: u64) -> JavaResult<Self>;
}

/// A Rust type that converts to a Java value, which may allocate.
pub trait ToJava {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value>;

    fn to_word(&self, vm: &Vm) -> JavaResult<u64> {
        Ok(self.to_value(vm)?.word())
    }
}

macro_rules! plain_values {
    ($($type:ty: $kind:ident),*) => {$(
        impl FromJava for $type {
            const KIND: Option<Kind> = Some(Kind::$kind);

            #[inline]
            fn from_word(_: &Vm, word: u64) -> JavaResult<Self> {
                Ok(Word::from_word(word))
            }
        }

        impl ToJava for $type {
            fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
                Ok(Value::from_word(vm, Some(Kind::$kind), Word::to_word(*self)))
            }

            #[inline]
            fn to_word(&self, _: &Vm) -> JavaResult<u64> {
                Ok(Word::to_word(*self))
            }
        }
    )*};
}
plain_values!(bool: Int, i8: Int, u16: Int, i16: Int, i32: Int, i64: Long, f32: Float, f64: Double, Ref: Reference);

impl FromJava for () {
    const KIND: Option<Kind> = None;

    fn from_word(_: &Vm, _: u64) -> JavaResult<()> {
        Ok(())
    }
}

impl FromJava for Obj {
    #[inline]
    fn from_word(vm: &Vm, word: u64) -> JavaResult<Self> {
        vm.non_null(Word::from_word(word))
    }
}

/// From a `java.lang.Class`.
impl FromJava for ClassRef {
    #[inline]
    fn from_word(vm: &Vm, word: u64) -> JavaResult<Self> {
        let mirror =
            <Ref as Word>::from_word(word).non_null().ok_or_else(|| vm.throw_implicit(Implicit::NullPointer))?;
        Ok(vm.mirrored_class(mirror).expect("a java.lang.Class"))
    }
}

/// An unpaired surrogate becomes U+FFFD.
impl FromJava for String {
    fn from_word(vm: &Vm, word: u64) -> JavaResult<Self> {
        Ok(vm.string_text(&Obj::from_word(vm, word)?))
    }
}

impl<T: FromJava> FromJava for Option<T> {
    #[inline]
    fn from_word(vm: &Vm, word: u64) -> JavaResult<Self> {
        const { assert!(matches!(T::KIND, Some(Kind::Reference))) };
        (word as u32 != 0).then(|| T::from_word(vm, word)).transpose()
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
    fn to_word(&self, _: &Vm) -> JavaResult<u64> {
        Ok(Word::to_word(self.raw()))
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
    fn to_word(&self, vm: &Vm) -> JavaResult<u64> {
        self.as_ref().map_or(Ok(0), |value| value.to_word(vm))
    }
}

impl<T: ToJava> ToJava for JavaResult<T> {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        self.as_ref().map_err(Clone::clone)?.to_value(vm)
    }

    #[inline]
    fn to_word(&self, vm: &Vm) -> JavaResult<u64> {
        self.as_ref().map_err(Clone::clone)?.to_word(vm)
    }
}
