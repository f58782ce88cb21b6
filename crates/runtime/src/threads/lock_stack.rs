//! The objects that a thread has locked, once per entry.
//!
//! While a thread runs, nobody else can look at its locks, so locking is a push and unlocking a pop, which compiled
//! code does inline through the context. Only when the thread is switched out are its objects marked as held.

use std::cell::RefCell;

use cortado_codegen::abi::Context;
use cortado_heap::Ref;

/// Set in an entry to make the inline unlock miss, when another thread has waited too long for the object.
const WANTED: u32 = 1;
const SENTINEL: u32 = 0;

#[derive(Default)]
pub(super) struct LockStack(RefCell<Vec<u32>>);

fn object_of(entry: u32) -> Ref {
    Ref::from_raw(entry & !WANTED)
}

impl LockStack {
    /// Points the context at this stack, when its thread gets a turn.
    pub fn publish(&self, context: &Context) {
        let mut entries = self.0.borrow_mut();
        if entries.is_empty() {
            entries.reserve(16);
            entries.push(SENTINEL);
        }
        let base = entries.as_mut_ptr().expose_provenance();
        context.lock_top.set(base + entries.len() * size_of::<u32>());
        context.lock_end.set(base + entries.capacity() * size_of::<u32>());
    }

    /// Takes in the pushes and pops made through the context.
    pub fn catch_up(&self, context: &Context) {
        let mut entries = self.0.borrow_mut();
        let length = (context.lock_top.get() - entries.as_ptr().addr()) / size_of::<u32>();
        assert!((1..=entries.capacity()).contains(&length));
        // SAFETY: within the capacity, and every entry below `lock_top` was written by a push.
        unsafe { entries.set_len(length) };
    }

    /// `running` is the context if this is the running thread's stack.
    fn edit<T>(&self, running: Option<&Context>, change: impl FnOnce(&mut Vec<u32>) -> T) -> T {
        running.inspect(|context| self.catch_up(context));
        let result = change(&mut self.0.borrow_mut());
        running.inspect(|context| self.publish(context));
        result
    }

    pub fn push(&self, running: Option<&Context>, object: Ref, times: usize) {
        self.edit(running, |entries| entries.extend(std::iter::repeat_n(object.raw(), times)));
    }

    pub fn holds(&self, running: Option<&Context>, object: Ref) -> bool {
        self.edit(running, |entries| entries.iter().any(|&entry| object_of(entry) == object))
    }

    /// Removes the newest entry for `object`, and tells whether it was marked as wanted.
    pub fn remove(&self, context: &Context, object: Ref) -> Option<bool> {
        self.edit(Some(context), |entries| {
            let position = entries.iter().rposition(|&entry| object_of(entry) == object)?;
            Some(entries.remove(position) & WANTED != 0)
        })
    }

    /// Removes every entry for `object`, and returns how many there were.
    pub fn remove_all(&self, context: &Context, object: Ref) -> usize {
        self.edit(Some(context), |entries| entries.extract_if(.., |entry| object_of(*entry) == object).count())
    }

    /// Marks the outermost entry for `object` in the stack of a thread that is switched out.
    pub fn mark_wanted(&self, object: Ref) {
        if let Some(entry) = self.0.borrow_mut().iter_mut().find(|entry| object_of(**entry) == object) {
            *entry |= WANTED;
        }
    }

    pub fn set_held(&self, held: bool) {
        for &entry in self.0.borrow().iter().skip(1) {
            object_of(entry).set_held(held);
        }
    }

    pub fn visit_roots(&self, running: Option<&Context>, visit: &mut dyn FnMut(&mut Ref)) {
        self.edit(running, |entries| {
            for entry in entries.iter_mut().skip(1) {
                let mut object = object_of(*entry);
                visit(&mut object);
                *entry = object.raw() | (*entry & WANTED);
            }
        });
    }
}

/// The inline `monitorenter`. Returns false if the slow path is needed.
///
/// # Safety
/// `object` must be live, and `context` must have a lock stack published in it.
#[inline(always)]
pub(super) unsafe fn try_push(context: &Context, object: Ref) -> bool {
    let top = context.lock_top.get();
    if object.is_held() || top == context.lock_end.get() {
        return false;
    }
    // SAFETY: `top` is inside the published stack when it is below `lock_end`.
    unsafe { std::ptr::with_exposed_provenance_mut::<u32>(top).write(object.raw()) };
    context.lock_top.set(top + size_of::<u32>());
    true
}

/// The inline `monitorexit`. Returns false if the slow path is needed.
///
/// # Safety
/// `object` must not be null, and `context` must have a lock stack published in it.
#[inline(always)]
pub(super) unsafe fn try_pop(context: &Context, object: Ref) -> bool {
    let newest = context.lock_top.get() - size_of::<u32>();
    // SAFETY: there is always an entry below the top, if only the sentinel.
    let matches = unsafe { std::ptr::with_exposed_provenance::<u32>(newest).read() } == object.raw();
    if matches {
        context.lock_top.set(newest);
    }
    matches
}
