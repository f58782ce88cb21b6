//! The old space: promoted and large objects, one after another.

use std::io;
use std::ops::Range;

use super::cards::{CARD_SHIFT, CARD_SIZE};
use crate::memory::HUGE_PAGE;
use crate::memory::mapping::Table;
use crate::memory::region::Region;
use crate::object::layout::HEADER_SIZE;
use crate::object::{Hub, Ref};

const CACHE_LINE: u32 = 64;
/// When this many groups of whole cache lines have come in a row, those that follow are made to start on a line.
const RUN_WORTH_ALIGNING: u32 = 8;

pub struct OldSpace {
    region: Region,
    /// For each card in use, the object that holds its first byte: where a scan of that card starts.
    first_objects: Table<Ref>,
    /// Memory above both this and the top is still zero.
    touched_end: u32,
    /// The hub of the empty objects that pad a run of groups. They are never reachable.
    filler: &'static Hub,
    /// Where the latest run of groups ends, and how many it has.
    run: (u32, u32),
}

impl OldSpace {
    pub fn new(region: Region, filler: &'static Hub) -> io::Result<Self> {
        // A small program never gets past the first huge page, and should not pay for zeroing one.
        region.prefer_huge_pages(HUGE_PAGE);
        let first_objects = Table::new((region.end >> CARD_SHIFT) as usize)?;
        Ok(Self { region, first_objects, touched_end: region.start, filler, run: (0, 0) })
    }

    #[inline]
    pub fn region(&self) -> Region {
        self.region
    }

    /// Takes room for an object that the caller will fill. The heap's budget keeps the space from overflowing.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Ref {
        let object = Ref::from_raw(self.region.bump(size).expect("the old space can hold the whole heap"));
        self.record_object(object, size);
        object
    }

    /// As [`Self::allocate`], for a container with its children. One that is a line long is then one miss to read, not two.
    pub fn allocate_group(&mut self, size: usize) -> Ref {
        let continues_run = self.run.0 == self.region.top && size.is_multiple_of(CACHE_LINE as usize);
        let length = if continues_run { self.run.1 + 1 } else { 0 };
        // The heap's budget has no allowance for padding, which is therefore for a space with room to spare.
        if length == RUN_WORTH_ALIGNING && self.region.used() < self.region.capacity() / 4 {
            while !self.region.top.is_multiple_of(CACHE_LINE) {
                self.allocate(HEADER_SIZE as usize).write_header(self.filler, 0);
            }
        }
        let container = self.allocate(size);
        self.run = (self.region.top, length);
        container
    }

    pub fn is_filler(&self, object: Ref) -> bool {
        object.hub_address() == self.filler.address()
    }

    pub fn allocate_zeroed(&mut self, size: usize) -> Ref {
        if size >= HUGE_PAGE && self.region.used() < HUGE_PAGE {
            self.region.prefer_huge_pages(0);
        }
        let object = self.allocate(size);
        let stale = size.min(self.touched_end.saturating_sub(object.raw()) as usize);
        // SAFETY: the bytes are part of what was just allocated.
        unsafe { object.pointer::<u8>(0).write_bytes(0, stale) };
        object
    }

    /// Notes that an object now lies at this address.
    #[inline(always)]
    pub fn record_object(&mut self, object: Ref, size: usize) {
        let first_card_from = |address: u32| ((address + CARD_SIZE - 1) >> CARD_SHIFT) as usize;
        let cards = first_card_from(object.raw())..first_card_from(object.raw() + size as u32);
        if !cards.is_empty() {
            self.first_objects[cards].fill(object);
        }
    }

    /// The object that holds the first byte of the card of `address`.
    #[inline]
    pub fn first_object_of_card(&self, address: u32) -> Ref {
        self.first_objects[(address >> CARD_SHIFT) as usize]
    }

    /// Starts to fetch what a scan of the card at `address` will read.
    #[inline]
    pub fn prefetch_card(&self, address: u32) {
        self.first_object_of_card(address).prefetch();
        (address..address + CARD_SIZE).step_by(CACHE_LINE as usize).for_each(|line| Ref::from_raw(line).prefetch());
    }

    /// Records each member of a group that was allocated as one object.
    pub fn record_group(&mut self, container: Ref) {
        let (start, end) = (container.raw(), container.raw() + container.hub().group_size.get());
        Region { start, top: end, end }.objects().for_each(|member| self.record_object(member, member.size()));
    }

    /// The objects with any byte in `addresses`, which starts where a card does.
    #[inline]
    pub fn objects_overlapping(&self, addresses: Range<u32>) -> impl Iterator<Item = Ref> + use<> {
        let start = self.first_object_of_card(addresses.start).raw();
        Region { start, top: addresses.end, end: addresses.end }.objects()
    }

    /// Frees everything from `top` up.
    pub fn truncate(&mut self, top: u32) {
        self.touched_end = self.touched_end.max(self.region.top);
        self.region.top = top;
    }

    /// Gives back the free pages beyond the first `size` bytes.
    pub fn shrink_to(&mut self, size: usize) {
        let kept_end = self.region.start as usize + size.max(self.region.used()).next_multiple_of(HUGE_PAGE);
        if kept_end < self.touched_end as usize {
            self.region.release_from(kept_end);
            self.first_objects.release_from(kept_end >> CARD_SHIFT);
            self.touched_end = kept_end as u32;
        }
    }
}
