//! The offsets and bits that the collector, the interpreter and compiled code agree on.
//!
//! ```text
//! instance   | hub: u32 | status: u32 | fields ...
//! array      | hub: u32 | status: u32 | length: u32 | elements (from 16 if they are 8 bytes wide) ...
//! status     | identity hash: 28 bits | age: 3 bits | HELD |
//! ```

/// Every object's address and size are multiples of this.
pub const OBJECT_ALIGNMENT: u32 = 8;
pub const REFERENCE_SIZE: u32 = 4;

pub const HUB_OFFSET: u32 = 0;
/// The status word is zero in a fresh object, clones included.
pub const STATUS_OFFSET: u32 = 4;
pub const HEADER_SIZE: u32 = 8;
pub const ARRAY_LENGTH_OFFSET: u32 = 8;

/// The status bit that belongs to the runtime's locks. The collector only preserves it.
pub const HELD: u32 = 1;
pub(crate) const AGE_SHIFT: u32 = 1;
pub(crate) const AGE_MASK: u32 = 0b111 << AGE_SHIFT;
/// `status >> HASH_SHIFT` is the identity hash, or zero until someone asks for it.
pub const HASH_SHIFT: u32 = 4;

/// The offset of element 0 in an array whose elements take `element_size` bytes.
#[inline(always)]
pub const fn array_base(element_size: u32) -> u32 {
    if element_size == 8 { 16 } else { 12 }
}

/// Rounds a size up to the object alignment.
pub const fn align_size(size: usize) -> usize {
    (size + OBJECT_ALIGNMENT as usize - 1) & !(OBJECT_ALIGNMENT as usize - 1)
}
