//! `java.util`.

mod time_zone;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[time_zone::NATIVES];
