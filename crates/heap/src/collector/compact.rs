//! The second half of a full collection: slides the marked objects to the bottom of the old space, in order.
//!
//! A new address comes from the mark bits alone, so one pass both updates an object's references and moves it. The
//! objects below the first gap stay put, and a chunk of them is not even read unless it points above that gap.

use super::mark::{CHUNK_SIZE, Marks};
use crate::memory::live_map::Forwarding;
use crate::object::{Ref, Roots};
use crate::spaces::Spaces;
use crate::spaces::old::OldSpace;
use crate::strings::StringTables;

pub fn compact(spaces: &mut Spaces, strings: &mut StringTables, marks: Marks, roots: &mut Roots<'_>) {
    let forwarding = if is_x86_feature_detected!("popcnt") {
        // SAFETY: the processor has the instruction.
        unsafe { slide_with_popcnt(&mut spaces.old, marks) }
    } else {
        slide(&mut spaces.old, marks)
    };
    spaces.visit_all_roots(roots, &mut |root| *root = forwarding.new_address(*root));
    let new_address = |object| forwarding.live.is_marked(object).then(|| forwarding.new_address(object));
    strings.interned.sweep_old(new_address);
    spaces.tags.iter_mut().for_each(|tags| tags.sweep_old(new_address));
    if let Some(deduplicator) = &mut strings.deduplicator {
        deduplicator.sweep(new_address);
    }
}

/// Every reference costs a bit count, and Rust's x86-64 baseline lacks the instruction.
#[target_feature(enable = "popcnt")]
fn slide_with_popcnt(old: &mut OldSpace, marks: Marks) -> Forwarding {
    slide(old, marks)
}

#[inline(always)]
fn slide(old: &mut OldSpace, marks: Marks) -> Forwarding {
    let forwarding = Forwarding::new(marks.live);
    let dense_end = forwarding.dense_end;

    for (start, reach) in (old.region().start..dense_end).step_by(CHUNK_SIZE as usize).zip(marks.reach) {
        if reach >= dense_end {
            let end = dense_end.min(start + CHUNK_SIZE);
            for object in old.objects_overlapping(start..end) {
                if object.raw() >= start {
                    update_references(object, &forwarding);
                }
            }
        }
    }

    let (mut top, mut run_end) = (dense_end, dense_end);
    while let Some(run_start) = forwarding.live.next_marked(run_end) {
        run_end = forwarding.live.next_unmarked(run_start);
        let mut address = run_start;
        while address < run_end {
            let (object, moved) = (Ref::from_raw(address), Ref::from_raw(top));
            let size = object.size();
            object.copy_to(moved, size);
            update_references(moved, &forwarding);
            old.record_object(moved, size);
            address += size as u32;
            top += size as u32;
        }
    }
    old.truncate(top);
    forwarding
}

#[inline(always)]
fn update_references(object: Ref, forwarding: &Forwarding) {
    object.for_each_slot(
        #[inline(always)]
        |slot| slot.set(forwarding.new_address(slot.get())),
    );
}
