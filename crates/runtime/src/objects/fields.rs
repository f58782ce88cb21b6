//! Reading and writing fields from Rust.
//!
//! Using a field with an object that lacks it, or as another type, is a bug in the caller, and panics.

use cortado_classfile::{Kind, Primitive};
use cortado_heap::Ref;

use super::{Held, Stored};
use crate::values::Word;
use crate::{FieldRef, FromJava, JavaResult, Obj, ToJava, Value, Vm};

/// Evaluates `$body` with `$T` as the Rust type that stores a primitive, or a reference for `None`.
macro_rules! with_stored_type {
    ($primitive:expr, $T:ident => $body:expr) => {
        with_stored_type!(@arms $primitive, $T, $body, Boolean bool, Byte i8, Char u16, Short i16, Int i32, Float f32, Long i64, Double f64)
    };
    (@arms $primitive:expr, $T:ident, $body:expr, $($name:ident $type:ty),*) => {
        match $primitive {
            $(Some(Primitive::$name) => { type $T = $type; $body })*
            None => { type $T = Ref; $body }
        }
    };
}

impl Vm {
    /// Reads the word of the primitive, or for `None` the reference, at `offset` from `base`.
    ///
    /// # Safety
    /// As for [`Stored::load`].
    #[inline]
    pub(crate) unsafe fn load_word(&self, primitive: Option<Primitive>, base: Ref, offset: u32) -> u64 {
        self.show_read_at(base, offset);
        // SAFETY: the caller's promise.
        with_stored_type!(primitive, T => Word::to_word(unsafe { <T as Stored>::load(base, offset) }))
    }

    /// The reverse of [`Vm::load_word`], with the write barrier.
    ///
    /// # Safety
    /// As for [`Stored::store`].
    #[inline]
    pub(crate) unsafe fn store_word(&self, primitive: Option<Primitive>, base: Ref, offset: u32, word: u64) {
        if self.is_watched() && primitive.is_none() {
            // SAFETY: the caller's promise.
            unsafe { self.show_store_at(base, offset, Word::from_word(word)) };
        }
        // SAFETY: the caller's promise.
        with_stored_type!(primitive, T => unsafe { Stored::store(<T as Word>::from_word(word), &self.barrier, base, offset) })
    }

    /// `object` is `None` for a static field, whose class is not initialised by this.
    pub fn field_value(&self, object: Option<&Obj>, field: FieldRef) -> Value {
        // SAFETY: `base_of` checks that the field is there.
        let word = unsafe { self.load_word(field.primitive(), base_of(object, field), field.offset) };
        Value::from_word(self, Some(field.kind()), word)
    }

    pub fn set_field_value(&self, object: Option<&Obj>, field: FieldRef, value: &Value) {
        check_kind(field, value.kind());
        self.field_may_change(field);
        // SAFETY: `base_of` checks that the field is there.
        unsafe { self.store_word(field.primitive(), base_of(object, field), field.offset, value.word()) }
    }

    /// Like [`Vm::field_value`], with a conversion.
    pub fn get_field<T: FromJava>(&self, object: Option<&Obj>, field: FieldRef) -> JavaResult<T> {
        check_kind(field, T::KIND);
        // SAFETY: `base_of` checks that the field is there.
        let word = unsafe { self.load_word(field.primitive(), base_of(object, field), field.offset) };
        T::from_java(self, Held::hold(self, word))
    }

    pub fn set_field(&self, object: Option<&Obj>, field: FieldRef, value: impl ToJava) -> JavaResult<()> {
        self.set_field_value(object, field, &value.to_value(self)?);
        Ok(())
    }

    /// Reads an instance field by name, from the most senior class that has one: a subclass cannot hide the library's.
    pub fn get<T: FromJava>(&self, object: &Obj, name: &str) -> JavaResult<T> {
        self.get_field(Some(object), self.field(object.class(), name)?)
    }

    /// Writes the field that [`Vm::get`] reads.
    pub fn set(&self, object: &Obj, name: &str, value: impl ToJava) -> JavaResult<()> {
        self.set_field(Some(object), self.field(object.class(), name)?, value)
    }

    /// Reads a static field of a class that the boot loader finds, and initialises the class first.
    pub fn get_static<T: FromJava>(&self, class: &str, name: &str) -> JavaResult<T> {
        self.get_field(None, self.initialised_static(class, name)?)
    }

    pub fn set_static(&self, class: &str, name: &str, value: impl ToJava) -> JavaResult<()> {
        self.set_field(None, self.initialised_static(class, name)?, value)
    }

    fn initialised_static(&self, class: &str, name: &str) -> JavaResult<FieldRef> {
        let field = self.field(self.boot_class(class)?, name)?;
        self.initialise(field.class)?;
        Ok(field)
    }
}

fn base_of(object: Option<&Obj>, field: FieldRef) -> Ref {
    if field.is_static() {
        return Ref::NULL;
    }
    object.filter(|object| object.is_instance_of(field.class)).unwrap_or_else(|| panic!("no {field} here")).raw()
}

fn check_kind(field: FieldRef, kind: Option<Kind>) {
    assert_eq!(kind, Some(field.kind()), "the type of {field}");
}
