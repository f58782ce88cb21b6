//! `java.lang` and `java.lang.ref`.

mod class;
mod class_loader;
mod math;
mod module;
mod numbers;
mod object;
mod reference;
pub(super) mod runtime;
mod stack_walker;
mod strict_math;
pub(super) mod system;
mod thread;
mod throwable;

use super::table::ClassNatives;

pub(super) const FILES: &[&[ClassNatives]] = &[
    class::NATIVES,
    class_loader::NATIVES,
    math::NATIVES,
    module::NATIVES,
    numbers::NATIVES,
    object::NATIVES,
    reference::NATIVES,
    runtime::NATIVES,
    stack_walker::NATIVES,
    strict_math::NATIVES,
    system::NATIVES,
    thread::NATIVES,
    throwable::NATIVES,
];
