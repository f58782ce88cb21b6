//! Subtype tests in one load and one comparison.
//!
//! A class near the top of the hierarchy has a fixed place, its depth, in the *display* of each of its subclasses. Any
//! other supertype (an interface, an array, a deep class) has a place in a small cache of past answers instead, which it
//! may share with others. Compiled code makes the same test, and calls here when the cache has no answer.

use cortado_heap::{DISPLAY_DEPTH, Hub, SUBTYPE_CACHE_SIZE};

use super::ClassRef;

impl ClassRef {
    #[inline]
    pub fn is_subtype_of(self, other: ClassRef) -> bool {
        if self == other {
            return true;
        }
        let (offset, address) = (other.hub.check_offset.get(), other.hub.address());
        let entry = self.hub.subtype_entry(offset);
        if entry.get() & !1 != address && offset >= Hub::SUBTYPE_CACHE_OFFSET {
            entry.set(address | u32::from(!self.search_supertypes(other)));
        }
        entry.get() == address
    }

    fn search_supertypes(self, other: ClassRef) -> bool {
        match (self.component, other.component) {
            (Some(component), Some(other)) => component.is_subtype_of(other),
            _ if other.is_interface() => self.interfaces.contains(&other),
            _ => self.ancestors().any(|ancestor| ancestor == other),
        }
    }

    /// Fills in the display of a new class, and gives it its place. `number` spreads classes over the cache.
    pub(super) fn join_hierarchy(self, number: usize) {
        let hub = self.hub;
        if let Some(superclass) = self.superclass {
            hub.display.iter().zip(&superclass.hub.display).for_each(|(own, inherited)| own.set(inherited.get()));
        }
        let holds_references = self.component.is_some_and(|component| !component.is_primitive());
        let (start, place) = if self.depth < DISPLAY_DEPTH && !self.is_interface() && !holds_references {
            (Hub::DISPLAY_OFFSET, self.depth)
        } else {
            (Hub::SUBTYPE_CACHE_OFFSET, number % SUBTYPE_CACHE_SIZE)
        };
        hub.check_offset.set(start + (place * size_of::<u32>()) as u32);
        hub.subtype_entry(hub.check_offset.get()).set(hub.address());
        if holds_references {
            hub.element.set(self.component.map_or(0, |component| component.hub.address()));
        }
        if !self.is_array() {
            let supertypes = self.superclass.iter().chain(self.direct_interfaces);
            supertypes.for_each(|supertype| supertype.subtypes.borrow_mut().push(self));
        }
    }
}

/// Whether an object with the hub `value` is already known to fit in a reference array with the hub `array`.
#[inline(always)]
pub(crate) fn is_known_element(value: &Hub, array: &Hub) -> bool {
    let address = array.element.get();
    debug_assert!(address != 0, "not an array of references");
    // SAFETY: `join_hierarchy` gave a reference array's hub the address of its element's.
    value.subtype_entry(unsafe { Hub::at(address) }.check_offset.get()).get() == address
}
