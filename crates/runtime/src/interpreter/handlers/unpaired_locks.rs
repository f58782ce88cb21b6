//! The locks of a method that is not [known to pair them](cortado_classfile::flow::has_paired_locks). As on HotSpot, a frame
//! may release only what it has locked itself, and must release all of that.

use cortado_heap::Ref;

use super::slow_path;
use crate::interpreter::cursor::Cursor;
use crate::{Thrown, Vm};

/// HotSpot keeps a frame's locks on the stack, so a loop that takes more and more overflows that.
const MOST_LOCKS: usize = 1 << 16;

slow_path! {
    /// `monitorenter r1`
    pub fn lock(at, vm) {
        let (object, held) = (vm.non_null(at.get(1))?, &vm.interpreter.frame_locks);
        if held.borrow().get(&at.frame_address()).is_some_and(|locks| locks.len() == MOST_LOCKS) {
            return Err(vm.stack_overflow());
        }
        vm.lock(&object);
        if lacks_method_lock(at) {
            at.set_method_lock(object.raw());
        } else {
            held.borrow_mut().entry(at.frame_address()).or_default().push(object);
        }
        Ok(at.next())
    }
}

slow_path! {
    /// `monitorexit r1`
    pub fn unlock(at, vm) {
        let object = vm.non_null(at.get(1))?;
        let held = &vm.interpreter.frame_locks;
        let mut locks = held.borrow_mut().remove(&at.frame_address()).unwrap_or_default();
        let mut is_own = locks.iter().rposition(|lock| *lock == object).map(|place| locks.remove(place)).is_some();
        if !locks.is_empty() {
            held.borrow_mut().insert(at.frame_address(), locks);
        }
        if !is_own && at.body().method.is_synchronized() && at.method_lock() == object.raw() {
            at.set_method_lock(Ref::NULL);
            is_own = true;
        }
        if is_own && vm.unlock(&object) { Ok(at.next()) } else { Err(vm.illegal_monitor_state()) }
    }
}

slow_path! {
    /// Comes before each return.
    pub fn check(at, vm) {
        let holds_more = vm.interpreter.frame_locks.borrow().contains_key(&at.frame_address());
        if holds_more || lacks_method_lock(at) { Err(vm.illegal_monitor_state()) } else { Ok(at.next()) }
    }
}

fn lacks_method_lock(at: Cursor) -> bool {
    at.body().method.is_synchronized() && at.method_lock().is_null()
}

impl Vm {
    /// Releases what a frame that an exception is leaving has locked, apart from its method's lock. Says if there was any.
    pub(in crate::interpreter) fn release_frame_locks(&self, at: Cursor) -> bool {
        let locks = self.interpreter.frame_locks.borrow_mut().remove(&at.frame_address());
        locks.map(|locks| locks.iter().rev().for_each(|object| _ = self.unlock(object))).is_some()
    }

    pub(in crate::interpreter) fn illegal_monitor_state(&self) -> Thrown {
        self.throw_with("java/lang/IllegalMonitorStateException", "()V", &[])
    }
}
