//! `java.util`.

mod formatter;
mod time_zone;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[formatter::NATIVES, time_zone::NATIVES];
