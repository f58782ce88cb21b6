//! Allocates a virtual object, and all that it reaches, at the place where it escapes.

use cortado_ir::{Constant, Element, Inst, Op, State, Type, Value, Values};
use smallvec::SmallVec;

use super::lessons::{Cause, Lesson};
use super::objects::{Content, Fallback, Layout, Name, Object, Place, Slot, Status};
use super::walk::{Path, Walk};

/// The objects of one escape.
struct Batch {
    cause: Cause,
    state: Option<State>,
    /// Those that wait for the objects in their slots.
    unfinished: SmallVec<[Name; 4]>,
    /// The slots that close a cycle, and so are filled afterwards.
    cycles: Vec<(Name, Layout, Slot, Name)>,
}

impl Walk<'_, '_> {
    pub fn real_value(&mut self, path: &mut Path, content: Content, cause: Cause) -> Value {
        if let Content::Object(name) = content {
            self.materialize(path, name, cause);
        }
        value_of(path, content)
    }

    /// Does nothing unless the object is virtual on this path.
    pub fn materialize(&mut self, path: &mut Path, name: Name, cause: Cause) {
        if path.heap.get(name).is_none() {
            return;
        }
        let state = match path.heap.fallback {
            Fallback::Resume(state) => Some(state),
            Fallback::Lost(place) => {
                self.lessons.learn(name, Lesson::Early(place), cause);
                None
            }
        };
        let mut batch = Batch { cause, state, unfinished: SmallVec::new(), cycles: Vec::new() };
        self.allocate(path, name, &mut batch);
        for (holder, layout, slot, held) in batch.cycles {
            let [holder, held] = [holder, held].map(|name| value_of(path, Content::Object(name)));
            let (op, args): (_, &[Value]) = match layout.length {
                Some(_) => {
                    let op = Op::StoreElement { element: Element::Ref, barrier: true };
                    (op, &[holder, self.graph.int(slot.0 as i32), held])
                }
                None => (Op::StoreField { field: slot.field(), barrier: true }, &[holder, held]),
            };
            path.emit(self.graph, Inst::new(op, args, Type::VOID, cause.position));
        }
    }

    fn allocate(&mut self, path: &mut Path, name: Name, batch: &mut Batch) {
        let Some(object) = path.heap.get(name).cloned() else { return };
        // Taking a lock or a stack trace needs a state of its own, so it has to be done where the program does it.
        for inst in object.locked_at.into_iter().chain(object.layout.traced_by) {
            self.lessons.learn(name, Lesson::Early(Place::Before(inst)), batch.cause);
        }
        batch.unfinished.push(name);
        let mut first_values = Object::new(object.layout);
        for &(slot, content) in object.slots() {
            match content {
                Content::Object(held) if batch.unfinished.contains(&held) => {
                    batch.cycles.push((name, object.layout, slot, held));
                    continue;
                }
                Content::Object(held) => self.allocate(path, held, batch),
                Content::Value(_) => {}
            }
            let value = value_of(path, content);
            if object.layout.cache.is_some() || !self.graph.as_constant(value).is_some_and(Constant::is_zero) {
                first_values.set(slot, Content::Value(value));
            }
        }
        batch.unfinished.pop();
        let (op, args) = self.allocation_of(path, &first_values);
        let inst = Inst::new(op, &args, Type::exactly(object.layout.class), self.graph[name.0].position);
        let value = path.emit(self.graph, inst.with_state(batch.state));
        path.heap_mut().objects.insert(name, Status::Real(value));
        let varying = args.iter().filter(|&&arg| self.graph.as_constant(arg).is_none()).count();
        self.fates.materialized(name, path.frequency, varying, batch.cause);
    }

    fn allocation_of(&mut self, path: &Path, object: &Object) -> (Op, Values) {
        let Layout { class, length, cache, .. } = object.layout;
        let mut values: Values = object.slots().iter().map(|&(_, content)| value_of(path, content)).collect();
        if let Some(cache) = cache {
            values.push(self.graph.constant(Constant::Object(cache)));
            return (Op::Box(object.slots()[0].0.field()), values);
        }
        let Some((length, element)) = length.zip(self.graph.symbols[class].element) else {
            let fields = object.slots().iter().map(|(slot, _)| slot.field()).collect();
            return (Op::New(self.graph.shape(class, fields)), values);
        };
        let mut args = Values::from_slice(&[self.graph.constant(Constant::Hub(class)), self.graph.int(length as i32)]);
        for index in 0..object.slots().last().map_or(0, |(slot, _)| slot.0 + 1) {
            args.push(value_of(path, self.read(&path.heap, object, Slot(index))));
        }
        (Op::NewArray(element), args)
    }
}

fn value_of(path: &Path, content: Content) -> Value {
    match path.heap.current(content) {
        Content::Value(value) => value,
        Content::Object(_) => unreachable!("the object has just been materialised"),
    }
}
