//! Makes equal strings share one array.
//!
//! A string is considered once, as it is promoted and before its array is copied. So strings that die young cost nothing,
//! a duplicate array never reaches the old space, and the table holds only old arrays, which minor collections ignore.
//!
//! The work has to pay for itself. Lookups, and the dearer insertions, each spend a credit that only finding a duplicate
//! earns back. Without credit a small sample is still tried, which notices when duplicates return. What was passed over is
//! caught by [`Deduplicator::deduplicate_all`] before memory runs out.

use super::weak_table::{ContentHash, WeakTable};
use crate::memory::live_map::LiveMap;
use crate::memory::region::Region;
use crate::object::{Kind, Ref};

/// Without credit, one string in this many is tried.
const SAMPLE_PERIOD: u32 = 64;
const LOOKUPS_PER_DUPLICATE: u32 = 64;
const INSERTIONS_PER_DUPLICATE: u32 = 16;
const MAX_CREDIT: u32 = 1 << 12;
/// The estimate before memory runs out covers every array of this size.
const LONG_ARRAY_SIZE: usize = 1024;
/// Savings below this fraction of the heap would not put off running out of memory.
const WORTHWHILE_DIVISOR: usize = 500;

/// Totals over the arrays that were given up.
struct Savings {
    size: usize,
    weight: usize,
}

pub struct Deduplicator {
    arrays: WeakTable,
    lookup_credit: u32,
    insertion_credit: u32,
    /// Strings to go until the next sample. The gaps are random, so that no cycle in the program hides from them.
    until_sample: u32,
    random: fastrand::Rng,
}

impl Default for Deduplicator {
    fn default() -> Self {
        Self {
            arrays: WeakTable::default(),
            lookup_credit: MAX_CREDIT,
            insertion_credit: MAX_CREDIT,
            until_sample: 0,
            random: fastrand::Rng::with_seed(0),
        }
    }
}

impl Deduplicator {
    /// Whether to call [`Deduplicator::share`] for the string that is being promoted.
    #[inline(always)]
    pub fn wants_next(&mut self) -> bool {
        self.until_sample = self.until_sample.saturating_sub(1);
        self.until_sample == 0 || self.lookup_credit > 0
    }

    /// Returns an old array equal to `array`, if one is known. Otherwise it may call `promote`, which moves `array` to the
    /// old space if it still can, to have it known from now on.
    #[inline]
    pub fn share(&mut self, array: Ref, promote: impl FnOnce() -> Option<Ref>) -> Option<Ref> {
        let sampled = self.until_sample == 0;
        if sampled {
            self.until_sample = self.random.u32(1..2 * SAMPLE_PERIOD);
        }
        let hash = ContentHash::of(array.array_bytes());
        if let Some(known) = find_equal(&self.arrays, hash, array) {
            if known != array {
                self.lookup_credit = MAX_CREDIT.min(self.lookup_credit + LOOKUPS_PER_DUPLICATE);
                self.insertion_credit = MAX_CREDIT.min(self.insertion_credit + INSERTIONS_PER_DUPLICATE);
            }
            return Some(known);
        }
        if (sampled || self.insertion_credit > 0)
            && let Some(promoted) = promote()
        {
            self.arrays.insert(hash, promoted);
        }
        self.lookup_credit = self.lookup_credit.saturating_sub(1);
        self.insertion_credit = self.insertion_credit.saturating_sub(1);
        None
    }

    /// Deduplicates every string in `old`, unless a sample shows that next to nothing would come of it. Returns the size
    /// of the arrays given up. The young generation must be empty.
    pub fn deduplicate_all(&self, old: Region) -> usize {
        // Sampling by content finds either all the copies of a string or none. Long strings are too few to leave out.
        let weight = |array: Ref, hash: ContentHash| match array.size() {
            size if size >= LONG_ARRAY_SIZE => size,
            size if hash.is_one_in(SAMPLE_PERIOD) => size * SAMPLE_PERIOD as usize,
            _ => 0,
        };
        let estimate = self.share_in(old, weight);
        let rest =
            if estimate.weight >= old.used() / WORTHWHILE_DIVISOR { self.share_in(old, |_, _| 1).size } else { 0 };
        estimate.size + rest
    }

    /// Deduplicates the strings in `old` whose arrays have any weight.
    fn share_in(&self, old: Region, weight: impl Fn(Ref, ContentHash) -> usize) -> Savings {
        // A table of its own, so that later collections do not have to sweep an entry for every distinct string.
        let mut others = WeakTable::default();
        // However many strings share an array, it is hashed once.
        let mut settled = LiveMap::new(old);
        let mut savings = Savings { size: 0, weight: 0 };
        for object in old.objects() {
            let Kind::String { value_offset, .. } = object.hub().shape.kind() else { continue };
            let slot = object.slot(value_offset.into());
            let Some(array) = slot.get().non_null().filter(|&array| !settled.is_marked(array)) else { continue };
            let hash = ContentHash::of(array.array_bytes());
            let weight = weight(array, hash);
            if weight == 0 {
                settled.mark(array);
                continue;
            }
            match find_equal(&self.arrays, hash, array).or_else(|| find_equal(&others, hash, array)) {
                Some(known) if known == array => {}
                Some(known) => {
                    slot.set(known);
                    savings.size += array.size();
                    savings.weight += weight;
                    continue;
                }
                None => others.insert(hash, array),
            }
            settled.mark(array);
        }
        savings
    }

    /// Follows a compaction. `new_address` gives `None` for an array that died.
    pub fn sweep(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        self.arrays.sweep(new_address);
    }

    pub fn arrays(&self) -> impl Iterator<Item = Ref> {
        self.arrays.entries().map(|(_, array)| array)
    }
}

#[inline]
fn find_equal(arrays: &WeakTable, hash: ContentHash, array: Ref) -> Option<Ref> {
    arrays.find(hash, |known| {
        known == array || known.hub_address() == array.hub_address() && known.array_bytes() == array.array_bytes()
    })
}
