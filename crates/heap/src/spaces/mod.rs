//! How a heap divides its range of addresses.
//!
//! ```text
//! | hubs | primitive statics | root slots | old space ...      | young generation |
//!                            '------ covered by cards --------'
//! ```

pub mod buffer;
pub mod cards;
pub mod old;
pub mod slots;
pub mod tags;
pub mod young;

use std::collections::VecDeque;

use crate::error::CreateError;
use crate::memory::low_range::LowRange;
use crate::memory::region::Region;
use crate::memory::{GIB, HUGE_PAGE, MIB, PAGE};
use crate::object::fields::InstanceLayout;
use crate::object::{Kind, Ref, RootVisitor, Roots, Shape, Slot};
use buffer::AllocationBuffer;
use cards::CardTable;
use old::OldSpace;
use slots::FixedArea;
use tags::Tags;
use young::YoungSpace;

const HUBS_SIZE: usize = 24 * MIB;
const STATICS_SIZE: usize = 8 * MIB;
const ROOTS_SIZE: usize = 16 * MIB;
const MIN_HEAP_SIZE: usize = 2 * MIB;
/// A heap that would have to be capped below this is refused instead.
const MIN_CAPPED_SIZE: usize = 64 * MIB;
const MAX_NURSERY_SIZE: usize = 128 * MIB;

pub struct Spaces {
    /// The most that old and young objects may take together. The old space alone can hold it all, so neither promotion
    /// nor compaction can run out of room.
    pub max_size: usize,
    pub fixed: FixedArea,
    pub old: OldSpace,
    pub young: YoungSpace,
    pub cards: CardTable,
    /// Soft, weak and phantom references that were cleared, and are kept alive until the runtime takes them.
    pub cleared_references: VecDeque<Ref>,
    /// `None` unless a tool has asked for them.
    pub tags: Option<Tags>,
    // Last, so that it is unmapped after the hubs in it are dropped.
    _range: LowRange,
}

impl Spaces {
    /// Reserves room for a heap of `requested` bytes, or for the largest that fits.
    pub fn reserve(requested: usize) -> Result<Self, CreateError> {
        if requested < MIN_HEAP_SIZE {
            return Err(CreateError::TooSmall { requested, minimum: MIN_HEAP_SIZE });
        }
        let mut max_size = requested.min(4 * GIB) / PAGE * PAGE;
        let range = LowRange::reserve(reservation(max_size), reservation(max_size.min(MIN_CAPPED_SIZE)))?;
        while reservation(max_size) > range.addresses().len() {
            max_size = (max_size - 1) / HUGE_PAGE * HUGE_PAGE;
        }

        let hubs = Region::new(range.addresses().start as u32, HUBS_SIZE);
        let statics = Region::new(hubs.end, STATICS_SIZE);
        let roots = Region::new(statics.end, ROOTS_SIZE);
        let old = Region::new(roots.end, max_size.next_multiple_of(HUGE_PAGE));
        let mut fixed = FixedArea::new(hubs, statics, roots);
        let filler =
            fixed.new_hub(Shape::instance(&InstanceLayout::default(), Kind::Plain)).expect("the first hub fits");
        Ok(Self {
            max_size,
            fixed,
            old: OldSpace::new(old, filler)?,
            young: YoungSpace::new(old.end, max_nursery_size(max_size)),
            cards: CardTable::new(old.end)?,
            cleared_references: VecDeque::new(),
            tags: None,
            _range: range,
        })
    }

    /// The regions that hold objects, oldest first.
    pub fn regions(&self, buffer: &AllocationBuffer) -> [Region; 3] {
        [self.old.region(), self.young.survivors(), self.young.nursery(buffer)]
    }

    /// The bytes of objects outside the nursery.
    pub fn retained(&self) -> usize {
        self.old.region().used() + self.young.survivors().used()
    }

    /// Visits everything that keeps objects alive, with no write barrier.
    pub fn visit_all_roots(&mut self, roots: &mut Roots<'_>, visit: &mut RootVisitor<'_>) {
        roots(visit);
        self.cleared_references.iter_mut().for_each(&mut *visit);
        for slot in Slot::all_in(self.fixed.root_addresses()) {
            let mut value = slot.get();
            visit(&mut value);
            slot.set(value);
        }
    }
}

/// The size beyond which the nursery of a heap of `max_size` bytes does not grow.
pub fn max_nursery_size(max_size: usize) -> usize {
    (max_size / 4).min(MAX_NURSERY_SIZE)
}

fn reservation(max_size: usize) -> usize {
    let young = YoungSpace::reservation(max_nursery_size(max_size));
    HUBS_SIZE + STATICS_SIZE + ROOTS_SIZE + max_size.next_multiple_of(HUGE_PAGE) + young
}
