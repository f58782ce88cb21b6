//! Finds the locals whose values may still be read, on any path including those through exception handlers.
//!
//! A long or double counts only in the first of its two words.

use smallvec::{SmallVec, smallvec};

use super::blocks::{Block, ControlFlow};
use super::worklist::Worklist;
use crate::Bci;
use crate::bytecode::{Instruction, Opcode};
use crate::error::CodeError;
use crate::read::Code;

/// A set of locals.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveLocals(SmallVec<[u64; 2]>);

impl LiveLocals {
    fn none(max_locals: u16) -> Self {
        Self(smallvec![0; usize::from(max_locals).div_ceil(64)])
    }

    pub fn contains(&self, local: usize) -> bool {
        self.0.get(local / 64).is_some_and(|bits| bits >> (local % 64) & 1 != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.0.len() * 64).filter(|&local| self.contains(local))
    }

    fn set(&mut self, local: u16, live: bool) {
        let (bits, bit) = (&mut self.0[usize::from(local / 64)], local % 64);
        *bits = *bits & !(1 << bit) | u64::from(live) << bit;
    }

    fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(bits, more)| *bits |= more);
    }
}

/// An instruction's use of a local.
struct Access {
    bci: Bci,
    local: u16,
    reads: bool,
}

struct BlockLiveness {
    accesses: Vec<Access>,
    successors: SmallVec<[usize; 2]>,
    handlers: SmallVec<[usize; 2]>,
    live_in: LiveLocals,
}

pub struct Liveness {
    blocks: Vec<BlockLiveness>,
    max_locals: u16,
}

impl Liveness {
    /// Analyses `code`. A `ret` is taken to return after any `jsr`.
    pub fn new(code: &Code<'_>, flow: &ControlFlow) -> Result<Self, CodeError> {
        let count = flow.blocks().len();
        let is_call = |block: &&Block| {
            matches!(Opcode::from_byte(code.bytes[block.last as usize]), Some(Opcode::Jsr | Opcode::JsrW))
        };
        let after_calls =
            flow.blocks().iter().filter(is_call).filter_map(|call| flow.block_index(call.end)).collect::<Vec<_>>();
        let words = usize::from(flow.max_locals()).div_ceil(64) + code.handlers().len() + after_calls.len();
        let mut worklist = Worklist::new(count, words)?;
        let blocks = (0..count).map(|index| summarise(code, flow, index, &after_calls)).collect::<Result<_, _>>()?;
        let mut liveness = Self { blocks, max_locals: flow.max_locals() };

        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); count];
        for (index, block) in liveness.blocks.iter().enumerate() {
            block.successors.iter().chain(&block.handlers).for_each(|&target| predecessors[target].push(index));
            worklist.push(index);
        }
        while let Some(index) = worklist.pop_last() {
            worklist.charge(1 + liveness.blocks[index].successors.len())?;
            let live_in = liveness.replay(index, 0);
            if live_in != liveness.blocks[index].live_in {
                liveness.blocks[index].live_in = live_in;
                predecessors[index].iter().for_each(|&predecessor| worklist.push(predecessor));
            }
        }
        Ok(liveness)
    }

    /// The locals that are live before the instruction at `bci`. None are if it is unreachable.
    pub fn before(&self, flow: &ControlFlow, bci: Bci) -> LiveLocals {
        flow.block_index(bci).map_or_else(|| LiveLocals::none(0), |index| self.replay(index, bci))
    }

    /// The locals that are live on entry to the block with this index.
    pub fn on_entry(&self, index: usize) -> &LiveLocals {
        &self.blocks[index].live_in
    }

    /// The instructions of a block that leave the local that they name dead, the last first.
    pub fn last_uses(&self, index: usize) -> Vec<Bci> {
        let block = &self.blocks[index];
        let mut live = self.replay(index, Bci::MAX);
        let is_last = |access: &&Access| {
            let local = usize::from(access.local);
            let is_needed = live.contains(local) || block.handlers.iter().any(|&at| self.on_entry(at).contains(local));
            live.set(access.local, access.reads);
            !is_needed
        };
        block.accesses.iter().rev().filter(is_last).map(|access| access.bci).collect()
    }

    /// Walks a block backwards, as far as `bci`.
    fn replay(&self, index: usize, bci: Bci) -> LiveLocals {
        let block = &self.blocks[index];
        let mut live = LiveLocals::none(self.max_locals);
        block.successors.iter().for_each(|&successor| live.add_all(&self.blocks[successor].live_in));
        for access in block.accesses.iter().rev().take_while(|access| access.bci >= bci) {
            live.set(access.local, access.reads);
        }
        // Any instruction may throw, so a store kills nothing that a handler reads.
        block.handlers.iter().for_each(|&handler| live.add_all(&self.blocks[handler].live_in));
        live
    }
}

fn summarise(
    code: &Code<'_>,
    flow: &ControlFlow,
    index: usize,
    after_calls: &[usize],
) -> Result<BlockLiveness, CodeError> {
    let block = flow.blocks()[index];
    let mut accesses = Vec::new();
    for decoded in code.instructions_in(block.range()) {
        let decoded = decoded?;
        let reads = !matches!(decoded.instruction, Instruction::Store(..));
        accesses.extend(decoded.instruction.local().map(|(_, local)| Access { bci: decoded.bci, local, reads }));
    }
    let last = code.decode(block.last)?;
    let successors = if let Instruction::Ret(_) = last.instruction {
        after_calls.into()
    } else {
        last.successors().filter_map(|target| flow.block_index(target)).collect()
    };
    let covering = code.handlers().filter(|handler| handler.covers(block.start));
    let handlers = covering.filter_map(|handler| flow.block_index(handler.target)).collect();
    Ok(BlockLiveness { accesses, successors, handlers, live_in: LiveLocals::none(flow.max_locals()) })
}
