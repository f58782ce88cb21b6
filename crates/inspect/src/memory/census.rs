//! Counts what is in the heap, just after a full collection.

use std::cmp::Reverse;

use cortado_heap::{Kind, Ref};
use cortado_runtime::objects::decode_string;
use cortado_runtime::{ClassRef, Vm};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::type_name;

/// How much of a string's text is kept.
const TEXT_LENGTH: usize = 200;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Census {
    pub bytes: u64,
    pub objects: u64,
    /// Largest first.
    pub classes: Vec<ClassCount>,
    /// Of every text that more than one string has.
    pub string_totals: Copies,
    /// The texts whose copies would take most room if nothing were shared.
    pub duplicate_strings: Vec<Duplicate>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClassCount {
    pub name: String,
    pub count: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Duplicate {
    pub text: String,
    pub length: usize,
    #[serde(flatten)]
    pub copies: Copies,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Copies {
    pub strings: u64,
    pub arrays: u64,
    /// What the strings that share an array would need for their own.
    pub saved_bytes: u64,
    /// The arrays beyond the first, which the collector has not merged.
    pub unshared_bytes: u64,
    /// The `String` objects beyond the first. They have identities, so only the program can merge them.
    pub pool_bytes: u64,
}

/// The strings that have one array, or one text.
struct Group {
    example: Ref,
    strings: u64,
    arrays: u64,
}

impl Census {
    /// Keeps the `top` duplicated texts.
    pub fn take(vm: &Vm, top: usize) -> Self {
        let mut classes: FxHashMap<ClassRef, (u64, u64)> = FxHashMap::default();
        let mut by_array: FxHashMap<(Ref, u8), Group> = FxHashMap::default();
        vm.inspect_heap(|heap, buffer| {
            for object in heap.objects(buffer) {
                let (count, bytes) = classes.entry(ClassRef::of(object)).or_default();
                *count += 1;
                *bytes += object.size() as u64;
                if let Some(contents) = contents_of_string(object) {
                    by_array.entry(contents).or_insert(Group { example: object, strings: 0, arrays: 1 }).strings += 1;
                }
            }
        });
        let count = |(class, (count, bytes))| ClassCount { name: type_name(class), count, bytes };
        let mut classes = Vec::from_iter(classes.into_iter().map(count));
        classes.sort_by(|a, b| (b.bytes, &a.name).cmp(&(a.bytes, &b.name)));
        let (string_totals, duplicate_strings) = duplicates(by_array, top);
        let (bytes, objects) = classes.iter().fold((0, 0), |sum, class| (sum.0 + class.bytes, sum.1 + class.count));
        Self { bytes, objects, classes, string_totals, duplicate_strings }
    }
}

/// The array and the coder, if `object` is a string whose constructor has run.
fn contents_of_string(object: Ref) -> Option<(Ref, u8)> {
    let Kind::String { value_offset, coder_offset } = object.hub().shape.kind() else { return None };
    // SAFETY: the object's shape says that these fields are there.
    unsafe {
        let coder = coder_offset.map_or(0, |offset| object.load(offset.into()));
        Some((object.load::<Ref>(value_offset.into()).non_null()?, coder))
    }
}

fn duplicates(by_array: FxHashMap<(Ref, u8), Group>, top: usize) -> (Copies, Vec<Duplicate>) {
    let mut by_text: FxHashMap<(&[u8], u8), (Ref, Group)> = FxHashMap::default();
    for ((array, coder), Group { example, strings, .. }) in by_array {
        // SAFETY: a string's array holds bytes, and nothing moves until this function returns.
        let text = unsafe { array.elements() };
        let (_, group) = by_text.entry((text, coder)).or_insert((array, Group { example, strings: 0, arrays: 0 }));
        group.strings += strings;
        group.arrays += 1;
    }
    let mut totals = Copies::default();
    let mut repeated = Vec::new();
    for (text, (array, Group { example, strings, arrays })) in by_text.into_iter().filter(|(_, (_, it))| it.strings > 1)
    {
        let copies = Copies {
            strings,
            arrays,
            saved_bytes: (strings - arrays) * array.size() as u64,
            unshared_bytes: (arrays - 1) * array.size() as u64,
            pool_bytes: (strings - 1) * example.size() as u64,
        };
        totals.add(copies);
        repeated.push((text, copies));
    }
    repeated.sort_unstable_by_key(|&(text, it)| (Reverse(it.saved_bytes + it.unshared_bytes + it.pool_bytes), text));
    let describe = |((bytes, coder), copies)| {
        let units = decode_string(bytes, coder);
        Duplicate {
            text: String::from_utf16_lossy(&units[..units.len().min(TEXT_LENGTH)]),
            length: units.len(),
            copies,
        }
    };
    (totals, repeated.into_iter().take(top).map(describe).collect())
}

impl Copies {
    fn add(&mut self, other: Self) {
        self.strings += other.strings;
        self.arrays += other.arrays;
        self.saved_bytes += other.saved_bytes;
        self.unshared_bytes += other.unshared_bytes;
        self.pool_bytes += other.pool_bytes;
    }
}
