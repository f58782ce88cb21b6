//! How large the nursery is, when objects are promoted, and when the old space is collected.
//!
//! Every decision follows from byte counts and none from the clock, so a run repeats exactly.

use super::minor::Outcome;
use crate::memory::{KIB, MIB, machine};
use crate::object::layout::OBJECT_ALIGNMENT;
use crate::spaces::max_nursery_size;

/// Kept free until an allocation fails, so that there is room for the error and its stack trace.
pub const RESERVE: usize = 128 * KIB;
/// Memory counts as exhausted when a full collection leaves less than this fraction free. Going on would mean ever more
/// collections for ever less.
const LEAST_FREE_DIVISOR: usize = 50;

/// The least that the old space may grow between full collections.
const MIN_HEADROOM: usize = 32 * MIB;
/// When the heap is nearly full, this fraction of what is free is left to the nursery.
const NURSERY_SHARE_DIVISOR: usize = 4;

/// How many minor collections an object survives before it is promoted.
const TENURE_AGE: u32 = crate::object::layout::OLDEST;
/// The nursery doubles when a collection's work exceeds this fraction of it. Below that, copying costs less than
/// allocating from a slower cache would.
const GROWTH_DIVISOR: usize = 16;
/// While most objects survive, it waits this many collections between doublings: no size helps data that is here to stay.
const SURVIVING_COLLECTIONS_TO_GROW: u32 = 4;
/// Beyond this size it also needs a sign that such data does die, which is that a full collection freed as much.
const MAX_SURVIVING_NURSERY_SIZE: usize = 8 * MIB;
/// The nursery halves after this many collections in a row that would have been cheap at half the size ...
const CHEAP_COLLECTIONS_TO_SHRINK: u32 = 4;
/// ... or, on trial, after a number that did not make it grow, in case survival does not depend on its size. The number
/// rises within these bounds when a trial is undone, and falls when one holds.
const MIN_PATIENCE: u32 = 2;
const MAX_PATIENCE: u32 = 64;
/// When a collection's work exceeds this fraction of the nursery, and a full collection shows that it was wasted ...
const STRAIN_DIVISOR: usize = 4;
/// ... the nursery jumps to this many times the bytes that died.
const LIFETIMES_PER_NURSERY: usize = 3;
/// A nursery that is sized for large objects holds at least this many.
const LARGE_OBJECTS_PER_NURSERY: usize = 4;
/// Work is counted in bytes copied. Finding a root costs about as much as copying this many ...
const WORK_PER_ROOT: usize = 32;
/// ... and scanning this many bytes under dirty cards about as much as copying one.
const SCANNED_BYTES_PER_WORK: usize = 4;

pub struct Policy {
    /// The heap's size without the reserve.
    budget: usize,
    initial_size: usize,
    /// A full collection is due when more than this lies outside the nursery.
    full_threshold: usize,
    /// What the last full collection freed.
    last_freed: usize,
    /// What minor collections have promoted since then.
    promoted: usize,
    nursery_size: usize,
    min_nursery_size: usize,
    max_nursery_size: usize,
    tenure_age: u32,
    /// A moving average, so that one unlucky collection does not grow the nursery.
    recent_work: usize,
    cheap_collections: u32,
    /// The collections since the nursery was last resized, and their work.
    steady_collections: u32,
    steady_work: usize,
    patience: u32,
    shrank_last: bool,
}

impl Policy {
    pub fn new(max_size: usize, initial_size: usize) -> Self {
        let max_nursery_size = max_nursery_size(max_size);
        let min_nursery_size = machine::level2_cache_size().clamp(256 * KIB, 4 * MIB).min(max_nursery_size);
        let mut policy = Self {
            budget: max_size - RESERVE,
            initial_size,
            full_threshold: 0,
            last_freed: 0,
            promoted: 0,
            nursery_size: min_nursery_size,
            min_nursery_size,
            max_nursery_size,
            tenure_age: TENURE_AGE,
            recent_work: 0,
            cheap_collections: 0,
            steady_collections: 0,
            steady_work: 0,
            patience: MIN_PATIENCE,
            shrank_last: false,
        };
        policy.after_full(0, 0);
        policy
    }

    pub fn tenure_age(&self) -> u32 {
        self.tenure_age
    }

    pub fn full_threshold(&self) -> usize {
        self.full_threshold
    }

    /// Whether an object that misses the nursery should go to the old space rather than cause a minor collection.
    pub fn is_large(&self, size: usize) -> bool {
        size > self.nursery_size / 2
    }

    /// The bytes that can be allocated beside `used`, short of the reserve.
    pub fn room(&self, used: usize) -> usize {
        align_down(self.budget.saturating_sub(used))
    }

    /// The size for the next nursery, when `retained` bytes lie outside it.
    pub fn nursery_size(&self, retained: usize) -> usize {
        align_down(self.nursery_size).min(self.room(retained))
    }

    /// Whether it is hopeless to go on with this much live data.
    pub fn is_exhausted(&self, live: usize) -> bool {
        self.room(live) < self.budget / LEAST_FREE_DIVISOR
    }

    /// Learns of a large object. Only full collections free those, so if they keep coming, and do die, the nursery makes
    /// room for them.
    pub fn after_large(&mut self, size: usize) {
        let wanted = (LARGE_OBJECTS_PER_NURSERY * size).next_power_of_two();
        if wanted <= self.max_nursery_size.min(self.last_freed) {
            self.steady_work += size;
            if self.steady_work >= wanted {
                self.resize_nursery(wanted);
            }
        }
    }

    /// Learns from a minor collection of `condemned` bytes, for an object of `pending` bytes.
    pub fn after_minor(&mut self, condemned: usize, pending: usize, outcome: &Outcome) {
        let copied = outcome.kept_young + outcome.promoted;
        // While the program is building something that lasts, ageing would only copy it again and again.
        let mostly_survives = copied + outcome.deduplicated > condemned / 2;
        self.tenure_age = if mostly_survives { 0 } else { TENURE_AGE };

        let work = copied + outcome.root_count * WORK_PER_ROOT + outcome.scanned / SCANNED_BYTES_PER_WORK;
        self.recent_work = (3 * self.recent_work + work) / 4;
        let affordable = self.nursery_size / GROWTH_DIVISOR;
        self.cheap_collections = if work < affordable / 3 { self.cheap_collections + 1 } else { 0 };
        self.steady_collections += 1;
        self.steady_work += work;
        self.promoted += outcome.promoted;
        if work.min(self.recent_work) > affordable {
            if self.should_grow(mostly_survives) {
                self.resize_nursery(self.nursery_size * 2);
            }
        } else if LARGE_OBJECTS_PER_NURSERY * pending > self.nursery_size / 2 {
            (self.cheap_collections, self.steady_collections) = (0, 0);
        } else if self.cheap_collections >= CHEAP_COLLECTIONS_TO_SHRINK || self.steady_collections >= self.patience {
            self.resize_nursery(self.nursery_size / 2);
        }
    }

    fn should_grow(&self, mostly_survives: bool) -> bool {
        if mostly_survives {
            let may_help = 2 * self.nursery_size <= self.last_freed.max(MAX_SURVIVING_NURSERY_SIZE);
            return may_help && self.steady_collections >= SURVIVING_COLLECTIONS_TO_GROW;
        }
        // Fresh pages cost about as much as copying their bytes, so they are bought only once twice that has been spent.
        // The survivor spaces take as many as the nursery does. A nursery that has just halved still has its pages.
        self.shrank_last || self.steady_work >= 4 * self.nursery_size
    }

    fn resize_nursery(&mut self, size: usize) {
        let shrinks = size < self.nursery_size;
        if std::mem::replace(&mut self.shrank_last, shrinks) {
            let patience = if shrinks { self.patience / 2 } else { self.patience * 4 };
            self.patience = patience.clamp(MIN_PATIENCE, MAX_PATIENCE);
        }
        self.nursery_size = size.clamp(self.min_nursery_size, self.max_nursery_size);
        self.cheap_collections = 0;
        self.steady_collections = 0;
        self.steady_work = 0;
    }

    /// Learns from a full collection that freed `freed` bytes and left `live`.
    pub fn after_full(&mut self, live: usize, freed: usize) {
        // Headroom in proportion to the live data bounds the marking done per promoted byte. A collection that freed next
        // to nothing means that the program is still growing, so the next one waits longer.
        let headroom = if freed < live / 8 { 2 * live } else { live };
        self.last_freed = freed;
        // What was promoted only to die would have died young in a nursery that outlasts it.
        let outlasting = (LIFETIMES_PER_NURSERY * freed.min(self.promoted)).min(self.max_nursery_size);
        if outlasting > self.nursery_size && self.recent_work > self.nursery_size / STRAIN_DIVISOR {
            self.resize_nursery(outlasting.next_power_of_two());
        }
        self.promoted = 0;
        let wanted = (live + headroom.max(MIN_HEADROOM)).max(self.initial_size);
        self.full_threshold = wanted.min(self.budget - self.room(live) / NURSERY_SHARE_DIVISOR);
    }
}

fn align_down(size: usize) -> usize {
    size - size % OBJECT_ALIGNMENT as usize
}
