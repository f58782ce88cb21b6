//! The SSA intermediate representation of Cortado's JIT.
//!
//! A [`Graph`] is a control-flow graph whose blocks take parameters in place of phi nodes. Every instruction is a
//! [`Value`], whether or not it has a result. Speculation is explicit: an [`Op::Guard`] carries the [`FrameState`] from
//! which the interpreter resumes if it fails. A graph holds [`Symbols`] for all that it mentions, so it can be printed,
//! parsed and lowered with no VM at hand.

#![forbid(unsafe_code)]

mod analysis;
mod check;
mod graph;
mod text;

pub use analysis::*;
pub use check::{CheckError, check};
pub use graph::*;
pub use text::{ParseError, parse};
