//! Frame states: how to rebuild the interpreter's frames at a point in compiled code.

use super::ids::{ClassId, FieldId, ObjectId, Position, ShapeId, State, Value};
use super::named::named_enum;

named_enum! {
    /// How a frame goes on once it is rebuilt.
    Resume {
        /// It executes the bytecode at its position.
        Before = "before",
        /// The arguments are popped, and it waits for the callee's result or exception. Every outer frame is so.
        InCall = "in-call",
        /// The locals hold the arguments, and a synchronized method has yet to take its lock.
        Entry = "entry",
    }
}

/// One interpreter frame. Many instructions and inner frames may share a state, so to change one, copy it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FrameState {
    /// The frame that this one is inlined into.
    pub caller: Option<State>,
    pub position: Position,
    pub resume: Resume,
    /// The locals, then the operand stack, in JVM words. Dead locals and the second word of a `long` or `double` are empty.
    pub words: Vec<Option<Value>>,
    /// How many of the words are locals.
    pub locals: u32,
    /// The object that a synchronized method has locked.
    pub lock: Option<Value>,
    /// The contents of each `Virtual` that the whole chain of frames can reach. Only the list of the innermost frame counts.
    pub objects: Vec<VirtualObject>,
}

impl FrameState {
    pub fn locals(&self) -> &[Option<Value>] {
        &self.words[..self.locals as usize]
    }

    pub fn stack(&self) -> &[Option<Value>] {
        &self.words[self.locals as usize..]
    }

    /// The values that this one frame mentions.
    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let fields = self.objects.iter().flat_map(|object| &object.values);
        self.words.iter().flatten().chain(&self.lock).chain(fields).copied()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let fields = self.objects.iter_mut().flat_map(|object| &mut object.values);
        self.words.iter_mut().flatten().chain(&mut self.lock).chain(fields)
    }
}

/// An object that deoptimisation must allocate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VirtualObject {
    /// The `Virtual` by which frames and other objects, or this one, refer to it.
    pub name: Value,
    pub shape: ShapeId,
    /// One for each field of the shape or, if its class is an array, for each element.
    pub values: Vec<Value>,
    /// How many times it would be locked.
    pub locks: u32,
    /// For the result of an [`Op::Box`](super::Op::Box), its cache. A box that is there is used in place of a new one.
    pub cache: Option<ObjectId>,
    /// For an exception, where its stack trace was to be taken.
    pub traced_at: Option<Position>,
}

/// A class and some of its instance fields. Those left out are zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub class: ClassId,
    pub fields: Vec<FieldId>,
}
