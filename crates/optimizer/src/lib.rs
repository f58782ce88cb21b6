//! Bytecode to IR, inlining and the optimisation passes of Cortado's JIT.

#![forbid(unsafe_code)]

mod context;
mod evaluate;
mod passes;
mod pipeline;
mod request;
mod vm;

pub use context::Context;
pub use pipeline::{Driver, PASSES, Pass};
pub use request::{Bailout, Observer, Request, Tier};
pub use vm::{Body, Link, Receivers, Site, Vm};
