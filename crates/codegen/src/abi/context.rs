//! The record that `r15` points to.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;

use super::handler::Handler;

/// The state that compiled code reads and writes inline. Java threads take turns, so a VM has one,
/// and the runtime swaps the per-thread fields when it switches threads.
#[repr(C)]
#[derive(Debug, Default)]
pub struct Context {
    /// The next free byte of the nursery.
    pub allocation_top: Cell<usize>,
    /// An allocation fits if it ends at or before this address.
    pub allocation_end: Cell<usize>,
    /// A poll takes its slow path when `rsp` is below this.
    pub stack_limit: AtomicUsize,
    /// Address of the first free `u32` of the running thread's lock stack, which grows upwards
    /// from a zero sentinel.
    pub lock_top: Cell<usize>,
    /// The lock stack is full when `lock_top` reaches this address.
    pub lock_end: Cell<usize>,
    /// The operands of a slow path and, in the first word, its result or the exception for a landing pad.
    pub exchange: [Cell<u64>; 2],
    /// Under [`Target::fails_guards`](crate::Target), each guard counts this down, and fails if that leaves zero.
    pub guard_countdown: Cell<u64>,
    /// The function that the stubs call.
    pub handler: Cell<Option<Handler>>,
    /// The first argument of `handler`.
    pub runtime: Cell<usize>,
}

impl Context {
    /// The `stack_limit` that makes every poll take its slow path.
    pub const SAFEPOINT: usize = usize::MAX;
}
