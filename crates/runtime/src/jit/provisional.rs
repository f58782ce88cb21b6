//! Code that uses a class whose initialiser is still running.
//!
//! Only the thread that runs the initialiser may use the class so early, and compiled code makes no test. So such code
//! is invalidated if another thread gets a turn, or the initialiser fails. When the initialiser returns, the code is
//! retired, because the class's final fields can then be folded.

use std::cell::RefCell;
use std::rc::Rc;

use super::code::Code;
use crate::events::{Invalidation, Task};
use crate::{ClassRef, Vm};

#[derive(Default)]
pub(super) struct Provisional {
    /// The classes that the running compilation has been allowed to use early.
    requested: RefCell<Vec<ClassRef>>,
    code: RefCell<Vec<(ClassRef, Rc<Code>)>>,
}

impl Provisional {
    pub fn take_requested(&self) -> Vec<ClassRef> {
        self.requested.take()
    }

    pub fn depend(&self, code: &Rc<Code>, class: ClassRef) {
        self.code.borrow_mut().push((class, code.clone()));
    }

    pub fn forget(&self, is_dead: impl Fn(&Code) -> bool) {
        self.code.borrow_mut().retain(|(_, code)| !is_dead(code));
    }
}

/// No other thread can be inside a static method of a class that is being initialised.
fn is_confined(task: Task, class: ClassRef) -> bool {
    task.method.class == class && task.method.is_static() && class.is_being_initialised()
}

impl Vm {
    pub(super) fn may_use_early(&self, task: Task, class: ClassRef) -> bool {
        is_confined(task, class)
            || self.running_thread().is_some_and(|thread| class.is_being_initialised_by(thread.id()))
    }

    /// Whether the running compilation may use the class with no test.
    pub(super) fn request_use(&self, class: ClassRef) -> bool {
        if class.is_initialised() {
            return true;
        }
        let (is_allowed, mut requested) =
            (self.may_use_early(self.jit.queue.running(), class), self.jit.provisional.requested.borrow_mut());
        if is_allowed && !requested.contains(&class) {
            requested.push(class);
        }
        is_allowed
    }

    /// Follows the end of an initialiser, and the end of a thread's turn.
    pub(crate) fn review_provisional_code(&self) {
        for (class, code) in self.jit.provisional.code.take() {
            if class.is_initialised() {
                self.retire_code(&code);
            } else if self.may_use_early(code.task, class) {
                self.jit.provisional.depend(&code, class);
            } else {
                self.invalidate(&code, Invalidation::InitialiserStopped(class));
            }
        }
    }
}
