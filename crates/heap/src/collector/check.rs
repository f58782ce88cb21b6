//! Verifies everything that the collector relies on, and trusts nothing that it has not verified yet.

use std::fmt;

use crate::error::Corruption;
use crate::memory::live_map::LiveMap;
use crate::memory::region::Region;
use crate::object::layout::OBJECT_ALIGNMENT;
use crate::object::{Ref, Roots, Slot};
use crate::spaces::Spaces;
use crate::spaces::buffer::AllocationBuffer;
use crate::spaces::cards::CARD_SIZE;
use crate::strings::StringTables;

pub fn check(
    spaces: &Spaces,
    strings: &StringTables,
    buffer: &AllocationBuffer,
    roots: &mut Roots<'_>,
) -> Result<(), Corruption> {
    let regions = spaces.regions(buffer);
    let starts = regions.iter().map(|&region| Ok((region, object_starts(spaces, region)?)));
    let checker = Checker { spaces, starts: starts.collect::<Result<_, _>>()? };

    let mut outcome = Ok(());
    roots(&mut |root| {
        if outcome.is_ok() {
            outcome = checker.reference(*root, format_args!("a root"));
        }
    });
    Slot::all_in(spaces.fixed.root_addresses()).try_for_each(|slot| checker.slot(slot, format_args!("a root slot")))?;
    for object in regions.into_iter().flat_map(Region::objects) {
        object.for_each_slot(|slot| {
            if outcome.is_ok() {
                let (offset, hub) = (slot.0 - object.raw(), object.hub_address());
                outcome = checker.slot(slot, format_args!("offset {offset} of {object:?} (hub {hub:#x})"));
            }
        });
    }
    outcome?;

    let shared_arrays = strings.deduplicator.iter().flat_map(|deduplicator| deduplicator.arrays());
    let mut listed = strings.interned.strings().chain(shared_arrays).chain(spaces.cleared_references.iter().copied());
    listed.try_for_each(|object| checker.reference(object, format_args!("one of the heap's tables")))?;
    checker.first_objects_of_cards()
}

/// Marks the first word of each object, and checks that objects with valid hubs fill the region exactly.
fn object_starts(spaces: &Spaces, region: Region) -> Result<LiveMap, Corruption> {
    let mut starts = LiveMap::new(region);
    let mut address = region.start;
    while address < region.top {
        let object = Ref::from_raw(address);
        if !spaces.fixed.is_hub(object.hub_address()) {
            return Err(Corruption(format!("{object:?} has {:#x} for a hub", object.hub_address())));
        }
        if object.size() > (region.top - address) as usize {
            return Err(Corruption(format!("{object:?} runs past the end of its space")));
        }
        starts.mark(object);
        address += object.size() as u32;
    }
    Ok(starts)
}

struct Checker<'a> {
    spaces: &'a Spaces,
    starts: Vec<(Region, LiveMap)>,
}

impl Checker<'_> {
    fn is_object(&self, object: Ref) -> bool {
        object.raw().is_multiple_of(OBJECT_ALIGNMENT)
            && self
                .starts
                .iter()
                .any(|(region, starts)| region.in_use().contains(&object.raw()) && starts.is_marked(object))
    }

    #[inline]
    fn reference(&self, object: Ref, place: fmt::Arguments<'_>) -> Result<(), Corruption> {
        if object.is_null() || self.is_object(object) {
            return Ok(());
        }
        Err(Corruption(format!("{place} holds {object:?}, which is not an object")))
    }

    #[inline]
    fn slot(&self, slot: Slot, place: fmt::Arguments<'_>) -> Result<(), Corruption> {
        let (object, young_start) = (slot.get(), self.spaces.cards.barrier().young_start());
        self.reference(object, place)?;
        if slot.0 < young_start && object.raw() >= young_start && !self.spaces.cards.is_dirty(slot) {
            return Err(Corruption(format!("{place} holds the young {object:?}, but a write barrier was missed")));
        }
        Ok(())
    }

    fn first_objects_of_cards(&self) -> Result<(), Corruption> {
        for card in self.spaces.old.region().in_use().step_by(CARD_SIZE as usize) {
            let object = self.spaces.old.first_object_of_card(card);
            if !self.is_object(object) || !(object.raw()..object.raw() + object.size() as u32).contains(&card) {
                return Err(Corruption(format!("the card at {card:#x} does not begin in {object:?}")));
            }
        }
        Ok(())
    }
}
