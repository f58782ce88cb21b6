//! What happens as the heap fills up.

use cortado_heap::{Cause, Config, CreateError, Heap, OutOfMemory, Ref, Scope};

use crate::vm::{KIB, MIB, NODE_SIZE, Vm, bytes};

/// Keeps byte arrays of this length until memory runs out.
fn fill(vm: &mut Vm, length: usize) {
    vm.stack = vec![Ref::NULL];
    while vm.try_allocate(vm.classes.bytes, length).and_then(|array| vm.try_keep(array)).is_ok() {}
}

#[test]
fn live_data_fills_nine_tenths_then_fails_promptly_and_recovers() {
    for stress_seed in [None, Some(1)] {
        let mut vm = Vm::with_config(&Config { max_size: 16 * MIB, stress_seed, ..Config::default() });
        for length in [20, 64_000, 600 * KIB] {
            vm.reports.clear();
            fill(&mut vm, length);
            assert!(vm.used() > 16 * MIB / 10 * 9 && vm.used() <= 16 * MIB);
            let needed =
                vm.reports.iter().filter(|report| report.scope == Scope::Full && report.cause != Cause::Stress);
            assert!(needed.count() <= 8);
            vm.check().unwrap();
        }
    }
}

#[test]
fn the_error_can_be_built_without_another_collection() {
    let mut vm = Vm::new(4 * MIB);
    fill(&mut vm, 20);
    vm.reports.clear();
    for _ in 0..100 {
        let array = vm.allocate(vm.classes.bytes, KIB);
        vm.try_keep(array).unwrap();
    }
    assert_eq!(vm.reports, []);
}

#[test]
fn a_failure_repeats_until_the_reserve_is_opened_or_data_is_dropped() {
    let mut vm = Vm::new(4 * MIB);
    while let Ok(array) = vm.allocate_or_stall(vm.classes.bytes, KIB) {
        vm.stack.push(array);
    }
    assert_eq!(vm.allocate_or_stall(vm.classes.bytes, KIB), Err(OutOfMemory::Heap));
    vm.stack.clear();
    assert!(vm.allocate_or_stall(vm.classes.bytes, KIB).is_ok());
}

#[test]
fn hoarding_after_the_error_never_passes_the_limit() {
    let mut vm = Vm::new(2 * MIB);
    vm.stack = vec![Ref::NULL];
    let mut failures = 0;
    while failures < 20 {
        failures += usize::from(vm.try_keep(Ref::NULL).is_err());
    }
    assert_eq!(vm.kept().count(), 2 * MIB / NODE_SIZE);
    assert_eq!(vm.heap.allocate_without_collecting(&mut vm.buffer, vm.classes.node, 0), Err(OutOfMemory::Heap));
    vm.stack.clear();
    vm.churn(3);
    vm.check().unwrap();
}

#[test]
fn a_nearly_full_heap_takes_short_lived_garbage_in_minor_collections() {
    let mut vm = Vm::new(16 * MIB);
    vm.push(vm.classes.bytes, 15 * MIB);
    vm.reports.clear();
    vm.churn(100);
    assert!(vm.reports.iter().all(|report| report.scope == Scope::Minor));
}

#[test]
fn large_arrays_are_reclaimed_and_come_back_zeroed() {
    let mut vm = Vm::new(16 * MIB);
    for round in 0..10 {
        let array = vm.allocate(vm.classes.bytes, 9 * MIB + round * 1001);
        assert!(!vm.is_young(array));
        assert!(bytes(array).iter().all(|&byte| byte == 0));
        bytes(array).fill(1);
    }
}

#[test]
fn impossible_requests_are_errors() {
    let mut vm = Vm::new(4 * MIB);
    assert_eq!(vm.try_allocate(vm.classes.objects, i32::MAX as usize), Err(OutOfMemory::ArrayLength));
    assert_eq!(vm.try_allocate(vm.classes.objects, i32::MAX as usize - 2), Err(OutOfMemory::Heap));
    vm.churn(2);
    assert!(matches!(Heap::new(&Config { max_size: KIB, ..Config::default() }), Err(CreateError::TooSmall { .. })));
}

#[test]
fn root_slots_run_out_and_are_reused() {
    let mut vm = Vm::new(4 * MIB);
    let mut take_all = || std::iter::from_fn(|| vm.heap.new_root(Ref::NULL).ok()).last().unwrap();
    // The first failure frees a reserve, with which the program can handle it.
    let [_, last] = [take_all(), take_all()];
    assert_eq!(vm.heap.new_root(Ref::NULL), Err(OutOfMemory::Metadata));
    vm.heap.free_root(last);
    assert_eq!(vm.heap.new_root(Ref::NULL), Ok(last));
}
