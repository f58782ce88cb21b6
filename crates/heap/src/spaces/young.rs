//! The young generation: the nursery, between two survivor spaces that take turns.
//!
//! ```text
//! | survivors | nursery | survivors |
//! ```
//!
//! So whichever survivor space is occupied, a minor collection empties one unbroken range of addresses.

use std::ops::Range;

use super::buffer::{ALLOCATION_SLACK, AllocationBuffer};
use crate::memory::HUGE_PAGE;
use crate::memory::region::Region;

pub struct YoungSpace {
    /// All the room that the nursery can have.
    nursery_area: Region,
    /// Where in that area the current buffer began.
    nursery_start: u32,
    /// The largest nursery whose pages may still be resident.
    resident_size: usize,
    survivors: Region,
    spare: Region,
    has_huge_pages: bool,
}

impl YoungSpace {
    /// The address space needed for a nursery that can grow to `max_nursery` bytes.
    pub fn reservation(max_nursery: usize) -> usize {
        let (nursery, survivors) = Self::area_sizes(max_nursery);
        nursery + 2 * survivors
    }

    fn area_sizes(max_nursery: usize) -> (usize, usize) {
        let whole_pages = |size: usize| (size + ALLOCATION_SLACK).next_multiple_of(HUGE_PAGE);
        (whole_pages(max_nursery), whole_pages(Self::survivor_size(max_nursery)))
    }

    fn survivor_size(nursery_size: usize) -> usize {
        nursery_size / 2
    }

    pub fn new(start: u32, max_nursery: usize) -> Self {
        let (nursery_size, survivor_size) = Self::area_sizes(max_nursery);
        let survivors = Region::new(start, survivor_size);
        let nursery_area = Region::new(survivors.end, nursery_size);
        let spare = Region::new(nursery_area.end, survivor_size);
        Self {
            nursery_area,
            nursery_start: nursery_area.start,
            resident_size: 0,
            survivors,
            spare,
            has_huge_pages: false,
        }
    }

    /// The current nursery, as far as `buffer` has filled it.
    pub fn nursery(&self, buffer: &AllocationBuffer) -> Region {
        Region { start: self.nursery_start, top: buffer.top as u32, end: buffer.end as u32 }
    }

    pub fn survivors(&self) -> Region {
        self.survivors
    }

    /// The addresses that the next minor collection empties.
    pub fn condemned(&self) -> Range<u32> {
        self.nursery_area.start.min(self.survivors.start)..self.nursery_area.end.max(self.survivors.end)
    }

    /// The room for those survivors of a nursery of this size that stay young.
    pub fn destination(&self, nursery_size: usize) -> Region {
        Region::new(self.spare.start, Self::survivor_size(nursery_size))
    }

    /// Ends a minor collection that filled `destination`.
    pub fn swap_survivors(&mut self, destination: Region) {
        self.survivors.top = self.survivors.start;
        self.spare.top = destination.top;
        std::mem::swap(&mut self.survivors, &mut self.spare);
    }

    /// Leaves `buffer` empty and with no room, after a minor collection.
    pub fn close_nursery(&mut self, buffer: &mut AllocationBuffer) {
        self.nursery_start = buffer.top as u32;
        buffer.end = buffer.top;
    }

    /// Starts an empty nursery of `size` bytes where the last one did, so that it stays in the cache.
    pub fn open_nursery(&mut self, size: usize) -> AllocationBuffer {
        let kept = size.next_multiple_of(HUGE_PAGE);
        // A nursery that has only halved often doubles again, so it keeps its pages.
        if kept < self.resident_size / 2 {
            self.nursery_area.release_from(self.nursery_area.start as usize + kept);
            for space in [self.survivors, self.spare] {
                space.release_from(space.start as usize + Self::survivor_size(kept).next_multiple_of(HUGE_PAGE));
            }
            self.resident_size = kept;
        }
        self.resident_size = self.resident_size.max(kept);
        self.open_at(self.nursery_area.start, size)
    }

    /// Starts an empty nursery where the last one ended, so that stale references find poison for longer.
    pub fn open_next_nursery(&mut self, size: usize) -> AllocationBuffer {
        let fits = self.nursery_start as usize + size + ALLOCATION_SLACK <= self.nursery_area.end as usize;
        self.open_at(if fits { self.nursery_start } else { self.nursery_area.start }, size)
    }

    fn open_at(&mut self, start: u32, size: usize) -> AllocationBuffer {
        assert!(start as usize + size + ALLOCATION_SLACK <= self.nursery_area.end as usize);
        self.nursery_start = start;
        AllocationBuffer { top: start as usize, end: start as usize + size }
    }

    /// Moves the nursery, which must be empty, to huge pages. Besides sparing the TLB, they are physically contiguous,
    /// so its lines do not collide in the cache. A program that never collects is better off without.
    pub fn use_huge_pages(&mut self) {
        if !std::mem::replace(&mut self.has_huge_pages, true) {
            self.nursery_area.release_from(0);
            self.nursery_area.prefer_huge_pages(0);
            self.survivors.prefer_huge_pages(HUGE_PAGE);
            self.spare.prefer_huge_pages(HUGE_PAGE);
        }
    }
}
