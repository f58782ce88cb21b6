//! Moves between registers, fields, statics and array elements.

use cortado_heap::Ref;
use cortado_heap::layout::array_base;

use super::slow_path;
use crate::Vm;
use crate::classes::ClassRef;
use crate::classes::Implicit;
use crate::interpreter::cursor::Cursor;
use crate::objects::Stored;

/// `r0 = r1`
pub fn copy(at: Cursor, vm: &Vm) -> Cursor {
    at.produce(at.get::<u64>(1)).run(vm)
}

/// `r0 = data`
pub fn constant(at: Cursor, vm: &Vm) -> Cursor {
    at.produce(at.op().data).run(vm)
}

/// Moves the top `r2` of the `r1` words that start at `r0` underneath the others, for `swap` and the `dup_x` family.
pub fn rotate(at: Cursor, vm: &Vm) -> Cursor {
    let [first, count, moved, ..] = at.op().r;
    for _ in 0..moved {
        let mut carried = at.register(first + count - 1);
        for register in first..first + count {
            let displaced = at.register(register);
            at.set_register(register, carried);
            carried = displaced;
        }
    }
    at.next().run(vm)
}

/// `r0 = r1.field` at offset `imm`
pub fn get_field<T: Stored>(at: Cursor, vm: &Vm) -> Cursor {
    let Some(object) = at.get::<Ref>(1).non_null() else { return null_pointer(at, vm) };
    at.produce(at.load::<T>(object, at.op().imm as u32)).run(vm)
}

/// `r1.field = r0` at offset `imm`
pub fn put_field<T: Stored>(at: Cursor, vm: &Vm) -> Cursor {
    let Some(object) = at.get::<Ref>(1).non_null() else { return null_pointer(at, vm) };
    at.store(vm, object, at.op().imm as u32, at.get::<T>(0));
    at.next().run(vm)
}

/// `r0 = *imm`, for static fields and constant objects
pub fn get_static<T: Stored>(at: Cursor, vm: &Vm) -> Cursor {
    at.produce(at.load::<T>(Ref::NULL, at.op().imm as u32)).run(vm)
}

/// `*imm = r0`
pub fn put_static<T: Stored>(at: Cursor, vm: &Vm) -> Cursor {
    at.store(vm, Ref::NULL, at.op().imm as u32, at.get::<T>(0));
    at.next().run(vm)
}

/// `r0 = r1.length`
pub fn array_length(at: Cursor, vm: &Vm) -> Cursor {
    let Some(array) = at.get::<Ref>(1).non_null() else { return null_pointer(at, vm) };
    at.produce(array.array_length() as i32).run(vm)
}

/// The array `r1`, and the offset of its element `r2`, if that exists.
#[inline(always)]
pub(super) fn element<T>(at: Cursor) -> Option<(Ref, u32)> {
    let (array, index) = (at.get::<Ref>(1).non_null()?, at.get::<i32>(2) as u32);
    let size = size_of::<T>() as u32;
    (index < array.array_length()).then(|| (array, array_base(size) + index * size))
}

/// `r0 = r1[r2]`
pub fn load_element<T: Stored>(at: Cursor, vm: &Vm) -> Cursor {
    let Some((array, offset)) = element::<T>(at) else { return no_such_element(at, vm) };
    at.produce(at.load::<T>(array, offset)).run(vm)
}

/// `r1[r2] = r0`
pub fn store_element<T: Stored>(at: Cursor, vm: &Vm) -> Cursor {
    let Some((array, offset)) = element::<T>(at) else { return no_such_element(at, vm) };
    at.store(vm, array, offset, at.get::<T>(0));
    at.next().run(vm)
}

/// `bastore`, which keeps one bit in a `boolean[]`, whose hub is `imm`, and eight in a `byte[]`.
pub fn store_byte_element(at: Cursor, vm: &Vm) -> Cursor {
    let Some((array, offset)) = element::<u8>(at) else { return no_such_element(at, vm) };
    let mask = if array.hub_address() == at.op().imm as u32 { 1 } else { u8::MAX };
    at.store(vm, array, offset, at.get::<u8>(0) & mask);
    at.next().run(vm)
}

/// `aastore`
pub fn store_reference_element(at: Cursor, vm: &Vm) -> Cursor {
    let Some((array, offset)) = element::<Ref>(at) else { return no_such_element(at, vm) };
    let value = at.get::<Ref>(0);
    if !value.is_null() && !crate::classes::is_known_element(value.hub(), array.hub()) {
        return check_and_store_reference(at, vm);
    }
    at.store(vm, array, offset, value);
    at.next().run(vm)
}

slow_path! {
    fn check_and_store_reference(at, vm) {
        let (array, offset) = element::<Ref>(at).expect("the fast path checked the index");
        let value = at.get::<Ref>(0);
        let class = ClassRef::of(value);
        if !ClassRef::of(array).component.is_some_and(|component| class.is_subtype_of(component)) {
            return Err(vm.throw_implicit(Implicit::ArrayStore(class)));
        }
        at.store(vm, array, offset, value);
        Ok(at.next())
    }
}

slow_path! {
    #[cold]
    fn no_such_element(at, vm) {
        Err(vm.throw_implicit(match at.get::<Ref>(1).non_null() {
            Some(array) => Implicit::IndexOutOfBounds { index: at.get(2), length: array.array_length() as i32 },
            None => Implicit::NullPointer,
        }))
    }
}

slow_path! {
    #[cold]
    pub fn null_pointer(at, vm) {
        Err(vm.throw_implicit(Implicit::NullPointer))
    }
}
