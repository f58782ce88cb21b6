//! Finds the basic blocks, the loop headers and the depth of the operand stack at each instruction.
//!
//! Code that passes cannot leave its frame or its method: it never underflows or overflows the stack, names a local
//! that is out of range, jumps into an instruction or runs off the end.

use std::ops::Range;

use super::returns::{Return, Returns};
use crate::Bci;
use crate::bytecode::{Decoded, Instruction};
use crate::descriptor::MethodType;
use crate::error::{CodeError, CodeProblem};
use crate::read::Code;

/// A run of reachable instructions that is entered only at the top. The same handlers cover all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub start: Bci,
    /// Exclusive.
    pub end: Bci,
    /// The bci of its last instruction.
    pub last: Bci,
}

impl Block {
    pub fn range(&self) -> Range<Bci> {
        self.start..self.end
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    struct Marks: u8 {
        const INSTRUCTION = 1;
        const REACHED = 2;
        const LEADER = 4;
        const LOOP_HEADER = 8;
    }
}

/// What is known about one byte of the code.
#[derive(Clone, Copy, Default)]
struct Position {
    marks: Marks,
    depth: u16,
}

pub struct ControlFlow {
    /// One per byte, and one for the end of the code.
    positions: Vec<Position>,
    blocks: Vec<Block>,
    max_stack: u16,
    max_locals: u16,
}

/// What the search for reachable code needs to remember of an instruction, so that it is decoded only once.
#[derive(Clone, Copy, Default)]
struct Step {
    pops: u16,
    pushes: u16,
    length: u16,
    ends_block: bool,
}

impl ControlFlow {
    /// Analyses `code`.
    pub fn new(code: &Code<'_>) -> Result<Self, CodeError> {
        let positions = vec![Position::default(); code.bytes.len() + 1];
        let mut flow = Self { positions, blocks: Vec::new(), max_stack: 0, max_locals: 0 };
        let steps = flow.scan(code)?;
        flow.mark_handlers(code)?;
        flow.explore(code, &steps)?;
        flow.blocks.sort_unstable_by_key(|block| block.start);
        Ok(flow)
    }

    /// The reachable blocks, in bytecode order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The position in [`blocks`](Self::blocks) of the block that holds the instruction at `bci`, if it is reachable.
    pub fn block_index(&self, bci: Bci) -> Option<usize> {
        self.is_reachable(bci).then(|| self.blocks.partition_point(|block| block.start <= bci) - 1)
    }

    /// The words on the operand stack before the instruction at `bci`, if it is reachable.
    #[inline]
    pub fn depth_at(&self, bci: Bci) -> Option<u16> {
        self.is_reachable(bci).then(|| self.positions[bci as usize].depth)
    }

    #[inline]
    pub fn is_instruction(&self, bci: Bci) -> bool {
        self.has(bci, Marks::INSTRUCTION)
    }

    #[inline]
    pub fn is_reachable(&self, bci: Bci) -> bool {
        self.has(bci, Marks::REACHED)
    }

    /// Whether a jump or an exception can go backwards to `bci`. Every cycle passes through such a place.
    #[inline]
    pub fn is_loop_header(&self, bci: Bci) -> bool {
        self.has(bci, Marks::LOOP_HEADER)
    }

    /// The deepest that the stack really gets, which may be less than the code declares.
    pub fn max_stack(&self) -> u16 {
        self.max_stack
    }

    /// The locals that the parameters and instructions really need.
    pub fn max_locals(&self) -> u16 {
        self.max_locals
    }

    #[inline]
    fn has(&self, bci: Bci, marks: Marks) -> bool {
        self.positions.get(bci as usize).is_some_and(|position| position.marks.contains(marks))
    }

    fn mark(&mut self, bci: Bci, marks: Marks) {
        self.positions[bci as usize].marks |= marks;
    }

    fn use_locals(&mut self, code: &Code<'_>, count: u32, bci: Bci) -> Result<(), CodeError> {
        if count > code.max_locals.into() {
            return Err(CodeProblem::LocalOutOfRange { index: count - 1, max_locals: code.max_locals }.at(bci));
        }
        self.max_locals = self.max_locals.max(count as u16);
        Ok(())
    }

    /// Decodes every instruction, and marks where instructions and blocks start.
    fn scan(&mut self, code: &Code<'_>) -> Result<Vec<Step>, CodeError> {
        let method_type = MethodType::parse(code.descriptor).map_err(|error| CodeProblem::from(error).at(0))?;
        self.use_locals(code, u32::from(method_type.parameter_words()) + u32::from(!code.is_static), 0)?;

        let mut steps = vec![Step::default(); code.bytes.len()];
        let mut jumps = Vec::new();
        let mut bci = 0;
        while (bci as usize) < code.bytes.len() {
            let Decoded { next, instruction, .. } = Decoded::at(code.bytes, bci)?;
            let effect = instruction.stack_effect(code.pool).map_err(|error| CodeProblem::from(error).at(bci))?;
            let ends_block = instruction.ends_block();
            steps[bci as usize] =
                Step { pops: effect.pops, pushes: effect.pushes, length: (next - bci) as u16, ends_block };
            self.mark(bci, Marks::INSTRUCTION);
            if let Some((kind, local)) = instruction.local() {
                self.use_locals(code, u32::from(local) + u32::from(kind.words()), bci)?;
            }
            if ends_block {
                self.mark(next, Marks::LEADER);
                jumps.extend(instruction.targets().map(|target| (bci, target)));
            }
            bci = next;
        }

        self.mark(0, Marks::LEADER);
        for (bci, target) in jumps {
            if !self.is_instruction(target) {
                return Err(CodeProblem::BadTarget((target as i32).into()).at(bci));
            }
            self.mark(target, Marks::LEADER);
        }
        Ok(steps)
    }

    fn mark_handlers(&mut self, code: &Code<'_>) -> Result<(), CodeError> {
        for handler in code.handlers() {
            let ends_well = handler.end as usize == code.bytes.len() || self.is_instruction(handler.end);
            let starts_well = handler.start < handler.end && self.is_instruction(handler.start);
            if !(starts_well && ends_well && self.is_instruction(handler.target)) {
                return Err(CodeProblem::BadHandler.at(0));
            }
            self.mark(handler.start, Marks::LEADER);
            self.mark(handler.end, Marks::LEADER);
            self.mark(handler.target, Marks::LEADER);
        }
        Ok(())
    }

    /// Visits each reachable block once.
    fn explore(&mut self, code: &Code<'_>, steps: &[Step]) -> Result<(), CodeError> {
        // Each block comes with the subroutine in which it was first found.
        let mut pending = smallvec::SmallVec::<[(Bci, Option<Bci>); 16]>::from_slice(&[(0, None)]);
        let mut returns = Returns::default();
        self.mark(0, Marks::REACHED);
        loop {
            let Some((start, mut within)) = pending.pop() else {
                let Some(Return { call, next, depth, within }) = returns.pop() else { return Ok(()) };
                pending.extend(self.enter(code, call, next, depth)?.then_some((next, within)));
                continue;
            };
            let (block, depth) = self.walk_block(code, steps, start)?;
            self.blocks.push(block);
            let mut follow = |target: Bci, depth: u16, within: Option<Bci>| {
                let is_new = self.enter(code, block.last, target, depth);
                is_new.map(|is_new| pending.extend(is_new.then_some((target, within))))
            };
            for handler in code.handlers().filter(|handler| handler.covers(start)) {
                follow(handler.target, 1, within)?;
            }
            let last = code.decode(block.last)?;
            match (last.instruction, within) {
                (Instruction::Jsr(target), _) => {
                    returns.call(target, Return { call: last.bci, next: last.next, depth: depth - 1, within });
                    within = Some(target);
                }
                (Instruction::Ret(_), Some(subroutine)) => returns.leave(subroutine, depth),
                _ => {}
            }
            last.successors().try_for_each(|target| follow(target, depth, within))?;
            if self.blocks.len() * code.handlers().len() > super::worklist::MAX_WORK {
                return Err(CodeProblem::TooComplex.at(0));
            }
        }
    }

    /// Records the depth at each instruction of the block at `start`. Returns the block and the depth at its end.
    fn walk_block(&mut self, code: &Code<'_>, steps: &[Step], start: Bci) -> Result<(Block, u16), CodeError> {
        let mut depth = self.positions[start as usize].depth;
        let mut bci = start;
        loop {
            let step = steps[bci as usize];
            let Some(below) = depth.checked_sub(step.pops) else {
                return Err(CodeProblem::Underflow { needed: step.pops.into(), depth: depth.into() }.at(bci));
            };
            depth = self.use_stack(code, u32::from(below) + u32::from(step.pushes), bci)?;
            let next = bci + Bci::from(step.length);
            if step.ends_block || self.has(next, Marks::LEADER) || next as usize == code.bytes.len() {
                return Ok((Block { start, end: next, last: bci }, depth));
            }
            bci = next;
            self.mark(bci, Marks::REACHED);
            self.positions[bci as usize].depth = depth;
        }
    }

    fn use_stack(&mut self, code: &Code<'_>, depth: u32, bci: Bci) -> Result<u16, CodeError> {
        if depth > code.max_stack.into() {
            return Err(CodeProblem::Overflow(code.max_stack).at(bci));
        }
        self.max_stack = self.max_stack.max(depth as u16);
        Ok(depth as u16)
    }

    /// Follows an edge. Returns whether it is the first to reach `target`.
    fn enter(&mut self, code: &Code<'_>, from: Bci, target: Bci, depth: u16) -> Result<bool, CodeError> {
        if target as usize == code.bytes.len() {
            return Err(CodeProblem::FallsOffEnd.at(from));
        }
        self.use_stack(code, depth.into(), target)?;
        let known = self.depth_at(target);
        if let Some(known) = known.filter(|&known| known != depth) {
            return Err(CodeProblem::DepthMismatch(known.into(), depth.into()).at(target));
        }
        self.positions[target as usize].depth = depth;
        self.mark(target, if target <= from { Marks::REACHED | Marks::LOOP_HEADER } else { Marks::REACHED });
        Ok(known.is_none())
    }
}
