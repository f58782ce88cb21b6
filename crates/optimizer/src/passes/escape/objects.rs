//! What is known about the objects at one point of the walk.

use std::rc::Rc;

use cortado_ir::{Block, ClassId, Element, FieldId, ObjectId, State, Symbols, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The longest array that can be virtual.
pub const LONGEST_ARRAY: u32 = 32;

/// An object is named after the instruction that made it. Where paths join, it keeps the name that it had on the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub Value);

/// The index of an element, or the id of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u32);

impl Slot {
    pub fn of(field: FieldId) -> Slot {
        Slot(field.as_u32())
    }

    pub fn field(self) -> FieldId {
        FieldId::from_u32(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Value(Value),
    Object(Name),
}

#[derive(Clone, Debug)]
pub struct Object {
    pub layout: Layout,
    /// In order. A slot that is missing holds zero.
    slots: SmallVec<[(Slot, Content); 4]>,
    pub locks: u32,
    /// The `MonitorEnter` that took the outermost lock.
    pub locked_at: Option<Value>,
}

/// What two objects must agree on for one to stand for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub class: ClassId,
    /// For an array.
    pub length: Option<u32>,
    /// For a box, the array of the shared boxes of small values.
    pub cache: Option<ObjectId>,
    /// For an exception, the call that was to take its stack trace.
    pub traced_by: Option<Value>,
}

impl Layout {
    pub fn instance(class: ClassId) -> Layout {
        Layout { class, length: None, cache: None, traced_by: None }
    }

    pub fn element(self, slot: Slot, symbols: &Symbols) -> Element {
        symbols[self.class].element.unwrap_or_else(|| symbols[slot.field()].element)
    }
}

impl Object {
    pub fn new(layout: Layout) -> Object {
        Object { layout, slots: SmallVec::new(), locks: 0, locked_at: None }
    }

    pub fn slots(&self) -> &[(Slot, Content)] {
        &self.slots
    }

    pub fn get(&self, slot: Slot) -> Option<Content> {
        self.slots.binary_search_by_key(&slot, |entry| entry.0).ok().map(|index| self.slots[index].1)
    }

    pub fn set(&mut self, slot: Slot, content: Content) {
        match self.slots.binary_search_by_key(&slot, |entry| entry.0) {
            Ok(index) => self.slots[index].1 = content,
            Err(index) => self.slots.insert(index, (slot, content)),
        }
    }

    /// Whether one virtual object can stand for both.
    pub fn is_like(&self, other: &Object) -> bool {
        self.layout == other.layout && self.locks == other.locks
    }
}

#[derive(Clone, Debug)]
pub enum Status {
    Virtual(Rc<Object>),
    Real(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Before(Value),
    /// On the edges into the block, apart from those that close a loop.
    Entering(Block),
}

/// Where the interpreter would go on if an allocation made here ran out of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    /// At this earlier state. Nothing that can be observed has happened since, so it is safe to run that stretch again.
    Resume(State),
    /// Nowhere. This is the last place that had a state.
    Lost(Place),
}

#[derive(Clone, Debug)]
pub struct Heap {
    pub objects: FxHashMap<Name, Status>,
    /// The values of the original graph that refer to those objects.
    pub references: Vec<(Value, Name)>,
    pub fallback: Fallback,
    /// Two points with the same last effect have none between them.
    pub last_effect: Place,
}

impl Heap {
    pub fn new(fallback: Fallback, last_effect: Place) -> Heap {
        Heap { objects: FxHashMap::default(), references: Vec::new(), fallback, last_effect }
    }

    /// The content, with an object that has been materialised as its value.
    pub fn current(&self, content: Content) -> Content {
        match content {
            Content::Object(name) => match self.objects[&name] {
                Status::Real(value) => Content::Value(value),
                Status::Virtual(_) => content,
            },
            Content::Value(_) => content,
        }
    }

    /// The object, if it is here and still virtual.
    pub fn get(&self, name: Name) -> Option<&Rc<Object>> {
        match self.objects.get(&name)? {
            Status::Virtual(object) => Some(object),
            Status::Real(_) => None,
        }
    }

    pub fn insert(&mut self, name: Name, object: Object) {
        self.objects.insert(name, Status::Virtual(Rc::new(object)));
    }

    pub fn change(&mut self, name: Name, change: impl FnOnce(&mut Object)) {
        if let Some(Status::Virtual(object)) = self.objects.get_mut(&name) {
            change(Rc::make_mut(object));
        }
    }
}
