//! `java.io`.

mod streams;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[streams::NATIVES];
