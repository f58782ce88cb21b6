//! What field and array ops become in a VM that is [watched](crate::watch). Each reports, and then does as usual.

use cortado_heap::Ref;

use super::memory;
use crate::interpreter::cursor::Cursor;
use crate::interpreter::frames::Stage;
use crate::objects::Stored;
use crate::watch::{Destination, WatchedField};
use crate::{ClassRef, Perm, Vm};

/// `data` is the field's [`WatchedField`].
pub fn get_field<T: Stored>(at: Cursor, vm: &Vm) -> Cursor {
    at.site::<WatchedField>().reads.update(|reads| reads + u64::from(!at.get::<Ref>(1).is_null()));
    memory::get_field::<T>(at, vm)
}

pub fn put_field(at: Cursor, vm: &Vm) -> Cursor {
    show(at, vm, |at| {
        let container = at.get::<Ref>(1).non_null()?;
        // SAFETY: the linker put the address of a `WatchedField` there.
        let field = unsafe { Perm::from_address(at.op().data as usize) };
        Some(Destination::Field { container, field, old: at.load(container, at.op().imm as u32) })
    });
    memory::put_field::<Ref>(at, vm)
}

pub fn put_static(at: Cursor, vm: &Vm) -> Cursor {
    show(at, vm, |_| Some(Destination::Static));
    memory::put_static::<Ref>(at, vm)
}

pub fn store_reference_element(at: Cursor, vm: &Vm) -> Cursor {
    show(at, vm, |at| {
        let ((array, _), value) = (memory::element::<Ref>(at)?, at.get::<Ref>(0).non_null()?);
        ClassRef::of(value).is_subtype_of(ClassRef::of(array).component?).then_some(Destination::Element)
    });
    memory::store_reference_element(at, vm)
}

/// Shows the store of `r0`, unless it is going to throw. The watcher can walk the stack.
#[inline(never)]
fn show(at: Cursor, vm: &Vm, destination: impl FnOnce(Cursor) -> Option<Destination>) {
    if let Some(destination) = destination(at) {
        at.with_frames(vm, Stage::Before, || vm.show_store(destination, at.get(0)));
    }
}
