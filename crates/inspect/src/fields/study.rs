//! Decides the four predicates as the program runs.
//!
//! A predicate can only go from true to false, and only at a store. So it is enough to keep, for each live object, a
//! summary of where it has been stored. The heap's tags find that summary, and let it be reused when the object dies.

use std::cell::RefCell;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use cortado_runtime::classes::Frame;
use cortado_runtime::watch::{Destination, WatchedField};
use cortado_runtime::{Options, Perm, Ref, Tier, Vm};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Predicate {
    ContainsUnique,
    SameField,
    DifferentField,
    NotGlobal,
}

/// Why a predicate does not hold.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    Replaced,
    Shared,
    AlsoIn(Perm<WatchedField>),
    Static,
    Array,
}

#[derive(Clone, Copy)]
pub(super) struct Violation {
    pub cause: Cause,
    /// The store that settled it, unless the VM made that with no Java code running.
    pub place: Option<Frame>,
}

#[derive(Clone, Default)]
pub(super) struct Findings {
    pub stores: u64,
    /// By [`Predicate`].
    pub violations: [Option<Violation>; 4],
    pub has_held_an_object: bool,
    /// The objects that were stored in this field before any other.
    pub children: u64,
}

/// Unlike a tag, it is never reused. The first is 1.
type Identity = u64;

/// A field that an object has been stored in.
#[derive(Clone, Copy)]
struct Holder {
    field: Perm<WatchedField>,
    /// `None` once there has been more than one.
    container: Option<NonZero<Identity>>,
}

#[derive(Default)]
struct History {
    identity: Identity,
    holders: SmallVec<[Holder; 2]>,
    /// How it first became globally reachable.
    global: Option<Cause>,
    /// What each of its own fields held before it was set to null.
    cleared: Vec<(Perm<WatchedField>, Identity)>,
}

#[derive(Default)]
struct State {
    /// By [`WatchedField::index`].
    fields: Vec<Findings>,
    /// By tag.
    objects: Vec<History>,
    identities: Identity,
}

pub struct FieldStudy {
    state: Rc<RefCell<State>>,
    start: Instant,
}

impl FieldStudy {
    /// Compiled code cannot be watched, and deduplication would make strings share what the program never did.
    pub fn prepare(options: &mut Options) {
        options.tier = Tier::Interpreter;
        options.disabled.extend([Options::STRING_DEDUPLICATION, Options::OBJECT_INLINING].map(String::from));
    }

    /// The VM has [prepared](Self::prepare) options, and has run nothing yet.
    pub fn attach(vm: &Vm) -> Self {
        let state = Rc::new(RefCell::new(State::default()));
        let shared = state.clone();
        vm.watch_fields(move |vm, destination, value| shared.borrow_mut().store(vm, destination, value));
        Self { state, start: Instant::now() }
    }

    /// What was found for each watched field, and how long the study took.
    pub(super) fn finish(self) -> (Vec<Findings>, Duration) {
        (self.state.take().fields, self.start.elapsed())
    }
}

impl State {
    fn store(&mut self, vm: &Vm, destination: Destination, value: Ref) {
        match destination {
            Destination::Field { container, field, old } => {
                if self.fields.len() <= field.index {
                    self.fields.resize(field.index + 1, Findings::default());
                }
                self.fields[field.index].stores += 1;
                if value != old {
                    self.replace(vm, container, field, old, value);
                }
            }
            _ if value.is_null() => {}
            Destination::Static => self.publish(vm, value, Cause::Static),
            Destination::Element => self.publish(vm, value, Cause::Array),
        }
    }

    /// The index of the object's history.
    fn find(&mut self, vm: &Vm, object: Ref) -> usize {
        let tag = vm.tag(object);
        let index = tag.index as usize;
        if tag.is_new {
            self.identities += 1;
            self.objects.resize_with(self.objects.len().max(index + 1), History::default);
            // The dead object's lists keep their room, which spares the allocator.
            let history = &mut self.objects[index];
            (history.identity, history.global) = (self.identities, None);
            history.holders.clear();
            history.cleared.clear();
        }
        index
    }

    fn publish(&mut self, vm: &Vm, object: Ref, cause: Cause) {
        let index = self.find(vm, object);
        let history = &mut self.objects[index];
        if history.global.is_none() {
            history.global = Some(cause);
            for holder in &history.holders {
                violate(&mut self.fields, vm, holder.field, Predicate::NotGlobal, cause);
            }
        }
    }

    /// `old` and `new` differ.
    fn replace(&mut self, vm: &Vm, container: Ref, field: Perm<WatchedField>, old: Ref, new: Ref) {
        let was_unique = self.fields[field.index].violations[Predicate::ContainsUnique as usize].is_none();
        if new.is_null() {
            if was_unique {
                let (container, old) = (self.find(vm, container), self.find(vm, old));
                let old = self.objects[old].identity;
                let cleared = &mut self.objects[container].cleared;
                cleared.extend(cleared.iter().all(|entry| entry.0 != field).then_some((field, old)));
            }
            return;
        }
        let (container, child) = (self.find(vm, container), self.find(vm, new));
        let held_another = |&(cleared, held): &(_, Identity)| cleared == field && held != self.objects[child].identity;
        if was_unique && (!old.is_null() || self.objects[container].cleared.iter().any(held_another)) {
            violate(&mut self.fields, vm, field, Predicate::ContainsUnique, Cause::Replaced);
        }
        self.hold(vm, NonZero::new(self.objects[container].identity), field, child);
    }

    fn hold(&mut self, vm: &Vm, container: Option<NonZero<Identity>>, field: Perm<WatchedField>, child: usize) {
        let (fields, history) = (&mut self.fields, &mut self.objects[child]);
        match history.holders.iter_mut().find(|holder| holder.field == field) {
            Some(holder) if holder.container.is_none() || holder.container == container => return,
            Some(holder) => {
                holder.container = None;
                violate(fields, vm, field, Predicate::SameField, Cause::Shared);
            }
            None => {
                fields[field.index].has_held_an_object = true;
                fields[field.index].children += u64::from(history.holders.is_empty());
                history.holders.push(Holder { field, container });
                if let Some(cause) = history.global {
                    violate(fields, vm, field, Predicate::NotGlobal, cause);
                }
            }
        }
        for other in history.holders.iter().filter(|other| other.field != field && other.container != container) {
            violate(fields, vm, field, Predicate::DifferentField, Cause::AlsoIn(other.field));
            violate(fields, vm, other.field, Predicate::DifferentField, Cause::AlsoIn(field));
        }
    }
}

fn violate(fields: &mut [Findings], vm: &Vm, field: Perm<WatchedField>, predicate: Predicate, cause: Cause) {
    let is_library = field.field.class.is_trusted();
    fields[field.index].violations[predicate as usize]
        .get_or_insert_with(|| Violation { cause, place: place(vm, is_library) });
}

/// The newest Java frame. For a field of the user's, that of the user's own code if there is one.
fn place(vm: &Vm, is_library: bool) -> Option<Frame> {
    let mut found = None;
    vm.walk_stack(vm.thread(), |frame| {
        if !frame.method.has_code() || frame.method.class.is_hidden {
            return ControlFlow::Continue(());
        }
        if is_library || !frame.method.class.is_trusted() {
            found = Some(frame);
            return ControlFlow::Break(());
        }
        found.get_or_insert(frame);
        ControlFlow::Continue(())
    });
    found
}
