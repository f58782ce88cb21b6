//! Gives Java threads their turns, round robin.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::Instant;

use corosensei::{Coroutine, CoroutineResult, Yielder};
use cortado_codegen::abi::Context;

use super::stack_memory::Blocks;
use super::thread::State;
use super::{Thread, ThreadRef};
use crate::{JavaResult, Obj, Vm};

/// Each takes at least three pages, with its page table.
const MOST_THREADS: usize = 250_000;

/// Why a VM stopped running Java code for good.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("the program exited with status {0}")]
    Exit(i32),
    #[error("{0}")]
    Fatal(String),
}

#[derive(Default)]
pub(crate) struct Scheduler {
    /// Every thread that has not finished, by id.
    threads: RefCell<BTreeMap<u64, ThreadRef>>,
    ready: RefCell<VecDeque<ThreadRef>>,
    deadlines: RefCell<BTreeSet<(Instant, u64)>>,
    /// The running thread, which `threads` keeps alive.
    running: Cell<Option<std::ptr::NonNull<Thread>>>,
    last_id: Cell<u64>,
    blocks: RefCell<Blocks>,
    /// The totals when a thread was last charged, once metering has begun.
    pub(super) metered: Cell<Option<super::Usage>>,
    blocking_calls: Cell<usize>,
    stopped: RefCell<Option<Stopped>>,
}

impl Vm {
    /// Runs `work` on a new Java thread, and gives every thread turns until it returns. All Java code runs this way.
    pub fn run<T: 'static>(&self, work: impl FnOnce(&Vm) -> T + 'static) -> Result<T, Stopped> {
        assert!(self.scheduler.running.get().is_none(), "`Vm::run` was called from a Java thread");
        let outcome = Rc::new(Cell::new(None));
        let result = outcome.clone();
        self.wake(&self.new_thread(None, move |vm| {
            vm.bootstrap();
            result.set(Some(work(vm)));
        }));
        loop {
            if let Some(stopped) = self.scheduler.stopped.borrow().clone() {
                return Err(stopped);
            }
            if let Some(result) = outcome.take() {
                return Ok(result);
            }
            self.serve_requests();
            let next_deadline = self.wake_overdue_threads();
            let next = self.scheduler.ready.borrow_mut().pop_front();
            match next {
                Some(thread) => self.give_turn(&thread),
                None => self.remote().idle(next_deadline),
            }
        }
    }

    /// Creates a thread that will run `body` once it is woken. Until then it costs next to nothing.
    pub fn new_thread(&self, stack_size: Option<usize>, body: impl FnOnce(&Vm) + 'static) -> ThreadRef {
        let id = self.scheduler.last_id.get() + 1;
        self.scheduler.last_id.set(id);
        let thread = Rc::new(Thread::new(id, stack_size.unwrap_or(self.options.stack_size), Box::new(body)));
        self.scheduler.threads.borrow_mut().insert(id, thread.clone());
        thread
    }

    /// Gives a new thread its stacks now, while a failure can still be an `OutOfMemoryError`. That ends the thread.
    pub fn provide_stacks(&self, thread: &Thread) -> JavaResult<()> {
        let problem = match self.scheduler.threads.borrow().len() {
            ..=MOST_THREADS => self.start_if_new(thread).err().map(|error| error.to_string()),
            _ => Some(format!("the limit is {MOST_THREADS} threads")),
        };
        let Some(problem) = problem else { return Ok(()) };
        self.retire(thread);
        Err(self.throw("java/lang/OutOfMemoryError", format!("unable to create native thread: {problem}")))
    }

    /// The running thread.
    #[inline(always)]
    pub fn thread(&self) -> &Thread {
        let running = self.scheduler.running.get().expect("Java code runs inside `Vm::run`");
        // SAFETY: the caller runs on that thread's stack, and a thread is dropped only after it has finished.
        unsafe { running.as_ref() }
    }

    pub(crate) fn running_thread(&self) -> Option<&Thread> {
        self.scheduler.running.get().is_some().then(|| self.thread())
    }

    pub fn current_thread(&self) -> ThreadRef {
        self.scheduler.threads.borrow()[&self.thread().id()].clone()
    }

    pub fn thread_by_id(&self, id: u64) -> Option<ThreadRef> {
        self.scheduler.threads.borrow().get(&id).cloned()
    }

    /// The threads that have not finished, oldest first.
    pub fn threads(&self) -> Vec<ThreadRef> {
        self.scheduler.threads.borrow().values().cloned().collect()
    }

    pub(crate) fn for_each_thread(&self, visit: impl FnMut(&ThreadRef)) {
        self.scheduler.threads.borrow().values().for_each(visit);
    }

    /// Gives `thread` its `java.lang.Thread`.
    pub fn set_thread_object(&self, thread: &Thread, object: Obj) {
        if self.context_if_running(thread).is_some() {
            self.current_thread_object.set(&self.barrier, object.raw());
        }
        thread.set_object(object);
    }

    pub(super) fn context_if_running(&self, thread: &Thread) -> Option<&Context> {
        (self.scheduler.running.get() == Some(thread.into())).then_some(&self.context)
    }

    /// Stops the current thread until it is woken or `deadline` passes. Callers check their condition in a loop.
    pub fn suspend(&self, deadline: Option<Instant>) {
        let thread = self.thread();
        thread.state.set(State::Suspended { deadline });
        self.scheduler.deadlines.borrow_mut().extend(deadline.map(|deadline| (deadline, thread.id())));
        self.leave_thread();
    }

    /// Queues `thread` for a turn, if it is suspended.
    pub fn wake(&self, thread: &ThreadRef) {
        let State::Suspended { deadline } = thread.state.get() else { return };
        if let Some(deadline) = deadline {
            self.scheduler.deadlines.borrow_mut().remove(&(deadline, thread.id()));
        }
        thread.state.set(State::Runnable);
        self.scheduler.ready.borrow_mut().push_back(thread.clone());
        if self.scheduler.running.get().is_some() {
            self.remote().arm_timer();
        }
    }

    pub(crate) fn wake_by_id(&self, id: u64) {
        self.thread_by_id(id).inspect(|thread| self.wake(thread));
    }

    /// Ends the current thread's turn.
    pub fn yield_now(&self) {
        self.leave_thread();
    }

    /// Serves other OS threads' requests, and lets other Java threads run if it is their turn.
    #[inline]
    pub fn safepoint(&self) {
        if self.context.stack_limit.load(Ordering::Relaxed) == Context::SAFEPOINT {
            let slice_over = self.serve_requests();
            self.publish_stack_limits();
            if slice_over {
                self.yield_now();
            }
        }
    }

    /// Makes a system call that may block, on another OS thread if any Java thread could run meanwhile.
    pub fn blocking<T: Send + 'static>(&self, call: impl FnOnce() -> T + Send + 'static) -> T {
        if self.is_alone() { call() } else { self.in_background(call) }
    }

    /// Whether no other Java thread can run until this one, or a signal, wakes it.
    pub fn is_alone(&self) -> bool {
        !self.others_want_turns() && self.scheduler.blocking_calls.get() == 0
    }

    /// Makes a call on another OS thread. However long it takes, the VM goes on serving threads and signals.
    pub fn in_background<T: Send + 'static>(&self, call: impl FnOnce() -> T + Send + 'static) -> T {
        let calls = &self.scheduler.blocking_calls;
        let (id, remote) = (self.thread().id(), self.remote().clone());
        let (sender, receiver) = mpsc::channel();
        let helper = std::thread::Builder::new().name("cortado-blocking".into()).spawn(move || {
            drop(sender.send(call()));
            remote.post(move |vm| vm.wake_by_id(id));
        });
        if let Err(error) = helper {
            self.abort(format!("cannot start a thread for a blocking call: {error}"));
        }
        calls.set(calls.get() + 1);
        loop {
            self.suspend(None);
            if let Ok(result) = receiver.try_recv() {
                calls.set(calls.get() - 1);
                return result;
            }
        }
    }

    /// Stops every thread at once, as `Runtime.halt` does.
    pub fn halt(&self, status: i32) -> ! {
        self.stop(Stopped::Exit(status))
    }

    /// Stops every thread because of a failure that cannot be a Java exception.
    pub fn abort(&self, message: impl Into<String>) -> ! {
        self.stop(Stopped::Fatal(message.into()))
    }

    fn stop(&self, reason: Stopped) -> ! {
        self.scheduler.stopped.replace(Some(reason));
        self.must_keep_still.set(false);
        loop {
            self.suspend(None);
        }
    }

    fn leave_thread(&self) {
        self.check_may_move();
        // SAFETY: the yielder lives at the base of the stack that we are running on.
        unsafe { (*self.thread().yielder.get()).suspend(()) }
    }

    fn others_want_turns(&self) -> bool {
        let scheduler = &self.scheduler;
        !scheduler.ready.borrow().is_empty()
            || !scheduler.deadlines.borrow().is_empty()
            || self.monitors.any_contended()
    }

    /// Returns whether the running thread's time slice is over.
    fn serve_requests(&self) -> bool {
        if !self.remote().wants_attention() {
            return false;
        }
        let (tasks, slice_over) = self.remote().take_requests();
        self.keeping_still(|| tasks.into_iter().for_each(|task| task(self)));
        slice_over
    }

    /// Returns the earliest deadline still to come.
    fn wake_overdue_threads(&self) -> Option<Instant> {
        loop {
            let (deadline, id) = *self.scheduler.deadlines.borrow().first()?;
            if deadline > Instant::now() {
                return Some(deadline);
            }
            self.wake(&self.thread_by_id(id).expect("a suspended thread has not finished"));
        }
    }

    fn give_turn(&self, thread: &ThreadRef) {
        if let Err(error) = self.start_if_new(thread) {
            self.scheduler.stopped.replace(Some(Stopped::Fatal(format!("cannot map a thread's stack: {error}"))));
            return;
        }
        self.scheduler.running.set(Some(thread.as_ref().into()));
        self.current_thread_object.set(&self.barrier, thread.object().map(|object| object.raw()).unwrap_or_default());
        self.publish_stack_limits();
        thread.locks.publish(&self.context);
        thread.locks.set_held(false);
        if self.others_want_turns() {
            self.remote().arm_timer();
        }

        let outcome = thread.coroutine.borrow_mut().as_mut().expect("the thread has started").resume(());

        thread.locks.catch_up(&self.context);
        self.charge(thread);
        self.scheduler.running.set(None);
        self.end_early_use();
        match outcome {
            CoroutineResult::Yield(()) => thread.locks.set_held(true),
            CoroutineResult::Return(()) => self.retire(thread),
        }
        self.settle_contended_locks(thread);
        if thread.state.get() == State::Runnable {
            self.wake_overdue_threads();
            self.scheduler.ready.borrow_mut().push_back(thread.clone());
        }
    }

    fn start_if_new(&self, thread: &Thread) -> std::io::Result<()> {
        let Some(body) = thread.body.take() else { return Ok(()) };
        let vm = std::ptr::from_ref(self);
        let block = thread.stacks.place(&mut self.scheduler.blocks.borrow_mut())?;
        let coroutine = Coroutine::with_stack(block, move |yielder: &Yielder<(), ()>, ()| {
            // SAFETY: only `Vm::run` resumes this coroutine, and a VM never moves.
            let vm = unsafe { &*vm };
            vm.thread().yielder.set(yielder);
            body(vm);
        });
        thread.coroutine.replace(Some(coroutine));
        Ok(())
    }

    fn retire(&self, thread: &Thread) {
        thread.state.set(State::Finished);
        thread.activations.forget();
        if let Some(coroutine) = thread.coroutine.take() {
            self.scheduler.blocks.borrow_mut().give_back(coroutine.into_stack());
        }
        self.scheduler.threads.borrow_mut().remove(&thread.id());
    }

    /// Frees the stacks of the threads that never finished.
    pub(crate) fn abandon_threads(&self) {
        for thread in self.threads() {
            if let Some(coroutine) = thread.coroutine.borrow_mut().as_mut() {
                // SAFETY: Rust cannot unwind through compiled Java frames, so the stack is given up without running
                // destructors. Nothing outside it points into it.
                unsafe { coroutine.force_reset() };
            }
            self.retire(&thread);
        }
    }
}
