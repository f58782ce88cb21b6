//! Address space and pages as the operating system provides them, and ranges and maps of addresses.

pub mod live_map;
pub mod low_range;
pub mod machine;
pub mod mapping;
pub mod region;

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;
pub const PAGE: usize = 4 * KIB;
pub const HUGE_PAGE: usize = 2 * MIB;
