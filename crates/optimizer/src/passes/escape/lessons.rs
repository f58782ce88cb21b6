//! What earlier walks found out. Lessons only ever make a walk less optimistic, so they run out.

use cortado_ir::Position;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::objects::{Name, Place, Slot};

/// The bytecode that makes an object escape, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause {
    pub position: Position,
    pub how: &'static str,
}

#[derive(Default)]
pub struct Lessons {
    real: FxHashMap<Name, Cause>,
    early: FxHashMap<Place, SmallVec<[(Name, Cause); 1]>>,
    varying: FxHashMap<Name, SmallVec<[Slot; 4]>>,
    /// Those of the walk in progress. They take effect in the next, so that one walk has one set of assumptions.
    pending: Vec<(Name, Lesson, Cause)>,
    is_patient: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lesson {
    /// Leave the allocation as it is.
    Real,
    /// Materialise the object at this place, ahead of its escape.
    Early(Place),
    /// A loop changes this slot, so it needs a parameter.
    Varies(Slot),
}

impl Lessons {
    pub fn learn(&mut self, name: Name, lesson: Lesson, cause: Cause) {
        let is_known = match lesson {
            Lesson::Real => true,
            Lesson::Early(place) => self.early(place).iter().any(|known| known.0 == name),
            Lesson::Varies(slot) => self.varying(name).contains(&slot),
        };
        self.pending.push((name, if is_known || !self.is_patient { Lesson::Real } else { lesson }, cause));
    }

    pub fn has_learned(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn begin_walk(&mut self, is_patient: bool) {
        self.is_patient = is_patient;
        for (name, lesson, cause) in self.pending.drain(..) {
            match lesson {
                Lesson::Real => _ = self.real.entry(name).or_insert(cause),
                Lesson::Early(place) => self.early.entry(place).or_default().push((name, cause)),
                Lesson::Varies(slot) => {
                    let slots = self.varying.entry(name).or_default();
                    slots.extend((!slots.contains(&slot)).then_some(slot));
                }
            }
        }
    }

    pub fn why_real(&self, name: Name) -> Option<Cause> {
        self.real.get(&name).copied()
    }

    pub fn early(&self, place: Place) -> &[(Name, Cause)] {
        self.early.get(&place).map_or(&[], |names| names)
    }

    pub fn varying(&self, name: Name) -> &[Slot] {
        self.varying.get(&name).map_or(&[], |slots| slots)
    }
}
