//! Remembers where older memory may point into the young generation.
//!
//! A card is a byte for each 512 bytes of root slots and old space. A summary byte stands for 512 cards, so a minor
//! collection reads 4 KiB for each GiB of old space that was left alone.

use std::io;
use std::ops::Range;

use crate::memory::mapping::Table;
use crate::object::{Ref, Slot};

pub const CARD_SHIFT: u32 = 9;
pub const SUMMARY_SHIFT: u32 = 18;
/// Clean is zero, so fresh tables need no filling.
pub const DIRTY: u8 = 1;

pub(crate) const CARD_SIZE: u32 = 1 << CARD_SHIFT;
const CARDS_PER_SUMMARY: usize = 1 << (SUMMARY_SHIFT - CARD_SHIFT);

/// The write barrier. It never changes in the life of a heap, so compiled code embeds its parts:
///
/// ```text
/// if holder < young_start && value >= young_start {
///     cards[slot >> CARD_SHIFT] = DIRTY; summary[slot >> SUMMARY_SHIFT] = DIRTY
/// }
/// ```
///
/// A store needs none if the value is null, or if no collection has run since the holder was allocated.
#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    young_start: u32,
    cards: usize,
    summary: usize,
}

impl Barrier {
    /// Young objects lie at or above this address, and everything else below.
    #[inline]
    pub fn young_start(&self) -> u32 {
        self.young_start
    }

    /// The address of the card for address zero.
    #[inline]
    pub fn cards(&self) -> usize {
        self.cards
    }

    /// The address of the summary byte for address zero.
    #[inline]
    pub fn summary(&self) -> usize {
        self.summary
    }

    /// Stores a reference in a field or an element.
    ///
    /// # Safety
    /// `holder` belongs to this barrier's heap and holds a reference at `offset`, or is null and `offset` is a root slot.
    #[inline(always)]
    pub unsafe fn store_ref(&self, holder: Ref, offset: u32, value: Ref) {
        self.store(holder.slot(offset), value);
    }

    /// Follows a bulk copy of references into the `size` bytes at `offset`, as by `arraycopy` or `clone`.
    ///
    /// # Safety
    /// `holder` belongs to this barrier's heap, and the bytes lie within it.
    #[inline]
    pub unsafe fn record_range(&self, holder: Ref, offset: u32, size: u32) {
        if holder.raw() < self.young_start && size != 0 {
            self.dirty_range(holder.raw() + offset..holder.raw() + offset + size);
        }
    }

    #[inline(always)]
    pub(crate) fn store(&self, slot: Slot, value: Ref) {
        slot.set(value);
        if slot.0 < self.young_start && value.raw() >= self.young_start {
            // SAFETY: the tables cover every address below the young generation.
            unsafe {
                Self::entry(self.cards, slot.0, CARD_SHIFT).write(DIRTY);
                Self::entry(self.summary, slot.0, SUMMARY_SHIFT).write(DIRTY);
            }
        }
    }

    /// `addresses` is not empty, and lies below the young generation.
    pub(crate) fn dirty_range(&self, addresses: Range<u32>) {
        for (table, shift) in [(self.cards, CARD_SHIFT), (self.summary, SUMMARY_SHIFT)] {
            let count = ((addresses.end - 1) >> shift) - (addresses.start >> shift) + 1;
            // SAFETY: the tables cover every address below the young generation.
            unsafe { Self::entry(table, addresses.start, shift).write_bytes(DIRTY, count as usize) };
        }
    }

    #[inline(always)]
    fn entry(table: usize, address: u32, shift: u32) -> *mut u8 {
        (table + (address >> shift) as usize) as *mut u8
    }
}

/// Both levels. They start at address zero, since pages that are never touched cost nothing.
pub(crate) struct CardTable {
    young_start: u32,
    cards: Table<u8>,
    summary: Table<u8>,
}

impl CardTable {
    pub fn new(young_start: u32) -> io::Result<Self> {
        let table = |shift: u32| Table::new((young_start >> shift) as usize);
        Ok(Self { young_start, cards: table(CARD_SHIFT)?, summary: table(SUMMARY_SHIFT)? })
    }

    pub fn barrier(&self) -> Barrier {
        Barrier { young_start: self.young_start, cards: self.cards.address(), summary: self.summary.address() }
    }

    pub fn is_dirty(&self, slot: Slot) -> bool {
        self.cards[(slot.0 >> CARD_SHIFT) as usize] == DIRTY
            && self.summary[(slot.0 >> SUMMARY_SHIFT) as usize] == DIRTY
    }

    /// Cleans the cards of `addresses`, which starts where a summary byte does, and returns the stretches that were
    /// dirty, ascending.
    pub fn take_dirty(&mut self, addresses: Range<u32>) -> Vec<Range<u32>> {
        let mut runs: Vec<Range<u32>> = Vec::new();
        let first = (addresses.start >> SUMMARY_SHIFT) as usize;
        let last = addresses.end.div_ceil(1 << SUMMARY_SHIFT) as usize;
        take_dirty_entries(&mut self.summary[first..last], |group| {
            let first_card = (first + group) * CARDS_PER_SUMMARY;
            take_dirty_entries(&mut self.cards[first_card..first_card + CARDS_PER_SUMMARY], |card| {
                let start = ((first_card + card) as u32) << CARD_SHIFT;
                let end = addresses.end.min(start + CARD_SIZE);
                match runs.last_mut() {
                    Some(run) if run.end == start => run.end = end,
                    _ => runs.push(start..end),
                }
            });
        });
        runs
    }
}

/// Cleans each dirty entry and reports its index, passing over clean ones a cache line at a time.
#[inline]
fn take_dirty_entries(entries: &mut [u8], mut found: impl FnMut(usize)) {
    const LINE: usize = 64;

    let mut take = |first: usize, entries: &mut [u8]| {
        for (index, entry) in entries.iter_mut().enumerate().filter(|(_, entry)| **entry != 0) {
            *entry = 0;
            found(first + index);
        }
    };
    let (lines, rest) = entries.as_chunks_mut::<LINE>();
    for (line_index, line) in lines.iter_mut().enumerate().filter(|(_, line)| **line != [0; LINE]) {
        for (word_index, word) in line.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            if *word != [0; 8] {
                take(line_index * LINE + word_index * 8, word);
            }
        }
    }
    take(lines.len() * LINE, rest);
}
