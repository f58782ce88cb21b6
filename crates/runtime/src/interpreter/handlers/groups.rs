//! The ops that construct a container with inlined children. Each also works once the class has stopped inlining.

use cortado_heap::{Hub, Ref};

use super::{memory, objects, slow_path};
use crate::Vm;
use crate::classes::{ClassRef, renew};
use crate::interpreter::cursor::Cursor;
use crate::values::Word;

/// `r0 = new` object of the hub at `data`, with its children
pub fn new_group(at: Cursor, vm: &Vm) -> Cursor {
    #[inline(never)]
    fn try_allocate(vm: &Vm, class: ClassRef) -> Option<Ref> {
        match class.group() {
            Some(group) => vm.allocate_group(class, group, |hub, length| vm.try_allocate(hub, length).ok_or(())).ok(),
            None => vm.try_allocate(class.hub, 0),
        }
    }
    match try_allocate(vm, ClassRef::of_hub(at.site())) {
        Some(object) => at.produce(object).run(vm),
        None => collect_for_group(at, vm),
    }
}

slow_path! {
    fn collect_for_group(at, vm) {
        let allocated = vm.allocate_as_bytecode(ClassRef::of_hub(at.site()), 0);
        Ok(at.produce(allocated.map_err(|shortage| vm.out_of_memory(shortage))?))
    }
}

/// An allocation in a constructor: `r0 = this.field` at offset `imm`, if the child came with its container.
pub fn take_child(at: Cursor, vm: &Vm) -> Cursor {
    // A deoptimised frame may have lost a `this` that it has no other use for.
    let container = Ref::from_word(at.register(0)).non_null();
    match container.and_then(|container| at.load::<Ref>(container, at.op().imm as u32).non_null()) {
        Some(child) => {
            renew(child);
            at.produce(child).run(vm)
        }
        None if at.site::<Hub>().shape.is_array() => objects::new_array(at, vm),
        None => new_group(at, vm),
    }
}

/// `r1.field = r0` at offset `imm`, where the field should hold that child already.
pub fn put_child(at: Cursor, vm: &Vm) -> Cursor {
    #[inline(never)]
    fn check(at: Cursor, vm: &Vm) {
        if let Some(container) = at.get::<Ref>(1).non_null()
            && at.load::<Ref>(container, at.op().imm as u32) != at.get(0)
        {
            vm.stop_inlining(ClassRef::of(container), "a construction was deoptimised");
        }
    }
    check(at, vm);
    memory::put_field::<Ref>(at, vm)
}
