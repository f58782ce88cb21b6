//! Turns Cortado's events and heap walks into dumps, reports and benchmark tables.

pub mod bench;
pub mod text;
