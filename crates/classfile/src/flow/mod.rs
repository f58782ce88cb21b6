//! What is true at each instruction of a method, whichever way control got there.
//!
//! [`ControlFlow`] is cheap, and comes first. [`TypeFlow`] and [`Liveness`] build on it. They keep one state per basic
//! block and replay the block to answer for an instruction. None of the three borrows the class, so they can be cached.

mod blocks;
mod kinds;
mod liveness;
mod locks;
mod returns;
mod worklist;

pub use blocks::{Block, ControlFlow};
pub use kinds::{FrameKinds, TypeFlow, Word};
pub use liveness::{LiveLocals, Liveness};
pub use locks::has_paired_locks;
pub(crate) use worklist::{MAX_WORK, Worklist};
