//! The layouts of the bytes that follow an opcode, and a reader for each.

use super::instruction::Switch;
use crate::Bci;
use crate::descriptor::Primitive;
use crate::error::CodeProblem;
use crate::read::Cursor;

type Result<T> = std::result::Result<T, CodeProblem>;

/// What follows an opcode, in the code and in Jasmin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    None,
    Byte,
    Short,
    Local,
    LocalAndAmount,
    NarrowConstant,
    Constant,
    Class,
    Field,
    Method,
    InterfaceMethod,
    CallSite,
    Primitive,
    ClassAndDimensions,
    Branch,
    WideBranch,
    Table,
    Lookup,
}

pub(super) struct Operands<'a> {
    pub cursor: Cursor<'a>,
    pub bci: Bci,
    /// Whether the opcode had the `wide` prefix.
    pub wide: bool,
}

/// Reads the operands of one [`Format`].
macro_rules! read_operands {
    (Byte, $from:ident) => {
        i32::from($from.cursor.u8()? as i8)
    };
    (Short, $from:ident) => {
        i32::from($from.cursor.u16()? as i16)
    };
    (Local, $from:ident) => {
        $from.local()?
    };
    (LocalAndAmount, $from:ident) => {
        ($from.local()?, $from.amount()?)
    };
    (NarrowConstant, $from:ident) => {
        u16::from($from.cursor.u8()?)
    };
    (InterfaceMethod, $from:ident) => {
        $from.padded_index(0x00ff)?
    };
    (CallSite, $from:ident) => {
        $from.padded_index(0xffff)?
    };
    (Primitive, $from:ident) => {
        $from.primitive()?
    };
    (ClassAndDimensions, $from:ident) => {
        ($from.cursor.u16()?, $from.dimensions()?)
    };
    (Branch, $from:ident) => {
        $from.bci.wrapping_add_signed(($from.cursor.u16()? as i16).into())
    };
    (WideBranch, $from:ident) => {
        $from.bci.wrapping_add($from.cursor.u32()?)
    };
    (Table, $from:ident) => {
        $from.table_switch()?
    };
    (Lookup, $from:ident) => {
        $from.lookup_switch()?
    };
    ($pool_index:ident, $from:ident) => {
        $from.cursor.u16()?
    };
}
pub(super) use read_operands;

impl<'a> Operands<'a> {
    #[inline]
    pub fn local(&mut self) -> Result<u16> {
        Ok(if self.wide { self.cursor.u16()? } else { self.cursor.u8()?.into() })
    }

    #[inline]
    pub fn amount(&mut self) -> Result<i16> {
        Ok(if self.wide { self.cursor.u16()? as i16 } else { (self.cursor.u8()? as i8).into() })
    }

    /// A pool index and two more bytes, in which the bits of `reserved` must be clear.
    pub fn padded_index(&mut self, reserved: u16) -> Result<u16> {
        let index = self.cursor.u16()?;
        if self.cursor.u16()? & reserved != 0 {
            return Err(CodeProblem::rule("the instruction's reserved bytes are not zero"));
        }
        Ok(index)
    }

    pub fn primitive(&mut self) -> Result<Primitive> {
        let code = self.cursor.u8()?;
        let primitive = Primitive::ALL.into_iter().find(|&primitive| primitive as u8 == code);
        primitive.ok_or_else(|| CodeProblem::rule(format!("{code} is not the code of a primitive type")))
    }

    pub fn dimensions(&mut self) -> Result<u8> {
        match self.cursor.u8()? {
            0 => Err(CodeProblem::rule("multianewarray needs at least one dimension")),
            dimensions => Ok(dimensions),
        }
    }

    /// Skips the padding that aligns a switch to four bytes, and reads its default target.
    fn switch_default(&mut self) -> Result<Bci> {
        self.cursor.take(3 - self.bci as usize % 4)?;
        Ok(self.bci.wrapping_add(self.cursor.u32()?))
    }

    pub fn table_switch(&mut self) -> Result<Switch<'a>> {
        let default = self.switch_default()?;
        let (low, high) = (self.cursor.u32()? as i32, self.cursor.u32()? as i32);
        if low > high {
            return Err(CodeProblem::rule("the tableswitch's low key is above its high key"));
        }
        let words = self.cursor.take((high.abs_diff(low) as usize + 1) * 4)?.as_chunks().0;
        Ok(Switch { default, low: Some(low), bci: self.bci, words })
    }

    pub fn lookup_switch(&mut self) -> Result<Switch<'a>> {
        let default = self.switch_default()?;
        let pairs = self.cursor.u32()? as usize;
        let switch = Switch { default, low: None, bci: self.bci, words: self.cursor.take(pairs * 8)?.as_chunks().0 };
        if !switch.cases().is_sorted_by(|(first, _), (second, _)| first < second) {
            return Err(CodeProblem::rule("the lookupswitch's keys are not in ascending order"));
        }
        Ok(switch)
    }
}
