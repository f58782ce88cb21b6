//! A thread's two stacks and their limits.
//!
//! Rust and compiled Java code run on the machine stack. Interpreted frames are on a stack of slots, so that one
//! interpreted method calls another with no Rust frame.

use std::cell::Cell;
use std::io;
use std::sync::atomic::Ordering;

use corosensei::stack::Stack;
use cortado_codegen::abi::Context;

use super::stack_memory::{Block, Blocks};
use crate::Vm;

/// Room past the limits, for the Rust code that notices an overflow and for rebuilding deoptimised frames.
const RESERVE: usize = 4 << 20;
/// How much of the reserve Java code may use while it constructs a `StackOverflowError`.
const OVERFLOW_ALLOWANCE: usize = 512 << 10;
/// A change of tier puts Rust frames on the machine stack, so it is larger than `-Xss` says.
const MACHINE_STACK_FACTOR: usize = 4;
const SMALLEST_STACK: usize = 128 << 10;
const LARGEST_STACK: usize = 1 << 30;

pub(crate) struct Stacks {
    size: usize,
    /// The first slot above the suspended interpreted frames.
    pub free_slots: Cell<*mut u64>,
    slots_limit: Cell<usize>,
    machine_limit: Cell<usize>,
    overflowing: Cell<bool>,
}

impl Stacks {
    pub(super) fn new(size: usize) -> Self {
        Self {
            size: size.clamp(SMALLEST_STACK, LARGEST_STACK),
            free_slots: Cell::new(std::ptr::null_mut()),
            slots_limit: Cell::new(0),
            machine_limit: Cell::new(0),
            overflowing: Cell::new(false),
        }
    }

    /// Lays both stacks out in a block, for the thread's coroutine to own.
    pub(super) fn place(&self, blocks: &mut Blocks) -> io::Result<Block> {
        // With few sizes, a spare block is likely to fit.
        let room = self.size.next_power_of_two();
        let block = blocks.take(room * MACHINE_STACK_FACTOR + RESERVE, room + RESERVE)?;
        let middle = block.base().get();
        self.machine_limit.set(middle - self.size * MACHINE_STACK_FACTOR);
        self.free_slots.set(std::ptr::with_exposed_provenance_mut(middle));
        self.slots_limit.set(middle + self.size);
        Ok(block)
    }

    /// Whether slots up to `end` exist at all, reserve included.
    pub fn maps_slots_to(&self, end: *const u64) -> bool {
        end.addr() + OVERFLOW_ALLOWANCE <= self.slots_limit.get() + RESERVE
    }

    fn allowance(&self) -> usize {
        if self.overflowing.get() { OVERFLOW_ALLOWANCE } else { 0 }
    }
}

impl Vm {
    /// Whether the caller is past the end of the machine stack that Java code may use.
    #[inline]
    pub(crate) fn machine_stack_exhausted(&self) -> bool {
        let stacks = &self.thread().stacks;
        let here = 0u8;
        (&raw const here).addr() < stacks.machine_limit.get() - stacks.allowance()
    }

    /// Throws `StackOverflowError` if it is time to, for Rust code that recurses as deeply as its input says.
    #[inline]
    pub fn check_stack(&self) -> crate::JavaResult<()> {
        if self.machine_stack_exhausted() { Err(self.stack_overflow()) } else { Ok(()) }
    }

    /// Runs `work` with some of the reserve opened up. Returns `None` if it already is.
    pub(crate) fn with_stack_reserve<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        (!self.thread().stacks.overflowing.get()).then(|| self.with_room_to_spare(work))
    }

    /// Runs `work`, which cannot be abandoned halfway, with room to finish however deep the stack already is.
    pub fn with_room_to_spare<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_open = self.thread().stacks.overflowing.replace(true);
        self.publish_stack_limits();
        let result = work();
        self.thread().stacks.overflowing.set(was_open);
        self.publish_stack_limits();
        result
    }

    /// Puts the current thread's limits where interpreted and compiled code check them.
    pub(super) fn publish_stack_limits(&self) {
        let stacks = &self.thread().stacks;
        self.slots_limit.set(stacks.slots_limit.get() + stacks.allowance());
        self.context.stack_limit.store(stacks.machine_limit.get() - stacks.allowance(), Ordering::SeqCst);
        if self.remote().wants_attention() {
            self.context.stack_limit.store(Context::SAFEPOINT, Ordering::SeqCst);
        }
    }
}
