//! A class file, and views of its fields and methods.

use std::fmt;

use bytes::Bytes;

use super::attributes::{Attributes, BootstrapMethod};
use super::code::Code;
use super::cursor::Cursor;
use super::pool::{Constant, ConstantPool, Tag};
use crate::descriptor::{FieldType, MethodType};
use crate::error::FormatError;
use crate::flags::{ClassFlags, FieldFlags, MethodFlags};

type Result<T> = std::result::Result<T, FormatError>;

const CHECKED: &str = "checked when the class was parsed";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor }
    }

    /// From version 56, a minor version marks a class that uses preview features.
    pub fn is_supported(self) -> bool {
        matches!((self.major, self.minor), (45..56, _) | (56..=69, 0))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// Where a field or method is. Offsets are from the start of the file.
struct Member {
    flags: u16,
    name: u16,
    /// In bytes, so that a search by name passes over most members without reading their names.
    name_length: u16,
    descriptor: u16,
    attributes: u32,
    /// The data of the `Code` attribute, or zero.
    code: u32,
}

/// A class file whose layout is known to be sound. Whether its contents make sense is the verifier's business.
pub struct ClassFile {
    version: Version,
    pool: ConstantPool,
    flags: ClassFlags,
    this_class: u16,
    super_class: u16,
    interfaces: Box<[u16]>,
    fields: Box<[Member]>,
    methods: Box<[Member]>,
    attributes: u32,
}

impl ClassFile {
    pub const MAGIC: u32 = 0xcafe_babe;
    /// The largest file accepted, in bytes.
    pub const MAX_SIZE: usize = 64 << 20;

    pub fn parse(bytes: impl Into<Bytes>) -> Result<Self> {
        Self::parse_bytes(&bytes.into())
    }

    fn parse_bytes(bytes: &Bytes) -> Result<Self> {
        if bytes.len() > Self::MAX_SIZE {
            return Err(FormatError::invalid(format!("the class file is larger than {} MiB", Self::MAX_SIZE >> 20)));
        }
        let mut cursor = Cursor::new(bytes);
        let magic = cursor.u32()?;
        if magic != Self::MAGIC {
            return Err(FormatError::BadMagic(magic));
        }
        let (minor, major) = (cursor.u16()?, cursor.u16()?);
        let version = Version { major, minor };
        if !version.is_supported() {
            return Err(FormatError::UnsupportedVersion { major, minor });
        }
        let pool = ConstantPool::parse(bytes, &mut cursor)?;
        let flags = ClassFlags::from_bits_truncate(cursor.u16()?);
        let (this_class, super_class) = (cursor.u16()?, cursor.u16()?);
        pool.class_name(this_class)?;
        pool.optional_class_name(super_class)?;
        let interfaces = cursor.table()?.map(|[index]| pool.class_name(index).map(|_| index)).collect::<Result<_>>()?;

        let mut cursor = Cursor::new(&pool.bytes[bytes.len() - cursor.rest.len()..]);
        let fields = parse_members(&pool, &mut cursor, false)?;
        let mut methods = parse_members(&pool, &mut cursor, true)?;
        if major < 51 {
            // Until then, a class initialiser was static whatever its flags said.
            let initialisers = methods.iter_mut().filter(|method| pool.raw_utf8(method.name) == Ok(b"<clinit>"));
            initialisers.for_each(|method| method.flags |= MethodFlags::STATIC.bits());
        }
        let attributes = offset_in(&pool, cursor.rest);
        Attributes::parse(&pool, &mut cursor, |_, _| Ok(()))?;
        if !cursor.rest.is_empty() {
            return Err(FormatError::TrailingBytes);
        }
        Ok(Self { version, pool, flags, this_class, super_class, interfaces, fields, methods, attributes })
    }

    /// A copy that has a longer name in its class constants. Its descriptors keep the old one.
    pub fn with_name_ending(&self, ending: &str) -> Result<Self> {
        let mut name = Vec::new();
        crate::mutf8::encode(self.name().encode_utf16().chain(ending.encode_utf16()), &mut name);
        Self::parse(self.pool.renaming(self.name(), &name)?)
    }

    pub fn bytes(&self) -> &Bytes {
        &self.pool.bytes
    }

    /// Where `part`, which was borrowed from this class, starts in [`bytes`](Self::bytes).
    pub fn offset_of(&self, part: &[u8]) -> usize {
        offset_in(&self.pool, part) as usize
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn pool(&self) -> &ConstantPool {
        &self.pool
    }

    pub fn flags(&self) -> ClassFlags {
        self.flags
    }

    pub fn is_interface(&self) -> bool {
        self.flags.contains(ClassFlags::INTERFACE)
    }

    /// The internal name, such as `java/lang/String`.
    pub fn name(&self) -> &str {
        self.pool.class_name(self.this_class).expect(CHECKED)
    }

    /// `None` for `java/lang/Object`.
    pub fn super_name(&self) -> Option<&str> {
        self.pool.optional_class_name(self.super_class).expect(CHECKED)
    }

    pub fn interfaces(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.interfaces.iter().map(|&index| self.pool.class_name(index).expect(CHECKED))
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + DoubleEndedIterator + Clone {
        (0..self.fields.len()).map(|index| self.field(index))
    }

    /// The field at a position in [`fields`](Self::fields). Panics if there is none.
    pub fn field(&self, index: usize) -> Field<'_> {
        Field { class: self, member: &self.fields[index], index }
    }

    pub fn find_field(&self, name: &str, descriptor: &str) -> Option<Field<'_>> {
        self.position(&self.fields, name, descriptor).map(|index| self.field(index))
    }

    pub fn methods(&self) -> impl ExactSizeIterator<Item = Method<'_>> + DoubleEndedIterator + Clone {
        (0..self.methods.len()).map(|index| self.method(index))
    }

    /// The method at a position in [`methods`](Self::methods). Panics if there is none.
    pub fn method(&self, index: usize) -> Method<'_> {
        Method { class: self, member: &self.methods[index], index }
    }

    pub fn find_method(&self, name: &str, descriptor: &str) -> Option<Method<'_>> {
        self.position(&self.methods, name, descriptor).map(|index| self.method(index))
    }

    fn position(&self, members: &[Member], name: &str, descriptor: &str) -> Option<usize> {
        let matches = |member: &Member| {
            self.pool.holds_text(member.name, name) && self.pool.holds_text(member.descriptor, descriptor)
        };
        // Only ASCII is sure to be as long in a class file as it is here.
        let any_length = !name.bytes().all(|byte| (1..0x80).contains(&byte));
        members
            .iter()
            .position(|member| (any_length || usize::from(member.name_length) == name.len()) && matches(member))
    }

    /// The class's attributes, with typed readers such as [`Attributes::nest_host`].
    pub fn attributes(&self) -> Attributes<'_> {
        self.attributes_at(self.attributes)
    }

    fn attributes_at(&self, offset: u32) -> Attributes<'_> {
        Attributes::new(&self.pool, &self.pool.bytes[offset as usize..])
    }

    /// The source file's name for stack traces, if the class has a readable one.
    pub fn source_file(&self) -> Option<&str> {
        self.attributes().source_file().ok().flatten()
    }

    pub fn bootstrap_method(&self, index: u16) -> Result<BootstrapMethod<'_>> {
        self.attributes().bootstrap_method(index)
    }
}

impl fmt::Debug for ClassFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ClassFile").field(&self.name()).finish()
    }
}

fn offset_in(pool: &ConstantPool, part: &[u8]) -> u32 {
    (part.as_ptr().addr() - pool.bytes.as_ptr().addr()) as u32
}

fn parse_members<'a>(pool: &'a ConstantPool, cursor: &mut Cursor<'a>, are_methods: bool) -> Result<Box<[Member]>> {
    let count = cursor.u16()?;
    let mut members = Vec::with_capacity(count.into());
    for _ in 0..count {
        let (flags, name, descriptor) = (cursor.u16()?, cursor.u16()?, cursor.u16()?);
        let name_length = pool.raw_utf8(name)?.len() as u16;
        pool.expect(descriptor, &[Tag::Utf8])?;
        let attributes = offset_in(pool, cursor.rest);
        let mut code = 0;
        Attributes::parse(pool, cursor, |name, data| {
            if are_methods && name == b"Code" {
                if code != 0 {
                    return Err(FormatError::invalid("a method has two Code attributes"));
                }
                Code::check_layout(pool, data)?;
                code = offset_in(pool, data);
            }
            Ok(())
        })?;
        members.push(Member { flags, name, name_length, descriptor, attributes, code });
    }
    Ok(members.into())
}

/// Declares a view of a member, with what fields and methods have in common.
macro_rules! member_view {
    ($view:ident, $flags:ident) => {
        #[derive(Clone, Copy)]
        pub struct $view<'a> {
            class: &'a ClassFile,
            member: &'a Member,
            index: usize,
        }

        impl<'a> $view<'a> {
            pub fn class(self) -> &'a ClassFile {
                self.class
            }

            /// Its position in the class file.
            pub fn index(self) -> usize {
                self.index
            }

            pub fn flags(self) -> $flags {
                $flags::from_bits_truncate(self.member.flags)
            }

            pub fn is_static(self) -> bool {
                self.flags().contains($flags::STATIC)
            }

            pub fn name(self) -> &'a str {
                self.class.pool.utf8(self.member.name).expect(CHECKED)
            }

            pub fn descriptor(self) -> &'a str {
                self.class.pool.utf8(self.member.descriptor).expect(CHECKED)
            }

            pub fn attributes(self) -> Attributes<'a> {
                self.class.attributes_at(self.member.attributes)
            }
        }
    };
}

member_view!(Field, FieldFlags);
member_view!(Method, MethodFlags);

impl<'a> Field<'a> {
    pub fn field_type(self) -> Result<FieldType<'a>> {
        FieldType::parse(self.descriptor())
    }

    /// The initial value of a static field. The attribute means nothing on any other field.
    pub fn constant_value(self) -> Result<Option<Constant<'a>>> {
        if self.is_static() { self.attributes().constant_value() } else { Ok(None) }
    }
}

impl<'a> Method<'a> {
    pub fn method_type(self) -> Result<MethodType<'a>> {
        MethodType::parse(self.descriptor())
    }

    pub fn has_code(self) -> bool {
        self.member.code != 0
    }

    /// `None` for an abstract or native method.
    pub fn code(self) -> Option<Code<'a>> {
        let pool = &self.class.pool;
        let data = &pool.bytes[self.member.code as usize..];
        self.has_code().then(|| Code::new(pool, data, self.descriptor(), self.is_static()).expect(CHECKED))
    }
}
