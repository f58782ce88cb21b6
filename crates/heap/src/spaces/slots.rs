//! The parts of a heap that never move: hubs, primitive statics and root slots.

use std::ops::Range;

use super::cards::Barrier;
use crate::error::OutOfMemory;
use crate::memory::region::Region;
use crate::object::layout::REFERENCE_SIZE;
use crate::object::{Hub, Plain, Ref, Shape, Slot};

/// A reference at a fixed address, which keeps its object alive and follows it when it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RootSlot(Slot);

impl RootSlot {
    /// # Safety
    /// `address` came from [`RootSlot::address`], and the slot has not been freed.
    #[inline(always)]
    pub unsafe fn at(address: u32) -> Self {
        Self(Slot(address))
    }

    #[inline(always)]
    pub fn address(self) -> u32 {
        self.0.0
    }

    #[inline(always)]
    pub fn get(self) -> Ref {
        self.0.get()
    }

    /// `barrier` is that of the slot's heap.
    #[inline(always)]
    pub fn set(self, barrier: &Barrier, value: Ref) {
        barrier.store(self.0, value);
    }
}

/// Eight bytes at a fixed address, which the collector never reads. A narrower value takes the first of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticSlot(u32);

impl StaticSlot {
    /// # Safety
    /// `address` came from [`StaticSlot::address`].
    #[inline(always)]
    pub unsafe fn at(address: u32) -> Self {
        Self(address)
    }

    #[inline(always)]
    pub fn address(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub fn get<T: Plain>(self) -> T {
        // SAFETY: the slot is as large and as aligned as any `Plain` type.
        unsafe { (self.0 as usize as *const T).read() }
    }

    #[inline(always)]
    pub fn set<T: Plain>(self, value: T) {
        // SAFETY: as for `get`.
        unsafe { (self.0 as usize as *mut T).write(value) }
    }
}

/// Hands out hubs, statics and root slots from three zeroed regions.
pub(crate) struct FixedArea {
    hubs: Region,
    statics: Region,
    roots: Region,
    free_roots: Vec<RootSlot>,
}

impl FixedArea {
    pub fn new(hubs: Region, statics: Region, roots: Region) -> Self {
        Self { hubs, statics, roots, free_roots: Vec::new() }
    }

    pub fn new_hub(&mut self, shape: Shape) -> Result<&'static Hub, OutOfMemory> {
        let address = self.hubs.bump(size_of::<Hub>()).ok_or(OutOfMemory::Metadata)?;
        // SAFETY: the memory is unused, and aligned because the region holds nothing but hubs.
        unsafe {
            (address as usize as *mut Hub).write(Hub::new(shape));
            Ok(Hub::at(address))
        }
    }

    pub fn is_hub(&self, address: u32) -> bool {
        self.hubs.in_use().contains(&address) && ((address - self.hubs.start) as usize).is_multiple_of(size_of::<Hub>())
    }

    pub fn new_static(&mut self) -> Result<StaticSlot, OutOfMemory> {
        self.statics.bump(size_of::<u64>()).map(StaticSlot).ok_or(OutOfMemory::Metadata)
    }

    pub fn new_root(&mut self) -> Result<RootSlot, OutOfMemory> {
        let fresh = || self.roots.bump(REFERENCE_SIZE as usize).map(|address| RootSlot(Slot(address)));
        self.free_roots.pop().or_else(fresh).ok_or(OutOfMemory::Metadata)
    }

    pub fn free_root(&mut self, root: RootSlot) {
        root.0.set(Ref::NULL);
        self.free_roots.push(root);
    }

    /// The addresses of all root slots. Those that are free hold null.
    pub fn root_addresses(&self) -> Range<u32> {
        self.roots.in_use()
    }
}

impl Drop for FixedArea {
    fn drop(&mut self) {
        for address in self.hubs.in_use().step_by(size_of::<Hub>()) {
            // SAFETY: `new_hub` wrote a hub here, and the heap is going away.
            unsafe { (address as usize as *mut Hub).drop_in_place() };
        }
    }
}
