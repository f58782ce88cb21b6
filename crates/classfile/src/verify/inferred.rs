//! Infers the frame at the start of each block, widening it until every path fits (JVMS 4.10.2).

use super::frame::{Frame, wrong_type};
use super::hierarchy::Hierarchy;
use super::instructions::Checker;
use super::types::Type;
use crate::Bci;
use crate::bytecode::{Decoded, Instruction, InvokeKind, Opcode};
use crate::error::{CodeError, CodeProblem};
use crate::flow::{ControlFlow, Worklist};
use crate::read::Code;

pub(super) fn check(checker: &mut Checker<'_, '_, '_>) -> Result<(), CodeError> {
    let code = checker.code;
    let flow = ControlFlow::new(&code)?;
    code.instructions().flatten().try_for_each(|decoded| check_class_operand(&code, &decoded))?;
    let frame_words = usize::from(flow.max_locals()) + usize::from(flow.max_stack());
    let worklist = Worklist::new(flow.blocks().len(), frame_words)?;
    let mut entries = Entries { frames: vec![None; flow.blocks().len()], flow: &flow, worklist };
    entries.merge(checker.hierarchy, 0, &checker.entry_frame()?, &[])?;

    while let Some(index) = entries.worklist.pop_first() {
        let block = flow.blocks()[index];
        let mut frame = entries.frames[index].clone().expect("a block is queued once it has a frame");
        let handlers =
            Vec::from_iter(checker.handlers.iter().copied().filter(|(handler, _)| handler.covers(block.start)));
        entries.worklist.charge(1 + checker.handlers.len() / (frame_words + 1))?;
        let mut are_locals_new = true;
        for decoded in code.instructions_in(block.range()) {
            let decoded = decoded?;
            if are_locals_new {
                for &(handler, caught) in &handlers {
                    entries.merge(checker.hierarchy, handler.target, &frame, &[caught])?;
                }
            }
            check_unconstructed_use(&frame, &decoded)?;
            checker.step(&mut frame, &decoded)?;
            // A constructor may throw at any point, so to a handler its object is neither new nor constructed.
            if let Instruction::Invoke { kind: InvokeKind::Special, .. } = decoded.instruction {
                entries.worklist.charge(1)?;
                for &(handler, caught) in &handlers {
                    entries.merge(checker.hierarchy, handler.target, &frame, &[caught])?;
                }
            }
            are_locals_new = matches!(decoded.instruction, Instruction::Store(..) | Instruction::New(_));
            entries.worklist.charge(are_locals_new.into())?;
            if decoded.bci == block.last {
                for target in decoded.successors() {
                    entries.merge(checker.hierarchy, target, &frame, &frame.stack)?;
                }
            }
        }
    }
    Ok(())
}

/// It must be a class even in code that cannot be reached, which the inference never looks at.
fn check_class_operand(code: &Code<'_>, decoded: &Decoded<'_>) -> Result<(), CodeError> {
    use Instruction::{CheckCast, InstanceOf, New, NewMultiArray, NewReferenceArray};
    match decoded.instruction {
        New(index) | NewReferenceArray(index) | NewMultiArray { index, .. } | CheckCast(index) | InstanceOf(index) => {
            code.pool.class_name(index).map(drop).map_err(|error| CodeProblem::from(error).at(decoded.bci))
        }
        _ => Ok(()),
    }
}

/// Only where frames are declared may an object be locked or compared before it is constructed.
fn check_unconstructed_use(frame: &Frame<'_>, decoded: &Decoded<'_>) -> Result<(), CodeError> {
    let operands = match decoded.opcode {
        Opcode::Monitorenter | Opcode::Monitorexit => 1,
        Opcode::IfAcmpeq | Opcode::IfAcmpne => 2,
        _ => return Ok(()),
    };
    match frame.stack.iter().rev().take(operands).find(|word| matches!(word, Type::Uninitialized(_))) {
        Some(&found) => Err(wrong_type("on the stack", "a constructed object", found).at(decoded.bci)),
        None => Ok(()),
    }
}

struct Entries<'f, 'a> {
    /// By block.
    frames: Vec<Option<Frame<'a>>>,
    flow: &'f ControlFlow,
    worklist: Worklist,
}

impl<'a> Entries<'_, 'a> {
    /// Makes the frame at `target` fit the locals of `frame`, and `stack`.
    fn merge(
        &mut self,
        hierarchy: &mut Hierarchy<'_, 'a>,
        target: Bci,
        frame: &Frame<'a>,
        stack: &[Type<'a>],
    ) -> Result<(), CodeError> {
        self.worklist.charge(1)?;
        let index = self.flow.block_index(target).expect("a successor of reachable code is reachable");
        let Some(entry) = &mut self.frames[index] else {
            self.frames[index] = Some(Frame { stack: stack.to_vec(), ..frame.clone() });
            self.worklist.push(index);
            return Ok(());
        };
        let mut has_changed = frame.is_unconstructed && !entry.is_unconstructed;
        entry.is_unconstructed |= frame.is_unconstructed;
        for (known, &found) in entry.stack.iter_mut().zip(stack).filter(|(known, found)| known != found) {
            let merged = hierarchy.merge(*known, found);
            if merged == Type::Top {
                return Err(wrong_type("on the stack, as on another path here", known, found).at(target));
            }
            has_changed |= std::mem::replace(known, merged) != merged;
        }
        for (local, known) in entry.locals.iter_mut().enumerate() {
            let merged = hierarchy.merge(*known, frame.local(local));
            has_changed |= std::mem::replace(known, merged) != merged;
        }
        if has_changed {
            self.worklist.push(index);
        }
        Ok(())
    }
}
