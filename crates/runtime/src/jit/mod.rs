//! The hooks through which the rest of the runtime reaches compiled code.

use std::ops::ControlFlow;

use cortado_classfile::Bci;
use cortado_heap::Ref;

use crate::exceptions::Frame;
use crate::threads::Thread;
use crate::{ClassRef, JavaResult, MethodRef, Options, Vm};

pub(crate) struct Jit {}

impl Jit {
    pub fn new(_options: &Options) -> Self {
        Self {}
    }
}

#[derive(Default)]
pub(crate) struct ThreadState {}

#[derive(Default)]
pub(crate) struct MethodState {}

#[derive(Default)]
pub(crate) struct ClassState {}

/// A way into compiled code.
#[derive(Clone, Copy)]
pub(crate) enum Entry {}

/// A run of compiled frames that has called into Rust.
#[derive(Clone, Copy)]
pub(crate) enum CompiledFrames {}

impl CompiledFrames {
    pub fn visit_roots(self, _vm: &Vm, _thread: &Thread, _visit: &mut dyn FnMut(&mut Ref)) {
        match self {}
    }

    /// Newest first, with inlined methods as frames of their own.
    pub fn walk(self, _vm: &Vm, _thread: &Thread, _visit: &mut dyn FnMut(Frame) -> ControlFlow<()>) -> ControlFlow<()> {
        match self {}
    }
}

/// Asked on calls from Rust, and on a sample of the interpreter's. It must move no object. When code is installed,
/// `method.interpreted.divert_calls()` sends all the interpreter's calls here.
pub(crate) fn entry_for(_vm: &Vm, _method: MethodRef) -> Option<Entry> {
    None
}

pub(crate) fn call(_vm: &Vm, entry: Entry, _method: MethodRef, _arguments: &[u64]) -> JavaResult<u64> {
    match entry {}
}

/// Asked now and then at the header of an interpreted loop, whose frame is visible to the collector.
pub(crate) fn loop_entry(_vm: &Vm, _method: MethodRef, _header: Bci) -> Option<Entry> {
    None
}

/// Finishes a method in compiled code. `words` are its locals and operand stack, and `lock` is what it has locked if it
/// is synchronized.
pub(crate) fn enter_loop(_vm: &Vm, entry: Entry, _words: &[u64], _lock: Option<Ref>) -> JavaResult<u64> {
    match entry {}
}

/// A class or an array class has joined the hierarchy, and has no instance yet. It must move no object.
pub(crate) fn class_defined(_vm: &Vm, _class: ClassRef) {}
