//! Small numbers that follow objects through collections, for a tool that keeps its own notes on each.

use std::mem;

use crate::object::Ref;
use crate::object::layout::OBJECT_ALIGNMENT;

/// No two objects start in the same so many bytes.
const GRANULE: usize = OBJECT_ALIGNMENT as usize;
const GRANULES_PER_PAGE: usize = 1 << 13;
const PAGES: usize = (1 << 32) / GRANULE / GRANULES_PER_PAGE;
const UNTAGGED: u32 = u32::MAX;

/// Tags are dense, and that of a dead object is given out again, so a table indexed by them follows the live heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub index: u32,
    /// Whether the object has just got it, so that any notes under it are about a dead one.
    pub is_new: bool,
}

pub struct Tags {
    young_start: u32,
    /// The tag at each address, in pages made on demand. Unlike a hash table, it keeps neighbours together in the cache.
    pages: Vec<Option<Box<[u32]>>>,
    /// The tagged objects. A minor collection never looks at the old ones.
    young: Vec<Ref>,
    old: Vec<Ref>,
    free: Vec<u32>,
    /// How many objects have been allocated, leaving out the current nursery.
    pub allocated_objects: u64,
}

impl Tags {
    pub fn new(young_start: u32) -> Self {
        let (young, old, free) = Default::default();
        Self { young_start, pages: vec![None; PAGES], young, old, free, allocated_objects: 0 }
    }

    #[inline]
    pub fn of(&mut self, object: Ref) -> Tag {
        match *self.slot(object) {
            UNTAGGED => {
                let index = self.free.pop().unwrap_or((self.young.len() + self.old.len()) as u32);
                self.insert(object, index);
                Tag { index, is_new: true }
            }
            index => Tag { index, is_new: false },
        }
    }

    /// Follows a minor collection. `new_address` gives `None` for an object that died.
    pub fn sweep_young(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        let objects = mem::take(&mut self.young);
        self.follow(objects, new_address);
    }

    /// Follows a compaction of the old space.
    pub fn sweep_old(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        let objects = mem::take(&mut self.old);
        self.follow(objects, new_address);
    }

    /// All the tags are lifted first, because an object may move to where another was.
    fn follow(&mut self, objects: Vec<Ref>, new_address: impl Fn(Ref) -> Option<Ref>) {
        let lifted = Vec::from_iter(objects.iter().map(|&object| mem::replace(self.slot(object), UNTAGGED)));
        for (object, index) in objects.into_iter().zip(lifted) {
            match new_address(object) {
                Some(moved) => self.insert(moved, index),
                None => self.free.push(index),
            }
        }
    }

    #[inline]
    fn insert(&mut self, object: Ref, index: u32) {
        *self.slot(object) = index;
        if object.raw() < self.young_start { &mut self.old } else { &mut self.young }.push(object);
    }

    #[inline]
    fn slot(&mut self, object: Ref) -> &mut u32 {
        let granule = object.raw() as usize / GRANULE;
        let page =
            self.pages[granule / GRANULES_PER_PAGE].get_or_insert_with(|| vec![UNTAGGED; GRANULES_PER_PAGE].into());
        &mut page[granule % GRANULES_PER_PAGE]
    }
}
