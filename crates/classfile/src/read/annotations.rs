//! The annotations that a class, field or method keeps for run time (JVMS 4.7.16).

use super::attributes::Attributes;
use super::cursor::Cursor;
use super::pool::{Constant, ConstantPool, StringLiteral};
use crate::error::FormatError;

type Result<T> = std::result::Result<T, FormatError>;

const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation<'a> {
    /// Like `Ljava/lang/Deprecated;`.
    pub descriptor: &'a str,
    /// Those that were written. The defaults are in the annotation's own class.
    pub elements: Vec<(&'a str, ElementValue<'a>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ElementValue<'a> {
    /// A primitive or a string.
    Constant(Constant<'a>),
    Enum {
        descriptor: &'a str,
        name: &'a str,
    },
    /// A return descriptor.
    Class(&'a str),
    Annotation(Annotation<'a>),
    Array(Vec<ElementValue<'a>>),
}

impl<'a> Attributes<'a> {
    pub fn annotations(self) -> Result<Vec<Annotation<'a>>> {
        let Some(mut data) = self.get("RuntimeVisibleAnnotations").map(Cursor::new) else { return Ok(Vec::new()) };
        (0..data.u16()?).map(|_| annotation(self.pool, &mut data, 0)).collect()
    }

    /// Whether they are well formed, and one is of the type with this descriptor.
    pub fn has_annotation(self, descriptor: &str) -> bool {
        self.annotations().is_ok_and(|all| all.iter().any(|annotation| annotation.descriptor == descriptor))
    }
}

fn annotation<'a>(pool: &'a ConstantPool, data: &mut Cursor<'_>, depth: usize) -> Result<Annotation<'a>> {
    let descriptor = pool.utf8(data.u16()?)?;
    let elements = (0..data.u16()?).map(|_| Ok((pool.utf8(data.u16()?)?, value(pool, data, depth)?)));
    Ok(Annotation { descriptor, elements: elements.collect::<Result<_>>()? })
}

fn value<'a>(pool: &'a ConstantPool, data: &mut Cursor<'_>, depth: usize) -> Result<ElementValue<'a>> {
    if depth > MAX_DEPTH {
        return Err(FormatError::invalid(format!("annotations nest more than {MAX_DEPTH} deep")));
    }
    Ok(match data.u8()? {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => ElementValue::Constant(pool.constant(data.u16()?)?),
        b's' => ElementValue::Constant(Constant::String(StringLiteral(pool.raw_utf8(data.u16()?)?))),
        b'e' => ElementValue::Enum { descriptor: pool.utf8(data.u16()?)?, name: pool.utf8(data.u16()?)? },
        b'c' => ElementValue::Class(pool.utf8(data.u16()?)?),
        b'@' => ElementValue::Annotation(annotation(pool, data, depth + 1)?),
        b'[' => ElementValue::Array((0..data.u16()?).map(|_| value(pool, data, depth + 1)).collect::<Result<_>>()?),
        tag => return Err(FormatError::invalid(format!("an annotation's element has the unknown tag {tag}"))),
    })
}
