//! What compiled code and the runtime agree on.
//!
//! A Java call passes its arguments as System V does and returns in `rax` or `xmm0`, but the callee
//! saves nothing. `r15` holds the [`Context`], and `rbp` chains the frames. So at any call all of a
//! frame's values are in its own stack slots, and Rust can pop it by following one pointer.

mod arguments;
mod bulk_memory;
mod context;
mod frame;
mod handler;
mod kernels;
mod profile;
mod routines;
mod stubs;

pub use arguments::{Arguments, IncomingArguments, Register};
pub use context::Context;
pub use frame::FramePointer;
pub use handler::{Exit, Handler, Resume};
pub use profile::{NULL_RECEIVERS, OTHER_RECEIVERS, RECEIVER_ROWS};
pub use routines::Routine;
pub use stubs::enter;
