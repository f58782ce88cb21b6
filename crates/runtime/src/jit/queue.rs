//! The compilations that are waiting, and what becomes of one that has finished.
//!
//! One runs at a time. The Java thread chooses the next, so the choice sees the counters as they are then.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::mpsc;

use corosensei::stack::DefaultStack;
use cortado_codegen::{CompileError, InstallError, Target};
use cortado_ir::Symbols;

use super::answers::Answers;
use super::keys::{assumptions_of, new_container_in};
use super::policy::MAX_LOST_BETS;
use super::waiting::WaitingList;
use super::worker::{self, Job, Outcome, Output, Worker};
use crate::events::{Compilation, Failure, Invalidation, Task};
use crate::{ClassRef, Event, MethodRef, Tier, Vm, pattern};

/// On a busy machine each question costs the compiler thread a time slice. It then sits out this many compilations.
const FOREGROUND_TURNS: u32 = 64;

impl Task {
    pub(super) fn is_queued(&self) -> &Cell<bool> {
        let history = self.method.jit.history();
        if self.osr_bci.is_some() { &history.loop_queued } else { &history.call_queued }
    }
}

#[derive(Default)]
pub(super) struct Queue {
    waiting: RefCell<WaitingList>,
    running: Cell<Option<Task>>,
    /// None if compilations run on the Java thread.
    background: OnceCell<Option<mpsc::Sender<Job>>>,
    foreground: RefCell<Option<(Worker, DefaultStack)>>,
    /// How many more compilations run on the Java thread, because the compiler thread has had to wait for a core.
    foreground_turns: Cell<u32>,
    holding: Cell<bool>,
    held: RefCell<Option<Outcome>>,
}

impl Queue {
    pub fn running(&self) -> Task {
        self.running.get().expect("a compilation is running")
    }
}

pub(super) fn is_among(patterns: &[String], method: MethodRef) -> bool {
    patterns.iter().any(|wanted| pattern::matches(wanted, method.class.name, method.name))
}

impl Vm {
    fn target(&self) -> Target {
        let current_thread = self.current_thread_object.address();
        Target { barrier: self.barrier, current_thread, fails_guards: self.options.stress.deopt }
    }

    pub(super) fn request(&self, task: Task) {
        if !task.is_queued().replace(true) {
            self.jit.queue.waiting.borrow_mut().add(task);
            self.start_next();
        }
    }

    fn start_next(&self) {
        let queue = &self.jit.queue;
        while queue.running.get().is_none() {
            let Some(task) = queue.waiting.borrow_mut().take_most_urgent() else { return };
            queue.running.set(Some(task));
            let job = self.job_for(task);
            let spawn = || worker::spawn(self.target(), self.remote().clone()).ok();
            let background = queue.background.get_or_init(|| (!self.options.compile_synchronously).then(spawn)?);
            match (background, queue.foreground_turns.get()) {
                (Some(jobs), 0) => jobs.send(job).expect("the compiler thread outlives the VM"),
                (_, turns) => {
                    queue.foreground_turns.set(turns.saturating_sub(1));
                    self.keeping_still(|| self.finish(self.compile_in_foreground(job)));
                }
            }
        }
    }

    fn compile_in_foreground(&self, job: Job) -> Outcome {
        let foreground = &self.jit.queue.foreground;
        let new = || DefaultStack::new(worker::STACK_SIZE).map(|stack| (Worker::new(self.target()), stack));
        let (mut worker, mut stack) =
            foreground.take().map_or_else(new, Ok).map_err(|error| Failure::Install(error.to_string()))?;
        let outcome = worker.compile_here(job, self, &mut stack);
        foreground.replace(Some((worker, stack)));
        outcome
    }

    /// Whether a failure means a bug, or a limit that no test should reach.
    fn is_unforeseen(&self, task: Task, failure: &Failure) -> bool {
        match failure {
            Failure::Refused(_) | Failure::Stale(_) | Failure::BackEnd(CompileError::FrameTooLarge(_)) => false,
            Failure::CacheFull => self.options.faults.code_cache_size.is_none(),
            Failure::Panicked => !self.is_meant_to_panic(task),
            Failure::BackEnd(_) | Failure::Install(_) => true,
        }
    }

    fn is_meant_to_panic(&self, task: Task) -> bool {
        task.tier == Tier::Optimized && is_among(&self.options.faults.compiler_panics, task.method)
    }

    fn is_inspected(&self, method: MethodRef) -> bool {
        is_among(&self.options.inspect.methods, method)
    }

    fn job_for(&self, task @ Task { method, tier, osr_bci }: Task) -> Job {
        let mut symbols = Symbols::default();
        let mut disabled = self.options.disabled.clone();
        if method.jit.history().lost_bets.get() >= MAX_LOST_BETS {
            disabled.push("speculate".to_owned());
        }
        let inspect = &self.options.inspect;
        let is_inspected = self.is_inspected(method);
        let is_detailed = is_inspected && pattern::matches(&inspect.detailed, method.class.name, method.name);
        Job {
            method: Answers::new(self, &mut symbols).method(method),
            symbols,
            tier: if tier == Tier::Baseline {
                cortado_optimizer::Tier::Baseline
            } else {
                cortado_optimizer::Tier::Optimized
            },
            osr_bci,
            disabled: disabled.into(),
            keeps_remarks: is_inspected,
            listings: inspect.listings.filter(|_| is_detailed),
            keeps_steps: is_detailed && inspect.steps,
            panics: self.is_meant_to_panic(task),
        }
    }

    /// `starved` says that the compiler thread spent longer waiting for a core than working.
    pub(super) fn take_delivery(&self, outcome: Outcome, starved: bool) {
        if starved {
            self.jit.queue.foreground_turns.set(FOREGROUND_TURNS);
        }
        self.finish(outcome);
        self.start_next();
    }

    fn finish(&self, outcome: Outcome) {
        let queue = &self.jit.queue;
        if queue.holding.get() {
            queue.held.replace(Some(outcome));
            return;
        }
        let task = queue.running.take().expect("a compilation was running");
        task.is_queued().set(false);
        let used_early = self.jit.provisional.take_requested();
        if let Err(failure) = outcome.and_then(|output| self.accept(task, output, &used_early)) {
            debug_assert!(!self.is_unforeseen(task, &failure), "cannot compile {task}: {failure}");
            let state = &task.method.jit;
            match failure {
                Failure::Stale(_) => state.history().setbacks.update(|setbacks| setbacks + 1),
                // There may be room by the time that the method is hot again.
                Failure::CacheFull => state.set_back(task.method),
                _ => state.lower_ceiling(task.tier),
            }
            self.announce(Event::CompilationFailed(task, &failure));
        }
        self.free_constants(self.jit.constants.take());
    }

    /// The program has run on since the compiler asked its questions, so each assumption is checked again.
    fn accept(
        &self,
        task: Task,
        Output { code, inspection, time }: Output,
        used_early: &[ClassRef],
    ) -> Result<(), Failure> {
        let assumptions = assumptions_of(&inspection.graph);
        let refuted = assumptions.iter().find_map(|&assumption| self.refute(assumption));
        let relaid = new_container_in(&inspection.graph).map(Invalidation::LayoutChanged);
        let stopped = used_early.iter().copied().find(|&class| !self.may_use_early(task, class));
        if let Some(cause) = refuted.or(relaid).or(stopped.map(Invalidation::InitialiserStopped)) {
            return Err(Failure::Stale(cause.to_string()));
        }
        let size = code.size();
        let code = self.install(task, code).map_err(|error| match error {
            InstallError::Full => Failure::CacheFull,
            error => Failure::Install(error.to_string()),
        })?;
        assumptions.into_iter().for_each(|assumption| self.jit.hierarchy.depend(&code, assumption));
        used_early.iter().for_each(|&class| self.jit.provisional.depend(&code, class));
        let (entry, inspection) = (code.installed.entry(), self.is_inspected(task.method).then(|| inspection.into()));
        self.announce(Event::Compiled(&Compilation { task, time, code: entry..entry + size, inspection }));
        Ok(())
    }

    /// Waits until the compiler has nothing left to do, or has a result that is being held back.
    pub fn await_compiler(&self) {
        while self.jit.queue.running.get().is_some() && self.jit.queue.held.borrow().is_none() {
            self.suspend(Some(std::time::Instant::now() + std::time::Duration::from_millis(1)));
        }
    }

    /// Runs `work` as if the compiler were slow: what it finishes meanwhile arrives only afterwards.
    pub fn delaying_compiler<T>(&self, work: impl FnOnce() -> T) -> T {
        let queue = &self.jit.queue;
        queue.holding.set(true);
        let result = work();
        queue.holding.set(false);
        queue.held.take().into_iter().for_each(|outcome| self.take_delivery(outcome, false));
        result
    }
}
