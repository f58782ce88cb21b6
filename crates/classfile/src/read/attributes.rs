//! Attributes: raw access to any of them by name, and typed readers for those that a VM needs.

use super::cursor::{Cursor, Truncated};
use super::pool::{Constant, ConstantPool, MethodHandle};
use crate::error::FormatError;
use crate::flags::ClassFlags;

type Result<T> = std::result::Result<T, FormatError>;

#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: &'a str,
    pub data: &'a [u8],
}

#[derive(Clone, Debug, PartialEq)]
pub struct BootstrapMethod<'a> {
    pub method: MethodHandle<'a>,
    pub arguments: Vec<Constant<'a>>,
    /// The pool index of `method`.
    pub method_index: u16,
    /// The pool index of each of `arguments`.
    pub argument_indices: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InnerClass<'a> {
    pub inner: &'a str,
    /// `None` for a local or anonymous class.
    pub outer: Option<&'a str>,
    /// `None` for an anonymous class.
    pub simple_name: Option<&'a str>,
    pub flags: ClassFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnclosingMethod<'a> {
    pub class: &'a str,
    /// The name and descriptor. `None` for a class declared in an initialiser.
    pub method: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Copy)]
pub struct RecordComponent<'a> {
    pub name: &'a str,
    pub descriptor: &'a str,
    pub attributes: Attributes<'a>,
}

/// The attributes of a class, field, method, `Code` attribute or record component.
#[derive(Clone, Copy)]
pub struct Attributes<'a> {
    pub(super) pool: &'a ConstantPool,
    /// Starts at the count, and may run on past the last attribute.
    table: &'a [u8],
}

/// Reads one attribute's name index and data.
#[inline]
fn next_attribute<'a>(cursor: &mut Cursor<'a>) -> std::result::Result<(u16, &'a [u8]), Truncated> {
    let name = cursor.u16()?;
    let length = cursor.u32()?;
    Ok((name, cursor.take(length as usize)?))
}

impl<'a> Attributes<'a> {
    /// A table that [`parse`](Self::parse) has already accepted.
    pub(super) fn new(pool: &'a ConstantPool, table: &'a [u8]) -> Self {
        Self { pool, table }
    }

    /// Steps over a table, showing each attribute's name and data to `visit`.
    #[inline]
    pub(super) fn parse(
        pool: &'a ConstantPool,
        cursor: &mut Cursor<'a>,
        mut visit: impl FnMut(&[u8], &'a [u8]) -> Result<()>,
    ) -> Result<Self> {
        let table = cursor.rest;
        for _ in 0..cursor.u16()? {
            let (name, data) = next_attribute(cursor)?;
            visit(pool.raw_utf8(name)?, data)?;
        }
        Ok(Self { pool, table })
    }

    /// Each attribute's name index and data.
    pub(crate) fn raw(self) -> impl Iterator<Item = (u16, &'a [u8])> {
        let mut cursor = Cursor::new(self.table);
        (0..cursor.u16().unwrap_or(0)).map_while(move |_| next_attribute(&mut cursor).ok())
    }

    pub fn iter(self) -> impl Iterator<Item = Attribute<'a>> {
        self.raw().filter_map(move |(name, data)| Some(Attribute { name: self.pool.utf8(name).ok()?, data }))
    }

    /// The data of every attribute called `name`.
    pub fn all(self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.raw().filter(move |&(index, _)| self.pool.raw_utf8(index) == Ok(name.as_bytes())).map(|(_, data)| data)
    }

    /// The data of the first attribute called `name`.
    pub fn get(self, name: &str) -> Option<&'a [u8]> {
        self.all(name).next()
    }

    /// Reads the attribute called `name` with `read`, which must use it up.
    fn read<T>(self, name: &'static str, read: impl FnOnce(&mut Cursor<'a>) -> Result<T>) -> Result<Option<T>> {
        let Some(data) = self.get(name) else { return Ok(None) };
        let mut cursor = Cursor::new(data);
        match read(&mut cursor) {
            Ok(_) if !cursor.rest.is_empty() => Err(FormatError::AttributeLength(name)),
            Err(FormatError::Truncated) => Err(FormatError::AttributeLength(name)),
            result => result.map(Some),
        }
    }

    fn text(self, name: &'static str) -> Result<Option<&'a str>> {
        self.read(name, |data| self.pool.utf8(data.u16()?))
    }

    fn classes(self, name: &'static str) -> Result<Option<Vec<&'a str>>> {
        self.read(name, |data| data.table()?.map(|[class]| self.pool.class_name(class)).collect())
    }

    /// The generic signature of a class, field, method or record component.
    pub fn signature(self) -> Result<Option<&'a str>> {
        self.text("Signature")
    }

    /// A static field's initial value.
    pub fn constant_value(self) -> Result<Option<Constant<'a>>> {
        self.read("ConstantValue", |data| self.pool.constant(data.u16()?))
    }

    /// The classes in a method's `throws` clause.
    pub fn exceptions(self) -> Result<Vec<&'a str>> {
        self.classes("Exceptions").map(Option::unwrap_or_default)
    }

    pub fn source_file(self) -> Result<Option<&'a str>> {
        self.text("SourceFile")
    }

    pub fn nest_host(self) -> Result<Option<&'a str>> {
        self.read("NestHost", |data| self.pool.class_name(data.u16()?))
    }

    pub fn nest_members(self) -> Result<Vec<&'a str>> {
        self.classes("NestMembers").map(Option::unwrap_or_default)
    }

    /// `None` unless the class is sealed.
    pub fn permitted_subclasses(self) -> Result<Option<Vec<&'a str>>> {
        self.classes("PermittedSubclasses")
    }

    pub fn inner_classes(self) -> Result<Vec<InnerClass<'a>>> {
        let entry = |[inner, outer, name, flags]: [u16; 4]| {
            Ok(InnerClass {
                inner: self.pool.class_name(inner)?,
                outer: self.pool.optional_class_name(outer)?,
                simple_name: (name != 0).then(|| self.pool.utf8(name)).transpose()?,
                flags: ClassFlags::from_bits_truncate(flags),
            })
        };
        self.read("InnerClasses", |data| data.table()?.map(entry).collect()).map(Option::unwrap_or_default)
    }

    pub fn enclosing_method(self) -> Result<Option<EnclosingMethod<'a>>> {
        self.read("EnclosingMethod", |data| {
            let class = self.pool.class_name(data.u16()?)?;
            let method = data.u16()?;
            Ok(EnclosingMethod { class, method: (method != 0).then(|| self.pool.name_and_type(method)).transpose()? })
        })
    }

    /// `None` unless the class is a record.
    pub fn record_components(self) -> Result<Option<Vec<RecordComponent<'a>>>> {
        let component = |data: &mut Cursor<'a>| {
            Ok(RecordComponent {
                name: self.pool.utf8(data.u16()?)?,
                descriptor: self.pool.utf8(data.u16()?)?,
                attributes: Self::parse(self.pool, data, |_, _| Ok(()))?,
            })
        };
        self.read("Record", |data| (0..data.u16()?).map(|_| component(data)).collect())
    }

    pub fn bootstrap_methods(self) -> Result<Vec<BootstrapMethod<'a>>> {
        self.read("BootstrapMethods", |data| (0..data.u16()?).map(|_| self.next_bootstrap_method(data)).collect())
            .map(Option::unwrap_or_default)
    }

    pub(super) fn bootstrap_method(self, index: u16) -> Result<BootstrapMethod<'a>> {
        let mut data = Cursor::new(self.get("BootstrapMethods").unwrap_or(&[0, 0]));
        if index >= data.u16()? {
            return Err(FormatError::invalid(format!("there is no bootstrap method {index}")));
        }
        for _ in 0..index {
            data.u16()?;
            let _arguments = data.table::<1>()?;
        }
        self.next_bootstrap_method(&mut data)
    }

    fn next_bootstrap_method(self, data: &mut Cursor<'a>) -> Result<BootstrapMethod<'a>> {
        let method_index = data.u16()?;
        let argument_indices: Vec<u16> = data.table()?.map(|[index]| index).collect();
        let arguments = argument_indices.iter().map(|&index| self.pool.constant(index)).collect::<Result<_>>()?;
        Ok(BootstrapMethod {
            method: self.pool.method_handle(method_index)?,
            arguments,
            method_index,
            argument_indices,
        })
    }
}
