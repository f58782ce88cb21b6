//! What the passes know about a loop: its blocks, its induction variables and how long it runs.

mod body;
mod comparison;
mod counted;
mod linear;
mod nest;
mod refusal;

pub use body::Body;
pub use comparison::Comparison;
pub use counted::Counted;
pub use linear::{INT_MAX, INT_MIN, Linear};
pub use nest::Nest;
pub use refusal::{Refusal, Verdict};
