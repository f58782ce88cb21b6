//! All the state of one VM.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::marker::PhantomPinned;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use cortado_codegen::abi::Context;
use cortado_heap::{Barrier, Config, CreateError, Heap, Ref, RootSlot};

use crate::classes::Classes;
use crate::events::Listeners;
use crate::exceptions::Exceptions;
use crate::interpreter::Interpreter;
use crate::perm::Arena;
use crate::threads::{Monitors, Remote, Scheduler};
use crate::values::Handles;
use crate::watch::Watch;
use crate::{Library, Options, jit};

/// A Java virtual machine. It belongs to one OS thread, and a process may have several.
///
/// Machine code and other OS threads hold its address, so it is pinned. No class, method or field of it may be used after
/// it is dropped.
pub struct Vm {
    pub(crate) context: Context,
    /// The running thread's interpreted frames must start below this address.
    pub(crate) slots_limit: Cell<usize>,
    pub(crate) barrier: Barrier,
    /// Holds the running thread's `java.lang.Thread`, where compiled code can load it.
    pub(crate) current_thread_object: RootSlot,
    /// See [`Vm::keeping_still`].
    pub(crate) must_keep_still: Cell<bool>,
    pub options: Options,
    // Fields drop in this order: the compiler stops before what it looks at goes, and the memory goes last.
    pub(crate) jit: jit::Jit,
    pub(crate) library: Box<dyn Library>,
    pub(crate) scheduler: Scheduler,
    pub(crate) monitors: Monitors,
    pub(crate) interpreter: Interpreter,
    pub(crate) exceptions: Exceptions,
    pub(crate) listeners: Listeners,
    pub(crate) watch: OnceCell<Watch>,
    pub(crate) classes: Classes,
    pub(crate) handles: Rc<Handles>,
    remote: OnceCell<Remote>,
    pub(crate) arena: Arena,
    pub(crate) heap: RefCell<Heap>,
    _pinned: PhantomPinned,
}

impl Vm {
    /// Creates a VM. It loads its first classes in [`Vm::run`].
    pub fn new(options: Options, library: Box<dyn Library>) -> Result<Pin<Box<Vm>>, CreateError> {
        let (mut heap, buffer) = Heap::new(&heap_config(&options))?;
        let context = Context::default();
        context.allocation_top.set(buffer.top);
        context.allocation_end.set(buffer.end);
        let arena = Arena::default();
        let vm = Box::pin(Vm {
            context,
            slots_limit: Cell::new(0),
            barrier: heap.barrier(),
            current_thread_object: heap.new_root(Ref::NULL).expect("a new heap has room for a root"),
            must_keep_still: Cell::new(false),
            jit: jit::Jit::new(&options),
            options,
            library,
            scheduler: Scheduler::default(),
            monitors: Monitors::default(),
            interpreter: Interpreter::default(),
            exceptions: Exceptions::default(),
            listeners: Listeners::default(),
            watch: OnceCell::new(),
            classes: Classes::new(&arena),
            handles: Rc::default(),
            remote: OnceCell::new(),
            arena,
            heap: RefCell::new(heap),
            _pinned: PhantomPinned,
        });
        // SAFETY: the VM is pinned, and `drop` closes the remote.
        vm.remote.get_or_init(|| unsafe { Remote::new(&vm.context) });
        Ok(vm)
    }

    /// The library that the VM was created with.
    ///
    /// # Panics
    /// If that is not an `L`.
    pub fn library<L: Library>(&self) -> &L {
        (&*self.library as &dyn Any).downcast_ref().expect("the VM's own library")
    }

    pub fn remote(&self) -> &Remote {
        self.remote.get().expect("set on creation")
    }

    #[inline]
    pub(crate) fn safepoint_requested(&self) -> bool {
        self.context.stack_limit.load(Ordering::Relaxed) == Context::SAFEPOINT
    }
}

fn heap_config(options: &Options) -> Config {
    let default = Config::default();
    Config {
        max_size: options.max_heap.unwrap_or(default.max_size),
        initial_size: options.initial_heap.unwrap_or(default.initial_size),
        deduplicate_strings: !options.disabled.iter().any(|name| name == Options::STRING_DEDUPLICATION),
        stress_seed: options.stress.gc.then_some(options.stress.seed),
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        self.remote().close();
        self.abandon_threads();
    }
}
