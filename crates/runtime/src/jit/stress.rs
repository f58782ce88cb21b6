//! `--stress deopt`: guards that fail for no reason, and code that is invalidated under its frames.

use std::cell::{Cell, RefCell};

use crate::Vm;
use crate::events::Invalidation;

/// Each forced failure lets this fraction more guards pass before the next, so that any program finishes.
const SLOWDOWN: u64 = 128;
/// One forced failure in this many also invalidates the code of some frame.
const INVALIDATION_ODDS: u32 = 16;

pub(super) struct Stress {
    random: RefCell<fastrand::Rng>,
    longest_gap: Cell<u64>,
}

impl Stress {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed).into(), longest_gap: Cell::new(SLOWDOWN) }
    }
}

impl Vm {
    pub(super) fn schedule_guard_failure(&self) {
        let stress = &self.jit.stress;
        let longest = stress.longest_gap.get();
        stress.longest_gap.set(longest.saturating_add(longest / SLOWDOWN));
        self.context.guard_countdown.set(stress.random.borrow_mut().u64(1..=longest));
    }

    /// Whether the guard that has just failed was made to.
    pub(super) fn take_forced_failure(&self) -> bool {
        if !self.options.stress.deopt || self.context.guard_countdown.get() != 0 {
            return false;
        }
        self.schedule_guard_failure();
        let mut random = self.jit.stress.random.borrow_mut();
        if random.u32(..INVALIDATION_ODDS) == 0 {
            let frames: Vec<_> = self.threads().iter().flat_map(|thread| self.compiled_frames(thread)).collect();
            random.choice(frames).inspect(|stop| self.invalidate(&stop.code, Invalidation::Stress));
        }
        true
    }
}
