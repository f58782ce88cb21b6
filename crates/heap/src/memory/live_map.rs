//! A bit for each 8-byte word of a region, kept beside the objects so that headers stay as they are.

use crate::memory::region::Region;
use crate::object::Ref;
use crate::object::layout::OBJECT_ALIGNMENT;

const BLOCK_BITS: usize = u64::BITS as usize;

pub struct LiveMap {
    start: u32,
    /// With a clear bit to spare at the end, which stops every search.
    blocks: Vec<u64>,
}

impl LiveMap {
    pub fn new(region: Region) -> Self {
        Self { start: region.start, blocks: vec![0; region.used() / OBJECT_ALIGNMENT as usize / BLOCK_BITS + 1] }
    }

    /// The block and the bit for an address.
    #[inline(always)]
    fn locate(&self, address: u32) -> (usize, usize) {
        let word = (address.wrapping_sub(self.start) / OBJECT_ALIGNMENT) as usize;
        (word / BLOCK_BITS, word % BLOCK_BITS)
    }

    #[inline(always)]
    fn address(&self, block: usize, bit: u32) -> u32 {
        self.start + ((block * BLOCK_BITS) as u32 + bit) * OBJECT_ALIGNMENT
    }

    #[inline(always)]
    pub fn is_marked(&self, object: Ref) -> bool {
        let (block, bit) = self.locate(object.raw());
        self.blocks[block] >> bit & 1 != 0
    }

    /// Marks an object's first word, and returns whether that is news.
    #[inline(always)]
    pub fn mark(&mut self, object: Ref) -> bool {
        let (block, bit) = self.locate(object.raw());
        let bits = &mut self.blocks[block];
        let is_new = *bits >> bit & 1 == 0;
        if is_new {
            *bits |= 1 << bit;
        }
        is_new
    }

    /// Marks all the words of an object.
    #[inline(always)]
    pub fn mark_whole(&mut self, object: Ref, size: usize) {
        let (first_block, first_bit) = self.locate(object.raw());
        let (last_block, last_bit) = self.locate(object.raw() + size as u32 - OBJECT_ALIGNMENT);
        let (from_first, up_to_last) = (u64::MAX << first_bit, u64::MAX >> (BLOCK_BITS - 1 - last_bit));
        if first_block == last_block {
            self.blocks[first_block] |= from_first & up_to_last;
        } else {
            self.blocks[first_block] |= from_first;
            if first_block + 1 < last_block {
                self.blocks[first_block + 1..last_block].fill(u64::MAX);
            }
            self.blocks[last_block] |= up_to_last;
        }
    }

    /// The lowest marked address from `address` on.
    #[inline(always)]
    pub fn next_marked(&self, address: u32) -> Option<u32> {
        self.search(address, 0)
    }

    /// The lowest address that is not marked, from `address` on.
    #[inline(always)]
    pub fn next_unmarked(&self, address: u32) -> u32 {
        self.search(address, u64::MAX).expect("the last bit is never set")
    }

    #[inline(always)]
    fn search(&self, address: u32, flip: u64) -> Option<u32> {
        let (mut block, bit) = self.locate(address);
        let mut bits = (self.blocks[block] ^ flip) & u64::MAX << bit;
        while bits == 0 {
            block += 1;
            bits = self.blocks.get(block)? ^ flip;
        }
        Some(self.address(block, bits.trailing_zeros()))
    }
}

/// Where each marked word goes when all of them slide to the bottom: past as many words as are marked below it.
pub struct Forwarding {
    pub live: LiveMap,
    /// The new address of each block's first marked word.
    block_targets: Vec<u32>,
    /// Everything below this is marked, and stays where it is.
    pub dense_end: u32,
}

impl Forwarding {
    #[inline(always)]
    pub fn new(live: LiveMap) -> Self {
        let mut block_targets = vec![0; live.blocks.len()];
        let mut next = live.start;
        for (target, bits) in block_targets.iter_mut().zip(&live.blocks) {
            *target = next;
            next += bits.count_ones() * OBJECT_ALIGNMENT;
        }
        Self { dense_end: live.next_unmarked(live.start), live, block_targets }
    }

    /// The new address of a marked object. Null stays null.
    #[inline(always)]
    pub fn new_address(&self, object: Ref) -> Ref {
        if object.raw() < self.dense_end {
            return object;
        }
        let (block, bit) = self.live.locate(object.raw());
        let marked_below = (self.live.blocks[block] & !(u64::MAX << bit)).count_ones();
        Ref::from_raw(self.block_targets[block] + marked_below * OBJECT_ALIGNMENT)
    }
}
