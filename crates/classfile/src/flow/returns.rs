//! Works out how deep the stack is after a `jsr`: as deep as at the first `ret` that is found in its subroutine.
//!
//! Which subroutine a `ret` belongs to is a guess, which `inline_subroutines` checks.

use std::collections::BTreeMap;

use crate::Bci;

/// A place to go on from.
#[derive(Clone, Copy)]
pub(super) struct Return {
    pub call: Bci,
    pub next: Bci,
    pub depth: u16,
    /// The subroutine that the call is in, if any.
    pub within: Option<Bci>,
}

/// By the first bci of each subroutine.
#[derive(Default)]
pub(super) struct Returns {
    depths: BTreeMap<Bci, u16>,
    waiting: BTreeMap<Bci, Vec<Return>>,
    ready: Vec<Return>,
}

impl Returns {
    /// `after` has the depth from before the call.
    pub fn call(&mut self, subroutine: Bci, after: Return) {
        match self.depths.get(&subroutine) {
            Some(&depth) => self.ready.push(Return { depth, ..after }),
            None => self.waiting.entry(subroutine).or_default().push(after),
        }
    }

    pub fn leave(&mut self, subroutine: Bci, depth: u16) {
        self.depths.entry(subroutine).or_insert(depth);
        let calls = self.waiting.remove(&subroutine).into_iter().flatten();
        self.ready.extend(calls.map(|after| Return { depth, ..after }));
    }

    /// For when nothing else is left to visit. A subroutine with no `ret` of its own is taken to keep the depth.
    pub fn pop(&mut self) -> Option<Return> {
        if self.ready.is_empty() {
            self.ready = self.waiting.pop_last()?.1;
        }
        self.ready.pop()
    }
}
