//! The natives of `java.util.zip`.

mod checksums;
mod compression;
mod zlib;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[checksums::NATIVES, compression::NATIVES];
