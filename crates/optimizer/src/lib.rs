//! Bytecode to IR, inlining and the optimisation passes of Cortado's JIT.

#![forbid(unsafe_code)]

mod builder;
mod call_history;
mod compile;
mod context;
mod emit;
mod evaluate;
mod method;
mod passes;
mod pipeline;
mod range;
mod request;
mod vm;

pub use compile::{LARGEST_OPTIMIZED_METHOD, compile};
pub use context::Context;
pub use pipeline::{Driver, PASSES, Pass};
pub use request::{Bailout, Observer, Request, Tier};
pub use vm::{Body, Link, Receivers, Site, Vm};
