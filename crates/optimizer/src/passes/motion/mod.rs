//! Passes that move instructions to where they run less often.

pub mod factor;
pub mod hoist;
pub mod sink;
