//! Rewrites frame states, so that deoptimisation can rebuild the objects that were never allocated.

use cortado_ir::{FrameState, Inst, Op, State, Type, Value, VirtualObject};
use smallvec::SmallVec;

use super::lessons::Cause;
use super::objects::{Content, Heap, Name, Slot};
use super::walk::{Path, Walk};

/// The most objects and slots that one state may describe. Without a limit, building a long list would be quadratic.
const LARGEST_DESCRIPTION: usize = 112;

type Names = SmallVec<[Name; 8]>;

impl Walk<'_, '_> {
    /// The state as it must be here, and the virtual objects that it reaches.
    pub fn describe(&mut self, heap: &Heap, state: State) -> (State, Names) {
        let mut reached = Names::new();
        let changed = if heap.objects.is_empty() { None } else { self.map_frames(heap, state, &mut reached) };
        let Some(mut frame) = changed else { return (state, reached) };
        let mut described = 0;
        while let Some(&name) = reached.get(described) {
            frame.objects.push(self.describe_object(heap, name, &mut reached));
            described += 1;
        }
        (self.intern(frame), reached)
    }

    /// Describes an instruction's state, after materialising its objects if there are too many.
    pub fn describe_within_limit(&mut self, path: &mut Path, inst: Value, state: State) -> State {
        let (described, reached) = self.describe(&path.heap, state);
        let size = |&name: &Name| path.heap.get(name).map_or(0, |object| 1 + object.slots().len());
        if reached.iter().map(size).sum::<usize>() <= LARGEST_DESCRIPTION {
            return described;
        }
        self.fall_back_before(path, inst);
        let cause = Cause { position: self.graph[inst].position, how: "too many objects are live" };
        reached.into_iter().for_each(|name| self.materialize(path, name, cause));
        self.describe(&path.heap, state).0
    }

    /// None if neither the frame nor its callers change.
    fn map_frames(&mut self, heap: &Heap, state: State, reached: &mut Names) -> Option<FrameState> {
        let caller = self.graph[state].caller.and_then(|caller| self.map_frames(heap, caller, reached));
        if caller.is_none() && !self.graph[state].values().any(|value| self.is_reference(value)) {
            return None;
        }
        let mut frame = self.graph[state].clone();
        frame.caller = caller.map(|caller| self.intern(caller)).or(frame.caller);
        for value in frame.values_mut() {
            *value = self.mention(heap, self.content(heap, *value), reached);
        }
        Some(frame)
    }

    fn intern(&mut self, frame: FrameState) -> State {
        *self.facts.frames.entry(frame).or_insert_with_key(|frame| self.graph.states.push(frame.clone()))
    }

    fn mention(&mut self, heap: &Heap, content: Content, reached: &mut Names) -> Value {
        let name = match content {
            Content::Value(value) => return value,
            Content::Object(name) => name,
        };
        if !reached.contains(&name) {
            reached.push(name);
        }
        *self.facts.virtuals.entry(name).or_insert_with(|| {
            let ty = heap.get(name).map_or(Type::REF, |object| Type::exactly(object.layout.class));
            self.graph.add(Inst::new(Op::Virtual, &[], ty, self.graph[name.0].position))
        })
    }

    fn describe_object(&mut self, heap: &Heap, name: Name, reached: &mut Names) -> VirtualObject {
        let object = heap.get(name).expect("only virtual objects are reached");
        let (slots, fields): (Vec<Slot>, _) = match object.layout.length {
            Some(length) => ((0..length).map(Slot).collect(), Vec::new()),
            None => object.slots().iter().map(|&(slot, _)| (slot, slot.field())).unzip(),
        };
        let mut value_of = |slot| {
            let content = self.read(heap, object, slot);
            self.mention(heap, content, reached)
        };
        let values = slots.into_iter().map(&mut value_of).collect();
        let name = self.mention(heap, Content::Object(name), reached);
        let shape = self.graph.shape(object.layout.class, fields);
        let traced_at = object.layout.traced_by.map(|call| self.graph[call].position);
        VirtualObject { name, shape, values, locks: object.locks, cache: object.layout.cache, traced_at }
    }
}
