//! Contended locks, `wait` and `notify`.
//!
//! An object gets a [`Monitor`] only while some thread is queued on it. A lock that is free when its owner is switched
//! out goes to the first thread in the queue. Handing it over on every unlock instead would make two busy threads swap
//! at each one, so that happens only once a queued thread has sat out a whole turn of the owner's.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Instant;

use cortado_heap::Ref;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lock_stack;
use super::{Thread, ThreadRef};
use crate::{JavaResult, Obj, Thrown, Vm};

#[derive(Default)]
pub(crate) struct Monitors {
    /// Keyed by identity hash, since addresses change.
    by_hash: RefCell<FxHashMap<i32, SmallVec<[Rc<Monitor>; 1]>>>,
    /// The monitors that have entrants.
    contended: RefCell<Vec<Rc<Monitor>>>,
}

struct Monitor {
    object: Obj,
    entrants: RefCell<VecDeque<ThreadRef>>,
    waiters: RefCell<VecDeque<ThreadRef>>,
}

impl Monitors {
    pub(super) fn any_contended(&self) -> bool {
        !self.contended.borrow().is_empty()
    }
}

impl Vm {
    /// Locks `object` if that needs no waiting.
    ///
    /// # Safety
    /// `object` must be live, and a Java thread must be running.
    #[inline(always)]
    pub(crate) unsafe fn try_lock(&self, object: Ref) -> bool {
        // SAFETY: the running thread's lock stack is published.
        unsafe { lock_stack::try_push(&self.context, object) }
    }

    /// Unlocks `object` if it is the last one locked and nobody is starving for it.
    ///
    /// # Safety
    /// `object` must be live, and a Java thread must be running.
    #[inline(always)]
    pub(crate) unsafe fn try_unlock(&self, object: Ref) -> bool {
        // SAFETY: the running thread's lock stack is published.
        unsafe { lock_stack::try_pop(&self.context, object) }
    }

    /// `monitorenter`. Other threads may run meanwhile.
    pub fn lock(&self, object: &Obj) {
        let locks = &self.thread().locks;
        if !object.is_held() {
            return locks.push(Some(&self.context), object.raw(), 1);
        }
        let monitor = self.monitor(object);
        if monitor.entrants.borrow().is_empty() {
            self.monitors.contended.borrow_mut().push(monitor.clone());
        }
        monitor.entrants.borrow_mut().push_back(self.current_thread());
        self.library.blocked_on_lock(self, true);
        while !self.holds_lock(object) {
            self.suspend(None);
        }
        self.library.blocked_on_lock(self, false);
    }

    /// `monitorexit`, which never lets another thread run. Returns false if this thread does not hold the lock.
    #[must_use]
    pub fn unlock(&self, object: &Obj) -> bool {
        let Some(wanted) = self.thread().locks.remove(&self.context, object.raw()) else { return false };
        if wanted
            && !self.holds_lock(object)
            && let Some(monitor) = self.existing_monitor(object)
        {
            self.hand_over(&monitor);
        }
        true
    }

    pub fn holds_lock(&self, object: &Obj) -> bool {
        self.thread().locks.holds(Some(&self.context), object.raw())
    }

    /// Runs `work` with `object` locked.
    pub fn synchronized<T>(&self, object: &Obj, work: impl FnOnce() -> JavaResult<T>) -> JavaResult<T> {
        self.lock(object);
        let result = work();
        if self.unlock(object) { result } else { Err(self.not_owner()) }
    }

    /// `Object.wait`. It ends on a notification, at the deadline, or when the thread is woken and `interrupted`.
    /// Returns whether it was notified.
    pub fn wait(&self, object: &Obj, deadline: Option<Instant>, interrupted: impl Fn() -> bool) -> JavaResult<bool> {
        let thread = self.current_thread();
        let depth = thread.locks.remove_all(&self.context, object.raw());
        if depth == 0 {
            return Err(self.not_owner());
        }
        let monitor = self.monitor(object);
        monitor.waiters.borrow_mut().push_back(thread.clone());
        let place = || monitor.waiters.borrow().iter().rposition(|waiter| Rc::ptr_eq(waiter, &thread));
        while place().is_some() && !interrupted() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            self.suspend(deadline);
        }
        let notified = place().and_then(|place| monitor.waiters.borrow_mut().remove(place)).is_none();
        self.release_if_idle(&monitor);
        self.lock(object);
        thread.locks.push(Some(&self.context), object.raw(), depth - 1);
        Ok(notified)
    }

    /// `Object.notify`, or `notifyAll`.
    pub fn notify(&self, object: &Obj, all: bool) -> JavaResult<()> {
        if !self.holds_lock(object) {
            return Err(self.not_owner());
        }
        if let Some(monitor) = self.existing_monitor(object) {
            let mut waiters = monitor.waiters.borrow_mut();
            let count = if all { waiters.len() } else { waiters.len().min(1) };
            waiters.drain(..count).for_each(|waiter| self.wake(&waiter));
        }
        Ok(())
    }

    fn not_owner(&self) -> Thrown {
        self.throw("java/lang/IllegalMonitorStateException", "current thread is not owner")
    }

    /// After `outgoing` has had its turn, passes on the locks it let go, and asks for those it did not.
    pub(super) fn settle_contended_locks(&self, outgoing: &Thread) {
        let contended = self.monitors.contended.borrow().clone();
        for monitor in contended {
            if monitor.object.is_held() {
                outgoing.locks.mark_wanted(monitor.object.raw());
            } else {
                self.hand_over(&monitor);
            }
        }
    }

    fn hand_over(&self, monitor: &Rc<Monitor>) {
        let Some(next) = monitor.entrants.borrow_mut().pop_front() else { return };
        next.locks.push(None, monitor.object.raw(), 1);
        next.locks.set_held(true);
        self.wake(&next);
        if monitor.entrants.borrow().is_empty() {
            self.monitors.contended.borrow_mut().retain(|other| !Rc::ptr_eq(other, monitor));
            self.release_if_idle(monitor);
        }
    }

    fn existing_monitor(&self, object: &Obj) -> Option<Rc<Monitor>> {
        let by_hash = self.monitors.by_hash.borrow();
        if by_hash.is_empty() {
            return None;
        }
        by_hash.get(&self.identity_hash(object))?.iter().find(|monitor| monitor.object == *object).cloned()
    }

    fn monitor(&self, object: &Obj) -> Rc<Monitor> {
        self.existing_monitor(object).unwrap_or_else(|| {
            let monitor =
                Rc::new(Monitor { object: object.clone(), entrants: RefCell::default(), waiters: RefCell::default() });
            self.monitors.by_hash.borrow_mut().entry(self.identity_hash(object)).or_default().push(monitor.clone());
            monitor
        })
    }

    fn release_if_idle(&self, monitor: &Rc<Monitor>) {
        if monitor.entrants.borrow().is_empty() && monitor.waiters.borrow().is_empty() {
            let hash = self.identity_hash(&monitor.object);
            let mut by_hash = self.monitors.by_hash.borrow_mut();
            if let Some(bucket) = by_hash.get_mut(&hash) {
                bucket.retain(|other| !Rc::ptr_eq(other, monitor));
                if bucket.is_empty() {
                    by_hash.remove(&hash);
                }
            }
        }
    }
}
