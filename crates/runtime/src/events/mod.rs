//! What the VM tells whoever is watching. Logs, statistics, dumps and reports are all made from these.

mod compilation;

use std::cell::RefCell;

use cortado_heap::Report;

pub use compilation::{
    Compilation, Deoptimization, DeoptimizationCause, Failure, Inspection, Invalidation, Step, Task,
};

use crate::{ClassRef, Vm};

#[derive(Clone, Copy)]
pub enum Event<'a> {
    ClassLoaded(ClassRef),
    Collected(&'a Report),
    /// An allocation has failed even after a full collection, and the error is about to be thrown.
    OutOfMemory,
    Compiled(&'a Compilation),
    CompilationFailed(Task, &'a Failure),
    /// Code has lost an assumption. Each frame that was in it gets an event of its own when it is deoptimised.
    Invalidated(Task, Invalidation),
    Deoptimized(&'a Deoptimization),
}

type Listener = Box<dyn Fn(&Vm, Event<'_>)>;

#[derive(Default)]
pub(crate) struct Listeners(RefCell<Vec<Listener>>);

impl Vm {
    /// Calls `listener` on the Java thread for each event from now on. It may look at classes and objects, but must not
    /// allocate or run Java code.
    pub fn listen(&self, listener: impl Fn(&Vm, Event<'_>) + 'static) {
        self.listeners.0.borrow_mut().push(Box::new(listener));
    }

    pub(crate) fn announce(&self, event: Event<'_>) {
        self.listeners.0.borrow().iter().for_each(|listener| listener(self, event));
    }
}
