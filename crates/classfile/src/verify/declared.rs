//! Checks a method in one pass, against the frames that it declares (JVMS 4.10.1).

use super::frame::{Frame, Result, wrong_type};
use super::hierarchy::Hierarchy;
use super::instructions::Checker;
use super::types::Type;
use crate::Bci;
use crate::bytecode::{Decoded, Instruction, InvokeKind};
use crate::error::{CodeError, CodeProblem};
use crate::flow::MAX_WORK;

pub(super) fn check(checker: &mut Checker<'_, '_, '_>) -> std::result::Result<(), CodeError> {
    let instructions = checker.code.instructions().collect::<std::result::Result<Vec<_>, _>>()?;
    let declared = Declared::read(checker, &instructions)?;
    let frame_words = usize::from(checker.code.max_locals) + usize::from(checker.code.max_stack);
    if instructions.len() * (checker.handlers.len() + frame_words) > MAX_WORK {
        return Err(CodeProblem::TooComplex.at(0));
    }

    let mut frame = checker.entry_frame()?;
    let mut upcoming = declared.frames.iter().peekable();
    let (mut is_reached, mut are_locals_new, mut work) = (true, true, 0);
    for decoded in &instructions {
        let bci = decoded.bci;
        if let Some((_, promised)) = upcoming.next_if(|(start, _)| *start == bci) {
            if is_reached {
                declared.enter(checker.hierarchy, bci, &frame, &frame.stack).map_err(|problem| problem.at(bci))?;
            }
            frame.clone_from(promised);
            are_locals_new = true;
        } else if !is_reached {
            return Err(CodeProblem::rule("the instruction after a jump, return or throw needs a `.frame`").at(bci));
        }
        work += frame.locals.len() * declared.enter_handlers(checker, bci, &frame, are_locals_new)?;
        checker.step(&mut frame, decoded)?;
        // A constructor may throw after the object has come to count as constructed.
        let may_construct = matches!(decoded.instruction, Instruction::Invoke { kind: InvokeKind::Special, .. });
        if may_construct {
            work += frame.locals.len() * declared.enter_handlers(checker, bci, &frame, true)?;
        }
        are_locals_new = matches!(decoded.instruction, Instruction::Store(..) | Instruction::New(_));
        for target in decoded.instruction.targets() {
            declared.enter(checker.hierarchy, target, &frame, &frame.stack).map_err(|problem| problem.at(bci))?;
            work += frame_words;
        }
        if work > MAX_WORK {
            return Err(CodeProblem::TooComplex.at(bci));
        }
        is_reached = decoded.instruction.falls_through();
    }
    if is_reached { Err(CodeProblem::FallsOffEnd.at(instructions.last().map_or(0, |last| last.bci))) } else { Ok(()) }
}

struct Declared<'a> {
    /// In order of their bcis.
    frames: Vec<(Bci, Frame<'a>)>,
}

impl<'a> Declared<'a> {
    /// Also checks that frames, handlers and variables are on instructions.
    fn read(checker: &Checker<'_, '_, 'a>, instructions: &[Decoded<'a>]) -> std::result::Result<Self, CodeError> {
        let at =
            |bci| instructions.binary_search_by_key(&bci, |decoded| decoded.bci).ok().map(|index| &instructions[index]);
        let is_between = |bci| at(bci).is_some() || bci as usize == checker.code.bytes.len();
        for (handler, _) in &checker.handlers {
            if ![handler.start, handler.end, handler.target].into_iter().all(is_between) {
                return Err(CodeProblem::Misplaced("an exception handler").at(handler.target));
            }
        }
        if let Some(local) =
            checker.code.local_variables().find(|local| !is_between(local.start) || !is_between(local.end))
        {
            return Err(CodeProblem::Misplaced("a local variable's range").at(local.start));
        }
        let is_misplaced = |word: &Type<'_>| match *word {
            Type::Uninitialized(Some(bci)) => {
                !matches!(at(bci), Some(Decoded { instruction: Instruction::New(_), .. }))
            }
            _ => false,
        };
        let malformed = |problem: &dyn ToString, bci| CodeProblem::MalformedFrame(problem.to_string()).at(bci);
        let mut frames = Vec::new();
        for declared in checker.method.stack_map().map_err(|error| malformed(&error, 0))? {
            let frame = Frame::declared(&declared, &checker.code).map_err(|error| malformed(&error, declared.bci))?;
            if frame.locals.iter().chain(&frame.stack).any(is_misplaced) {
                return Err(malformed(&"`uninitialized` must name a `new`", declared.bci));
            }
            if at(declared.bci).is_none() {
                return Err(CodeProblem::rule("a frame is not on an instruction").at(declared.bci));
            }
            frames.push((declared.bci, frame));
        }
        Ok(Self { frames })
    }

    /// Checks the handlers that cover `bci`, and says how many it had to. Most were checked with these locals before.
    fn enter_handlers(
        &self,
        checker: &mut Checker<'_, '_, 'a>,
        bci: Bci,
        frame: &Frame<'a>,
        are_locals_new: bool,
    ) -> std::result::Result<usize, CodeError> {
        let mut count = 0;
        for &(handler, caught) in &checker.handlers {
            if handler.start == bci || are_locals_new && handler.covers(bci) {
                self.enter(checker.hierarchy, handler.target, frame, &[caught]).map_err(|problem| problem.at(bci))?;
                count += 1;
            }
        }
        Ok(count)
    }

    /// Checks that control can go to `target` with the locals of `frame`, and `stack`.
    fn enter(
        &self,
        hierarchy: &mut Hierarchy<'_, 'a>,
        target: Bci,
        frame: &Frame<'a>,
        stack: &[Type<'a>],
    ) -> Result<()> {
        let Ok(index) = self.frames.binary_search_by_key(&target, |&(bci, _)| bci) else {
            return Err(CodeProblem::rule(format!("control can go to bytecode {target}, which has no `.frame`")));
        };
        let promised = &self.frames[index].1;
        if stack.len() != promised.stack.len() {
            return Err(CodeProblem::DepthMismatch(promised.stack.len() as u32, stack.len() as u32));
        }
        for (local, &expected) in promised.locals.iter().enumerate() {
            if !hierarchy.is_assignable(frame.local(local), expected) {
                let place = format_args!("in local {local}, as the frame at bytecode {target} says");
                return Err(wrong_type(place, expected, frame.local(local)));
            }
        }
        for (&found, &expected) in stack.iter().zip(&promised.stack) {
            if !hierarchy.is_assignable(found, expected) {
                return Err(wrong_type(
                    format_args!("on the stack, as the frame at bytecode {target} says"),
                    expected,
                    found,
                ));
            }
        }
        if frame.is_unconstructed && !promised.is_unconstructed {
            return Err(CodeProblem::rule(format!(
                "the frame at bytecode {target} forgets that `this` is unconstructed"
            )));
        }
        Ok(())
    }
}
