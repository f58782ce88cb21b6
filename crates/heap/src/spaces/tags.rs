//! Small numbers that follow objects through collections, for a tool that keeps its own notes on each.

use rustc_hash::FxHashMap;

use crate::object::Ref;

/// Tags are dense, and that of a dead object is given out again, so a table indexed by them follows the live heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub index: u32,
    /// Whether the object has just got it, so that any notes under it are about a dead one.
    pub is_new: bool,
}

/// Young objects have a table of their own, so a minor collection never looks at the old ones.
pub struct Tags {
    young_start: u32,
    young: FxHashMap<u32, u32>,
    old: FxHashMap<u32, u32>,
    free: Vec<u32>,
    /// How many objects have been allocated, leaving out the current nursery.
    pub allocated_objects: u64,
}

impl Tags {
    pub fn new(young_start: u32) -> Self {
        Self {
            young_start,
            young: FxHashMap::default(),
            old: FxHashMap::default(),
            free: Vec::new(),
            allocated_objects: 0,
        }
    }

    pub fn of(&mut self, object: Ref) -> Tag {
        let unused = (self.young.len() + self.old.len()) as u32;
        let table = if object.raw() < self.young_start { &mut self.old } else { &mut self.young };
        let mut is_new = false;
        let index = *table.entry(object.raw()).or_insert_with(|| {
            is_new = true;
            self.free.pop().unwrap_or(unused)
        });
        Tag { index, is_new }
    }

    /// Follows a minor collection. `new_address` gives `None` for an object that died.
    pub fn sweep_young(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        let entries = self.young.drain().collect();
        self.reinsert(entries, new_address);
    }

    /// Follows a compaction of the old space.
    pub fn sweep_old(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        let entries = self.old.drain().collect();
        self.reinsert(entries, new_address);
    }

    fn reinsert(&mut self, entries: Vec<(u32, u32)>, new_address: impl Fn(Ref) -> Option<Ref>) {
        for (address, index) in entries {
            match new_address(Ref::from_raw(address)).map(Ref::raw) {
                Some(moved) if moved < self.young_start => _ = self.old.insert(moved, index),
                Some(moved) => _ = self.young.insert(moved, index),
                None => self.free.push(index),
            }
        }
    }
}
