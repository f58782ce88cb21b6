//! The two collections, and the rules for when they run.

pub mod check;
pub mod compact;
pub mod mark;
pub mod minor;
pub mod policy;
pub mod stress;
