//! The heap checker catches the mistakes that a VM can make.

use cortado_heap::layout::HUB_OFFSET;
use cortado_heap::{Cause, Config};

use crate::vm::{MIB, Vm, slot_offset};

fn complaint(vm: &mut Vm) -> String {
    vm.check().unwrap_err().to_string()
}

#[test]
fn a_missed_barrier() {
    let mut vm = Vm::new(4 * MIB);
    vm.push(vm.classes.node, 0);
    vm.collect(Cause::Requested);
    let young = vm.allocate(vm.classes.node, 0);
    // SAFETY: a reference lies there, and no collection follows.
    unsafe { vm.stack[0].store(slot_offset(vm.stack[0], 0), young) };
    assert!(complaint(&mut vm).contains("a write barrier was missed"));
}

#[test]
fn a_reference_held_across_a_collection_finds_poison() {
    let mut vm = Vm::with_config(&Config { max_size: 4 * MIB, stress_seed: Some(1), ..Config::default() });
    let stale = vm.allocate(vm.classes.node, 0);
    vm.churn(1);
    assert_ne!(stale.hub_address(), vm.classes.node.address());
    vm.stack.push(stale);
    assert!(complaint(&mut vm).contains("a root holds"));
}

#[test]
fn an_overwritten_header() {
    let mut vm = Vm::new(4 * MIB);
    let object = vm.allocate(vm.classes.node, 0);
    // SAFETY: the word lies in the object, and no collection follows.
    unsafe { object.store(HUB_OFFSET, 64_u32) };
    assert!(complaint(&mut vm).contains("has 0x40 for a hub"));
}
