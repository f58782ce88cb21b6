//! Passes that tidy up after the others, and run several times.

pub mod dead_code;
mod parameters;
pub mod simplify_flow;
mod traps;
mod twins;

pub use twins::merge_twins;
