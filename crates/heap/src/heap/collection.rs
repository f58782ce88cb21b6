//! Runs collections in rising order of cost until an allocation fits, and accounts for them.

use std::time::Instant;

use super::Heap;
use crate::collector::mark::{SoftReferences, mark};
use crate::collector::policy::RESERVE;
use crate::collector::stress::Extras;
use crate::collector::{compact, minor};
use crate::error::OutOfMemory;
use crate::object::Roots;
use crate::report::{Cause, Report, Scope};
use crate::spaces::buffer::AllocationBuffer;

impl Heap {
    /// Runs a full collection. With [`Cause::LastResort`] it goes on to free what it otherwise would not.
    pub fn collect(&mut self, buffer: &mut AllocationBuffer, cause: Cause, roots: &mut Roots<'_>) {
        let extras = self.begin_pause(buffer, roots);
        let kept_soft_referents = self.collect_full(buffer, cause, 0, roots);
        if cause == Cause::LastResort {
            self.collect_as_last_resort(buffer, kept_soft_referents, 0, roots);
        }
        self.end_pause(buffer, extras, 0, roots);
    }

    /// Collects until `size` bytes can be allocated: in the nursery, unless that is a large object.
    pub(super) fn make_room(
        &mut self,
        buffer: &mut AllocationBuffer,
        size: usize,
        roots: &mut Roots<'_>,
    ) -> Result<(), OutOfMemory> {
        let extras = self.begin_pause(buffer, roots);
        let is_large = self.policy.is_large(size);
        if !is_large {
            self.collect_minor(buffer, size, roots);
        }

        let is_due = is_large || self.is_stalled || self.spaces.retained() + size > self.policy.full_threshold();
        let is_exhausted = |heap: &Self| heap.policy.is_exhausted(heap.spaces.retained() + size);
        if is_due {
            let kept_soft_referents = self.collect_full(buffer, Cause::OldSpaceFull, size, roots);
            if is_exhausted(self) {
                self.collect_as_last_resort(buffer, kept_soft_referents, size, roots);
            }
        } else if extras.full_collection {
            self.collect_full(buffer, Cause::Stress, size, roots);
        }

        let fails = is_due && is_exhausted(self);
        self.end_pause(buffer, extras, if is_large || fails { 0 } else { size }, roots);
        self.is_stalled = fails && (!is_large || self.policy.is_exhausted(self.spaces.retained()));
        if self.is_stalled {
            self.spaces.young.close_nursery(buffer);
        }
        if fails { Err(OutOfMemory::Heap) } else { Ok(()) }
    }

    /// Follows a failed allocation with a little room, in which to build the error. Until then the same request fails
    /// again, so compiled code can leave the throwing to the interpreter.
    pub fn open_reserve(&mut self, buffer: &mut AllocationBuffer) {
        if std::mem::take(&mut self.is_stalled) && self.spaces.young.nursery(buffer).used() == 0 {
            self.open_nursery(buffer, RESERVE);
        }
    }

    fn begin_pause(&mut self, buffer: &AllocationBuffer, roots: &mut Roots<'_>) -> Extras {
        self.reports.clear();
        let (allocated, used) = (self.spaces.young.nursery(buffer).used(), self.used_size(buffer));
        let extras = self.stress.as_mut().map_or_else(Extras::default, |stress| stress.plan(allocated, used));
        self.check_if_planned(buffer, extras, roots);
        extras
    }

    /// Opens the next nursery, with at least `least` bytes if the heap has them, reserve and all.
    fn end_pause(&mut self, buffer: &mut AllocationBuffer, extras: Extras, least: usize, roots: &mut Roots<'_>) {
        if self.stress.is_none() {
            self.spaces.young.use_huge_pages();
        }
        self.open_nursery(buffer, least);
        self.check_if_planned(buffer, extras, roots);
    }

    pub(super) fn open_nursery(&mut self, buffer: &mut AllocationBuffer, least: usize) {
        let retained = self.spaces.retained();
        let least = least.min(self.spaces.max_size - retained);
        let size = self.policy.nursery_size(retained).max(least);
        *buffer = match &mut self.stress {
            Some(stress) => self.spaces.young.open_next_nursery(size.min(least + stress.next_nursery_size())),
            None => self.spaces.young.open_nursery(size),
        };
    }

    fn check_if_planned(&self, buffer: &AllocationBuffer, extras: Extras, roots: &mut Roots<'_>) {
        if extras.check
            && let Err(corruption) = self.check(buffer, roots)
        {
            panic!("{corruption}");
        }
    }

    fn collect_minor(&mut self, buffer: &mut AllocationBuffer, pending: usize, roots: &mut Roots<'_>) {
        let (start, used_before) = (Instant::now(), self.used_size(buffer));
        let condemned = used_before - self.spaces.old.region().used();
        let outcome = self.evacuate_young(buffer, self.policy.tenure_age(), roots);
        // The tiny nurseries of stress say nothing about the program.
        let cause = if self.stress.is_some() { Cause::Stress } else { Cause::NurseryFull };
        if cause == Cause::NurseryFull {
            self.policy.after_minor(condemned, pending, &outcome);
        }
        self.report(Scope::Minor, cause, start, used_before, &outcome);
    }

    /// Returns whether soft references kept anything. `pending` is the size of the allocation that waits.
    fn collect_full(
        &mut self,
        buffer: &mut AllocationBuffer,
        cause: Cause,
        pending: usize,
        roots: &mut Roots<'_>,
    ) -> bool {
        let (start, used_before) = (Instant::now(), self.used_size(buffer));
        // With every survivor promoted, one space is left to compact, and no card is dirty.
        let outcome = self.evacuate_young(buffer, 0, roots);
        let kept_soft_referents = self.compact_old(SoftReferences::Keep, pending, roots);
        self.report(Scope::Full, cause, start, used_before, &outcome);
        kept_soft_referents
    }

    /// Follows a full collection, and repeats it only if that can help.
    fn collect_as_last_resort(
        &mut self,
        buffer: &AllocationBuffer,
        kept_soft_referents: bool,
        pending: usize,
        roots: &mut Roots<'_>,
    ) {
        let (start, used_before) = (Instant::now(), self.used_size(buffer));
        let old = self.spaces.old.region();
        let deduplicated =
            self.strings.deduplicator.as_ref().map_or(0, |deduplicator| deduplicator.deduplicate_all(old));
        let would_suffice = !self.policy.is_exhausted(old.used().saturating_sub(deduplicated) + pending);
        if kept_soft_referents || deduplicated > 0 && would_suffice {
            self.compact_old(SoftReferences::Clear, pending, roots);
        }
        let outcome = minor::Outcome { deduplicated, ..Default::default() };
        self.report(Scope::Full, Cause::LastResort, start, used_before, &outcome);
    }

    /// Leaves `buffer` empty and with no room.
    fn evacuate_young(
        &mut self,
        buffer: &mut AllocationBuffer,
        tenure_age: u32,
        roots: &mut Roots<'_>,
    ) -> minor::Outcome {
        let (nursery, survivors) = (self.spaces.young.nursery(buffer), self.spaces.young.survivors());
        let nursery_size = self.policy.nursery_size(self.spaces.retained());
        self.spaces.tags.iter_mut().for_each(|tags| tags.allocated_objects += nursery.objects().count() as u64);
        let outcome = minor::collect(&mut self.spaces, &mut self.strings, nursery_size, tenure_age, roots);
        self.statistics.allocated_bytes += nursery.used() as u64;
        self.spaces.young.close_nursery(buffer);
        if self.stress.is_some() {
            nursery.poison_from(nursery.start);
            survivors.poison_from(survivors.start);
        }
        outcome
    }

    fn compact_old(&mut self, soft_references: SoftReferences, pending: usize, roots: &mut Roots<'_>) -> bool {
        let before = self.spaces.old.region();
        let marks = mark(&mut self.spaces, soft_references, roots);
        let kept_soft_referents = marks.kept_soft_referents;
        compact::compact(&mut self.spaces, &mut self.strings, marks, roots);

        let after = self.spaces.old.region();
        if self.stress.is_some() {
            before.poison_from(after.top);
        }
        let granted = if self.policy.is_exhausted(after.used() + pending) { 0 } else { pending };
        self.policy.after_full(after.used() + granted, before.used() - after.used());
        // Promotion overshoots the threshold by up to a nursery, and those pages would only be faulted in again.
        self.spaces.old.shrink_to(self.policy.full_threshold() + self.policy.nursery_size(after.used()));
        kept_soft_referents
    }

    fn report(&mut self, scope: Scope, cause: Cause, start: Instant, used_before: usize, outcome: &minor::Outcome) {
        let used_after = self.spaces.retained();
        let report = Report {
            scope,
            cause,
            used_before,
            used_after,
            promoted: outcome.promoted,
            deduplicated: outcome.deduplicated,
            nursery_size: self.policy.nursery_size(used_after),
            pause: start.elapsed(),
        };
        self.statistics.add(&report);
        self.reports.push(report);
    }
}
