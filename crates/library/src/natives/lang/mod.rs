//! `java.lang` and `java.lang.ref`.

mod class;
mod class_loader;
mod module;
mod numbers;
mod object;
mod reference;
mod runtime;
mod strict_math;
pub(super) mod system;
mod thread;
mod throwable;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[
    class::NATIVES,
    class_loader::NATIVES,
    module::NATIVES,
    numbers::NATIVES,
    object::NATIVES,
    reference::NATIVES,
    runtime::NATIVES,
    strict_math::NATIVES,
    system::NATIVES,
    thread::NATIVES,
    throwable::NATIVES,
];
