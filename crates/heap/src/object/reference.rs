//! References, and raw access to the objects behind them. Only this module knows how a reference is encoded.

use std::arch::x86_64::{__m128i, _MM_HINT_T0, _mm_prefetch};
use std::fmt;
use std::ops::Range;

use super::hub::Hub;
use super::layout::{
    AGE_MASK, AGE_SHIFT, ARRAY_LENGTH_OFFSET, HASH_SHIFT, HELD, HUB_OFFSET, OBJECT_ALIGNMENT, OLDEST, REFERENCE_SIZE,
    STATUS_OFFSET, array_base, fresh_status,
};
use super::shape::Kind;

/// Called with each reference that lives outside the heap. It may change the reference, and accepts null.
pub type RootVisitor<'a> = dyn FnMut(&mut Ref) + 'a;

/// Shows every outside reference to the visitor, each exactly once. A collection may call it several times.
pub type Roots<'a> = dyn FnMut(&mut RootVisitor<'_>) + 'a;

/// A type that a field or an element can hold.
///
/// # Safety
/// The type has no padding, and every bit pattern is one of its values.
pub unsafe trait Plain: Copy {}

macro_rules! plain {
    ($($name:ty),*) => {$(
        // SAFETY: a number, or a transparent wrapper of one.
        unsafe impl Plain for $name {}
    )*};
}
plain!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, Ref);

/// Set in the hub word of an object that a minor collection has copied; the rest of the word is the copy's address.
const FORWARDED: u32 = 1;

/// The address of an object, or null. All methods that reach the object need it to be non-null and, by the crate's one
/// rule, current.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Ref(u32);

impl Ref {
    pub const NULL: Ref = Ref(0);

    #[inline(always)]
    pub const fn from_raw(address: u32) -> Self {
        Self(address)
    }

    #[inline(always)]
    pub const fn raw(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn non_null(self) -> Option<Self> {
        (!self.is_null()).then_some(self)
    }

    /// A pointer to the byte at `offset` in the object.
    #[inline(always)]
    pub fn pointer<T>(self, offset: u32) -> *mut T {
        (self.0 as usize + offset as usize) as *mut T
    }

    /// # Safety
    /// A `T` at `offset` lies within the object.
    #[inline(always)]
    pub unsafe fn load<T: Plain>(self, offset: u32) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.pointer::<T>(offset).read_unaligned() }
    }

    /// Stores with no write barrier.
    ///
    /// # Safety
    /// A `T` at `offset` lies within the object. If it is a reference, see [`Barrier`](crate::Barrier) for when none is
    /// needed.
    #[inline(always)]
    pub unsafe fn store<T: Plain>(self, offset: u32, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.pointer::<T>(offset).write_unaligned(value) }
    }

    /// The offset of element `index` in an array of `T`.
    #[inline(always)]
    pub const fn element_offset<T: Plain>(index: u32) -> u32 {
        array_base(size_of::<T>() as u32) + index * size_of::<T>() as u32
    }

    /// # Safety
    /// The object is an array of `T`, which is neither written nor moved while the slice is in use.
    #[inline]
    pub unsafe fn elements<'a, T: Plain>(self) -> &'a [T] {
        // SAFETY: the caller's promise; elements are aligned to their size.
        unsafe { std::slice::from_raw_parts(self.pointer(Self::element_offset::<T>(0)), self.array_length() as usize) }
    }

    /// # Safety
    /// The object is an array of `T`, which is neither moved nor reached another way while the slice is in use. Storing
    /// references through it calls for [`Barrier::record_range`](crate::Barrier::record_range).
    #[inline]
    pub unsafe fn elements_mut<'a, T: Plain>(self) -> &'a mut [T] {
        let first = self.pointer(Self::element_offset::<T>(0));
        // SAFETY: the caller's promise; elements are aligned to their size.
        unsafe { std::slice::from_raw_parts_mut(first, self.array_length() as usize) }
    }

    #[inline(always)]
    pub fn hub_address(self) -> u32 {
        self.header_word(HUB_OFFSET)
    }

    #[inline(always)]
    pub fn hub(self) -> &'static Hub {
        // SAFETY: allocation wrote a hub's address here, and hubs last as long as the heap.
        unsafe { Hub::at(self.hub_address()) }
    }

    /// Meaningless unless the object is an array.
    #[inline(always)]
    pub fn array_length(self) -> u32 {
        self.header_word(ARRAY_LENGTH_OFFSET)
    }

    /// The object's size in bytes, with its header and padding.
    #[inline(always)]
    pub fn size(self) -> usize {
        let shape = &self.hub().shape;
        // A branch, since it lets a walk over instances run ahead of the multiplication.
        if shape.is_array() { shape.size(self.array_length()) } else { shape.base_size() as usize }
    }

    #[inline(always)]
    pub fn is_held(self) -> bool {
        self.status() & HELD != 0
    }

    #[inline]
    pub fn set_held(self, held: bool) {
        self.set_status(self.status() & !HELD | if held { HELD } else { 0 });
    }

    /// The identity hash, if [`Heap::identity_hash`](crate::Heap::identity_hash) has assigned one.
    #[inline]
    pub fn assigned_hash(self) -> Option<i32> {
        Some((self.status() >> HASH_SHIFT) as i32).filter(|&hash| hash != 0)
    }

    /// Makes a member of a group here, `offset` bytes after its container, or the outermost container if that is zero.
    ///
    /// # Safety
    /// This is room for the object, inside a fresh primitive array that is being cut up into the whole group.
    #[inline]
    pub unsafe fn become_member(self, hub: &Hub, length: u32, offset: u32) {
        if offset == 0 {
            self.set_header_word(ARRAY_LENGTH_OFFSET, 0);
        }
        self.write_header(hub, length);
        self.set_status(fresh_status(offset));
    }

    #[inline(always)]
    fn header_word(self, offset: u32) -> u32 {
        debug_assert!(!self.is_null());
        // SAFETY: every object has a header, and the word after even the last object of a space is mapped.
        unsafe { self.load(offset) }
    }

    #[inline(always)]
    fn set_header_word(self, offset: u32, word: u32) {
        debug_assert!(!self.is_null());
        // SAFETY: every object has a header.
        unsafe { self.store(offset, word) }
    }

    #[inline(always)]
    fn status(self) -> u32 {
        self.header_word(STATUS_OFFSET)
    }

    #[inline(always)]
    fn set_status(self, status: u32) {
        self.set_header_word(STATUS_OFFSET, status);
    }
}

/// What only the allocator and the collector may do.
impl Ref {
    /// Turns zeroed memory of the right size into an object.
    #[inline(always)]
    pub(crate) fn write_header(self, hub: &Hub, length: u32) {
        self.set_header_word(HUB_OFFSET, hub.address());
        if hub.shape.is_array() {
            self.set_header_word(ARRAY_LENGTH_OFFSET, length);
        }
    }

    /// Keeps the high bits of `random` as the identity hash.
    pub(crate) fn assign_hash(self, random: u32) {
        self.set_status(self.status() | random >> HASH_SHIFT << HASH_SHIFT);
    }

    /// The number of minor collections that the object has survived in the young generation.
    #[inline(always)]
    pub(crate) fn age(self) -> u32 {
        (self.status() & AGE_MASK) >> AGE_SHIFT
    }

    /// For a young object that is an inlined child, its container.
    #[inline(always)]
    pub(crate) fn container(self) -> Option<Ref> {
        (self.age() > OLDEST).then(|| Ref(self.0 - (self.age() - OLDEST) * OBJECT_ALIGNMENT))
    }

    /// Makes a fresh copy one collection older than its original.
    #[inline(always)]
    pub(crate) fn inherit_age(self, original: Ref) {
        self.set_status(original.status() + (1 << AGE_SHIFT));
    }

    /// Copies the object's `size` bytes to room that the collector has set aside, which may overlap them.
    #[inline(always)]
    pub(crate) fn copy_to(self, target: Ref, size: usize) {
        /// Copies between one and two pieces' worth without a call or a loop.
        #[inline(always)]
        unsafe fn copy_both_ends<Piece>(source: Ref, target: Ref, size: usize) {
            let last = (size - size_of::<Piece>()) as u32;
            // SAFETY: both pieces lie within the first `size` bytes.
            unsafe {
                let pieces =
                    (source.pointer::<Piece>(0).read_unaligned(), source.pointer::<Piece>(last).read_unaligned());
                target.pointer::<Piece>(0).write_unaligned(pieces.0);
                target.pointer::<Piece>(last).write_unaligned(pieces.1);
            }
        }

        // SAFETY: the object and its room both have `size` bytes.
        unsafe {
            match size {
                16..=32 => copy_both_ends::<__m128i>(self, target, size),
                33..=64 => copy_both_ends::<(__m128i, __m128i)>(self, target, size),
                _ => std::ptr::copy(self.pointer::<u8>(0), target.pointer(0), size),
            }
        }
    }

    #[inline(always)]
    pub(crate) fn forwarded(self) -> Option<Ref> {
        let word = self.hub_address();
        (word & FORWARDED != 0).then_some(Ref(word & !FORWARDED))
    }

    #[inline(always)]
    pub(crate) fn forward_to(self, copy: Ref) {
        self.set_header_word(HUB_OFFSET, copy.0 | FORWARDED);
    }

    #[inline(always)]
    pub(crate) fn prefetch(self) {
        // SAFETY: a prefetch never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(self.pointer(0)) }
    }

    /// The elements of a primitive array, for use before anything moves.
    #[inline]
    pub(crate) fn array_bytes<'a>(self) -> &'a [u8] {
        let shape = &self.hub().shape;
        let length = self.array_length() as usize * shape.element_size() as usize;
        // SAFETY: these are the bounds that the array was allocated with.
        unsafe { std::slice::from_raw_parts(self.pointer(shape.base_size()), length) }
    }

    /// The reference field at `offset`, which the object's shape lists.
    #[inline(always)]
    pub(crate) fn slot(self, offset: u32) -> Slot {
        Slot(self.0 + offset)
    }

    /// The addresses of a reference array's elements.
    #[inline(always)]
    pub(crate) fn element_addresses(self) -> Range<u32> {
        self.0 + Self::element_offset::<Ref>(0)..self.0 + Self::element_offset::<Ref>(self.array_length())
    }

    /// Visits every field or element that holds a reference, a referent included.
    #[inline(always)]
    pub(crate) fn for_each_slot(self, mut visit: impl FnMut(Slot)) {
        let shape = &self.hub().shape;
        if matches!(shape.kind(), Kind::ReferenceArray) {
            Slot::all_in(self.element_addresses()).for_each(visit);
        } else {
            shape.for_each_reference_offset(|offset| visit(self.slot(offset)));
        }
    }
}

impl fmt::Debug for Ref {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_null() { formatter.write_str("null") } else { write!(formatter, "@{:#x}", self.0) }
    }
}

/// The address of a field, an element or a root slot that holds a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot(pub(crate) u32);

impl Slot {
    #[inline(always)]
    pub(crate) fn all_in(addresses: Range<u32>) -> impl DoubleEndedIterator<Item = Slot> {
        let count = addresses.end.saturating_sub(addresses.start) / REFERENCE_SIZE;
        (0..count).map(move |index| Slot(addresses.start + index * REFERENCE_SIZE))
    }

    #[inline(always)]
    pub(crate) fn get(self) -> Ref {
        // SAFETY: slots are made only from shapes and from the root area, so the word is mapped and aligned.
        unsafe { (self.0 as usize as *const Ref).read() }
    }

    #[inline(always)]
    pub(crate) fn set(self, value: Ref) {
        // SAFETY: as for `get`.
        unsafe { (self.0 as usize as *mut Ref).write(value) }
    }
}
