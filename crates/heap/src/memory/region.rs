//! A stretch of a heap's range that fills from the bottom.

use std::ops::Range;

use super::mapping;
use crate::object::Ref;

/// Fills freed memory under stress. As a hub or a reference it points into the guard below 4 GiB, so using it faults.
const POISON: u32 = 0xFFFA_DED8;

/// `start..top` is in use and `top..end` is free.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub start: u32,
    pub top: u32,
    pub end: u32,
}

impl Region {
    pub fn new(start: u32, size: usize) -> Self {
        Self { start, top: start, end: start + size as u32 }
    }

    /// Takes `size` bytes from the free part.
    #[inline(always)]
    pub fn bump(&mut self, size: usize) -> Option<u32> {
        let address = self.top;
        (size <= (self.end - address) as usize).then(|| {
            self.top += size as u32;
            address
        })
    }

    pub fn used(&self) -> usize {
        (self.top - self.start) as usize
    }

    pub fn capacity(&self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn in_use(&self) -> Range<u32> {
        self.start..self.top
    }

    /// The objects that fill the used part, in address order.
    pub fn objects(self) -> impl Iterator<Item = Ref> {
        let object_at = move |address: u32| (address < self.top).then_some(Ref::from_raw(address));
        std::iter::successors(object_at(self.start), move |object| object_at(object.raw() + object.size() as u32))
    }

    /// Overwrites the used part from `address` up, which a collection has just freed.
    pub fn poison_from(self, address: u32) {
        let words = (self.top - address) as usize / size_of::<u32>();
        // SAFETY: the words lie in the region, and no live object is left in them.
        unsafe { std::slice::from_raw_parts_mut(address as usize as *mut u32, words) }.fill(POISON);
    }

    /// Gives back the free pages from `address` up.
    pub fn release_from(&self, address: usize) {
        // SAFETY: the range is in the free part.
        unsafe { mapping::release(address.max(self.top as usize)..self.end as usize) }
    }

    /// Asks for huge pages for all but the first `skipped` bytes.
    pub fn prefer_huge_pages(&self, skipped: usize) {
        mapping::prefer_huge_pages(self.start as usize + skipped..self.end as usize);
    }
}
