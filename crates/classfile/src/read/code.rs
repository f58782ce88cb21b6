//! A method's `Code` attribute: its bytecode, exception handlers and debug tables.

use super::attributes::Attributes;
use super::cursor::{Cursor, rows};
use super::pool::ConstantPool;
use crate::Bci;
use crate::descriptor::FieldType;
use crate::error::FormatError;

/// One row of the exception table. Earlier rows take precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: Bci,
    /// Exclusive.
    pub end: Bci,
    pub target: Bci,
    /// The pool index of the class that it catches, or `None` if it catches everything.
    pub catch_type: Option<u16>,
}

impl Handler {
    pub fn covers(&self, bci: Bci) -> bool {
        (self.start..self.end).contains(&bci)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineNumber {
    pub start: Bci,
    pub line: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable<'a> {
    pub start: Bci,
    /// Exclusive.
    pub end: Bci,
    pub name: &'a str,
    pub descriptor: &'a str,
    pub index: u16,
}

impl LocalVariable<'_> {
    pub(crate) fn words(&self) -> u16 {
        FieldType::parse(self.descriptor).map_or(1, FieldType::words)
    }
}

#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    /// From 1 to 65,535 bytes.
    pub bytes: &'a [u8],
    pub pool: &'a ConstantPool,
    /// The method's descriptor, which with `is_static` says what the locals hold on entry.
    pub descriptor: &'a str,
    pub is_static: bool,
    handlers: &'a [u8],
    attributes: &'a [u8],
}

impl<'a> Code<'a> {
    pub const MAX_LENGTH: usize = u16::MAX as usize;

    /// Reads `data` up to its attribute table.
    #[inline]
    pub(crate) fn new(
        pool: &'a ConstantPool,
        data: &'a [u8],
        descriptor: &'a str,
        is_static: bool,
    ) -> Result<Self, FormatError> {
        let mut cursor = Cursor::new(data);
        let (max_stack, max_locals) = (cursor.u16()?, cursor.u16()?);
        let length = cursor.u32()? as usize;
        if !(1..=Self::MAX_LENGTH).contains(&length) {
            return Err(FormatError::invalid(format!("a method's code is {length} bytes long, not 1 to 65535")));
        }
        let bytes = cursor.take(length)?;
        let handler_count = usize::from(cursor.u16()?);
        let handlers = cursor.take(handler_count * 8)?;
        Ok(Self { max_stack, max_locals, bytes, pool, descriptor, is_static, handlers, attributes: cursor.rest })
    }

    /// Checks the layout of a `Code` attribute, so that reading it later cannot fail.
    pub(super) fn check_layout(pool: &'a ConstantPool, data: &'a [u8]) -> Result<(), FormatError> {
        let mut cursor = Cursor::new(Self::new(pool, data, "", true)?.attributes);
        Attributes::parse(pool, &mut cursor, |_, _| Ok(()))?;
        if cursor.rest.is_empty() { Ok(()) } else { Err(FormatError::AttributeLength("Code")) }
    }

    pub fn attributes(&self) -> Attributes<'a> {
        Attributes::new(self.pool, self.attributes)
    }

    pub fn handlers(&self) -> impl ExactSizeIterator<Item = Handler> + Clone + use<'a> {
        rows(self.handlers).map(|[start, end, target, class]| Handler {
            start: start.into(),
            end: end.into(),
            target: target.into(),
            catch_type: (class != 0).then_some(class),
        })
    }

    /// The rows of every table called `name`. A table that is cut short has none.
    pub(crate) fn debug_rows<const N: usize>(&self, name: &'static str) -> impl Iterator<Item = [u16; N]> + use<'a, N> {
        self.attributes().all(name).filter_map(|data| Cursor::new(data).table().ok()).flatten()
    }

    /// In the file's order, which need not be sorted.
    pub fn line_numbers(&self) -> impl Iterator<Item = LineNumber> + use<'a> {
        self.debug_rows("LineNumberTable").map(|[start, line]| LineNumber { start: start.into(), line })
    }

    /// The source line of the instruction at `bci`. Ties between rows fall as they do in HotSpot.
    pub fn line_at(&self, bci: Bci) -> Option<u16> {
        let exact = self.line_numbers().find(|row| row.start == bci);
        exact
            .or_else(|| self.line_numbers().filter(|row| row.start < bci).max_by_key(|row| row.start))
            .map(|row| row.line)
    }

    pub fn local_variables(&self) -> impl Iterator<Item = LocalVariable<'a>> + use<'a> {
        self.variables("LocalVariableTable")
    }

    /// The variables that have generic types, with their signatures in place of descriptors.
    pub fn local_variable_signatures(&self) -> impl Iterator<Item = LocalVariable<'a>> + use<'a> {
        self.variables("LocalVariableTypeTable")
    }

    fn variables(&self, table: &'static str) -> impl Iterator<Item = LocalVariable<'a>> + use<'a> {
        let pool = self.pool;
        self.debug_rows(table).filter_map(move |[start, length, name, descriptor, index]| {
            let (name, descriptor) = (pool.utf8(name).ok()?, pool.utf8(descriptor).ok()?);
            Some(LocalVariable {
                start: start.into(),
                end: Bci::from(start) + Bci::from(length),
                name,
                descriptor,
                index,
            })
        })
    }

    /// The name that local `index` has at `bci`, if the class was compiled with `-g`.
    pub fn local_name(&self, index: u16, bci: Bci) -> Option<&'a str> {
        let mut variables = self.local_variables();
        variables.find(|local| local.index == index && (local.start..local.end).contains(&bci)).map(|local| local.name)
    }
}
