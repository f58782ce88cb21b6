//! Finds the kind of value in each local and stack word, and rejects code that confuses one kind with another.
//!
//! This is what tells the collector which words of an interpreted frame are references.

use smallvec::SmallVec;

use super::blocks::ControlFlow;
use super::worklist::Worklist;
use crate::Bci;
use crate::bytecode::Instruction;
use crate::descriptor::{FieldType, Kind, MethodType};
use crate::error::{CodeError, CodeProblem};
use crate::read::Code;

/// The kind of value that starts in a word. It is `None` for the second word of a long or double, and for a local that
/// was never written or holds different kinds on different paths.
pub type Word = Option<Kind>;

/// The kinds in a frame just before an instruction runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameKinds {
    /// As many as the code's `max_locals`.
    pub locals: Vec<Word>,
    /// From the bottom up.
    pub stack: Vec<Word>,
}

pub struct TypeFlow {
    /// The frame on entry to each block.
    entries: Vec<Option<FrameKinds>>,
}

impl TypeFlow {
    /// Analyses `code`, which must have no subroutines.
    pub fn new(code: &Code<'_>, flow: &ControlFlow) -> Result<Self, CodeError> {
        let frame_words = usize::from(code.max_locals) + usize::from(flow.max_stack());
        let mut worklist = Worklist::new(flow.blocks().len(), frame_words)?;
        let mut types = Self { entries: vec![None; flow.blocks().len()] };
        types.entries[0] = Some(FrameKinds::on_entry(code).map_err(|problem| problem.at(0))?);
        worklist.push(0);

        while let Some(index) = worklist.pop_first() {
            let block = flow.blocks()[index];
            let mut frame = types.entries[index].clone().expect("a block is queued once it has a frame");
            let handlers: SmallVec<[_; 4]> = code.handlers().filter(|handler| handler.covers(block.start)).collect();
            worklist.charge(1 + code.handlers().len() / (frame_words + 1))?;
            let mut locals_changed = true;
            for decoded in code.instructions_in(block.range()) {
                let decoded = decoded?;
                if locals_changed {
                    for handler in &handlers {
                        types.merge(flow, handler.target, &frame.locals, &[Some(Kind::Reference)], &mut worklist)?;
                    }
                }
                locals_changed = matches!(decoded.instruction, Instruction::Store(..));
                frame.step(code, &decoded.instruction).map_err(|problem| problem.at(decoded.bci))?;
                if decoded.bci == block.last {
                    for target in decoded.successors() {
                        types.merge(flow, target, &frame.locals, &frame.stack, &mut worklist)?;
                    }
                }
            }
        }
        Ok(types)
    }

    /// The frame before the instruction at `bci`, or `None` if that is unreachable.
    pub fn before(&self, code: &Code<'_>, flow: &ControlFlow, bci: Bci) -> Option<FrameKinds> {
        let index = flow.block_index(bci)?;
        let mut frame = self.entries[index].clone()?;
        for decoded in code.instructions_in(flow.blocks()[index].start..bci) {
            frame.step(code, &decoded.ok()?.instruction).ok()?;
        }
        Some(frame)
    }

    fn merge(
        &mut self,
        flow: &ControlFlow,
        target: Bci,
        locals: &[Word],
        stack: &[Word],
        worklist: &mut Worklist,
    ) -> Result<(), CodeError> {
        worklist.charge(1)?;
        let index = flow.block_index(target).expect("a successor of reachable code is reachable");
        let Some(entry) = &mut self.entries[index] else {
            self.entries[index] = Some(FrameKinds { locals: locals.to_vec(), stack: stack.to_vec() });
            worklist.push(index);
            return Ok(());
        };
        if let Some((&known, &found)) = entry.stack.iter().zip(stack).find(|(known, found)| known != found) {
            return Err(wrong_kind("on the stack, as on another path here".into(), known, found).at(target));
        }
        for (known, _) in entry.locals.iter_mut().zip(locals).filter(|(known, found)| known.is_some() && known != found)
        {
            *known = None;
            worklist.push(index);
        }
        Ok(())
    }
}

impl FrameKinds {
    fn on_entry(code: &Code<'_>) -> Result<Self, CodeProblem> {
        let receiver = (!code.is_static).then_some(Kind::Reference);
        let parameters = MethodType::parse(code.descriptor)?.parameters().map(FieldType::kind);
        let mut locals = Vec::with_capacity(code.max_locals.into());
        receiver.into_iter().chain(parameters).for_each(|kind| push(&mut locals, kind));
        locals.resize(code.max_locals.into(), None);
        Ok(Self { locals, stack: Vec::new() })
    }

    /// Applies an instruction that [`ControlFlow`] has accepted.
    fn step(&mut self, code: &Code<'_>, instruction: &Instruction<'_>) -> Result<(), CodeProblem> {
        match *instruction {
            Instruction::Jsr(_) | Instruction::Ret(_) => {
                return Err(CodeProblem::rule("jsr and ret are not allowed from class file version 51"));
            }
            Instruction::Stack(op) => {
                let splits = self.stack[self.stack.len() - op.shuffle().0].is_none();
                let base = self.stack.len() - op.shuffle().0;
                op.apply(&mut self.stack);
                if splits || !holds_whole_values(&self.stack[base..]) {
                    return Err(CodeProblem::rule("the instruction would split a long or double"));
                }
            }
            Instruction::Load(kind, local) => self.check_local(kind, local)?,
            Instruction::Increment { local, .. } => self.check_local(Kind::Int, local)?,
            Instruction::Store(kind, local) => self.store(kind, local.into()),
            Instruction::Return(kind) => {
                let declared = MethodType::parse(code.descriptor)?.result().map(FieldType::kind);
                if kind != declared {
                    let name = |kind: Word| kind.map_or("void", Kind::name).to_owned();
                    let place = "as the method's result".into();
                    return Err(CodeProblem::WrongType { place, expected: name(declared), found: name(kind) });
                }
            }
            _ => {}
        }

        let mut operands = SmallVec::<[Kind; 16]>::new();
        let result = instruction.signature(code.pool, |kind| operands.push(kind))?;
        for &kind in operands.iter().rev() {
            let at = self.stack.len() - usize::from(kind.words());
            if self.stack[at] != Some(kind) {
                let top = self.stack.iter().rev().find_map(|&word| word);
                return Err(wrong_kind("on the stack".into(), Some(kind), top));
            }
            self.stack.truncate(at);
        }
        result.into_iter().for_each(|kind| push(&mut self.stack, kind));
        Ok(())
    }

    fn check_local(&self, kind: Kind, local: u16) -> Result<(), CodeProblem> {
        match self.locals[usize::from(local)] {
            found if found == Some(kind) => Ok(()),
            found => Err(wrong_kind(format!("in local {local}"), Some(kind), found)),
        }
    }

    fn store(&mut self, kind: Kind, local: usize) {
        if let Some(previous) = self.locals[..local].last_mut() {
            previous.take_if(|kind| kind.words() == 2);
        }
        self.locals[local..][..kind.words().into()].fill(None);
        self.locals[local] = Some(kind);
    }
}

fn push(words: &mut Vec<Word>, kind: Kind) {
    words.extend_from_slice(&[Some(kind), None][..kind.words().into()]);
}

fn holds_whole_values(words: &[Word]) -> bool {
    match words {
        [] => true,
        [Some(Kind::Long | Kind::Double), None, rest @ ..] => holds_whole_values(rest),
        [Some(kind), rest @ ..] => kind.words() == 1 && holds_whole_values(rest),
        [None, ..] => false,
    }
}

fn wrong_kind(place: String, expected: Word, found: Word) -> CodeProblem {
    let name = |word: Word| word.map_or("no usable value", Kind::name).to_owned();
    CodeProblem::WrongType { place, expected: name(expected), found: name(found) }
}
