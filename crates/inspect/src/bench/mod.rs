//! Times a program on each tier, side by side.

mod statistics;

pub use statistics::Sample;
