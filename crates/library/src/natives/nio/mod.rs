//! The natives behind `java.nio`: its file system, its channels and its mapped buffers.

mod attributes;
mod channels;
mod copying;
mod mappings;
mod mounts;
mod paths;
mod users;
mod watching;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[
    attributes::NATIVES,
    channels::NATIVES,
    copying::NATIVES,
    mappings::NATIVES,
    mounts::NATIVES,
    paths::NATIVES,
    users::NATIVES,
    watching::NATIVES,
];

/// What many of these natives return in place of a count, from `sun.nio.ch.IOStatus`.
mod status {
    pub const END_OF_FILE: i32 = -1;
    pub const UNAVAILABLE: i32 = -2;
    pub const INTERRUPTED: i32 = -3;
    pub const UNSUPPORTED_CASE: i32 = -6;
}
