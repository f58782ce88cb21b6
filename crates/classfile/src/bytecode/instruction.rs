//! The normal form of an instruction: short and wide encodings are folded away, and branch targets are absolute.

use crate::Bci;
use crate::descriptor::{Kind, Primitive};

/// A decoded instruction. A bare `u16` is a local's number in `Load`, `Store` and `Ret`, and otherwise a pool index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction<'a> {
    Nop,
    Null,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// `ldc`, `ldc_w` and `ldc2_w`.
    Constant {
        index: u16,
        words: u16,
    },
    Load(Kind, u16),
    Store(Kind, u16),
    Increment {
        local: u16,
        amount: i16,
    },
    ArrayLoad(Element),
    ArrayStore(Element),
    Stack(StackOp),
    /// The right operand of a shift is always an int.
    Binary(BinaryOp, Kind),
    Negate(Kind),
    Convert {
        from: Kind,
        to: Kind,
    },
    /// Truncates an int to a `Byte`, `Char` or `Short`, and extends it again.
    Narrow(Primitive),
    /// Pushes -1, 0 or 1. The order of NaN means nothing for longs.
    Compare(Kind, NanOrder),
    If {
        condition: Condition,
        operands: Comparands,
        target: Bci,
    },
    Goto(Bci),
    /// Never seen in a class that has been through `inline_subroutines`, and nor is `Ret`.
    Jsr(Bci),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Option<Kind>),
    GetStatic(u16),
    PutStatic(u16),
    GetField(u16),
    PutField(u16),
    Invoke {
        kind: InvokeKind,
        index: u16,
    },
    InvokeDynamic(u16),
    New(u16),
    NewArray(Primitive),
    /// The operand is the class of the elements.
    NewReferenceArray(u16),
    /// `index` is the class of the whole array.
    NewMultiArray {
        index: u16,
        dimensions: u8,
    },
    ArrayLength,
    Throw,
    CheckCast(u16),
    InstanceOf(u16),
    MonitorEnter,
    MonitorExit,
}

impl Instruction<'_> {
    /// Whether the next instruction can run straight after this one.
    #[inline]
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Goto(_) | Self::Jsr(_) | Self::Ret(_) | Self::Switch(_) | Self::Return(_) | Self::Throw)
    }

    /// Whether it is the last instruction of any basic block that it is in.
    #[inline]
    pub fn ends_block(&self) -> bool {
        !self.falls_through() || matches!(self, Self::If { .. })
    }

    /// Every bci that the instruction names as a place to jump to. A switch may name one many times.
    #[inline]
    pub fn targets(&self) -> impl Iterator<Item = Bci> {
        let (first, switch) = match *self {
            Self::If { target, .. } | Self::Goto(target) | Self::Jsr(target) => (Some(target), None),
            Self::Switch(switch) => (Some(switch.default), Some(switch)),
            _ => (None, None),
        };
        first.into_iter().chain(switch.into_iter().flat_map(Switch::cases).map(|(_, target)| target))
    }

    /// The local that the instruction reads or writes, and the kind of value in it.
    #[inline]
    pub fn local(&self) -> Option<(Kind, u16)> {
        match *self {
            Self::Load(kind, local) | Self::Store(kind, local) => Some((kind, local)),
            Self::Increment { local, .. } => Some((Kind::Int, local)),
            Self::Ret(local) => Some((Kind::Reference, local)),
            _ => None,
        }
    }
}

/// The element type that an array instruction names. `Byte` serves boolean arrays too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Int,
    Long,
    Float,
    Double,
    Reference,
    Byte,
    Char,
    Short,
}

impl Element {
    pub fn primitive(self) -> Option<Primitive> {
        Some(match self {
            Self::Int => Primitive::Int,
            Self::Long => Primitive::Long,
            Self::Float => Primitive::Float,
            Self::Double => Primitive::Double,
            Self::Reference => return None,
            Self::Byte => Primitive::Byte,
            Self::Char => Primitive::Char,
            Self::Short => Primitive::Short,
        })
    }

    pub fn kind(self) -> Kind {
        self.primitive().map_or(Kind::Reference, Primitive::kind)
    }
}

/// An instruction that moves stack words without looking at them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StackOp {
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
}

impl StackOp {
    /// How many words it pops, and which of them it then pushes, where 0 is the deepest.
    pub fn shuffle(self) -> (usize, &'static [usize]) {
        match self {
            Self::Pop => (1, &[]),
            Self::Pop2 => (2, &[]),
            Self::Dup => (1, &[0, 0]),
            Self::DupX1 => (2, &[1, 0, 1]),
            Self::DupX2 => (3, &[2, 0, 1, 2]),
            Self::Dup2 => (2, &[0, 1, 0, 1]),
            Self::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            Self::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            Self::Swap => (2, &[1, 0]),
        }
    }

    /// Does the operation on a stack of words. Panics if there are too few.
    pub fn apply<T: Clone>(self, stack: &mut Vec<T>) {
        let (pops, pushes) = self.shuffle();
        let base = stack.len() - pops;
        for &word in pushes {
            stack.push(stack[base + word].clone());
        }
        stack.drain(base..base + pops);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    Ushr,
    And,
    Or,
    Xor,
}

impl BinaryOp {
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr | Self::Ushr)
    }
}

/// What a comparison gives when an operand is NaN: -1 (`fcmpl`) or 1 (`fcmpg`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NanOrder {
    Less,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Eq,
    Ne,
    Lt,
    Ge,
    Gt,
    Le,
}

impl Condition {
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Ge => Self::Lt,
            Self::Gt => Self::Le,
            Self::Le => Self::Gt,
        }
    }
}

/// What a conditional branch compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparands {
    IntAndZero,
    Ints,
    ReferenceAndNull,
    References,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InvokeKind {
    Virtual,
    Special,
    Static,
    Interface,
}

impl InvokeKind {
    pub fn has_receiver(self) -> bool {
        self != Self::Static
    }
}

/// A `tableswitch` or `lookupswitch`, borrowed from the code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Switch<'a> {
    pub default: Bci,
    /// The first key of a `tableswitch`, whose keys are consecutive. `None` for a `lookupswitch`.
    pub low: Option<i32>,
    pub(super) bci: Bci,
    pub(super) words: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    /// Each key with its target, in ascending order of keys.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, Bci)> + Clone + 'a {
        let word = move |index: usize| i32::from_be_bytes(self.words[index]);
        let count = if self.low.is_some() { self.words.len() } else { self.words.len() / 2 };
        (0..count).map(move |case| {
            let (key, offset) = match self.low {
                Some(low) => (low + case as i32, word(case)),
                None => (word(2 * case), word(2 * case + 1)),
            };
            (key, self.bci.wrapping_add_signed(offset))
        })
    }
}
