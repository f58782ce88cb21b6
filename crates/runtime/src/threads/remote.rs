//! How other OS threads (the compiler, the timer, blocking calls) get the Java thread's attention.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cortado_codegen::abi::Context;

use crate::Vm;

/// How long a Java thread runs before another gets a turn.
const TIME_SLICE: Duration = Duration::from_millis(2);

type Task = Box<dyn FnOnce(&Vm) + Send>;

/// A handle on a VM that any OS thread may hold, for any length of time.
#[derive(Clone)]
pub struct Remote(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    posted: Condvar,
    timer_changed: Condvar,
    attention: AtomicBool,
}

struct State {
    /// The address of the VM's context, until the VM is dropped.
    context: Option<usize>,
    tasks: VecDeque<Task>,
    slice_over: bool,
    timer_started: bool,
    timer_armed: bool,
}

impl Remote {
    /// # Safety
    /// `context` must stay where it is until [`Remote::close`] is called.
    pub(crate) unsafe fn new(context: &Context) -> Self {
        let state = State {
            context: Some(std::ptr::from_ref(context).expose_provenance()),
            tasks: VecDeque::new(),
            slice_over: false,
            timer_started: false,
            timer_armed: false,
        };
        Self(Arc::new(Shared {
            state: Mutex::new(state),
            posted: Condvar::new(),
            timer_changed: Condvar::new(),
            attention: AtomicBool::new(false),
        }))
    }

    /// Runs `task` on the Java thread at its next safepoint, or drops it if the VM is gone. No Java thread need be
    /// running then, so the task may wake and start threads but must not allocate objects or run Java code.
    pub fn post(&self, task: impl FnOnce(&Vm) + Send + 'static) {
        let mut state = self.state();
        if state.context.is_some() {
            state.tasks.push_back(Box::new(task));
            self.request_safepoint(&state);
            self.0.posted.notify_one();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn request_safepoint(&self, state: &State) {
        if let Some(address) = state.context {
            self.0.attention.store(true, Ordering::SeqCst);
            let context = std::ptr::with_exposed_provenance::<Context>(address);
            // SAFETY: `close` takes the lock that we hold before the context goes away, and the field is atomic.
            unsafe { (*context).stack_limit.store(usize::MAX, Ordering::SeqCst) };
        }
    }

    #[inline]
    pub(super) fn wants_attention(&self) -> bool {
        self.0.attention.load(Ordering::SeqCst)
    }

    /// Takes the posted tasks, and tells whether the running thread's time slice has ended.
    pub(super) fn take_requests(&self) -> (VecDeque<Task>, bool) {
        let mut state = self.state();
        self.0.attention.store(false, Ordering::SeqCst);
        (std::mem::take(&mut state.tasks), std::mem::take(&mut state.slice_over))
    }

    /// Sleeps until a task is posted or `deadline` passes.
    pub(super) fn idle(&self, deadline: Option<Instant>) {
        let mut state = self.state();
        state.timer_armed = false;
        if state.tasks.is_empty() {
            match deadline {
                Some(deadline) => {
                    drop(self.0.posted.wait_timeout(state, deadline.saturating_duration_since(Instant::now())));
                }
                None => drop(self.0.posted.wait(state)),
            }
        }
    }

    /// Ends the time slice soon. The timer thread exists only once two Java threads have competed.
    pub(super) fn arm_timer(&self) {
        let mut state = self.state();
        if !std::mem::replace(&mut state.timer_armed, true) {
            self.0.timer_changed.notify_one();
        }
        if !state.timer_started {
            let remote = self.clone();
            let timer = std::thread::Builder::new().name("cortado-timer".into()).spawn(move || remote.run_timer());
            state.timer_started = timer.is_ok();
        }
    }

    fn run_timer(&self) {
        loop {
            let waiting = |state: &mut State| state.context.is_some() && !state.timer_armed;
            let state = self.0.timer_changed.wait_while(self.state(), waiting).unwrap_or_else(PoisonError::into_inner);
            if state.context.is_none() {
                return;
            }
            drop(state);
            std::thread::sleep(TIME_SLICE);
            let mut state = self.state();
            if std::mem::take(&mut state.timer_armed) {
                state.slice_over = true;
                self.request_safepoint(&state);
            }
        }
    }

    pub(crate) fn close(&self) {
        let mut state = self.state();
        state.context = None;
        let unanswered = std::mem::take(&mut state.tasks);
        drop(state);
        drop(unanswered);
        self.0.timer_changed.notify_one();
    }
}
