//! The Java frames of a thread, whatever tier runs them.

use std::ops::ControlFlow;

use cortado_classfile::Bci;

use crate::classes::Frame;
use crate::threads::Thread;
use crate::{MethodRef, Thrown, Vm};

impl Vm {
    /// Shows `visit` the frames of `thread`, newest first, until it breaks. It must not allocate or run Java code.
    pub fn walk_stack(&self, thread: &Thread, mut visit: impl FnMut(Frame) -> ControlFlow<()>) {
        let mut newer: Option<MethodRef> = None;
        let mut visit = |frame: Frame| {
            let is_twin = |newer: MethodRef| {
                frame.method.native.is_some()
                    && newer.native.is_none()
                    && (newer.class, newer.index) == (frame.method.class, frame.method.index)
            };
            if newer.replace(frame.method).is_some_and(is_twin) { ControlFlow::Continue(()) } else { visit(frame) }
        };
        let _ = thread.activations.lend().iter().try_for_each(|activation| activation.walk(self, &mut visit));
    }

    /// The newest frames of `thread`, newest first.
    pub fn stack_trace(&self, thread: &Thread, limit: usize) -> Vec<Frame> {
        let mut frames = Vec::new();
        self.walk_stack(thread, |frame| {
            if frames.len() == limit {
                return ControlFlow::Break(());
            }
            frames.push(frame);
            ControlFlow::Continue(())
        });
        frames
    }

    /// The handler in `method` for an exception that comes out of the instruction at `bci`. If the class that a handler
    /// catches cannot be resolved, that error takes the exception's place.
    pub(crate) fn find_handler(&self, method: MethodRef, bci: Bci, thrown: &mut Thrown) -> Option<Bci> {
        method.profile.note_exception(bci);
        let mut at = bci;
        for handler in method.code()?.handlers() {
            if !handler.covers(at) {
                continue;
            }
            match handler.catch_type.map(|index| self.resolve_class(method.class, index)) {
                Some(Ok(class)) if !thrown.0.is_instance_of(class) => {}
                Some(Err(error)) => (*thrown, at) = (error, handler.target),
                _ => return Some(handler.target),
            }
        }
        None
    }
}
