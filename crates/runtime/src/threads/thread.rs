//! One Java thread.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use corosensei::{Coroutine, Yielder};
use cortado_heap::Ref;

use super::activations::Activations;
use super::lock_stack::LockStack;
use super::stack_memory::Block;
use super::stacks::Stacks;
use crate::{LoaderRef, Obj, Vm};

pub type ThreadRef = Rc<Thread>;

pub(super) type Body = Box<dyn FnOnce(&Vm)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Running, or queued to run.
    Runnable,
    Suspended {
        deadline: Option<Instant>,
    },
    Finished,
}

pub struct Thread {
    id: u64,
    object: RefCell<Option<Obj>>,
    library_state: OnceCell<Box<dyn Any>>,
    pub(super) state: Cell<State>,
    /// What the thread will run. It may have no stacks until its first turn.
    pub(super) body: Cell<Option<Body>>,
    pub(super) coroutine: RefCell<Option<Coroutine<(), (), (), Block>>>,
    pub(super) yielder: Cell<*const Yielder<(), ()>>,
    pub(super) locks: LockStack,
    pub(super) usage: Cell<super::Usage>,
    /// Whether it has touched a part of a mapped file that is not there, and has yet to be told.
    pub(super) has_faulted: Cell<bool>,
    pub(crate) stacks: Stacks,
    pub(crate) activations: Activations,
    pub(crate) exceptions_being_built: Cell<u32>,
    /// The classes whose supertypes it is loading.
    pub(crate) classes_being_defined: RefCell<Vec<(LoaderRef, String)>>,
}

impl Thread {
    pub(super) fn new(id: u64, stack_size: usize, body: Body) -> Self {
        Self {
            id,
            object: RefCell::new(None),
            library_state: OnceCell::new(),
            state: Cell::new(State::Suspended { deadline: None }),
            body: Cell::new(Some(body)),
            coroutine: RefCell::new(None),
            yielder: Cell::new(std::ptr::null()),
            locks: LockStack::default(),
            usage: Cell::default(),
            has_faulted: Cell::new(false),
            stacks: Stacks::new(stack_size),
            activations: Activations::default(),
            exceptions_being_built: Cell::new(0),
            classes_being_defined: RefCell::default(),
        }
    }

    /// Unique within the VM, and never zero.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The thread's `java.lang.Thread`.
    pub fn object(&self) -> Option<Obj> {
        self.object.borrow().clone()
    }

    pub(super) fn set_object(&self, object: Obj) {
        self.object.replace(Some(object));
    }

    /// Whatever the class library keeps per thread. It must always ask for the same type.
    pub fn library_state<T: Default + 'static>(&self) -> &T {
        self.library_state.get_or_init(|| Box::new(T::default())).downcast_ref().expect("one type of thread state")
    }

    pub(crate) fn visit_roots(&self, vm: &Vm, visit: &mut dyn FnMut(&mut Ref)) {
        self.locks.visit_roots(vm.context_if_running(self), visit);
        self.activations.lend().iter().for_each(|activation| activation.visit_roots(vm, visit));
    }
}
