//! Proves that a method releases exactly the locks that it takes, the newest first, however it ends (JVMS 2.11.10).
//!
//! Compilers write only such code. Any other has its locks checked as it runs.

use super::blocks::ControlFlow;
use super::worklist::Worklist;
use crate::Bci;
use crate::bytecode::{BinaryOp, Decoded, Instruction, Opcode};
use crate::descriptor::Kind;
use crate::read::Code;

/// What is known of the value in a local or a stack word.
#[derive(Clone, Copy, Default)]
struct Word {
    /// Bit `n` is set if it is the object of the lock taken `n` deep.
    locks: u64,
    /// Words of one block with the same number hold the same value.
    number: usize,
}

#[derive(Clone)]
struct Frame {
    locals: Vec<Word>,
    stack: Vec<Word>,
    depth: u32,
}

struct Analysis<'a> {
    code: &'a Code<'a>,
    flow: &'a ControlFlow,
    /// The frame on entry to each block.
    entries: Vec<Option<Frame>>,
    worklist: Worklist,
    last_number: usize,
}

/// `code` must have no subroutines. False also if it is too intricate to tell.
pub fn has_paired_locks(code: &Code<'_>, flow: &ControlFlow) -> bool {
    let may_lock =
        [Opcode::Monitorenter, Opcode::Monitorexit].iter().any(|&opcode| code.bytes.contains(&(opcode as u8)));
    let locks =
        |decoded: Decoded<'_>| matches!(decoded.instruction, Instruction::MonitorEnter | Instruction::MonitorExit);
    !(may_lock && code.instructions().flatten().any(locks)) || prove(code, flow).is_some()
}

fn prove(code: &Code<'_>, flow: &ControlFlow) -> Option<()> {
    let (count, locals) = (flow.blocks().len(), usize::from(flow.max_locals()));
    let worklist = Worklist::new(count, (locals + usize::from(flow.max_stack())) * size_of::<Word>()).ok()?;
    let mut analysis = Analysis { code, flow, entries: vec![None; count], worklist, last_number: 0 };
    analysis.merge(0, Frame { locals: vec![Word::default(); locals], stack: Vec::new(), depth: 0 })?;
    while let Some(index) = analysis.worklist.pop_first() {
        analysis.visit(index)?;
    }
    Some(())
}

impl Analysis<'_> {
    fn visit(&mut self, index: usize) -> Option<()> {
        let (block, mut frame) = (self.flow.blocks()[index], self.entries[index].clone()?);
        frame.words().for_each(|word| word.number = self.new_number());
        for decoded in self.code.instructions_in(block.range()).flatten() {
            if may_throw(decoded.instruction) {
                self.throw(decoded.bci, &frame)?;
            }
            self.step(decoded.instruction, &mut frame)?;
            if decoded.bci == block.last {
                decoded.successors().try_for_each(|target| self.merge(target, frame.clone()))?;
            }
        }
        Some(())
    }

    fn new_number(&mut self) -> usize {
        self.last_number += 1;
        self.last_number
    }

    fn step(&mut self, instruction: Instruction<'_>, frame: &mut Frame) -> Option<()> {
        match instruction {
            Instruction::Load(Kind::Reference, local) => frame.stack.push(frame.locals[usize::from(local)]),
            Instruction::Store(kind, local) => {
                let words = frame.stack.drain(frame.stack.len() - usize::from(kind.words())..);
                frame.locals[local.into()..].iter_mut().zip(words).for_each(|(local, word)| *local = word);
            }
            Instruction::Stack(op) => op.apply(&mut frame.stack),
            Instruction::MonitorEnter => {
                let (object, bit) = (frame.stack.pop()?, 1u64.checked_shl(frame.depth)?);
                frame.words().filter(|word| word.number == object.number).for_each(|word| word.locks |= bit);
                frame.depth += 1;
            }
            Instruction::MonitorExit => {
                self.worklist.charge(1).ok()?;
                frame.depth = frame.depth.checked_sub(1)?;
                let bit = 1 << frame.depth;
                frame.stack.pop().filter(|object| object.locks & bit != 0)?;
                frame.words().for_each(|word| word.locks &= !bit);
            }
            Instruction::Return(_) if frame.depth > 0 => return None,
            _ => {
                let effect = instruction.stack_effect(self.code.pool).ok()?;
                frame.stack.truncate(frame.stack.len() - usize::from(effect.pops));
                frame.stack.extend((0..effect.pushes).map(|_| Word { locks: 0, number: self.new_number() }));
            }
        }
        Some(())
    }

    fn throw(&mut self, bci: Bci, frame: &Frame) -> Option<()> {
        self.worklist.charge(1 + self.code.handlers().len() / 16).ok()?;
        for handler in self.code.handlers().filter(|handler| handler.covers(bci)) {
            let caught = Frame { locals: frame.locals.clone(), stack: vec![Word::default()], depth: frame.depth };
            self.merge(handler.target, caught)?;
            let is_throwable = |index| self.code.pool.class_name(index).is_ok_and(|name| name == "java/lang/Throwable");
            if handler.catch_type.is_none_or(is_throwable) {
                return Some(());
            }
        }
        (frame.depth == 0).then_some(())
    }

    fn merge(&mut self, target: Bci, mut frame: Frame) -> Option<()> {
        self.worklist.charge(1).ok()?;
        let index = self.flow.block_index(target)?;
        let Some(entry) = &mut self.entries[index] else {
            self.entries[index] = Some(frame);
            self.worklist.push(index);
            return Some(());
        };
        let is_as_deep = entry.depth == frame.depth;
        for (known, found) in entry.words().zip(frame.words()).filter(|(known, found)| known.locks & !found.locks != 0)
        {
            known.locks &= found.locks;
            self.worklist.push(index);
        }
        is_as_deep.then_some(())
    }
}

impl Frame {
    fn words(&mut self) -> impl Iterator<Item = &mut Word> {
        self.locals.iter_mut().chain(&mut self.stack)
    }
}

/// A `monitorexit` and a return do not, once the locks are known to pair.
fn may_throw(instruction: Instruction<'_>) -> bool {
    use Instruction::*;
    match instruction {
        Binary(op, kind) => matches!((op, kind), (BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long)),
        Nop | Null | Int(_) | Long(_) | Float(_) | Double(_) | Load(..) | Store(..) | Increment { .. } | Stack(_) => {
            false
        }
        Negate(_) | Convert { .. } | Narrow(_) | Compare(..) => false,
        If { .. } | Goto(_) | Switch(_) | Return(_) | MonitorExit => false,
        _ => true,
    }
}
