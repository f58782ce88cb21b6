//! Turns Cortado's events and heap walks into dumps, reports and benchmark tables.

pub mod bench;
mod html;
pub mod jmh;
pub mod log;
pub mod memory;
pub mod statistics;
pub mod text;
mod ticker;
