//! The types in a frame at one point of a method.

use std::fmt::Display;

use super::types::Type;
use crate::bytecode::StackOp;
use crate::descriptor::Kind;
use crate::error::CodeProblem;
use crate::read::{Code, StackMapFrame, VerificationType};

pub(super) type Result<T> = std::result::Result<T, CodeProblem>;

#[derive(Clone, Debug)]
pub(super) struct Frame<'a> {
    /// Those past the end are `Top`.
    pub locals: Vec<Type<'a>>,
    pub stack: Vec<Type<'a>>,
    /// Whether this is a constructor that has still to call another.
    pub is_unconstructed: bool,
}

#[cold]
pub(super) fn wrong_type(place: impl Display, expected: impl Display, found: Type<'_>) -> CodeProblem {
    CodeProblem::WrongType { place: place.to_string(), expected: expected.to_string(), found: found.to_string() }
}

impl<'a> Frame<'a> {
    pub fn declared(frame: &StackMapFrame<'a>, code: &Code<'_>) -> Result<Self> {
        let words = |types: &[VerificationType<'a>]| {
            let types = types.iter().map(|&declared| Type::declared(declared));
            Vec::from_iter(types.flat_map(|value| [value, Type::Top].into_iter().take(value.words())))
        };
        let (locals, stack) = (words(&frame.locals), words(&frame.stack));
        if locals.len() > code.max_locals.into() {
            return Err(CodeProblem::LocalOutOfRange { index: locals.len() as u32 - 1, max_locals: code.max_locals });
        }
        if stack.len() > code.max_stack.into() {
            return Err(CodeProblem::Overflow(code.max_stack));
        }
        Ok(Self { is_unconstructed: locals.contains(&Type::Uninitialized(None)), locals, stack })
    }

    pub fn local(&self, index: usize) -> Type<'a> {
        self.locals.get(index).copied().unwrap_or(Type::Top)
    }

    pub fn load(&self, kind: Kind, index: u16) -> Result<Type<'a>> {
        match self.local(index.into()) {
            found if found.kind() == Some(kind) => Ok(found),
            found => Err(wrong_type(format_args!("in local {index}"), kind.name(), found)),
        }
    }

    pub fn store(&mut self, index: usize, value: Type<'a>) {
        let end = index + value.words();
        self.locals.resize(end.max(self.locals.len()), Type::Top);
        if let Some(previous) = self.locals[..index].last_mut().filter(|previous| previous.words() == 2) {
            *previous = Type::Top;
        }
        self.locals[end - 1] = Type::Top;
        self.locals[index] = value;
    }

    pub fn push(&mut self, value: Type<'a>) {
        self.stack.extend_from_slice(&[value, Type::Top][..value.words()]);
    }

    /// Pops one whole value.
    pub fn pop(&mut self, expected: impl Display) -> Result<Type<'a>> {
        let value = match *self.stack {
            [] => return Err(CodeProblem::rule(format!("expected {expected} on the stack, which is empty"))),
            [.., value, Type::Top] if value.words() == 2 => value,
            [.., value] => value,
        };
        self.stack.truncate(self.stack.len() - value.words());
        Ok(value)
    }

    pub fn pop_if(&mut self, expected: impl Display, fits: impl FnOnce(Type<'a>) -> bool) -> Result<Type<'a>> {
        let found = self.pop(&expected)?;
        if fits(found) { Ok(found) } else { Err(wrong_type("on the stack", expected, found)) }
    }

    pub fn pop_kind(&mut self, kind: Kind) -> Result<Type<'a>> {
        self.pop_if(kind.name(), |found| found.kind() == Some(kind))
    }

    pub fn shuffle(&mut self, op: StackOp) -> Result<()> {
        let (needed, depth) = (op.shuffle().0, self.stack.len());
        let Some(base) = depth.checked_sub(needed) else {
            return Err(CodeProblem::Underflow { needed: needed as u32, depth: depth as u32 });
        };
        let were_whole = are_whole_values(&self.stack[base..]);
        op.apply(&mut self.stack);
        if were_whole && are_whole_values(&self.stack[base..]) {
            Ok(())
        } else {
            Err(CodeProblem::rule("the instruction would split a long or double"))
        }
    }

    /// Gives every copy of an object a new type.
    pub fn replace(&mut self, old: Type<'a>, new: Type<'a>) {
        self.locals.iter_mut().chain(&mut self.stack).filter(|word| **word == old).for_each(|word| *word = new);
    }
}

fn are_whole_values(words: &[Type<'_>]) -> bool {
    match *words {
        [] => true,
        [value, Type::Top, ref rest @ ..] if value.words() == 2 => are_whole_values(rest),
        [value, ref rest @ ..] => value != Type::Top && value.words() == 1 && are_whole_values(rest),
    }
}
