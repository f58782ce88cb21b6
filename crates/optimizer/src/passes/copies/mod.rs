//! Passes that finish what the intrinsics for copying and boxing began.

pub mod boxes;
pub mod constructors;
mod delay;
pub mod fusion;
