//! The register machine's instructions.

use std::cell::Cell;

use super::cursor::Cursor;
use crate::Vm;

/// Executes one op and goes on to the next. It returns only when there is no next, or when built without tail calls.
pub(super) type Handler = fn(Cursor, &Vm) -> Cursor;

/// A word of the frame: the locals keep their numbers, and the operand stack follows them.
pub(super) type Register = u16;

/// One pre-decoded instruction. Each handler documents which operands it reads; a result goes to `r[0]`.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Op {
    pub handler: Handler,
    pub r: [Register; 6],
    /// An offset, an address or a jump distance.
    pub imm: i32,
    /// A constant, or the address of a site's record.
    pub data: u64,
}

impl Op {
    #[inline]
    pub const fn new<const N: usize>(handler: Handler, registers: [Register; N]) -> Self {
        let mut r = [0; 6];
        r.split_at_mut(N).0.copy_from_slice(&registers);
        Self { handler, r, imm: 0, data: 0 }
    }

    pub const fn with_imm(self, imm: i32) -> Self {
        Self { imm, ..self }
    }

    pub const fn with_data(self, data: u64) -> Self {
        Self { data, ..self }
    }

    pub const fn with_address(self, address: usize) -> Self {
        self.with_data(address as u64)
    }

    /// A branch has no room for its constant in `data`, so it borrows the last two registers.
    pub fn with_comparand(mut self, constant: i32) -> Self {
        [self.r[4], self.r[5]] = [constant as u16, (constant >> 16) as u16];
        self
    }

    #[inline(always)]
    pub fn comparand(&self) -> i32 {
        (u32::from(self.r[4]) | u32::from(self.r[5]) << 16) as i32
    }
}

/// An op in its place. One that names a class or a member rewrites itself once that is linked.
pub(super) type OpCell = Cell<Op>;

/// The value of `imm` that jumps from op `from` to op `to`.
pub(super) fn jump_distance(from: usize, to: usize) -> i32 {
    (to as i32 - from as i32) * size_of::<Op>() as i32
}
