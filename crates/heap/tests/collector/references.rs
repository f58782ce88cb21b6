//! Soft, weak and phantom references.

use cortado_heap::{Cause, Hub, OutOfMemory, Ref};

use crate::vm::{KIB, MIB, Vm, get};

/// Pushes a referent and then a reference to it.
fn push_pair(vm: &mut Vm, class: &Hub) {
    let referent = vm.push(vm.classes.node, 0);
    let reference = vm.try_wrap(class, vm.stack[referent]).unwrap();
    vm.stack.push(reference);
}

#[test]
fn a_weak_or_phantom_reference_follows_its_referent_until_that_dies() {
    for collections_while_reachable in 0..5 {
        let mut vm = Vm::new(8 * MIB);
        let classes = vm.classes;
        for class in [classes.weak, classes.phantom] {
            vm.stack.clear();
            push_pair(&mut vm, class);
            vm.churn(collections_while_reachable);
            assert_eq!(get(vm.stack[1], 0), vm.stack[0]);
            assert!(!vm.heap.has_cleared_references());

            let referent = std::mem::take(&mut vm.stack[0]);
            if vm.is_young(referent) {
                vm.churn(1)
            } else {
                vm.collect(Cause::Requested)
            }
            assert_eq!(get(vm.stack[1], 0), Ref::NULL);
            vm.collect(Cause::Requested);
            assert_eq!(vm.heap.pop_cleared_reference(), Some(vm.stack[1]));
            assert_eq!(vm.heap.pop_cleared_reference(), None);
        }
    }
}

#[test]
fn a_cleared_reference_stays_alive_until_it_is_taken_and_a_dead_one_is_never_listed() {
    let mut vm = Vm::new(8 * MIB);
    let classes = vm.classes;
    push_pair(&mut vm, classes.weak);
    push_pair(&mut vm, classes.weak);
    vm.stack = vec![vm.stack[1]];
    vm.churn(1);
    let hash = vm.heap.identity_hash(vm.stack.pop().unwrap());
    vm.churn(1);
    vm.collect(Cause::Requested);
    assert_eq!(vm.heap.pop_cleared_reference().unwrap().assigned_hash(), Some(hash));
    assert_eq!(vm.heap.pop_cleared_reference(), None);
}

#[test]
fn a_soft_referent_also_keeps_weak_references_to_it() {
    let mut vm = Vm::new(8 * MIB);
    let classes = vm.classes;
    push_pair(&mut vm, classes.weak);
    vm.stack[0] = vm.try_wrap(classes.soft, vm.stack[0]).unwrap();
    vm.churn(4);
    vm.collect(Cause::Requested);
    assert!(!get(vm.stack[0], 0).is_null());
    assert_eq!(get(vm.stack[0], 0), get(vm.stack[1], 0));
    vm.collect(Cause::LastResort);
    assert_eq!([get(vm.stack[0], 0), get(vm.stack[1], 0)], [Ref::NULL; 2]);
}

#[test]
fn soft_references_are_cleared_rather_than_fail() -> Result<(), OutOfMemory> {
    let mut vm = Vm::new(8 * MIB);
    vm.stack = vec![Ref::NULL];
    for _ in 0..300 {
        let array = vm.try_allocate(vm.classes.bytes, 100 * KIB)?;
        let soft = vm.try_wrap(vm.classes.soft, array)?;
        vm.try_keep(soft)?;
    }
    let cleared = vm.kept().filter(|&soft| get(soft, 0).is_null()).count();
    assert!(cleared > 200);
    assert_eq!(std::iter::from_fn(|| vm.heap.pop_cleared_reference()).count(), cleared);
    Ok(())
}
