//! Deduplication and interning.

use std::collections::HashSet;

use cortado_heap::{Cause, Config, Ref};

use crate::vm::{MIB, NODE_SIZE, Vm, bytes, get, set_coder};

fn text(id: usize) -> Vec<u8> {
    format!("{id:0>100}").into_bytes()
}

fn keep_strings(vm: &mut Vm, ids: impl Iterator<Item = usize>) {
    for id in ids {
        vm.try_string(&text(id)).and_then(|string| vm.try_keep(string)).unwrap();
    }
}

fn distinct_arrays(strings: impl Iterator<Item = Ref>) -> usize {
    strings.map(|string| get(string, 0)).collect::<HashSet<_>>().len()
}

#[test]
fn promotion_shares_equal_arrays_unless_switched_off() {
    for (deduplicate_strings, arrays) in [(true, 10), (false, 1000)] {
        let mut vm = Vm::with_config(&Config { max_size: 8 * MIB, deduplicate_strings, ..Config::default() });
        vm.stack = vec![Ref::NULL];
        keep_strings(&mut vm, (0..1000).map(|index| index % 10));
        vm.churn(3);
        assert_eq!(distinct_arrays(vm.kept()), arrays);
        assert!(vm.kept().zip((0..1000).rev()).all(|(string, index)| bytes(get(string, 0)) == text(index % 10)));
        let saved = (1000 - arrays) * vm.classes.bytes.shape.size(100);
        assert_eq!(vm.heap.statistics(&vm.buffer).deduplicated_bytes, saved as u64);

        vm.stack.clear();
        vm.collect(Cause::Requested);
        assert_eq!(vm.used(), 0);
        vm.check().unwrap();
    }
}

#[test]
fn duplicates_take_no_room_up_to_the_limit() {
    let mut vm = Vm::new(8 * MIB);
    vm.stack = vec![Ref::NULL];
    let mut count = 0;
    while vm.try_string(&text(count % 100)).and_then(|string| vm.try_keep(string)).is_ok() {
        count += 1;
    }
    assert!(count * 2 * NODE_SIZE > 8 * MIB / 10 * 9);
}

#[test]
fn duplicates_are_noticed_again_after_many_distinct_strings() {
    let mut vm = Vm::new(64 * MIB);
    vm.stack = vec![Ref::NULL];
    keep_strings(&mut vm, 0..100_000);
    vm.collect(Cause::Requested);
    keep_strings(&mut vm, (0..100_000).map(|index| 50_000 + index % 1000));
    vm.collect(Cause::Requested);
    assert!(distinct_arrays(vm.kept().take(100_000)) < 10_000);
}

#[test]
fn the_last_resort_finds_the_duplicates_that_promotion_passed_over() {
    let mut vm = Vm::new(64 * MIB);
    vm.stack = vec![Ref::NULL];
    keep_strings(&mut vm, (0..100_000).chain(50_000..55_000));
    vm.collect(Cause::Requested);
    assert!(distinct_arrays(vm.kept()) > 104_000);
    let used = vm.used();
    vm.collect(Cause::LastResort);
    assert_eq!(distinct_arrays(vm.kept()), 100_000);
    assert_eq!(vm.used(), used - vm.reports.last().unwrap().deduplicated);
}

#[test]
fn interned_strings_keep_their_identity_and_can_die() {
    let mut vm = Vm::new(8 * MIB);
    for id in 0..100 {
        let string = vm.try_string(&text(id)).unwrap();
        assert_eq!(vm.heap.intern(string), string);
        vm.stack.push(string);
    }
    for round in 0..6 {
        vm.stack.truncate(90 - 10 * round);
        if round < 3 {
            vm.churn(1)
        } else {
            vm.collect(Cause::Requested)
        }
        for id in 0..100 {
            assert_eq!(vm.heap.find_interned(&text(id), 0), vm.stack.get(id).copied());
        }
        let copy = vm.try_string(&text(7)).unwrap();
        assert_eq!(vm.heap.intern(copy), vm.stack[7]);
    }
}

#[test]
fn the_same_bytes_with_another_coder_are_another_string() {
    let mut vm = Vm::new(8 * MIB);
    for coder in [0, 1] {
        let string = vm.try_string(b"ab").unwrap();
        set_coder(string, coder);
        assert_eq!(vm.heap.intern(string), string);
        assert_eq!(vm.heap.find_interned(b"ab", coder), Some(string));
    }
}
