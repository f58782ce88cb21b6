//! `java.lang.reflect` and `jdk.internal.reflect`.

mod accessors;
mod array;
pub(crate) mod boxing;
mod calls;
mod constant_pool;
pub(crate) mod members;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] =
    &[accessors::NATIVES, array::NATIVES, calls::NATIVES, constant_pool::NATIVES, members::NATIVES];
