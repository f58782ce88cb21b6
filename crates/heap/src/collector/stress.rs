//! Decides, from a seed, how a heap under stress is tormented.
//!
//! Collections start a few objects apart and slowly thin out, and checks of the whole heap are paid for by allocation. So
//! a short program is tested densely, and a long one still finishes.

use crate::memory::KIB;
use crate::object::layout::align_size;

const FIRST_NURSERY_SIZE: usize = KIB;
const NURSERY_GROWTH_PER_COLLECTION: usize = 8;
/// Each collection pays for checking this many bytes, on top of as many as were allocated.
const CHECK_CREDIT_PER_COLLECTION: usize = 32 * KIB;

/// What to do at a collection, beyond what the heap needs.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub check: bool,
    pub full_collection: bool,
}

pub struct Stress {
    random: fastrand::Rng,
    nursery_bound: usize,
    check_credit: usize,
}

impl Stress {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), nursery_bound: FIRST_NURSERY_SIZE, check_credit: 0 }
    }

    pub fn next_nursery_size(&mut self) -> usize {
        self.nursery_bound += NURSERY_GROWTH_PER_COLLECTION;
        align_size(self.random.usize(..self.nursery_bound))
    }

    /// Plans the collection that follows `allocated` bytes of allocation, in a heap that holds `used`.
    pub fn plan(&mut self, allocated: usize, used: usize) -> Extras {
        self.check_credit += allocated + CHECK_CREDIT_PER_COLLECTION;
        if self.check_credit < 2 * used {
            return Extras::default();
        }
        self.check_credit = 0;
        Extras { check: true, full_collection: self.random.u8(..4) == 0 }
    }
}
