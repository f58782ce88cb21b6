//! The operand stack at translation time, and the ops emitted so far.
//!
//! Each stack word has a register of its own, but a push only notes where the value already is. It is copied to its
//! register when it must be: before its source is overwritten, and where control flow joins.

use cortado_classfile::{Bci, Kind, StackOp};

use crate::interpreter::body::{Origin, TRACKED_WORDS};
use crate::interpreter::handlers::memory;
use crate::interpreter::op::{Op, Register};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    /// In a local, in the word's own register, or in that of a deeper word.
    In(Register),
    Constant(u64),
    /// The second word of a long or double.
    Upper,
}

pub(super) struct Emitter {
    pub ops: Vec<Op>,
    pub origins: Vec<Origin>,
    /// The instruction being translated.
    pub bci: Bci,
    stack: Vec<Operand>,
    stack_base: Register,
    /// Whether the last op wrote the top of the stack, and nothing can jump in after it.
    last_op_produced_top: bool,
}

impl Emitter {
    pub fn new(stack_base: Register, code_length: usize) -> Self {
        let (ops, origins) = (Vec::with_capacity(code_length / 2), Vec::with_capacity(code_length / 2));
        Self { ops, origins, bci: 0, stack: Vec::new(), stack_base, last_op_produced_top: false }
    }

    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    /// The register that belongs to the stack word at `position`.
    pub fn home(&self, position: usize) -> Register {
        self.stack_base + position as Register
    }

    /// Starts at a place that can be jumped to, where every word is in its own register.
    pub fn start_block(&mut self, depth: u16) {
        self.stack.clear();
        self.stack.extend((0..depth).map(|position| Operand::In(self.stack_base + position)));
        self.last_op_produced_top = false;
    }

    pub fn push(&mut self, operand: Operand, words: u16) {
        self.last_op_produced_top = false;
        self.stack.push(operand);
        if self.depth() > TRACKED_WORDS {
            self.settle(self.depth() - 1);
        }
        if words == 2 {
            self.stack.push(Operand::Upper);
        }
    }

    /// The constant that starts `words` below the top, if there is one.
    pub fn constant(&self, words: u16) -> Option<u64> {
        match self.stack[self.depth() - usize::from(words)] {
            Operand::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// A register that holds the value that starts `words` below the top.
    pub fn operand(&mut self, words: u16) -> Register {
        let position = self.depth() - usize::from(words);
        if let Operand::In(register) = self.stack[position] {
            return register;
        }
        self.settle(position);
        self.home(position)
    }

    /// Puts each of the top `words` in its own register, and returns the first.
    pub fn consecutive_operands(&mut self, words: u16) -> Register {
        let first = self.depth() - usize::from(words);
        (first..self.depth()).for_each(|position| self.settle(position));
        self.home(first)
    }

    /// Puts all but the top `words` in their own registers, as a jump needs.
    pub fn settle_beneath(&mut self, words: u16) {
        (0..(self.depth() - usize::from(words)).min(TRACKED_WORDS)).for_each(|position| self.settle(position));
    }

    fn settle(&mut self, position: usize) {
        let home = self.home(position);
        if self.stack[position] != Operand::Upper {
            self.copy(self.stack[position], home);
            self.stack[position] = Operand::In(home);
        }
    }

    fn copy(&mut self, operand: Operand, destination: Register) {
        match operand {
            Operand::In(source) if source != destination => self.emit(Op::new(memory::copy, [destination, source]), 0),
            Operand::Constant(bits) => self.emit(Op::new(memory::constant, [destination]).with_data(bits), 0),
            _ => {}
        }
    }

    /// Emits an op that consumes the top `pops` words.
    pub fn emit(&mut self, op: Op, pops: u16) {
        let kept = self.depth() - usize::from(pops);
        let tracked = self.stack.iter().take(TRACKED_WORDS).enumerate();
        let absent = tracked.fold(0, |absent, (position, &operand)| {
            absent | u32::from(operand != Operand::In(self.home(position))) << position
        });
        self.ops.push(op);
        self.origins.push(Origin { bci: self.bci as u16, kept: kept as u16, absent });
        self.stack.truncate(kept);
        self.last_op_produced_top = false;
    }

    /// Emits an op that replaces the top `pops` words with a result, and fills in its `r0`.
    pub fn produce(&mut self, mut op: Op, pops: u16, result_words: u16) {
        let home = self.home(self.depth() - usize::from(pops));
        op.r[0] = home;
        self.emit(op, pops);
        if result_words > 0 {
            self.push(Operand::In(home), result_words);
            self.last_op_produced_top = true;
        }
    }

    /// Saves the stack words that still stand for `local`, which is about to be written.
    pub fn release_local(&mut self, local: Register, words: u16) {
        // A long that starts in the local below is overwritten too, but its value is wholly in that register.
        for position in 0..self.depth().min(TRACKED_WORDS) {
            if matches!(self.stack[position], Operand::In(source) if source >= local && source - local < words) {
                self.settle(position);
            }
        }
    }

    pub fn store(&mut self, kind: Kind, local: Register) {
        let position = self.depth() - usize::from(kind.words());
        let value = self.stack[position];
        self.stack.truncate(position);
        self.release_local(local, kind.words());
        self.move_top(value, local);
    }

    /// Moves a value that was just popped, by redirecting the op that made it if possible.
    fn move_top(&mut self, value: Operand, destination: Register) {
        match self.ops.last_mut() {
            Some(producer) if std::mem::take(&mut self.last_op_produced_top) => producer.r[0] = destination,
            _ => self.copy(value, destination),
        }
    }

    pub fn shuffle(&mut self, op: StackOp) {
        let (involved, copied): (u16, u16) = match op {
            StackOp::Pop | StackOp::Pop2 => {
                self.stack.truncate(self.depth() - op.shuffle().0);
                self.last_op_produced_top = false;
                return;
            }
            StackOp::Dup => return self.duplicate(1),
            StackOp::Dup2 => return self.duplicate(2),
            StackOp::Swap => (2, 0),
            StackOp::DupX1 => (2, 1),
            StackOp::DupX2 => (3, 1),
            StackOp::Dup2X1 => (3, 2),
            StackOp::Dup2X2 => (4, 2),
        };
        if op == StackOp::DupX1 && self.try_tuck() {
            return;
        }
        self.duplicate(copied.into());
        let count = involved + copied;
        let first = self.consecutive_operands(count);
        self.emit(Op::new(memory::rotate, [first, count, copied.max(1)]), count);
        (first..first + count).for_each(|register| self.push(Operand::In(register), 1));
    }

    fn duplicate(&mut self, words: usize) {
        for _ in 0..words {
            self.push(self.stack[self.depth() - words], 1);
        }
    }

    /// `dup_x1` as in `this.size++`, where the word beneath is a local, needs no more than one move.
    fn try_tuck(&mut self) -> bool {
        let [.., Operand::In(beneath), top] = self.stack[..] else { return false };
        if beneath >= self.stack_base {
            return false;
        }
        self.stack.truncate(self.depth() - 2);
        let home = self.home(self.depth());
        self.move_top(top, home);
        [home, beneath, home].into_iter().for_each(|register| self.push(Operand::In(register), 1));
        true
    }
}
