//! How the spaces follow the program, and what the reports say.

use cortado_heap::{Cause, Ref};

use crate::vm::{KIB, MIB, NODE_SIZE, Vm, get};

#[test]
fn a_long_list_grows_the_heap_and_dropping_it_shrinks_the_heap() {
    const LENGTH: usize = 3_000_000;
    let mut vm = Vm::new(256 * MIB);
    vm.churn(1);
    let (nursery_size, heap_size) = (vm.reports[0].nursery_size, vm.heap.current_size(&vm.buffer));

    vm.stack = vec![Ref::NULL];
    (0..LENGTH).for_each(|_| vm.try_keep(Ref::NULL).unwrap());
    vm.collect(Cause::Requested);
    assert_eq!((vm.kept().count(), vm.used()), (LENGTH, LENGTH * NODE_SIZE));
    assert!(vm.reports.last().unwrap().nursery_size >= 2 * nursery_size);

    vm.stack.clear();
    vm.collect(Cause::Requested);
    vm.churn(40);
    assert_eq!((vm.reports.last().unwrap().nursery_size, vm.heap.current_size(&vm.buffer)), (nursery_size, heap_size));
}

#[test]
fn short_lived_large_arrays_soon_stop_causing_full_collections() {
    let mut vm = Vm::new(128 * MIB);
    (0..100).for_each(|_| _ = vm.allocate(vm.classes.bytes, 3 * MIB));
    assert_eq!(vm.heap.statistics(&vm.buffer).full_collections, 1);
}

#[test]
fn an_object_ages_before_it_is_promoted() {
    let mut vm = Vm::new(16 * MIB);
    let table = vm.push(vm.classes.objects, MIB);
    let node = vm.allocate(vm.classes.node, 0);
    vm.set(vm.stack[table], 777_777, node);
    for stays_young in [true, true, false] {
        vm.churn(1);
        assert_eq!(vm.is_young(get(vm.stack[table], 777_777)), stays_young);
        assert_eq!(vm.reports.last().unwrap().promoted, if stays_young { 0 } else { NODE_SIZE });
    }
}

#[test]
fn statistics_count_every_allocated_byte() {
    let mut vm = Vm::new(16 * MIB);
    let lengths = [10, 100 * KIB, 5 * MIB].repeat(20);
    let total: usize = lengths.iter().map(|&length| vm.allocate(vm.classes.bytes, length).size()).sum();
    let statistics = vm.heap.statistics(&vm.buffer);
    assert_eq!((statistics.allocated_bytes, statistics.collections()), (total as u64, vm.reports.len() as u64));
}

#[test]
fn a_long_run_of_groups_is_promoted_onto_cache_lines() {
    const GROUPS: usize = 100;
    let mut vm = Vm::new(16 * MIB);
    let (container, child) = (vm.classes.empty, vm.classes.bytes);
    container.group_size.set(64);
    vm.push(vm.classes.node, 0);
    for _ in 0..GROUPS {
        let room = vm.allocate(child, 52);
        // SAFETY: the 64 zeroed bytes hold an empty object and an array of 44 bytes, and nothing else refers to them.
        unsafe {
            room.become_member(container, 0, 0);
            Ref::from_raw(room.raw() + 8).become_member(child, 44, 8);
        }
        vm.stack.push(room);
    }
    vm.churn(3);
    assert!(vm.stack[10..].iter().all(|&group| !vm.is_young(group) && group.raw().is_multiple_of(64)));
    let is_old = |&object: &Ref| !vm.is_young(object);
    assert_eq!(vm.heap.objects(&vm.buffer).filter(is_old).count(), 1 + 2 * GROUPS);
    vm.check().unwrap();
}
