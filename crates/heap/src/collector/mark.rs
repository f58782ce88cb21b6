//! The first half of a full collection: finds what is alive in the old space. The young generation is empty by now.

use std::ops::Range;

use crate::memory::live_map::LiveMap;
use crate::object::{Kind, Ref, Roots, Slot};
use crate::spaces::Spaces;

/// The old space is cut into chunks of this size for [`Marks::reach`].
pub(super) const CHUNK_SIZE: u32 = 1 << 16;
/// How many objects are on their way from memory while one is scanned.
const PREFETCH_DEPTH: usize = 8;
const PREFETCH_DISTANCE: u32 = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SoftReferences {
    Keep,
    Clear,
}

pub struct Marks {
    pub(super) live: LiveMap,
    /// For each chunk, the highest reference held by the live objects that start in it.
    pub(super) reach: Vec<u32>,
    /// Whether clearing soft references might free more.
    pub kept_soft_referents: bool,
}

/// Marks all that is strongly reachable, and clears the references to everything else.
pub fn mark(spaces: &mut Spaces, soft_references: SoftReferences, roots: &mut Roots<'_>) -> Marks {
    let old = spaces.old.region();
    let mut marker = Marker {
        old_start: old.start,
        soft_references,
        marks: Marks {
            live: LiveMap::new(old),
            reach: vec![0; old.used().div_ceil(CHUNK_SIZE as usize)],
            kept_soft_referents: false,
        },
        unscanned: Vec::new(),
        weak_references: Vec::new(),
    };
    spaces.visit_all_roots(roots, &mut |root| marker.visit(*root));
    marker.drain();

    for (reference, slot) in marker.weak_references {
        if !marker.marks.live.is_marked(slot.get()) {
            slot.set(Ref::NULL);
            spaces.cleared_references.push_back(reference);
        }
    }
    marker.marks
}

struct Marker {
    old_start: u32,
    soft_references: SoftReferences,
    marks: Marks,
    /// Objects with only their first word marked.
    unscanned: Vec<Ref>,
    /// Live references that do not keep their referent alive, each with the slot that holds it.
    weak_references: Vec<(Ref, Slot)>,
}

impl Marker {
    #[inline(always)]
    fn visit(&mut self, object: Ref) {
        if !object.is_null() && self.marks.live.mark(object) {
            self.unscanned.push(object);
        }
    }

    /// Scans objects until none is left. Each waits in a short queue first, while the processor fetches it.
    fn drain(&mut self) {
        let mut queue = [Ref::NULL; PREFETCH_DEPTH];
        let (mut entered, mut left) = (0, 0);
        loop {
            while entered - left < PREFETCH_DEPTH
                && let Some(object) = self.unscanned.pop()
            {
                object.prefetch();
                queue[entered % PREFETCH_DEPTH] = object;
                entered += 1;
            }
            if entered == left {
                return;
            }
            self.scan(queue[left % PREFETCH_DEPTH]);
            left += 1;
        }
    }

    #[inline(always)]
    fn scan(&mut self, object: Ref) {
        // Both collections keep related objects together, so what follows this one is likely to be wanted soon.
        Ref::from_raw(object.raw() + PREFETCH_DISTANCE).prefetch();
        self.marks.live.mark_whole(object, object.size());
        let shape = &object.hub().shape;
        let mut highest = 0;
        match shape.kind() {
            Kind::Plain | Kind::String { .. } => shape.for_each_reference_offset(|offset| {
                let target = object.slot(offset).get();
                highest = highest.max(target.raw());
                self.visit(target);
            }),
            Kind::PrimitiveArray => return,
            Kind::ReferenceArray => highest = self.scan_elements(object.element_addresses()),
            Kind::Soft { referent_offset } | Kind::Weak { referent_offset } | Kind::Phantom { referent_offset } => {
                highest = self.scan_reference(object, object.slot(referent_offset.into()));
            }
        }
        let reach = &mut self.marks.reach[((object.raw() - self.old_start) / CHUNK_SIZE) as usize];
        if highest > *reach {
            *reach = highest;
        }
    }

    /// Returns the highest reference. It goes backwards, so that the elements come off the stack in order.
    #[inline(never)]
    fn scan_elements(&mut self, addresses: Range<u32>) -> u32 {
        Slot::all_in(addresses).rev().map(Slot::get).fold(0, |highest, target| {
            self.visit(target);
            highest.max(target.raw())
        })
    }

    /// Returns the highest reference.
    #[inline(never)]
    fn scan_reference(&mut self, reference: Ref, referent_slot: Slot) -> u32 {
        let is_kept =
            self.soft_references == SoftReferences::Keep && matches!(reference.hub().shape.kind(), Kind::Soft { .. });
        let mut highest = 0;
        reference.for_each_slot(|slot| {
            let target = slot.get();
            highest = highest.max(target.raw());
            if slot != referent_slot || target.is_null() {
                self.visit(target);
            } else if is_kept {
                self.marks.kept_soft_referents = true;
                self.visit(target);
            } else {
                self.weak_references.push((reference, slot));
            }
        });
        highest
    }
}
