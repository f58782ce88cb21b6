//! The offsets and bits that the collector, the interpreter and compiled code agree on.
//!
//! ```text
//! instance   | hub: u32 | status: u32 | fields ...
//! array      | hub: u32 | status: u32 | length: u32 | elements (from 16 if they are 8 bytes wide) ...
//! status     | identity hash: 26 bits | age: 5 bits | HELD |
//! ```
//!
//! An inlined child has no age of its own. Those bits say how far behind it its container starts.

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
pub(crate) const AGE_MASK: u32 = 0b1_1111 << AGE_SHIFT;
/// `status >> HASH_SHIFT` is the identity hash, or zero until someone asks for it.
pub const HASH_SHIFT: u32 = 6;

/// An age above this is a child's distance from its container.
pub(crate) const OLDEST: u32 = 2;
/// The most bytes by which a child can follow the start of its container.
pub const FARTHEST_CHILD: u32 = ((AGE_MASK >> AGE_SHIFT) - OLDEST) * OBJECT_ALIGNMENT;

/// The status word of a fresh object that starts `offset` bytes after its container, or has none if that is zero.
pub const fn fresh_status(offset: u32) -> u32 {
    if offset == 0 { 0 } else { (OLDEST + offset / OBJECT_ALIGNMENT) << AGE_SHIFT }
}

/// The offset of element 0 in an array whose elements take `element_size` bytes.
#[inline(always)]
pub const fn array_base(element_size: u32) -> u32 {
    if element_size == 8 { 16 } else { 12 }
}

/// Rounds a size up to the object alignment.
#[inline(always)]
pub const fn align_size(size: usize) -> usize {
    (size + OBJECT_ALIGNMENT as usize - 1) & !(OBJECT_ALIGNMENT as usize - 1)
}
