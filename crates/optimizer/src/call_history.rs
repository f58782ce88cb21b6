//! What one compilation remembers about its calls.

use std::rc::Rc;

use cortado_ir::{Block, Callee, Detail, MethodId, Position, Reason, State, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::method::Method;

/// Why a call was not inlined.
#[derive(Clone, Copy)]
pub struct Refusal {
    pub reason: Reason,
    pub details: [Detail; 3],
}

#[derive(Clone, Copy)]
pub struct Emitted {
    pub call: Value,
    pub block: Block,
    pub frequency: f32,
}

#[derive(Default)]
pub struct CallHistory {
    pub methods: FxHashMap<MethodId, Option<Rc<Method>>>,
    /// The calls that have been emitted, until the `inline` pass takes them.
    pub emitted: Vec<Emitted>,
    /// The latest reason for leaving each call alone. Only those that last become remarks.
    pub refusals: FxHashMap<(Position, Callee), Refusal>,
    /// The calls that take what is left over by an intrinsic or a chain of class tests, and so must not get another.
    pub side_paths: FxHashSet<(State, Callee)>,
    /// The arguments with which each call was last offered to its intrinsic. It is offered again only if they change.
    pub offered: FxHashMap<(State, Callee), Vec<(Value, Type)>>,
    /// Whether the `inline` pass is on its last turn, so that nothing may be put off.
    pub is_last_turn: bool,
}
