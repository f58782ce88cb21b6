//! The receiver profile, which both the interpreter and baseline code fill in.

use std::cell::Cell;

pub const RECEIVER_ROWS: usize = 8;

/// The classes seen at one call or type test.
#[repr(C)]
#[derive(Debug, Default)]
pub struct ReceiverProfile {
    /// In the order in which they came. Zero marks a free row.
    pub hubs: [Cell<u32>; RECEIVER_ROWS],
    /// One for each row, and then one for the receivers that found no row free.
    pub counts: [Cell<u32>; RECEIVER_ROWS + 1],
    pub null_seen: Cell<bool>,
}
