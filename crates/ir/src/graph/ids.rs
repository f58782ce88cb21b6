//! Typed indices into a graph's tables.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        cranelift_entity::entity_impl!($name, $prefix);
    )*};
}

ids! {
    /// An instruction and its result, a block parameter or a constant.
    Value = "v",
    /// A basic block.
    Block = "b",
    /// A frame state.
    State = "s",
    /// The compiled method, or one inlined copy of a callee.
    Scope = "scope",
    /// A class with a list of its fields.
    ShapeId = "shape",
    ClassId = "class",
    FieldId = "field",
    MethodId = "method",
    /// A constant object, which the VM keeps in a root slot.
    ObjectId = "object",
}

/// A bytecode, within a chain of inlined calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub scope: Scope,
    pub bci: u32,
}

impl Scope {
    /// The method being compiled.
    pub const ROOT: Scope = Scope(0);
}

impl Position {
    /// The first bytecode of the method being compiled.
    pub const START: Position = Position { scope: Scope::ROOT, bci: 0 };
}
