//! Where a Java call's arguments go, in both directions between Rust and compiled code.

use smallvec::SmallVec;

use super::frame::FramePointer;

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

/// The argument registers, in the order in which the stubs load and save them.
pub(super) type ArgumentRegisters = [u64; INTEGER_REGISTERS + FLOAT_REGISTERS];

/// The kind of register that a value travels in. As a number, the exchange word in which an invalidated call leaves its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Register {
    /// Ints (upper half arbitrary), longs and references (zero-extended).
    Integer,
    Float,
}

/// Hands out argument registers until they run out.
#[derive(Default)]
struct Assignment {
    integers: usize,
    floats: usize,
}

impl Assignment {
    #[inline]
    fn next(&mut self, register: Register) -> Option<usize> {
        let (taken, first, limit) = match register {
            Register::Integer => (&mut self.integers, 0, INTEGER_REGISTERS),
            Register::Float => (&mut self.floats, INTEGER_REGISTERS, FLOAT_REGISTERS),
        };
        *taken += 1;
        (*taken <= limit).then(|| first + *taken - 1)
    }
}

/// The arguments of a call from Rust into compiled code.
#[derive(Default)]
pub struct Arguments {
    pub(super) registers: ArgumentRegisters,
    pub(super) stack: SmallVec<[u64; 4]>,
    assignment: Assignment,
}

impl Arguments {
    #[inline]
    pub fn push(&mut self, register: Register, bits: u64) {
        match self.assignment.next(register) {
            Some(index) => self.registers[index] = bits,
            None => self.stack.push(bits),
        }
    }
}

/// The arguments of a call that compiled code made to the call stub.
pub struct IncomingArguments {
    stub: FramePointer,
    assignment: Assignment,
    stack_offset: i32,
}

impl IncomingArguments {
    /// # Safety
    /// `stub` must be the frame of an [`Exit::Call`](super::Exit::Call) that stays on its stack while this
    /// value lives, and no more arguments may be taken than the call passed.
    #[inline]
    pub unsafe fn new(stub: FramePointer) -> Self {
        Self { stub, assignment: Assignment::default(), stack_offset: 8 }
    }

    #[inline]
    pub fn take(&mut self, register: Register) -> u64 {
        let offset = match self.assignment.next(register) {
            Some(index) => 8 * index as i32 - size_of::<ArgumentRegisters>() as i32,
            None => {
                self.stack_offset += 8;
                self.stack_offset
            }
        };
        // SAFETY: the stub saved the registers under its frame pointer, and the rest lie above its return address.
        unsafe { self.stub.slot(offset).read() }
    }
}
