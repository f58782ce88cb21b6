//! Java strings: a `byte[]` of Latin-1 if every character fits, else of UTF-16 in the machine's byte order.

use cortado_classfile::{Primitive, StringLiteral};
use cortado_heap::Ref;

use super::arrays::bytes_of;
use crate::{JavaResult, Obj, Vm};

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

fn encode(units: impl Iterator<Item = u16> + Clone) -> (Vec<u8>, u8) {
    match units.clone().map(u8::try_from).collect() {
        Ok(bytes) => (bytes, LATIN1),
        Err(_) => (units.flat_map(u16::to_ne_bytes).collect(), UTF16),
    }
}

impl Vm {
    pub fn new_string(&self, text: &str) -> JavaResult<Obj> {
        if text.is_ascii() {
            return self.encoded_string(text.as_bytes(), LATIN1);
        }
        self.string_from_units(text.encode_utf16())
    }

    pub fn string_from_units(&self, units: impl Iterator<Item = u16> + Clone) -> JavaResult<Obj> {
        let (bytes, coder) = encode(units);
        self.encoded_string(&bytes, coder)
    }

    /// The canonical string with this text.
    pub fn interned_string(&self, text: &str) -> JavaResult<Obj> {
        let (bytes, coder) = encode(text.encode_utf16());
        self.interned_encoded_string(&bytes, coder)
    }

    pub fn string_literal(&self, literal: StringLiteral<'_>) -> JavaResult<Obj> {
        if let Some(bytes) = literal.as_ascii() {
            return self.interned_encoded_string(bytes, LATIN1);
        }
        let (bytes, coder) = encode(literal.units());
        self.interned_encoded_string(&bytes, coder)
    }

    /// `String.intern`, for a string that is not null.
    pub fn intern(&self, string: Ref) -> Ref {
        assert!(string.hub_address() == self.core().string.hub.address());
        self.heap.borrow_mut().intern(string)
    }

    pub fn string_units(&self, string: &Obj) -> Vec<u16> {
        match self.string_parts(string) {
            (bytes, LATIN1) => bytes.iter().copied().map(u16::from).collect(),
            (bytes, _) => bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect(),
        }
    }

    /// An unpaired surrogate becomes U+FFFD.
    pub fn string_text(&self, string: &Obj) -> String {
        match self.string_parts(string) {
            (bytes, LATIN1) => bytes.iter().copied().map(char::from).collect(),
            _ => String::from_utf16_lossy(&self.string_units(string)),
        }
    }

    /// Empty for a string whose constructor has not run.
    fn string_parts<'a>(&self, string: &'a Obj) -> (&'a [u8], u8) {
        let core = self.core();
        assert!(string.class() == core.string);
        // SAFETY: these are the offsets of a string's fields.
        let (value, coder) =
            unsafe { (string.raw().load::<Ref>(core.string_value), string.raw().load(core.string_coder)) };
        (value.non_null().map_or(&[], bytes_of), coder)
    }

    fn interned_encoded_string(&self, bytes: &[u8], coder: u8) -> JavaResult<Obj> {
        let found = self.heap.borrow().find_interned(bytes, coder);
        self.non_null(match found {
            Some(string) => string,
            None => self.intern(self.encoded_string(bytes, coder)?.raw()),
        })
    }

    fn encoded_string(&self, bytes: &[u8], coder: u8) -> JavaResult<Obj> {
        let core = self.core();
        let value = self.new_primitive_array(Primitive::Byte, bytes)?;
        let string = self.allocate(core.string, 0)?;
        // SAFETY: these are the offsets of a string's fields.
        unsafe {
            self.store_word(None, string, core.string_value, value.raw().raw().into());
            string.store(core.string_coder, coder);
        }
        self.non_null(string)
    }
}
