//! Passes that reshape loops.
//!
//! Loops keep the shape that `javac` gives them, with the test at the top, until `rotate` runs last. Most passes here
//! leave the loop itself alone and put a *front loop* ahead of it: a faster copy that runs for as long as some tests
//! have known outcomes, then hands its variables to the original. The original finishes the job, so the last
//! iterations, overflow and exceptions need no special treatment.

pub(super) mod analysis;
mod edit;
pub mod induction;
pub mod peel;
pub mod polls;
pub mod range_checks;
pub mod reassociate;
pub mod rotate;
pub mod split_range;
pub mod strip_mine;
pub mod unroll;
pub mod unroll_fully;
pub mod unswitch;
pub mod vectorize;

pub(super) use edit::{close_regions, map_uses};
