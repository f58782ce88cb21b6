//! The list through which collections and stack traces find a thread's Java frames, whatever tier runs them.
//!
//! Each link lies on the thread's machine stack, in the Rust function that its frames have called.

use std::any::Any;
use std::cell::{self, RefCell};
use std::ops::ControlFlow;
use std::ptr::NonNull;

use cortado_heap::Ref;

use crate::Vm;
use crate::classes::Frame;

/// A run of Java frames that has called into Rust.
pub(crate) trait Activation: Any {
    /// Newest first, with inlined methods as frames of their own.
    fn walk(&self, vm: &Vm, visit: &mut dyn FnMut(Frame) -> ControlFlow<()>) -> ControlFlow<()>;

    fn visit_roots(&self, vm: &Vm, visit: &mut dyn FnMut(&mut Ref));
}

struct Link {
    activation: NonNull<dyn Activation>,
    older: Option<NonNull<Link>>,
}

#[derive(Default)]
pub(crate) struct Activations(RefCell<Option<NonNull<Link>>>);

/// While this exists, no activation of the thread can end.
pub(crate) struct Lent<'a>(cell::Ref<'a, Option<NonNull<Link>>>);

impl Activations {
    pub fn lend(&self) -> Lent<'_> {
        Lent(self.0.borrow())
    }

    /// For a thread whose stack is about to be given up.
    pub(super) fn forget(&self) {
        self.0.take();
    }
}

impl Lent<'_> {
    /// Newest first.
    pub fn iter(&self) -> impl Iterator<Item = &dyn Activation> {
        // SAFETY: a link leaves the list before it or its activation goes, which the borrow holds up.
        let follow = |link: Option<NonNull<Link>>| link.map(|link| unsafe { link.as_ref() });
        // SAFETY: likewise.
        std::iter::successors(follow(*self.0), move |link| follow(link.older))
            .map(|link| unsafe { link.activation.as_ref() })
    }
}

/// Lets a result be made where the caller wants it. A copy, so soon after it was stored, would stall the processor.
struct UnlinkOnDrop<'a>(&'a Activations, &'a Link);

impl Drop for UnlinkOnDrop<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.0.0.borrow_mut() = self.1.older;
    }
}

impl Vm {
    /// Runs `work` with `activation` on the current thread's list.
    #[inline(always)]
    pub(crate) fn with_activation<T>(&self, activation: &dyn Activation, work: impl FnOnce() -> T) -> T {
        let activations = &self.thread().activations;
        let link = Link { activation: activation.into(), older: *activations.0.borrow() };
        *activations.0.borrow_mut() = Some(NonNull::from(&link));
        let _unlink = UnlinkOnDrop(activations, &link);
        work()
    }
}
