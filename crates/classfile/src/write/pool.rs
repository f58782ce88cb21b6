//! A constant pool under construction, with the bootstrap methods that its dynamic entries refer to.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::buffer::{Put, Table};
use crate::error::FormatError;
use crate::mutf8;
use crate::read::{Constant, DynamicRef, MemberRef, MethodHandle, Tag};

/// Each method returns the index of its entry. Equal entries share one index.
pub struct PoolBuilder {
    bytes: Vec<u8>,
    entries: HashTable<(Range<usize>, u16)>,
    next_index: u16,
    bootstrap_indices: FxHashMap<Vec<u16>, u16>,
    pub(super) bootstrap_methods: Table,
    /// The first limit that was exceeded.
    pub(crate) error: Option<FormatError>,
}

impl PoolBuilder {
    pub(super) fn new() -> Self {
        Self {
            bytes: Vec::with_capacity(1024),
            entries: HashTable::with_capacity(48),
            next_index: 1,
            bootstrap_indices: FxHashMap::default(),
            bootstrap_methods: Table::default(),
            error: None,
        }
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) -> Result<(), FormatError> {
        out.put_u16(self.next_index);
        out.extend_from_slice(&self.bytes);
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Appends an entry, and takes it back if it was already there.
    fn intern(&mut self, tag: Tag, body: impl FnOnce(&mut Vec<u8>)) -> u16 {
        let start = self.bytes.len();
        self.bytes.push(tag as u8);
        body(&mut self.bytes);

        let bytes = &self.bytes;
        let hash = |range: &Range<usize>| FxBuildHasher.hash_one(&bytes[range.clone()]);
        let entry = start..bytes.len();
        let entry_hash = hash(&entry);
        if let Some(&(_, index)) = self.entries.find(entry_hash, |(known, _)| bytes[known.clone()] == bytes[start..]) {
            self.bytes.truncate(start);
            return index;
        }
        let index = self.next_index;
        let Some(next_index) = index.checked_add(tag.slots()) else {
            return self.fail("the class needs more than 65534 constants");
        };
        self.next_index = next_index;
        self.entries.insert_unique(entry_hash, (entry, index), |(known, _)| hash(known));
        index
    }

    fn fail(&mut self, message: &str) -> u16 {
        self.error.get_or_insert_with(|| FormatError::invalid(message));
        0
    }

    fn indices(&mut self, tag: Tag, indices: &[u16]) -> u16 {
        self.intern(tag, |out| out.put_u16s(indices))
    }

    pub fn utf8(&mut self, text: &str) -> u16 {
        if text.is_ascii() && !text.contains('\0') {
            self.raw_utf8(text.as_bytes())
        } else {
            self.utf16(text.encode_utf16())
        }
    }

    pub fn utf16(&mut self, units: impl IntoIterator<Item = u16>) -> u16 {
        let mut encoded = Vec::new();
        mutf8::encode(units, &mut encoded);
        self.raw_utf8(&encoded)
    }

    fn raw_utf8(&mut self, encoded: &[u8]) -> u16 {
        let Ok(length) = u16::try_from(encoded.len()) else {
            return self.fail("a name or string is longer than 65535 bytes");
        };
        self.intern(Tag::Utf8, |out| {
            out.put_u16(length);
            out.extend_from_slice(encoded);
        })
    }

    pub fn string(&mut self, units: impl IntoIterator<Item = u16>) -> u16 {
        let text = self.utf16(units);
        self.indices(Tag::String, &[text])
    }

    /// `name` is an internal name, or the descriptor of an array.
    pub fn class(&mut self, name: &str) -> u16 {
        let name = self.utf8(name);
        self.indices(Tag::Class, &[name])
    }

    pub fn name_and_type(&mut self, name: &str, descriptor: &str) -> u16 {
        let parts = [self.utf8(name), self.utf8(descriptor)];
        self.indices(Tag::NameAndType, &parts)
    }

    pub fn field(&mut self, field: MemberRef<'_>) -> u16 {
        self.member(Tag::Field, field)
    }

    pub fn method(&mut self, method: MemberRef<'_>) -> u16 {
        self.member(if method.is_interface { Tag::InterfaceMethod } else { Tag::Method }, method)
    }

    fn member(&mut self, tag: Tag, member: MemberRef<'_>) -> u16 {
        let parts = [self.class(member.class), self.name_and_type(member.name, member.descriptor)];
        self.indices(tag, &parts)
    }

    pub fn method_handle(&mut self, handle: MethodHandle<'_>) -> u16 {
        let member = if handle.kind.is_field() { self.field(handle.member) } else { self.method(handle.member) };
        self.intern(Tag::MethodHandle, |out| {
            out.push(handle.kind as u8);
            out.put_u16(member);
        })
    }

    /// Returns a value for [`DynamicRef::bootstrap`]. The arguments are pool indices.
    pub fn bootstrap_method(&mut self, method: MethodHandle<'_>, arguments: &[u16]) -> u16 {
        let Ok(count) = u16::try_from(arguments.len()) else {
            return self.fail("a bootstrap method has more than 65535 arguments");
        };
        let row = [&[self.method_handle(method), count], arguments].concat();
        *self.bootstrap_indices.entry(row).or_insert_with_key(|row| {
            self.bootstrap_methods.row().put_u16s(row);
            (self.bootstrap_methods.len() - 1) as u16
        })
    }

    pub fn call_site(&mut self, site: DynamicRef<'_>) -> u16 {
        self.dynamic(Tag::InvokeDynamic, site)
    }

    fn dynamic(&mut self, tag: Tag, dynamic: DynamicRef<'_>) -> u16 {
        let name_and_type = self.name_and_type(dynamic.name, dynamic.descriptor);
        self.indices(tag, &[dynamic.bootstrap, name_and_type])
    }

    /// Any loadable constant. A dynamic one must name a bootstrap method of this pool.
    pub fn constant(&mut self, constant: Constant<'_>) -> u16 {
        match constant {
            Constant::Int(value) => self.intern(Tag::Int, |out| out.extend(value.to_be_bytes())),
            Constant::Float(value) => self.intern(Tag::Float, |out| out.extend(value.to_be_bytes())),
            Constant::Long(value) => self.intern(Tag::Long, |out| out.extend(value.to_be_bytes())),
            Constant::Double(value) => self.intern(Tag::Double, |out| out.extend(value.to_be_bytes())),
            Constant::String(literal) => self.string(literal.units()),
            Constant::Class(name) => self.class(name),
            Constant::MethodType(descriptor) => {
                let descriptor = self.utf8(descriptor);
                self.indices(Tag::MethodType, &[descriptor])
            }
            Constant::MethodHandle(handle) => self.method_handle(handle),
            Constant::Dynamic(dynamic) => self.dynamic(Tag::Dynamic, dynamic),
        }
    }
}
