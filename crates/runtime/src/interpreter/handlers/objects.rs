//! Allocation, type tests, locks and `athrow`.

use cortado_heap::{Hub, Ref};

use super::memory::null_pointer;
use super::slow_path;
use crate::classes::Implicit;
use crate::classes::{ClassRef, TypeTest};
use crate::interpreter::cursor::Cursor;
use crate::values::Word;
use crate::{Thrown, Vm};

/// `r0 = new` object of the hub at `data`
pub fn new_instance(at: Cursor, vm: &Vm) -> Cursor {
    match vm.try_allocate(at.site::<Hub>(), 0) {
        Some(object) => at.produce(object).run(vm),
        None => collect_for_instance(at, vm),
    }
}

slow_path! {
    fn collect_for_instance(at, vm) {
        Ok(at.produce(vm.allocate(ClassRef::of_hub(at.site()), 0)?))
    }
}

/// `r0 = new` array of the hub at `data`, of length `r1`
pub fn new_array(at: Cursor, vm: &Vm) -> Cursor {
    match u32::try_from(at.get::<i32>(1)).ok().and_then(|length| vm.try_allocate(at.site::<Hub>(), length)) {
        Some(array) => at.produce(array).run(vm),
        None => collect_for_array(at, vm),
    }
}

slow_path! {
    fn collect_for_array(at, vm) {
        Ok(at.produce(vm.new_array(ClassRef::of_hub(at.site()), at.get(1))?.raw()))
    }
}

slow_path! {
    /// `r0 = new` array of the hub at `data`, whose `r2` lengths start at register `r1`
    pub fn new_multi_array(at, vm) {
        let [_, first, count, ..] = at.op().r;
        let lengths: Vec<i32> = at.registers(first, count.into()).iter().copied().map(i32::from_word).collect();
        Ok(at.produce(vm.new_multi_array(ClassRef::of_hub(at.site()), &lengths)?.raw()))
    }
}

/// The answer of the [`TypeTest`] at `data` for a class that it has met before.
#[inline(always)]
fn known_answer(at: Cursor, object: Ref) -> Option<bool> {
    let test = at.site::<TypeTest>();
    let row = test.seen.row_of(object.hub_address())?;
    let passed = test.passed.get() >> row & 1 != 0;
    if !passed && test.failed.get() >> row & 1 == 0 {
        return None;
    }
    test.seen.count(row);
    Some(passed)
}

#[inline(never)]
fn find_answer(at: Cursor, object: Ref) -> bool {
    let test = at.site::<TypeTest>();
    let passed = ClassRef::of(object).is_subtype_of(test.class);
    if let Some(row) = test.seen.record(object.hub_address()) {
        let rows = if passed { &test.passed } else { &test.failed };
        rows.set(rows.get() | 1 << row);
    }
    passed
}

/// `r0 = r1 instanceof` the class of the [`TypeTest`] at `data`; with `CAST`, throws unless `r1` is one or is null.
pub fn type_test<const CAST: bool>(at: Cursor, vm: &Vm) -> Cursor {
    let Some(object) = at.get::<Ref>(1).non_null() else {
        at.site::<TypeTest>().seen.nulls.bump();
        return after_type_test::<CAST>(at, vm, CAST);
    };
    match known_answer(at, object) {
        Some(passed) => after_type_test::<CAST>(at, vm, passed),
        None => test_new_class::<CAST>(at, vm),
    }
}

#[inline(never)]
fn test_new_class<const CAST: bool>(at: Cursor, vm: &Vm) -> Cursor {
    after_type_test::<CAST>(at, vm, find_answer(at, at.get(1)))
}

#[inline(always)]
fn after_type_test<const CAST: bool>(at: Cursor, vm: &Vm, passed: bool) -> Cursor {
    match (CAST, passed) {
        (false, _) => at.produce(passed).run(vm),
        (true, true) => at.next().run(vm),
        (true, false) => failed_cast(at, vm),
    }
}

slow_path! {
    #[cold]
    fn failed_cast(at, vm) {
        let (from, to) = (ClassRef::of(at.get(1)), at.site::<TypeTest>().class);
        Err(vm.throw_implicit(Implicit::ClassCast { from, to }))
    }
}

slow_path! {
    /// `throw r1`
    pub fn throw(at, vm) {
        Err(vm.handle(at.get(1)).map_or_else(|| vm.throw_implicit(Implicit::NullPointer), Thrown))
    }
}

/// `monitorenter r1`
pub fn lock(at: Cursor, vm: &Vm) -> Cursor {
    let Some(object) = at.get::<Ref>(1).non_null() else { return null_pointer(at, vm) };
    // SAFETY: the interpreter runs on a Java thread, and registers hold live objects.
    if unsafe { vm.try_lock(object) } { at.next().run(vm) } else { wait_for_lock(at, vm) }
}

slow_path! {
    fn wait_for_lock(at, vm) {
        vm.lock(&vm.non_null(at.get(1))?);
        Ok(at.next())
    }
}

/// `monitorexit r1`
pub fn unlock(at: Cursor, vm: &Vm) -> Cursor {
    let Some(object) = at.get::<Ref>(1).non_null() else { return null_pointer(at, vm) };
    // SAFETY: as in `lock`.
    if unsafe { vm.try_unlock(object) } { at.next().run(vm) } else { search_and_unlock(at, vm) }
}

slow_path! {
    fn search_and_unlock(at, vm) {
        if vm.unlock(&vm.non_null(at.get(1))?) { Ok(at.next()) } else { Err(vm.illegal_monitor_state()) }
    }
}

/// The first op of a synchronized instance method.
pub fn lock_receiver(at: Cursor, vm: &Vm) -> Cursor {
    lock_method(at, vm, Ref::from_word(at.register(0)))
}

/// The first op of a synchronized static method, whose class has its hub at `data`.
pub fn lock_class(at: Cursor, vm: &Vm) -> Cursor {
    match at.site::<Hub>().mirror.get() {
        0 => wait_for_method_lock(at, vm),
        mirror_slot => lock_method(at, vm, at.load(Ref::NULL, mirror_slot)),
    }
}

#[inline(always)]
fn lock_method(at: Cursor, vm: &Vm, object: Ref) -> Cursor {
    at.set_method_lock(object);
    // SAFETY: as in `lock`.
    if unsafe { vm.try_lock(object) } { at.next().run(vm) } else { wait_for_method_lock(at, vm) }
}

slow_path! {
    fn wait_for_method_lock(at, vm) {
        let method = at.body().method;
        let object = if method.is_static() { vm.mirror(method.class)? } else { vm.non_null(at.get(0))? };
        vm.lock(&object);
        at.set_method_lock(object.raw());
        Ok(at.next())
    }
}

/// Comes before each return of a synchronized method.
pub fn unlock_method(at: Cursor, vm: &Vm) -> Cursor {
    // SAFETY: as in `lock`.
    if unsafe { vm.try_unlock(at.method_lock()) } { at.next().run(vm) } else { search_and_unlock_method(at, vm) }
}

slow_path! {
    fn search_and_unlock_method(at, vm) {
        if vm.unlock(&vm.non_null(at.method_lock())?) { Ok(at.next()) } else { Err(vm.illegal_monitor_state()) }
    }
}
