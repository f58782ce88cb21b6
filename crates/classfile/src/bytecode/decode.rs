//! Turns a method's bytes into instructions.

use super::instruction::Instruction;
use super::opcode::Opcode;
use super::operands::{Format, Operands};
use crate::Bci;
use crate::error::{CodeError, CodeProblem};
use crate::read::{Code, Cursor};

/// An instruction, with where it is and how it was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decoded<'a> {
    pub bci: Bci,
    /// Where the following instruction starts.
    pub next: Bci,
    pub opcode: Opcode,
    pub instruction: Instruction<'a>,
}

impl<'a> Decoded<'a> {
    /// Decodes the instruction at `bci`. Its branch targets and pool indices are not checked.
    #[inline]
    pub fn at(bytes: &'a [u8], bci: Bci) -> Result<Self, CodeError> {
        Self::read(bytes, bci).map_err(|problem| problem.at(bci))
    }

    #[inline]
    fn read(bytes: &'a [u8], bci: Bci) -> Result<Self, CodeProblem> {
        let mut cursor = Cursor::new(bytes.get(bci as usize..).unwrap_or_default());
        let first = cursor.u8()?;
        let wide = first == Opcode::WIDE;
        let byte = if wide { cursor.u8()? } else { first };
        let Some(opcode) = Opcode::from_byte(byte) else { return Err(CodeProblem::UnknownOpcode(byte)) };
        if wide && !matches!(opcode.format(), Format::Local | Format::LocalAndAmount) {
            return Err(CodeProblem::rule(format!("{} has no wide form", opcode.mnemonic())));
        }
        let mut operands = Operands { cursor, bci, wide };
        let instruction = opcode.decode(&mut operands)?;
        Ok(Self { bci, next: (bytes.len() - operands.cursor.rest.len()) as Bci, opcode, instruction })
    }

    /// Where control can go next, leaving exceptions aside.
    #[inline]
    pub fn successors(&self) -> impl Iterator<Item = Bci> {
        self.instruction.falls_through().then_some(self.next).into_iter().chain(self.instruction.targets())
    }
}

impl<'a> Code<'a> {
    pub fn decode(&self, bci: Bci) -> Result<Decoded<'a>, CodeError> {
        Decoded::at(self.bytes, bci)
    }

    /// Every instruction in order, reachable or not. An error is the last item.
    pub fn instructions(&self) -> impl Iterator<Item = Result<Decoded<'a>, CodeError>> + use<'a> {
        self.instructions_in(0..self.bytes.len() as Bci)
    }

    pub fn instructions_in(
        &self,
        mut range: std::ops::Range<Bci>,
    ) -> impl Iterator<Item = Result<Decoded<'a>, CodeError>> + use<'a> {
        let code = *self;
        std::iter::from_fn(move || {
            let decoded = (!range.is_empty()).then(|| code.decode(range.start))?;
            range.start = decoded.as_ref().map_or(range.end, |decoded| decoded.next);
            Some(decoded)
        })
    }
}
