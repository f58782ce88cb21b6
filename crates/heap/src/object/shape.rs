//! What the collector knows about a class.

use super::fields::{FieldKind, InstanceLayout};
use super::layout::{REFERENCE_SIZE, align_size, array_base};

/// How the collector treats the objects of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    Plain,
    PrimitiveArray,
    ReferenceArray,
    /// Holds a primitive array that is never written once stored, and may be swapped for an equal one. `coder_offset`
    /// is that of a byte which says how to read the array, if the class has one.
    String {
        value_offset: u16,
        coder_offset: Option<u16>,
    },
    /// The referent is cleared only to avoid running out of memory.
    Soft {
        referent_offset: u16,
    },
    Weak {
        referent_offset: u16,
    },
    /// The same as `Weak` to the collector, because nothing is finalised.
    Phantom {
        referent_offset: u16,
    },
}

impl Kind {
    fn referent_offset(self) -> Option<u32> {
        match self {
            Self::Soft { referent_offset } | Self::Weak { referent_offset } | Self::Phantom { referent_offset } => {
                Some(referent_offset.into())
            }
            _ => None,
        }
    }
}

/// The size of a class's objects and the places of their references.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Shape {
    pub(super) base_size: u32,
    pub(super) element_size: u32,
    /// Bit `n` is set if a reference field lies at offset `4 * n`.
    near_references: u64,
    kind: Kind,
    has_references: bool,
    /// The offsets of reference fields beyond the reach of `near_references`.
    far_references: Box<[u32]>,
}

impl Shape {
    /// The shape of a class that is not an array.
    ///
    /// # Panics
    /// If `kind` is that of an array, or names a field that is not a reference in `layout`.
    pub fn instance(layout: &InstanceLayout, kind: Kind) -> Self {
        let offsets = layout.reference_offsets();
        let fits_layout = match kind {
            Kind::Plain => true,
            Kind::String { value_offset, coder_offset } => {
                offsets.contains(&value_offset.into())
                    && coder_offset.is_none_or(|offset| u32::from(offset) < layout.size())
            }
            _ => kind.referent_offset().is_some_and(|offset| offsets.contains(&offset)),
        };
        assert!(fits_layout, "{kind:?} does not describe {layout:?}");
        let (near, far) = offsets.split_at(offsets.partition_point(|offset| offset / REFERENCE_SIZE < u64::BITS));
        let near_references = near.iter().fold(0, |bits, offset| bits | 1 << (offset / REFERENCE_SIZE));
        Self {
            base_size: layout.size(),
            element_size: 0,
            near_references,
            kind,
            has_references: !offsets.is_empty(),
            far_references: far.into(),
        }
    }

    /// The shape of an array class.
    pub fn array(element: FieldKind) -> Self {
        Self {
            base_size: array_base(element.size()),
            element_size: element.size(),
            near_references: 0,
            kind: if element == FieldKind::Reference { Kind::ReferenceArray } else { Kind::PrimitiveArray },
            has_references: element == FieldKind::Reference,
            far_references: Box::default(),
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline]
    pub fn is_array(&self) -> bool {
        self.element_size != 0
    }

    /// The size of an instance, or the offset of an array's first element.
    #[inline]
    pub fn base_size(&self) -> u32 {
        self.base_size
    }

    /// Zero unless this is an array.
    #[inline]
    pub fn element_size(&self) -> u32 {
        self.element_size
    }

    /// The size in bytes of an object. `length` counts only if it is an array.
    #[inline(always)]
    pub fn size(&self, length: u32) -> usize {
        align_size(self.base_size as usize + self.element_size as usize * length as usize)
    }

    #[inline]
    pub fn has_references(&self) -> bool {
        self.has_references
    }

    /// Visits the offset of each reference field, a referent included. Arrays have none.
    #[inline(always)]
    pub fn for_each_reference_offset(&self, mut visit: impl FnMut(u32)) {
        let mut near = self.near_references;
        let mut far = self.far_references.iter();
        // One loop for both, so that `visit` is inlined once.
        loop {
            let offset = if near != 0 {
                let word = near.trailing_zeros();
                near &= near - 1;
                word * REFERENCE_SIZE
            } else if let Some(&offset) = far.next() {
                offset
            } else {
                return;
            };
            visit(offset);
        }
    }
}
