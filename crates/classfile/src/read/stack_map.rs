//! The `StackMapTable` attribute: the types that a compiler promises at each jump target.

use super::class::Method;
use super::cursor::Cursor;
use super::pool::ConstantPool;
use crate::Bci;
use crate::descriptor::{FieldType, Kind};
use crate::error::FormatError;

/// The most types that one method's frames may hold once they are written out in full.
const MAX_TYPES: usize = 1 << 22;

/// A type in a frame. A long or double is one entry, though it takes two words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerificationType<'a> {
    /// Nothing that can be used.
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    /// A constructor's receiver, before it has called another constructor.
    UninitializedThis,
    /// A class or array class.
    Object(&'a str),
    /// What the `new` at this bci made, before its constructor has run.
    Uninitialized(Bci),
}

impl<'a> VerificationType<'a> {
    /// The types that have no operand, in the order of their tags, with their Jasmin keywords.
    pub(crate) const SIMPLE: [(VerificationType<'static>, &'static str); 7] = [
        (VerificationType::Top, "top"),
        (VerificationType::Int, "int"),
        (VerificationType::Float, "float"),
        (VerificationType::Double, "double"),
        (VerificationType::Long, "long"),
        (VerificationType::Null, "null"),
        (VerificationType::UninitializedThis, "uninitialized_this"),
    ];
    pub(crate) const OBJECT_TAG: u8 = 7;
    pub(crate) const UNINITIALIZED_TAG: u8 = 8;

    pub fn of(field_type: FieldType<'a>) -> Self {
        match field_type.kind() {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Reference => Self::Object(field_type.class_name().unwrap_or_default()),
        }
    }

    fn read(pool: &'a ConstantPool, data: &mut Cursor<'_>) -> Result<Self, FormatError> {
        match data.u8()? {
            Self::OBJECT_TAG => Ok(Self::Object(pool.class_name(data.u16()?)?)),
            Self::UNINITIALIZED_TAG => Ok(Self::Uninitialized(data.u16()?.into())),
            tag => match Self::SIMPLE.get(usize::from(tag)) {
                Some(&(simple, _)) => Ok(simple),
                None => Err(FormatError::invalid(format!("a stack-map frame has the unknown type tag {tag}"))),
            },
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StackMapFrame<'a> {
    pub bci: Bci,
    pub locals: Vec<VerificationType<'a>>,
    pub stack: Vec<VerificationType<'a>>,
}

impl StackMapFrame<'_> {
    // The first byte of a frame says how it differs from the one before. Below `SAME_WITH_ONE` it is the distance.
    pub(crate) const SAME_WITH_ONE: u8 = 64;
    const RESERVED: u8 = 128;
    const FAR_WITH_ONE: u8 = 247;
    /// Up to three less drops that many locals, and up to three more adds them.
    const FAR: u8 = 251;
    pub(crate) const FULL: u8 = 255;

    pub(crate) fn check_total_size(types: usize) -> Result<(), FormatError> {
        if types > MAX_TYPES {
            Err(FormatError::invalid("a method's stack-map frames hold more than 2^22 types"))
        } else {
            Ok(())
        }
    }
}

impl<'a> Method<'a> {
    /// The frame on entry to the method.
    pub fn entry_frame(self) -> Result<StackMapFrame<'a>, FormatError> {
        let class = self.class();
        let receiver = match self.name() {
            "<clinit>" => None,
            _ if self.is_static() => None,
            "<init>" if class.name() != "java/lang/Object" => Some(VerificationType::UninitializedThis),
            _ => Some(VerificationType::Object(class.name())),
        };
        let parameters = self.method_type()?.parameters().map(VerificationType::of);
        Ok(StackMapFrame { locals: receiver.into_iter().chain(parameters).collect(), ..StackMapFrame::default() })
    }

    /// The declared frames, in order and written out in full.
    pub fn stack_map(self) -> Result<Vec<StackMapFrame<'a>>, FormatError> {
        let Some(data) = self.code().and_then(|code| code.attributes().get("StackMapTable")) else {
            return Ok(Vec::new());
        };
        let mut data = Cursor::new(data);
        let entry = self.entry_frame()?;
        let mut frames: Vec<StackMapFrame<'a>> = Vec::new();
        let mut types = 0;
        for _ in 0..data.u16()? {
            let mut frame = read_frame(self.class().pool(), &mut data, &frames.last().unwrap_or(&entry).locals)?;
            frame.bci += frames.last().map_or(0, |previous| previous.bci + 1);
            types += frame.locals.len() + frame.stack.len();
            StackMapFrame::check_total_size(types)?;
            frames.push(frame);
        }
        if data.rest.is_empty() { Ok(frames) } else { Err(FormatError::AttributeLength("StackMapTable")) }
    }
}

/// Reads one frame. Its `bci` is still relative to the frame before.
fn read_frame<'a>(
    pool: &'a ConstantPool,
    data: &mut Cursor<'_>,
    previous: &[VerificationType<'a>],
) -> Result<StackMapFrame<'a>, FormatError> {
    type Frame = StackMapFrame<'static>;
    let types = |data: &mut Cursor<'_>, count: u16| -> Result<Vec<_>, _> {
        (0..count).map(|_| VerificationType::read(pool, data)).collect()
    };
    let form = data.u8()?;
    let distance = if form < Frame::RESERVED { (form % Frame::SAME_WITH_ONE).into() } else { data.u16()? };
    let mut frame = StackMapFrame { bci: distance.into(), locals: previous.to_vec(), stack: Vec::new() };
    match form {
        ..Frame::SAME_WITH_ONE => {}
        Frame::SAME_WITH_ONE..Frame::RESERVED | Frame::FAR_WITH_ONE => frame.stack = types(data, 1)?,
        Frame::RESERVED..Frame::FAR_WITH_ONE => {
            return Err(FormatError::invalid(format!("a stack-map frame has the reserved type {form}")));
        }
        Frame::FAR..Frame::FULL => frame.locals.extend(types(data, (form - Frame::FAR).into())?),
        Frame::FULL => {
            let count = data.u16()?;
            frame.locals = types(data, count)?;
            let count = data.u16()?;
            frame.stack = types(data, count)?;
        }
        _ => match previous.len().checked_sub((Frame::FAR - form).into()) {
            Some(kept) => frame.locals.truncate(kept),
            None => return Err(FormatError::invalid("a stack-map frame drops more locals than there are")),
        },
    }
    Ok(frame)
}
