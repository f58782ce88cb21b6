//! The layout of a receiver profile, which both the interpreter and baseline code fill in.

/// A profile starts with this many pairs of a hub and a count, all `u32`. A zero hub marks a free row.
pub const RECEIVER_ROWS: usize = 8;
/// The offset of the count of receivers that found no row free.
pub const OTHER_RECEIVERS: usize = 8 * RECEIVER_ROWS;
/// The offset of the count of nulls.
pub const NULL_RECEIVERS: usize = OTHER_RECEIVERS + 4;
