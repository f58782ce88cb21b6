//! The record that every object's header points at.

use std::cell::Cell;
use std::mem::offset_of;

use super::shape::Shape;

/// Classes with fewer superclasses than this have a place in the display.
pub const DISPLAY_DEPTH: usize = 8;
pub const SUBTYPE_CACHE_SIZE: usize = 16;

/// One class, as the collector and compiled code see it. It lies in the low 4 GiB and never moves.
///
/// The heap reads only `shape` and `group_size`. The cells start at zero and belong to the runtime.
#[derive(Debug)]
#[repr(C, align(64))]
pub struct Hub {
    pub shape: Shape,
    /// If not zero, each instance is followed by its inlined children, and all take this many bytes and move as one.
    pub group_size: Cell<u32>,
    /// The runtime's own record of the class.
    pub class: Cell<usize>,
    /// The address of the table of code addresses, indexed by selector.
    pub dispatch: Cell<usize>,
    /// The address of the root slot that holds the `java.lang.Class`, or zero until that is made.
    pub mirror: Cell<u32>,
    /// The address of a reference array's element hub.
    pub element: Cell<u32>,
    /// `S` is a subtype of this class if the word at this offset in the hub of `S` is this hub's address.
    pub check_offset: Cell<u32>,
    /// The hub of the superclass at each depth, this class included.
    pub display: [Cell<u32>; DISPLAY_DEPTH],
    /// Past answers for other supertypes: the hub's address for yes, that address plus one for no.
    pub subtype_cache: [Cell<u32>; SUBTYPE_CACHE_SIZE],
}

// docs/memory.md derives the limit on classes from this.
const _: () = assert!(size_of::<Hub>() == 192);

impl Hub {
    pub const DISPATCH_OFFSET: u32 = offset_of!(Hub, dispatch) as u32;
    pub const MIRROR_OFFSET: u32 = offset_of!(Hub, mirror) as u32;
    pub const ELEMENT_OFFSET: u32 = offset_of!(Hub, element) as u32;
    pub const CHECK_OFFSET_OFFSET: u32 = offset_of!(Hub, check_offset) as u32;
    pub const DISPLAY_OFFSET: u32 = offset_of!(Hub, display) as u32;
    pub const SUBTYPE_CACHE_OFFSET: u32 = offset_of!(Hub, subtype_cache) as u32;

    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            shape,
            group_size: Cell::default(),
            class: Cell::default(),
            dispatch: Cell::default(),
            mirror: Cell::default(),
            element: Cell::default(),
            check_offset: Cell::default(),
            display: Default::default(),
            subtype_cache: Default::default(),
        }
    }

    /// The value that object headers hold.
    #[inline]
    pub fn address(&self) -> u32 {
        std::ptr::from_ref(self).addr() as u32
    }

    /// # Safety
    /// `address` came from [`Hub::address`], and the hub's heap outlives every use of the result.
    #[inline]
    pub unsafe fn at(address: u32) -> &'static Hub {
        // SAFETY: the caller's promise; hubs never move, and change only through their cells.
        unsafe { &*(address as usize as *const Hub) }
    }

    /// The display or cache entry that a supertype's `check_offset` selects.
    #[inline]
    pub fn subtype_entry(&self, check_offset: u32) -> &Cell<u32> {
        let index = |array_offset: u32| check_offset.wrapping_sub(array_offset) as usize / size_of::<u32>();
        self.display
            .get(index(Self::DISPLAY_OFFSET))
            .unwrap_or_else(|| &self.subtype_cache[index(Self::SUBTYPE_CACHE_OFFSET)])
    }
}
