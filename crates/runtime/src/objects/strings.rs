//! Java strings: a `byte[]` of Latin-1 if every character fits, else of UTF-16 in the machine's byte order.

use cortado_classfile::{Primitive, StringLiteral};
use cortado_heap::Ref;

use crate::{JavaResult, Obj, Vm};

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

fn encode(units: impl Iterator<Item = u16> + Clone) -> (Vec<u8>, u8) {
    match units.clone().map(u8::try_from).collect() {
        Ok(bytes) => (bytes, LATIN1),
        Err(_) => (units.flat_map(u16::to_ne_bytes).collect(), UTF16),
    }
}

/// The characters of a string with this array and this coder.
pub fn decode_string(bytes: &[u8], coder: u8) -> Vec<u16> {
    match coder {
        LATIN1 => bytes.iter().copied().map(u16::from).collect(),
        _ => bytes.as_chunks().0.iter().copied().map(u16::from_ne_bytes).collect(),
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
    pub(crate) fn intern(&self, string: Ref) -> Ref {
        assert!(string.hub_address() == self.core().string.hub.address());
        self.heap.borrow_mut().intern(string)
    }

    /// An unpaired surrogate becomes U+FFFD.
    pub fn string_text(&self, string: &Obj) -> String {
        self.with_string_parts(string, |bytes, coder| match coder {
            LATIN1 => bytes.iter().copied().map(char::from).collect(),
            _ => String::from_utf16_lossy(&decode_string(bytes, coder)),
        })
    }

    /// The bytes are none for a string whose constructor has not run.
    fn with_string_parts<T>(&self, string: &Obj, look: fn(&[u8], u8) -> T) -> T {
        let core = self.core();
        assert!(string.class() == core.string);
        // SAFETY: these are the offsets of a string's fields.
        let (value, coder) =
            unsafe { (string.raw().load::<Ref>(core.string_value), string.raw().load(core.string_coder)) };
        // SAFETY: the field's type is `byte[]`, and `look` has no VM with which to move that.
        look(value.non_null().map_or(&[], |array| unsafe { array.elements() }), coder)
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
