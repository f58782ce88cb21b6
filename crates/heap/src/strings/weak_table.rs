//! A set of objects, found by the hash of their contents, that keeps none of them alive.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::object::Ref;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ContentHash(u32);

impl ContentHash {
    #[inline]
    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = FxHasher::default();
        hasher.write(bytes);
        let hash = hasher.finish();
        Self((hash ^ hash >> 32) as u32)
    }

    /// True of one hash in `period`.
    #[inline]
    pub fn is_one_in(self, period: u32) -> bool {
        self.0 < u32::MAX / period
    }

    /// The table takes its buckets from the low bits and its tags from the high ones.
    #[inline]
    fn widen(self) -> u64 {
        u64::from(self.0).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }
}

/// Each entry keeps its hash, so growing and sweeping never touch the objects.
#[derive(Clone, Default)]
pub struct WeakTable(HashTable<(ContentHash, Ref)>);

impl WeakTable {
    #[inline]
    pub fn find(&self, hash: ContentHash, mut matches: impl FnMut(Ref) -> bool) -> Option<Ref> {
        self.0.find(hash.widen(), |entry| entry.0 == hash && matches(entry.1)).map(|entry| entry.1)
    }

    /// Adds an object that matches no other.
    #[inline]
    pub fn insert(&mut self, hash: ContentHash, object: Ref) {
        self.0.insert_unique(hash.widen(), (hash, object), |entry| entry.0.widen());
    }

    /// Follows a collection. `new_address` gives `None` for an object that died.
    pub fn sweep(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        self.0.retain(|entry| new_address(entry.1).map(|moved| entry.1 = moved).is_some());
        self.0.shrink_to(2 * self.0.len(), |entry| entry.0.widen());
    }

    pub fn entries(&self) -> impl Iterator<Item = (ContentHash, Ref)> {
        self.0.iter().copied()
    }
}
