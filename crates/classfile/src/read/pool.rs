//! The constant pool: one offset per entry, decoded on demand.

use std::sync::OnceLock;

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use crate::descriptor::{FieldType, Kind};
use crate::error::FormatError;
use crate::mutf8;

type Result<T> = std::result::Result<T, FormatError>;

macro_rules! tags {
    ($($name:ident = $number:literal, $size:literal, $description:literal;)*) => {
        /// What a constant pool entry is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Tag { $($name = $number),* }

        impl Tag {
            #[inline]
            fn from_byte(byte: u8) -> Option<Self> {
                match byte { $($number => Some(Self::$name),)* _ => None }
            }

            /// The bytes after the tag, not counting the text of a `Utf8`.
            #[inline]
            fn size(self) -> usize {
                match self { $(Self::$name => $size),* }
            }

            fn description(self) -> &'static str {
                match self { $(Self::$name => $description),* }
            }
        }
    };
}

tags! {
    Utf8 = 1, 2, "text";
    Int = 3, 4, "an int";
    Float = 4, 4, "a float";
    Long = 5, 8, "a long";
    Double = 6, 8, "a double";
    Class = 7, 2, "a class";
    String = 8, 2, "a string";
    Field = 9, 4, "a field";
    Method = 10, 4, "a method";
    InterfaceMethod = 11, 4, "an interface method";
    NameAndType = 12, 4, "a name and type";
    MethodHandle = 15, 3, "a method handle";
    MethodType = 16, 2, "a method type";
    Dynamic = 17, 4, "a dynamic constant";
    InvokeDynamic = 18, 4, "a dynamic call site";
    Module = 19, 2, "a module";
    Package = 20, 2, "a package";
}

impl Tag {
    /// How many indices an entry takes.
    #[inline]
    pub(crate) fn slots(self) -> u16 {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

/// A constant that `ldc` can push, or that a bootstrap method can take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    Int(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    String(StringLiteral<'a>),
    Class(&'a str),
    MethodType(&'a str),
    MethodHandle(MethodHandle<'a>),
    Dynamic(DynamicRef<'a>),
}

impl Constant<'_> {
    /// The kind of value that `ldc` pushes for it.
    pub fn kind(self) -> Result<Kind> {
        Ok(match self {
            Self::Int(_) => Kind::Int,
            Self::Float(_) => Kind::Float,
            Self::Long(_) => Kind::Long,
            Self::Double(_) => Kind::Double,
            Self::Dynamic(dynamic) => FieldType::parse(dynamic.descriptor)?.kind(),
            _ => Kind::Reference,
        })
    }
}

/// The text of a string constant. It may hold lone surrogates, so it is not a `str`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StringLiteral<'a>(pub(crate) &'a [u8]);

impl<'a> StringLiteral<'a> {
    pub fn units(self) -> impl Iterator<Item = u16> + Clone + 'a {
        mutf8::decode(self.0)
    }

    pub fn to_utf16(self) -> Vec<u16> {
        self.units().collect()
    }

    /// The bytes, if each one is a whole character.
    pub fn as_ascii(self) -> Option<&'a [u8]> {
        self.0.is_ascii().then_some(self.0)
    }

    pub fn to_string_lossy(self) -> String {
        String::from_utf16_lossy(&self.to_utf16())
    }
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberRef<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub descriptor: &'a str,
    /// Whether it is an `InterfaceMethodref`.
    pub is_interface: bool,
}

impl<'a> MemberRef<'a> {
    /// A field, or a method of a class.
    pub const fn new(class: &'a str, name: &'a str, descriptor: &'a str) -> Self {
        Self { class, name, descriptor, is_interface: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodHandle<'a> {
    pub kind: HandleKind,
    pub member: MemberRef<'a>,
}

/// What a method handle does with its member. The discriminant is the specification's `reference_kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandleKind {
    GetField = 1,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl HandleKind {
    /// Each kind with its Jasmin keyword, in the order of their numbers.
    pub(crate) const ALL: [(Self, &'static str); 9] = [
        (Self::GetField, "getfield"),
        (Self::GetStatic, "getstatic"),
        (Self::PutField, "putfield"),
        (Self::PutStatic, "putstatic"),
        (Self::InvokeVirtual, "invokevirtual"),
        (Self::InvokeStatic, "invokestatic"),
        (Self::InvokeSpecial, "invokespecial"),
        (Self::NewInvokeSpecial, "newinvokespecial"),
        (Self::InvokeInterface, "invokeinterface"),
    ];

    pub fn from_number(number: u8) -> Option<Self> {
        Some(Self::ALL.get(usize::from(number.checked_sub(1)?))?.0)
    }

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize - 1].1
    }

    pub fn is_field(self) -> bool {
        self as u8 <= Self::PutStatic as u8
    }
}

/// An `invokedynamic` call site or a dynamic constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DynamicRef<'a> {
    /// An index for [`ClassFile::bootstrap_method`](super::ClassFile::bootstrap_method).
    pub bootstrap: u16,
    pub name: &'a str,
    pub descriptor: &'a str,
}

pub struct ConstantPool {
    /// The whole class file.
    pub(super) bytes: Bytes,
    /// Where each entry's tag is. Zero for index 0 and for the index after a long or double.
    offsets: Box<[u32]>,
    /// The texts whose modified UTF-8 is not also UTF-8, made when the first of them is asked for.
    recoded: OnceLock<FxHashMap<u16, Box<str>>>,
}

impl ConstantPool {
    /// Reads the pool at `cursor`, which runs to the end of `bytes`.
    pub(super) fn parse(bytes: &Bytes, cursor: &mut Cursor<'_>) -> Result<Self> {
        let mut offsets = vec![0; cursor.u16()?.into()];
        let mut index = 1;
        while index < offsets.len() {
            offsets[index] = (bytes.len() - cursor.rest.len()) as u32;
            let byte = cursor.u8()?;
            let Some(tag) = Tag::from_byte(byte) else {
                return Err(FormatError::UnknownTag { index: index as u16, tag: byte });
            };
            let size = if tag == Tag::Utf8 { cursor.u16()?.into() } else { tag.size() };
            cursor.take(size)?;
            index += usize::from(tag.slots());
        }
        if index != offsets.len() {
            return Err(FormatError::invalid("the constant pool's count does not match its entries"));
        }
        Ok(Self { bytes: bytes.clone(), offsets: offsets.into(), recoded: OnceLock::new() })
    }

    /// The file with one more text, which takes the place of the name `old` in every class constant.
    pub(super) fn renaming(&self, old: &str, new: &[u8]) -> Result<Vec<u8>> {
        /// Where the pool's count is, after the magic number and the version.
        const COUNT: usize = 8;
        let is_full = || FormatError::invalid("the constant pool has no room for another name");
        let (count, length) = (self.count().checked_add(1), u16::try_from(new.len()).ok());
        let (count, length) = count.zip(length).ok_or_else(is_full)?;
        let mut bytes = self.bytes.to_vec();
        bytes[COUNT..][..2].copy_from_slice(&count.to_be_bytes());
        for index in (1..self.count()).filter(|&index| self.tag(index) == Some(Tag::Class)) {
            if self.class_name(index)? == old {
                let name = self.offsets[usize::from(index)] as usize + 1;
                bytes[name..][..2].copy_from_slice(&self.count().to_be_bytes());
            }
        }
        let mut rest = Cursor::new(&self.bytes[COUNT..]);
        Self::parse(&self.bytes, &mut rest)?;
        let end = bytes.len() - rest.rest.len();
        bytes.splice(end..end, [&[Tag::Utf8 as u8], &length.to_be_bytes()[..], new].concat());
        Ok(bytes)
    }

    /// One more than the highest index.
    pub fn count(&self) -> u16 {
        self.offsets.len() as u16
    }

    #[inline]
    pub fn tag(&self, index: u16) -> Option<Tag> {
        Tag::from_byte(self.entry(index)?.0)
    }

    #[inline(always)]
    fn entry(&self, index: u16) -> Option<(u8, Cursor<'_>)> {
        let offset = *self.offsets.get(usize::from(index)).filter(|&&offset| offset != 0)? as usize;
        let (&tag, rest) = self.bytes[offset..].split_first()?;
        Some((tag, Cursor::new(rest)))
    }

    /// The bytes after the tag, which must be one of `tags`.
    #[inline(always)]
    pub(crate) fn expect(&self, index: u16, tags: &[Tag]) -> Result<Cursor<'_>> {
        match self.entry(index) {
            Some((byte, cursor)) if tags.iter().any(|&tag| tag as u8 == byte) => Ok(cursor),
            _ => Err(FormatError::WrongConstant { index, expected: tags[0].description() }),
        }
    }

    /// A `Utf8` entry, exactly as it is stored.
    #[inline(always)]
    pub fn raw_utf8(&self, index: u16) -> Result<&[u8]> {
        let mut entry = self.expect(index, &[Tag::Utf8])?;
        let length = entry.u16()?;
        Ok(entry.take(length.into())?)
    }

    /// A `Utf8` entry that holds a name or descriptor. A lone surrogate becomes U+FFFD.
    pub fn utf8(&self, index: u16) -> Result<&str> {
        Ok(str::from_utf8(self.raw_utf8(index)?).unwrap_or_else(|_| self.recoded(index)))
    }

    /// Whether [`utf8`](Self::utf8) would give `text`.
    #[inline]
    pub(super) fn holds_text(&self, index: u16, text: &str) -> bool {
        self.raw_utf8(index).is_ok_and(|raw| raw == text.as_bytes() || !raw.is_ascii() && self.utf8(index) == Ok(text))
    }

    #[cold]
    fn recoded(&self, index: u16) -> &str {
        let recode = |index| {
            let raw = self.raw_utf8(index).ok().filter(|raw| str::from_utf8(raw).is_err())?;
            Some((index, StringLiteral(raw).to_string_lossy().into()))
        };
        &self.recoded.get_or_init(|| (1..self.count()).filter_map(recode).collect())[&index]
    }

    /// The internal name of a class, or the descriptor of an array class.
    pub fn class_name(&self, index: u16) -> Result<&str> {
        self.utf8(self.expect(index, &[Tag::Class])?.u16()?)
    }

    /// Like [`class_name`](Self::class_name), where index 0 means that there is none.
    pub fn optional_class_name(&self, index: u16) -> Result<Option<&str>> {
        (index != 0).then(|| self.class_name(index)).transpose()
    }

    pub fn string(&self, index: u16) -> Result<StringLiteral<'_>> {
        self.raw_utf8(self.expect(index, &[Tag::String])?.u16()?).map(StringLiteral)
    }

    pub fn name_and_type(&self, index: u16) -> Result<(&str, &str)> {
        let mut entry = self.expect(index, &[Tag::NameAndType])?;
        Ok((self.utf8(entry.u16()?)?, self.utf8(entry.u16()?)?))
    }

    pub fn field_ref(&self, index: u16) -> Result<MemberRef<'_>> {
        self.member_ref(index, &[Tag::Field])
    }

    /// A `Methodref` or an `InterfaceMethodref`.
    pub fn method_ref(&self, index: u16) -> Result<MemberRef<'_>> {
        self.member_ref(index, &[Tag::Method, Tag::InterfaceMethod])
    }

    fn member_ref(&self, index: u16, tags: &[Tag]) -> Result<MemberRef<'_>> {
        let mut entry = self.expect(index, tags)?;
        let class = self.class_name(entry.u16()?)?;
        let (name, descriptor) = self.name_and_type(entry.u16()?)?;
        Ok(MemberRef { class, name, descriptor, is_interface: self.tag(index) == Some(Tag::InterfaceMethod) })
    }

    /// The index of the class constant in a field or method reference.
    pub fn member_class_index(&self, index: u16) -> Result<u16> {
        Ok(self.expect(index, &[Tag::Method, Tag::InterfaceMethod, Tag::Field])?.u16()?)
    }

    /// Only the descriptor of a member reference or dynamic entry, which is all that stack effects depend on.
    #[inline]
    pub(crate) fn descriptor(&self, index: u16, tags: &[Tag]) -> Result<&[u8]> {
        let name_and_type = self.expect(index, tags)?.u32()? as u16;
        self.raw_utf8(self.expect(name_and_type, &[Tag::NameAndType])?.u32()? as u16)
    }

    pub fn method_handle(&self, index: u16) -> Result<MethodHandle<'_>> {
        let mut entry = self.expect(index, &[Tag::MethodHandle])?;
        let Some(kind) = HandleKind::from_number(entry.u8()?) else {
            return Err(FormatError::WrongConstant { index, expected: "a known kind of method handle" });
        };
        let member = entry.u16()?;
        let member = if kind.is_field() { self.field_ref(member)? } else { self.method_ref(member)? };
        Ok(MethodHandle { kind, member })
    }

    /// The index of the field or method entry that a method handle refers to.
    pub fn method_handle_member_index(&self, index: u16) -> Result<u16> {
        let mut entry = self.expect(index, &[Tag::MethodHandle])?;
        entry.u8()?;
        Ok(entry.u16()?)
    }

    /// The operand of an `invokedynamic`.
    pub fn call_site(&self, index: u16) -> Result<DynamicRef<'_>> {
        self.dynamic(self.expect(index, &[Tag::InvokeDynamic])?)
    }

    fn dynamic(&self, mut entry: Cursor<'_>) -> Result<DynamicRef<'_>> {
        let bootstrap = entry.u16()?;
        let (name, descriptor) = self.name_and_type(entry.u16()?)?;
        Ok(DynamicRef { bootstrap, name, descriptor })
    }

    /// Any loadable constant.
    pub fn constant(&self, index: u16) -> Result<Constant<'_>> {
        Ok(match self.entry(index).and_then(|(byte, entry)| Some((Tag::from_byte(byte)?, entry))) {
            Some((Tag::Int, mut entry)) => Constant::Int(entry.u32()? as i32),
            Some((Tag::Float, mut entry)) => Constant::Float(f32::from_bits(entry.u32()?)),
            Some((Tag::Long, mut entry)) => Constant::Long(entry.u64()? as i64),
            Some((Tag::Double, mut entry)) => Constant::Double(f64::from_bits(entry.u64()?)),
            Some((Tag::String, _)) => Constant::String(self.string(index)?),
            Some((Tag::Class, _)) => Constant::Class(self.class_name(index)?),
            Some((Tag::MethodType, mut entry)) => Constant::MethodType(self.utf8(entry.u16()?)?),
            Some((Tag::MethodHandle, _)) => Constant::MethodHandle(self.method_handle(index)?),
            Some((Tag::Dynamic, entry)) => Constant::Dynamic(self.dynamic(entry)?),
            _ => return Err(FormatError::WrongConstant { index, expected: "a loadable constant" }),
        })
    }

    /// The kind of value that `ldc` pushes for a constant.
    pub fn constant_kind(&self, index: u16) -> Result<Kind> {
        self.constant(index)?.kind()
    }
}
