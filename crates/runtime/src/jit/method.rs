//! What the JIT keeps for each method.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use cortado_classfile::{Bci, Handler, Kind};
use cortado_ir::{TrapReason, TrapSet};
use rustc_hash::FxHashMap;

use super::code::Code;
use crate::classes::CompiledBody;
use crate::{MethodRef, Tier};

/// A reading of a method's two counters.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub calls: u32,
    pub turns: u32,
}

impl Counts {
    pub fn of(method: MethodRef) -> Self {
        Self { calls: method.profile.invocations.get(), turns: method.profile.back_edges.get() }
    }

    pub fn since(self, earlier: Self) -> Self {
        Self { calls: self.calls.wrapping_sub(earlier.calls), turns: self.turns.wrapping_sub(earlier.turns) }
    }
}

#[derive(Default)]
pub(super) struct History {
    /// The code in use: at most one for calls, and one for each loop.
    code: RefCell<Vec<Rc<Code>>>,
    traps: RefCell<FxHashMap<Bci, TrapSet>>,
    handlers: OnceCell<Box<[Handler]>>,
    /// The counters when its code was last given up.
    pub cold_at: Cell<Counts>,
    /// The counters when the activation that is now looping was first noticed.
    pub looping_since: Cell<Counts>,
    /// How many times its code has been given up.
    pub setbacks: Cell<u32>,
    /// How many of those were for a failed speculation.
    pub lost_bets: Cell<u32>,
    /// How many times its code has been retired for its traps, lost bets or not.
    pub retirements: Cell<u32>,
    /// The highest tier left to it, after a compilation failed.
    pub ceiling: Cell<Tier>,
    pub call_queued: Cell<bool>,
    pub loop_queued: Cell<bool>,
}

impl CompiledBody {
    #[inline]
    pub fn entry(&self) -> Option<usize> {
        self.entry.get().map(Into::into)
    }

    #[inline]
    pub(super) fn argument_kinds(&self, method: MethodRef) -> &[Kind] {
        self.argument_kinds.get_or_init(|| method.argument_kinds().collect())
    }

    #[inline]
    pub(super) fn handlers(&self, method: MethodRef) -> &[Handler] {
        self.history().handlers.get_or_init(|| method.code().iter().flat_map(|code| code.handlers()).collect())
    }

    #[inline]
    pub(super) fn history(&self) -> &History {
        self.history.get_or_init(|| Box::new(History::default())).downcast_ref().expect("only the JIT fills it in")
    }

    #[inline]
    fn existing_history(&self) -> Option<&History> {
        self.history.get()?.downcast_ref()
    }

    /// The counts since the method's code was last given up.
    pub(super) fn warmth(&self, method: MethodRef) -> Counts {
        Counts::of(method).since(self.existing_history().map_or_else(Counts::default, |history| history.cold_at.get()))
    }

    /// Makes the method earn its next compilation, with a profile that covers what it does now.
    pub(super) fn set_back(&self, method: MethodRef) {
        let history = self.history();
        history.setbacks.set(history.setbacks.get() + 1);
        history.cold_at.set(Counts::of(method));
        history.looping_since.set(Counts::of(method));
    }

    /// The method is never compiled for `tier` again.
    pub(super) fn lower_ceiling(&self, tier: Tier) {
        let below = if tier == Tier::Optimized { Tier::Baseline } else { Tier::Interpreter };
        self.history().ceiling.update(|ceiling| ceiling.min(below));
    }

    pub(super) fn code(&self, osr_bci: Option<Bci>) -> Option<Rc<Code>> {
        self.existing_history()?.code.borrow().iter().find(|code| code.task.osr_bci == osr_bci).cloned()
    }

    pub(super) fn add(&self, code: &Rc<Code>) {
        self.history().code.borrow_mut().push(code.clone());
        if code.task.osr_bci.is_none() {
            self.entry.set(code.installed.entry().try_into().ok());
        }
    }

    pub(super) fn remove(&self, code: &Rc<Code>) {
        self.history().code.borrow_mut().retain(|other| !Rc::ptr_eq(other, code));
        if code.task.osr_bci.is_none() {
            self.entry.set(None);
        }
    }

    pub(super) fn traps_at(&self, bci: Bci) -> TrapSet {
        self.existing_history().and_then(|history| history.traps.borrow().get(&bci).copied()).unwrap_or_default()
    }

    pub(super) fn record_trap(&self, bci: Bci, reason: TrapReason) {
        self.history().traps.borrow_mut().entry(bci).or_default().insert(reason);
    }
}
