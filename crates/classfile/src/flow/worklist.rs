//! The blocks that an analysis has still to visit, and the limits that keep it from running away.

use std::collections::BTreeSet;

use crate::error::{CodeError, CodeProblem};

/// The most frame words that one analysis may visit. Real methods stay far below it.
pub(crate) const MAX_WORK: usize = 1 << 28;

/// The most frame words that one analysis may store: blocks times the size of a frame.
const MAX_STORED: usize = 1 << 24;

pub(crate) struct Worklist {
    pending: BTreeSet<usize>,
    frame_words: usize,
    work: usize,
}

impl Worklist {
    pub fn new(blocks: usize, frame_words: usize) -> Result<Self, CodeError> {
        if blocks * frame_words > MAX_STORED {
            return Err(CodeProblem::TooComplex.at(0));
        }
        Ok(Self { pending: BTreeSet::new(), frame_words, work: 0 })
    }

    pub fn push(&mut self, block: usize) {
        self.pending.insert(block);
    }

    /// The earliest block. Compilers lay code out so that this order settles a forward analysis quickly.
    pub fn pop_first(&mut self) -> Option<usize> {
        self.pending.pop_first()
    }

    pub fn pop_last(&mut self) -> Option<usize> {
        self.pending.pop_last()
    }

    /// Accounts for going over `frames` whole frames.
    pub fn charge(&mut self, frames: usize) -> Result<(), CodeError> {
        self.work += frames * (self.frame_words + 8);
        if self.work > MAX_WORK { Err(CodeProblem::TooComplex.at(0)) } else { Ok(()) }
    }
}
