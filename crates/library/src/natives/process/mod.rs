//! The natives of `ProcessBuilder`, `ProcessHandle` and `System.getenv`.

mod children;
mod handles;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[children::NATIVES, handles::NATIVES];
