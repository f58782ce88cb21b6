//! Knows which instance fields are written only while their object is constructed, `final` or not.
//!
//! Stores cost nothing extra. Instead, every way to store passes here once beforehand: a `putfield` when it is linked,
//! reflection and `Unsafe` when they ask for the field's offset, and natives as they store.

use cortado_classfile::{FieldFlags, Instruction};

use super::constant_pool::STRICT_FINALS_VERSION;
use super::{Change, ClassRef, FieldRef, MethodRef};
use crate::Vm;

impl ClassRef {
    /// Old class files may store to a static final field from any of its class's methods.
    pub(crate) fn reassigns_finals(self) -> bool {
        *self.reassigns_finals.get_or_init(|| {
            let file = self.class_file();
            let names_final = |index| {
                let member = file.pool().field_ref(index).ok();
                member.and_then(|it| self.find_field(it.name, it.descriptor)).is_some_and(|field| field.is_final())
            };
            let bodies = file.methods().filter(|method| method.name() != "<clinit>").filter_map(|method| method.code());
            let mut instructions = bodies.flat_map(|code| code.instructions().flatten());
            file.version().major < STRICT_FINALS_VERSION
                && instructions.any(|it| matches!(it.instruction, Instruction::PutStatic(index) if names_final(index)))
        })
    }
}

impl Vm {
    /// Whether no code has ever seen the field of an object change, nor can before [`Vm::field_may_change`] is called.
    pub fn is_written_once(&self, field: FieldRef) -> bool {
        // The collector clears a reference's referent.
        let changes_anyway = field.flags.intersects(FieldFlags::STATIC | FieldFlags::VOLATILE)
            || field.class.name == "java/lang/ref/Reference";
        if changes_anyway || field.may_change.get() {
            return false;
        }
        self.constructors_of(field.class).is_some_and(|constructors| {
            let mut stores = constructors.iter().flat_map(|(_, summary)| summary.stores.values());
            stores.all(|store| store.field != field || store.is_private)
        })
    }

    /// The field's offset, for Java code that may store there at any time.
    pub fn expose_offset(&self, field: FieldRef) -> i64 {
        self.field_may_change(field);
        field.offset.into()
    }

    /// Must be called before anything but a constructor of its class stores to an instance field. Moves no object.
    #[inline]
    pub fn field_may_change(&self, field: FieldRef) {
        if !field.may_change.replace(true) {
            if field.class.group().is_some_and(|group| group.child_in(field).is_some()) {
                self.stop_inlining(field.class, "a child may be replaced");
            }
            self.classes_changed(Change::FieldOpened(field));
        }
    }
}

/// Whether a `putfield` in `method`, of the constant at `index`, is among those that [`Vm::is_written_once`] looks at.
pub(super) fn is_constructors_store(method: MethodRef, index: u16, field: FieldRef) -> bool {
    let file = method.class.class_file();
    method.class == field.class
        && method.is_constructor()
        && file.pool().field_ref(index).is_ok_and(|named| named.class == file.name())
}
