//! When a method is compiled, and for which tier.
//!
//! Optimized code takes about ten times as long to compile as baseline code, so when a large program starts the
//! compiler would fall far behind. A warm method therefore gets baseline code first, and is optimized only if it stays
//! hot. A synchronous compiler is never behind, so it goes straight to the highest tier.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use cortado_classfile::Bci;

use super::calls::Entry;
use super::code::Code;
use super::method::Counts;
use crate::events::Task;
use crate::{MethodRef, Options, Tier, Vm};

/// So many turns of a loop count for as much as one call.
const TURNS_PER_CALL: u32 = 10;
/// After so many lost bets, a method is compiled without speculation.
pub(super) const MAX_LOST_BETS: u32 = 16;
/// After its code has been retired for traps so many times, a method drops a tier for good.
pub(super) const MAX_RETIREMENTS: u32 = 40;
/// After each so many setbacks, a method has to get twice as hot to be compiled again.
const SETBACKS_PER_DOUBLING: u32 = 3;
const MAX_DOUBLINGS: u32 = 14;

/// A method of up to this many bytes is interpreted in less time than the interpreter takes to enter its code.
const TRIVIAL_BYTES: usize = 12;

/// Waking the compiler costs megabytes, which a program that is over this soon would never earn back.
const SHORT_PROGRAM: Duration = Duration::from_millis(25);

pub(super) struct Thresholds {
    /// The heat at which a method is compiled.
    heat: u32,
    /// The turns of one activation's loops, after which it is replaced on the stack.
    loop_turns: u32,
    /// The heat up to which the baseline tier is chosen over the optimized one.
    baseline_below: u32,
    /// So many traps cost less than a recompilation, and many a trap is never sprung again.
    pub tolerated_traps: u32,
    /// Until then nothing is compiled for the baseline tier. Once past it is dropped, so the clock is not read again.
    baseline_from: Cell<Option<Instant>>,
}

impl Thresholds {
    pub fn new(options: &Options) -> Self {
        let baseline_from = Cell::new(None);
        if options.stress.compile {
            Self { heat: 20, loop_turns: 256, baseline_below: 100, tolerated_traps: 0, baseline_from }
        } else if options.compile_synchronously {
            Self { heat: 2000, loop_turns: 20_000, baseline_below: 0, tolerated_traps: 0, baseline_from }
        } else {
            baseline_from.set(Some(Instant::now() + SHORT_PROGRAM));
            Self { heat: 500, loop_turns: 20_000, baseline_below: 8000, tolerated_traps: 8, baseline_from }
        }
    }

    fn is_too_soon_for_baseline(&self) -> bool {
        self.baseline_from.update(|from| from.filter(|&from| Instant::now() < from));
        self.baseline_from.get().is_some()
    }
}

impl Counts {
    pub(super) fn heat(self) -> u32 {
        self.calls.saturating_add(self.turns / TURNS_PER_CALL)
    }
}

pub(super) fn bytecode_size(method: MethodRef) -> usize {
    method.code().map_or(0, |code| code.bytes.len())
}

/// Asked on calls from Rust and from compiled code, and on a sample of the interpreter's. Moves no object.
#[inline]
pub(crate) fn entry_for(vm: &Vm, method: MethodRef) -> Option<Entry> {
    if method.jit.entry().is_none() {
        vm.promote(method, None);
    }
    method.jit.entry().map(Entry)
}

impl Vm {
    /// Asked now and then at the header of an interpreted loop.
    pub(crate) fn compiled_loop(&self, method: MethodRef, header: Bci) -> Option<Entry> {
        self.sample_loop(method, header).map(|code| Entry(code.installed.entry()))
    }

    /// Whether the interpreter's calls should go to the method's code.
    pub(super) fn is_worth_entering(&self, method: MethodRef) -> bool {
        self.options.stress.compile || Counts::of(method).turns > 0 || bytecode_size(method) > TRIVIAL_BYTES
    }

    /// The tier that the method has earned.
    fn deserved_tier(&self, method: MethodRef) -> Tier {
        let (thresholds, heat) = (&self.jit.thresholds, method.jit.warmth(method).heat());
        if heat < thresholds.heat || self.options.tier == Tier::Interpreter {
            return Tier::Interpreter;
        }
        let history = method.jit.history();
        match heat >> (history.setbacks.get() / SETBACKS_PER_DOUBLING).min(MAX_DOUBLINGS) {
            heat if heat < thresholds.heat => Tier::Interpreter,
            heat if heat < thresholds.baseline_below => Tier::Baseline,
            _ => Tier::Optimized,
        }
        .min(self.highest_tier(method))
    }

    fn highest_tier(&self, method: MethodRef) -> Tier {
        method.jit.history().ceiling.get().min(self.options.tier)
    }

    fn promote(&self, method: MethodRef, osr_bci: Option<Bci>) {
        let tier = match self.deserved_tier(method) {
            // A loop that has run this long is likely to go on.
            Tier::Baseline if osr_bci.is_some() && !self.options.stress.compile => self.highest_tier(method),
            Tier::Baseline
                if self.options.tier == Tier::Optimized && self.jit.thresholds.is_too_soon_for_baseline() =>
            {
                return;
            }
            tier => tier,
        };
        if tier != Tier::Interpreter && tier > method.jit.code(osr_bci).map_or(Tier::Interpreter, |code| code.task.tier)
        {
            self.request(Task { method, tier, osr_bci });
        }
    }

    /// Takes note of a loop that is turning below the highest tier, and returns its code if it has any.
    fn sample_loop(&self, method: MethodRef, header: Bci) -> Option<Rc<Code>> {
        if self.deserved_tier(method) != Tier::Interpreter {
            let (since, now) = (&method.jit.history().looping_since, Counts::of(method));
            let Counts { calls, turns } = now.since(since.get());
            // The loops of a method that is called often are over before code for them could be entered.
            let counts_calls = method.jit.code(None).is_none_or(|code| code.task.tier == Tier::Baseline);
            if calls > 0 && counts_calls {
                since.set(now);
            } else if turns >= self.jit.thresholds.loop_turns {
                since.set(now);
                self.promote(method, Some(header));
            }
            if now.calls > 1 {
                self.promote(method, None);
            }
        }
        method.jit.code(Some(header))
    }

    /// Baseline code reports that it is hot, on entry or at a loop. Returns whether better code awaits it at that loop.
    pub(super) fn sample_baseline(&self, method: MethodRef, header: Option<Bci>) -> bool {
        self.promote(method, None);
        header.and_then(|header| self.sample_loop(method, header)).is_some_and(|code| code.task.tier > Tier::Baseline)
    }
}
