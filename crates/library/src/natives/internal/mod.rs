//! `jdk.internal`, and the remains of `java.security`.

mod memory;
mod signal;
mod unsafe_access;
pub(super) mod vm;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[memory::NATIVES, signal::NATIVES, unsafe_access::NATIVES, vm::NATIVES];
