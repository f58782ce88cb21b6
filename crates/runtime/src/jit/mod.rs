//! Decides what to compile, runs the compiler, and moves between compiled and interpreted frames. `docs/jit.md` is the
//! tour.
//!
//! ```text
//! policy --> queue --> worker --(answers)--> queue --> code            compiling
//! calls --> machine code --> exits --> calls | unwind | deopt          running
//! hierarchy --> code                                                   invalidating
//! ```

mod answers;
mod calls;
mod code;
mod deopt;
mod dispatch;
mod exits;
mod frames;
mod hierarchy;
mod keys;
mod method;
mod policy;
mod provisional;
mod queue;
mod stress;
mod unwind;
mod waiting;
mod worker;

use std::cell::{Cell, RefCell};

use cortado_heap::RootSlot;

pub(crate) use calls::call;
pub(crate) use hierarchy::{class_defined, field_changed, inlining_stopped};
pub(crate) use policy::entry_for;

use crate::Options;

pub(crate) struct Jit {
    thresholds: policy::Thresholds,
    queue: queue::Queue,
    /// The objects that the running compilation has been told of.
    constants: RefCell<Vec<RootSlot>>,
    code: code::CodeCache,
    dispatch: dispatch::Dispatch,
    hierarchy: hierarchy::Hierarchy,
    provisional: provisional::Provisional,
    /// What is leaving compiled frames, if not a result.
    escaping: Cell<Option<calls::Escape>>,
    stress: stress::Stress,
}

impl Jit {
    pub fn new(options: &Options) -> Self {
        Self {
            thresholds: policy::Thresholds::new(options),
            queue: Default::default(),
            constants: Default::default(),
            code: Default::default(),
            dispatch: Default::default(),
            hierarchy: Default::default(),
            provisional: Default::default(),
            escaping: Default::default(),
            stress: stress::Stress::new(options.stress.seed),
        }
    }
}
