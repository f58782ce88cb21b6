//! The table behind `String.intern` and string constants.

use super::weak_table::{ContentHash, WeakTable};
use crate::object::{Kind, Ref};

/// Young strings have a table of their own, so a minor collection never looks at the old ones.
pub struct InternTable {
    young_start: u32,
    young: WeakTable,
    old: WeakTable,
}

impl InternTable {
    pub fn new(young_start: u32) -> Self {
        Self { young_start, young: WeakTable::default(), old: WeakTable::default() }
    }

    pub fn intern(&mut self, string: Ref) -> Ref {
        let (bytes, coder) = contents(string);
        let hash = ContentHash::of(bytes);
        self.find_hashed(hash, bytes, coder).unwrap_or_else(|| {
            self.insert(hash, string);
            string
        })
    }

    pub fn find(&self, bytes: &[u8], coder: u8) -> Option<Ref> {
        self.find_hashed(ContentHash::of(bytes), bytes, coder)
    }

    /// Follows a minor collection. `new_address` gives `None` for a string that died.
    pub fn sweep_young(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        for (hash, string) in std::mem::take(&mut self.young).entries() {
            if let Some(moved) = new_address(string) {
                self.insert(hash, moved);
            }
        }
    }

    /// Follows a compaction of the old space.
    pub fn sweep_old(&mut self, new_address: impl Fn(Ref) -> Option<Ref>) {
        self.old.sweep(new_address);
    }

    pub fn strings(&self) -> impl Iterator<Item = Ref> {
        self.old.entries().chain(self.young.entries()).map(|(_, string)| string)
    }

    fn find_hashed(&self, hash: ContentHash, bytes: &[u8], coder: u8) -> Option<Ref> {
        let matches = |string| contents(string) == (bytes, coder);
        self.old.find(hash, matches).or_else(|| self.young.find(hash, matches))
    }

    fn insert(&mut self, hash: ContentHash, string: Ref) {
        let table = if string.raw() < self.young_start { &mut self.old } else { &mut self.young };
        table.insert(hash, string);
    }
}

/// The bytes of a string's array, and its coder.
fn contents<'a>(string: Ref) -> (&'a [u8], u8) {
    let Kind::String { value_offset, coder_offset } = string.hub().shape.kind() else {
        panic!("{string:?} is not a string");
    };
    // SAFETY: `Shape::instance` checked that the coder lies within the object.
    let coder = coder_offset.map_or(0, |offset| unsafe { string.load(offset.into()) });
    let array = string.slot(value_offset.into()).get();
    (array.non_null().map_or(&[], Ref::array_bytes), coder)
}
