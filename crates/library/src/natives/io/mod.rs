//! The natives of `java.io`.

mod console;
mod file_system;
pub(super) mod streams;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[console::NATIVES, file_system::NATIVES, streams::NATIVES];
