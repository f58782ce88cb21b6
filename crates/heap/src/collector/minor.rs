//! The minor collection: copies what is alive out of the nursery and the occupied survivor space.
//!
//! It starts from the caller's roots and from dirty cards, so its cost follows what survives and what was written. An
//! object's children are copied side by side and then explored depth first, which keeps a structure close together.

use std::ops::Range;

use crate::memory::region::Region;
use crate::object::layout::REFERENCE_SIZE;
use crate::object::{Kind, Ref, Roots, Slot};
use crate::spaces::Spaces;
use crate::spaces::cards::Barrier;
use crate::spaces::old::OldSpace;
use crate::strings::{Deduplicator, StringTables};

/// Scattered dirty cards are fetched this many before their turn ...
const RUNS_AHEAD: usize = 4;
/// ... and the objects in an array this many elements before.
const ELEMENTS_AHEAD: u32 = 8;
/// Objects that refer to each other were mostly allocated together, in one order or the other. So the memory this many
/// bytes to each side of a survivor is likely to be wanted soon.
const NEIGHBOURHOOD: u32 = 1024;

/// What a minor collection did. Sizes are in bytes.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// Copied to the survivor space.
    pub kept_young: usize,
    pub promoted: usize,
    pub deduplicated: usize,
    /// The memory under dirty cards.
    pub scanned: usize,
    /// How many references the caller's roots showed.
    pub root_count: usize,
}

/// Empties the nursery. Objects that have already survived `tenure_age` collections are promoted.
pub fn collect(
    spaces: &mut Spaces,
    strings: &mut StringTables,
    nursery_size: usize,
    tenure_age: u32,
    roots: &mut Roots<'_>,
) -> Outcome {
    // Taken before anything is copied, since copying dirties cards for the next collection.
    let old_before = spaces.old.region();
    let dirty_roots = spaces.cards.take_dirty(spaces.fixed.root_addresses());
    let dirty_old = spaces.cards.take_dirty(old_before.in_use());

    let condemned = spaces.young.condemned();
    let mut copier = Copier {
        condemned_start: condemned.start,
        condemned_size: condemned.end - condemned.start,
        tenure_age,
        barrier: spaces.cards.barrier(),
        survivors: spaces.young.destination(nursery_size),
        old: &mut spaces.old,
        deduplicator: strings.deduplicator.as_mut(),
        deduplicated: 0,
        unscanned: Vec::new(),
        weak_references: Vec::new(),
    };

    let mut root_count = 0;
    let mut visit_root = |root: &mut Ref| {
        root_count += 1;
        if copier.is_condemned(*root) {
            *root = copier.evacuate(*root);
            copier.drain();
        }
    };
    roots(&mut visit_root);
    spaces.cleared_references.iter_mut().for_each(visit_root);
    for run in &dirty_roots {
        copier.update_all(run.clone());
        copier.drain();
    }
    for (index, run) in dirty_old.iter().enumerate() {
        dirty_old.get(index + RUNS_AHEAD).inspect(|later| copier.old.prefetch_card(later.start));
        copier.scan_dirty(run.clone());
        copier.drain();
    }

    for &(reference, slot) in &copier.weak_references {
        let referent = slot.get().forwarded();
        copier.barrier.store(slot, referent.unwrap_or(Ref::NULL));
        if referent.is_none() {
            spaces.cleared_references.push_back(reference);
        }
    }
    let Copier { survivors, deduplicated, .. } = copier;
    strings.interned.sweep_young(Ref::forwarded);
    spaces.tags.iter_mut().for_each(|tags| tags.sweep_young(Ref::forwarded));
    spaces.young.swap_survivors(survivors);
    Outcome {
        kept_young: survivors.used(),
        promoted: spaces.old.region().used() - old_before.used(),
        deduplicated,
        scanned: dirty_roots.iter().chain(&dirty_old).map(Range::len).sum(),
        root_count,
    }
}

struct Copier<'a> {
    condemned_start: u32,
    condemned_size: u32,
    tenure_age: u32,
    barrier: Barrier,
    survivors: Region,
    old: &'a mut OldSpace,
    deduplicator: Option<&'a mut Deduplicator>,
    deduplicated: usize,
    /// Copies whose references still point at condemned objects.
    unscanned: Vec<Ref>,
    /// Copies of weak and phantom references, each with the slot of a referent whose fate is not known yet.
    weak_references: Vec<(Ref, Slot)>,
}

impl Copier<'_> {
    #[inline(always)]
    fn is_condemned(&self, object: Ref) -> bool {
        object.raw().wrapping_sub(self.condemned_start) < self.condemned_size
    }

    /// The new address of a condemned object, which is copied if this is the first time that it is reached.
    #[inline(always)]
    fn evacuate(&mut self, object: Ref) -> Ref {
        if let Some(copy) = object.forwarded() {
            return copy;
        }
        Ref::from_raw(object.raw() - NEIGHBOURHOOD).prefetch();
        Ref::from_raw(object.raw() + NEIGHBOURHOOD).prefetch();
        if object.hub().group_size.get() != 0 || object.container().is_some() {
            return self.evacuate_member(object);
        }
        let size = object.size();
        let has_references = object.hub().shape.has_references();
        let copy = if object.age() < self.tenure_age
            && let Some(address) = self.survivors.bump(size)
        {
            let copy = Ref::from_raw(address);
            object.copy_to(copy, size);
            copy.inherit_age(object);
            object.forward_to(copy);
            copy
        } else {
            promote(self.old, object, size)
        };
        if has_references {
            self.unscanned.push(copy);
        }
        copy
    }

    /// Copies the whole group that an object is in. A child that has lost its group goes to the old space, where nothing
    /// looks for its container. A dead container that a live child keeps here is dropped by the next full collection.
    #[inline(never)]
    fn evacuate_member(&mut self, object: Ref) -> Ref {
        let is_group = |container: &Ref| container.forwarded().is_none() && container.hub().group_size.get() != 0;
        let head = std::iter::successors(Some(object), |member| member.container().filter(is_group)).last();
        let head = head.unwrap_or(object);
        let size = head.size().max(head.hub().group_size.get() as usize);
        let young = (head.age() < self.tenure_age).then(|| self.survivors.bump(size)).flatten().map(Ref::from_raw);
        let copy = young.unwrap_or_else(|| self.old.allocate_group(size));
        head.copy_to(copy, size);
        if young.is_some() {
            copy.inherit_age(head)
        } else {
            self.old.record_group(copy)
        }
        let mut offset = 0;
        while offset < size as u32 {
            let member = Ref::from_raw(copy.raw() + offset);
            Ref::from_raw(head.raw() + offset).forward_to(member);
            if member.hub().shape.has_references() {
                self.unscanned.push(member);
            }
            offset += member.size() as u32;
        }
        Ref::from_raw(copy.raw() + (object.raw() - head.raw()))
    }

    #[inline(always)]
    fn update(&mut self, slot: Slot) {
        let object = slot.get();
        if self.is_condemned(object) {
            let copy = self.evacuate(object);
            self.barrier.store(slot, copy);
        }
    }

    fn update_all(&mut self, addresses: Range<u32>) {
        for slot in Slot::all_in(addresses.clone()) {
            let later = Slot(slot.0 + ELEMENTS_AHEAD * REFERENCE_SIZE);
            if later.0 < addresses.end && self.is_condemned(later.get()) {
                later.get().prefetch();
            }
            self.update(slot);
        }
    }

    /// Updates the references in a stretch of the old space. A referent found this way counts as strong: its holder may
    /// be dead, and a dead reference must not be enqueued.
    fn scan_dirty(&mut self, run: Range<u32>) {
        for object in self.old.objects_overlapping(run.clone()) {
            let shape = &object.hub().shape;
            if matches!(shape.kind(), Kind::ReferenceArray) {
                let elements = object.element_addresses();
                self.update_all(elements.start.max(run.start)..elements.end.min(run.end));
            } else {
                shape.for_each_reference_offset(|offset| self.update(object.slot(offset)));
            }
        }
    }

    /// Scans copies until none is left.
    fn drain(&mut self) {
        while let Some(copy) = self.unscanned.pop() {
            let shape = &copy.hub().shape;
            match shape.kind() {
                Kind::ReferenceArray => self.update_all(copy.element_addresses()),
                Kind::Weak { referent_offset } | Kind::Phantom { referent_offset } => {
                    self.scan_weak_reference(copy, copy.slot(referent_offset.into()));
                }
                kind => {
                    if let Kind::String { value_offset, .. } = kind
                        && copy.raw() < self.barrier.young_start()
                        && self.deduplicator.as_mut().is_some_and(|deduplicator| deduplicator.wants_next())
                    {
                        self.deduplicate(copy.slot(value_offset.into()));
                    }
                    shape.for_each_reference_offset(|offset| self.update(copy.slot(offset)));
                }
            }
        }
    }

    #[inline(never)]
    fn scan_weak_reference(&mut self, reference: Ref, referent_slot: Slot) {
        reference.for_each_slot(|slot| {
            if slot != referent_slot {
                self.update(slot);
            } else if self.is_condemned(slot.get()) {
                self.weak_references.push((reference, slot));
            }
        });
    }

    /// Points the value field of a promoted string at an equal old array, if there is one.
    #[inline(never)]
    fn deduplicate(&mut self, value_slot: Slot) {
        let Some(original) = value_slot.get().non_null() else { return };
        let array = original.forwarded().unwrap_or(original);
        let (is_condemned, is_old) = (self.is_condemned(array), array.raw() < self.barrier.young_start());
        let Some(deduplicator) = &mut self.deduplicator else { return };
        let promote_array =
            || if is_condemned { Some(promote(self.old, array, array.size())) } else { is_old.then_some(array) };
        if let Some(shared) = deduplicator.share(array, promote_array).filter(|&shared| shared != array) {
            value_slot.set(shared);
            self.deduplicated += array.size();
        }
    }
}

#[inline(always)]
fn promote(old: &mut OldSpace, object: Ref, size: usize) -> Ref {
    let copy = old.allocate(size);
    object.copy_to(copy, size);
    object.forward_to(copy);
    copy
}
