//! `java.lang.management`: the figures that benchmarks read. Nothing here can be configured, and no notification is sent.

mod memory;
mod process;
mod threads;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[memory::NATIVES, process::NATIVES, threads::NATIVES];
