//! Compiled frames as the rest of the runtime sees them: walked for roots and for stack traces.

use std::any::Any;
use std::ops::ControlFlow;
use std::rc::Rc;

use cortado_codegen::abi::FramePointer;
use cortado_codegen::metadata::{self, Site, Slot};
use cortado_heap::Ref;

use super::code::Code;
use super::keys::method_of;
use crate::Vm;
use crate::classes::Frame;
use crate::threads::{Activation, Thread};

/// The compiled frames between a call out of compiled code and the call that led into it.
#[derive(Clone, Copy)]
pub(super) struct CompiledFrames {
    /// The frame that the newest of them called. It is on its stack for as long as this value is in use.
    callee: FramePointer,
}

/// A compiled frame, stopped at a site.
pub(super) struct Stop {
    pub code: Rc<Code>,
    site: usize,
    frame: FramePointer,
}

impl CompiledFrames {
    /// # Safety
    /// `callee` is the frame of a stub or of compiled code, and stays on its stack while the result is in use.
    #[inline]
    pub(super) unsafe fn above(callee: FramePointer) -> Self {
        Self { callee }
    }

    #[inline]
    pub(super) fn callee(self) -> FramePointer {
        self.callee
    }

    /// None if there are no frames, because Rust made the call.
    #[inline]
    pub(super) fn newest(self, vm: &Vm) -> Option<Stop> {
        // SAFETY: the callee is on its stack.
        let (address, frame) = unsafe { (self.callee.return_address(), self.callee.caller()) };
        vm.jit.code.site_at(address).map(|(code, site)| Stop { code, site, frame })
    }

    fn stops(self, vm: &Vm) -> impl Iterator<Item = Stop> {
        std::iter::successors(self.newest(vm), |stop| stop.callers().newest(vm))
    }
}

impl Activation for CompiledFrames {
    fn walk(&self, vm: &Vm, visit: &mut dyn FnMut(Frame) -> ControlFlow<()>) -> ControlFlow<()> {
        self.stops(vm).try_for_each(|stop| stop.java_frames().try_for_each(&mut *visit))
    }

    fn visit_roots(&self, vm: &Vm, visit: &mut dyn FnMut(&mut Ref)) {
        for stop in self.stops(vm) {
            for &slot in &stop.site().references {
                // SAFETY: the frame is stopped, and the low half of the slot is a reference.
                visit(unsafe { &mut *stop.code.metadata.slot_address(stop.frame, slot).cast() });
            }
        }
    }
}

impl Stop {
    #[inline]
    pub fn site(&self) -> &Site {
        &self.code.metadata.sites[self.site]
    }

    /// The interpreter frames that this one stands for, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = &metadata::Frame> {
        self.code.metadata.frames(self.site())
    }

    pub fn java_frames(&self) -> impl Iterator<Item = Frame> {
        self.frames().map(|frame| Frame { method: method_of(frame.method), bci: frame.bci })
    }

    /// What is left once this frame is popped.
    #[inline]
    pub fn callers(&self) -> CompiledFrames {
        CompiledFrames { callee: self.frame }
    }

    pub fn read(&self, slot: Slot) -> u64 {
        // SAFETY: the frame is on its stack, and the slot is one of its own.
        unsafe { self.code.metadata.slot_address(self.frame, slot).read() }
    }
}

impl Vm {
    /// Runs `work`, which may collect, switch threads or call Java code, with `frames` on record.
    #[inline(always)]
    pub(super) fn with_compiled<T>(&self, frames: CompiledFrames, work: impl FnOnce() -> T) -> T {
        self.with_activation(&frames, work)
    }

    pub(super) fn compiled_frames(&self, thread: &Thread) -> Vec<Stop> {
        let activations = thread.activations.lend();
        let compiled =
            activations.iter().filter_map(|activation| (activation as &dyn Any).downcast_ref::<CompiledFrames>());
        compiled.flat_map(|frames| frames.stops(self)).collect()
    }
}
