//! What each instruction takes from the operand stack, and what it leaves there.

use super::instruction::{Comparands, Instruction};
use crate::descriptor::{Kind, Primitive};
use crate::error::FormatError;
use crate::read::{ConstantPool, Tag};

/// Counted in words, so a long or double counts twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackEffect {
    pub pops: u16,
    pub pushes: u16,
}

impl Instruction<'_> {
    #[inline]
    pub fn stack_effect(&self, pool: &ConstantPool) -> Result<StackEffect, FormatError> {
        if let Self::Stack(op) = self {
            let (pops, pushes) = op.shuffle();
            return Ok(StackEffect { pops: pops as u16, pushes: pushes.len() as u16 });
        }
        let mut pops = 0;
        let result = self.signature(pool, |operand| pops += operand.words())?;
        Ok(StackEffect { pops, pushes: result.map_or(0, Kind::words) })
    }

    /// Shows the kind of each operand to `operand`, deepest first, and returns the kind of the result.
    /// `Stack` instructions have no kinds of their own, so they report nothing.
    #[inline]
    pub fn signature(&self, pool: &ConstantPool, mut operand: impl FnMut(Kind)) -> Result<Option<Kind>, FormatError> {
        use Kind::{Int, Reference};
        let field = |index| kind_of(pool.descriptor(index, &[Tag::Field])?);
        let (operands, result): (&[Kind], _) = match *self {
            Self::Nop | Self::Increment { .. } | Self::Stack(_) | Self::Goto(_) | Self::Ret(_) | Self::Return(None) => {
                (&[], None)
            }
            Self::Null | Self::New(_) | Self::Jsr(_) => (&[], Some(Reference)),
            Self::Int(_) => (&[], Some(Int)),
            Self::Long(_) => (&[], Some(Kind::Long)),
            Self::Float(_) => (&[], Some(Kind::Float)),
            Self::Double(_) => (&[], Some(Kind::Double)),
            Self::Constant { index, words } => {
                let kind = pool.constant_kind(index)?;
                if kind.words() != words {
                    let expected = if words == 2 { "a long or double" } else { "a one-word constant" };
                    return Err(FormatError::WrongConstant { index, expected });
                }
                (&[], Some(kind))
            }
            Self::Load(kind, _) => (&[], Some(kind)),
            Self::Store(kind, _) | Self::Return(Some(kind)) => (&[kind], None),
            Self::ArrayLoad(element) => (&[Reference, Int], Some(element.kind())),
            Self::ArrayStore(element) => (&[Reference, Int, element.kind()], None),
            Self::Binary(op, kind) => (&[kind, if op.is_shift() { Int } else { kind }], Some(kind)),
            Self::Negate(kind) => (&[kind], Some(kind)),
            Self::Convert { from, to } => (&[from], Some(to)),
            Self::Narrow(_) => (&[Int], Some(Int)),
            Self::Compare(kind, _) => (&[kind, kind], Some(Int)),
            Self::If { operands: Comparands::IntAndZero, .. } | Self::Switch(_) => (&[Int], None),
            Self::If { operands: Comparands::Ints, .. } => (&[Int, Int], None),
            Self::If { operands: Comparands::References, .. } => (&[Reference, Reference], None),
            Self::If { operands: Comparands::ReferenceAndNull, .. }
            | Self::Throw
            | Self::MonitorEnter
            | Self::MonitorExit => (&[Reference], None),
            Self::GetStatic(index) => (&[], Some(field(index)?)),
            Self::PutStatic(index) => (&[field(index)?], None),
            Self::GetField(index) => (&[Reference], Some(field(index)?)),
            Self::PutField(index) => (&[Reference, field(index)?], None),
            Self::Invoke { kind, index } => {
                if kind.has_receiver() {
                    operand(Reference);
                }
                return call(pool.descriptor(index, &[Tag::Method, Tag::InterfaceMethod])?, operand);
            }
            Self::InvokeDynamic(index) => return call(pool.descriptor(index, &[Tag::InvokeDynamic])?, operand),
            Self::NewArray(_) | Self::NewReferenceArray(_) => (&[Int], Some(Reference)),
            Self::NewMultiArray { dimensions, .. } => (&[Int; 255][..dimensions.into()], Some(Reference)),
            Self::ArrayLength | Self::InstanceOf(_) => (&[Reference], Some(Int)),
            Self::CheckCast(_) => (&[Reference], Some(Reference)),
        };
        operands.iter().copied().for_each(operand);
        Ok(result)
    }
}

#[cold]
fn malformed(descriptor: &[u8]) -> FormatError {
    FormatError::BadDescriptor(String::from_utf8_lossy(descriptor).into())
}

/// The kind of the type that `bytes` start with, and what follows it. Every method that runs comes through here, so it
/// reads no more of a descriptor than it must: the format check sees to the rest.
#[inline]
fn first_kind(bytes: &[u8]) -> Option<(Kind, &[u8])> {
    let dimensions = bytes.iter().position(|&byte| byte != b'[')?;
    let (kind, end) = match bytes[dimensions] {
        b'L' => (Kind::Reference, bytes.iter().position(|&byte| byte == b';')?),
        letter => (Primitive::from_letter(letter)?.kind(), dimensions),
    };
    Some((if dimensions > 0 { Kind::Reference } else { kind }, &bytes[end + 1..]))
}

fn kind_of(descriptor: &[u8]) -> Result<Kind, FormatError> {
    match descriptor.first() {
        Some(b'L' | b'[') => Ok(Kind::Reference),
        _ => first_kind(descriptor).map(|(kind, _)| kind).ok_or_else(|| malformed(descriptor)),
    }
}

fn call(descriptor: &[u8], mut operand: impl FnMut(Kind)) -> Result<Option<Kind>, FormatError> {
    let mut rest = descriptor.strip_prefix(b"(").ok_or_else(|| malformed(descriptor))?;
    // Few enough that their words can be counted in a `u16`.
    for _ in 0..u16::MAX / 2 {
        let Some((kind, after)) = first_kind(rest) else { break };
        operand(kind);
        rest = after;
    }
    match rest {
        b")V" => Ok(None),
        [b')', result @ ..] => kind_of(result).map(Some),
        _ => Err(malformed(descriptor)),
    }
}
