//! `java.util`, and the message digests.

mod digests;
mod formatter;
mod time_zone;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[digests::NATIVES, formatter::NATIVES, time_zone::NATIVES];
