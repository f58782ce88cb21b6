//! The parts of a heap that never move: hubs, primitive statics and root slots.

use std::ops::Range;

use super::cards::Barrier;
use crate::error::OutOfMemory;
use crate::memory::region::Region;
use crate::object::layout::REFERENCE_SIZE;
use crate::object::{Hub, Ref, Shape, Slot};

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
    #[inline(always)]
    pub fn address(self) -> u32 {
        self.0
    }
}

/// The end of each region is kept back until one runs out, for the classes that report and handle that error.
const RESERVE: u32 = 96 << 10;

/// Hands out hubs, statics and root slots from three zeroed regions.
pub(crate) struct FixedArea {
    hubs: Region,
    statics: Region,
    roots: Region,
    free_roots: Vec<RootSlot>,
    has_reserve: bool,
}

impl FixedArea {
    pub fn new(hubs: Region, statics: Region, roots: Region) -> Self {
        let [hubs, statics, roots] =
            [hubs, statics, roots].map(|region| Region { end: region.end - RESERVE, ..region });
        Self { hubs, statics, roots, free_roots: Vec::new(), has_reserve: true }
    }

    #[cold]
    fn run_out(&mut self) -> OutOfMemory {
        if std::mem::take(&mut self.has_reserve) {
            [&mut self.hubs, &mut self.statics, &mut self.roots].into_iter().for_each(|region| region.end += RESERVE);
        }
        OutOfMemory::Metadata
    }

    pub fn new_hub(&mut self, shape: Shape) -> Result<&'static Hub, OutOfMemory> {
        let address = self.hubs.bump(size_of::<Hub>()).ok_or_else(|| self.run_out())?;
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
        self.statics.bump(size_of::<u64>()).map(StaticSlot).ok_or_else(|| self.run_out())
    }

    pub fn new_root(&mut self) -> Result<RootSlot, OutOfMemory> {
        let fresh = || self.roots.bump(REFERENCE_SIZE as usize).map(|address| RootSlot(Slot(address)));
        self.free_roots.pop().or_else(fresh).ok_or_else(|| self.run_out())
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
