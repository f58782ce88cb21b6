//! One compilation from bytecode to machine code, and the thread that runs them in the background.

use std::cell::Cell;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;
use cortado_codegen::{CompileError, Compiler, Listings, MachineCode, Target};
use cortado_ir::{Graph, MethodId, Symbols};
use cortado_optimizer::Request;

use super::answers::{Line, VmGone};
use crate::Vm;
use crate::events::{Failure, Inspection, Step};
use crate::threads::Remote;

/// Passes recurse over graphs.
pub(super) const STACK_SIZE: usize = 32 << 20;
/// With a core to itself, the thread takes far less than this to wake for all the answers of a compilation.
const LATE: Duration = Duration::from_millis(1);

/// A compilation that makes this many bytes of code needs megabytes, which are given back when it ends.
const LARGE_CODE: usize = 8 << 10;

/// All that a compilation starts from. It holds no address of an object, and can go to another thread.
pub(super) struct Job {
    pub symbols: Symbols,
    pub method: MethodId,
    pub tier: cortado_optimizer::Tier,
    pub osr_bci: Option<u32>,
    pub disabled: Arc<[String]>,
    pub keeps_remarks: bool,
    pub listings: Option<Listings>,
    pub keeps_steps: bool,
    pub panics: bool,
}

pub(super) struct Output {
    pub code: MachineCode,
    pub inspection: Inspection,
    pub time: Duration,
}

pub(super) type Outcome = Result<Output, Failure>;

pub(super) struct Worker {
    target: Target,
    compiler: Result<Compiler, CompileError>,
}

impl Worker {
    pub fn new(target: Target) -> Self {
        Self { target, compiler: Compiler::new(target) }
    }

    /// Compiles on the Java thread, but not on its stack, which may be all but used up.
    pub fn compile_here(&mut self, job: Job, vm: &Vm, stack: &mut DefaultStack) -> Outcome {
        let outcome = corosensei::on_stack(stack, || self.contain_panics(job, &Line::Direct(vm)));
        outcome.expect("the VM is here")
    }

    /// `None` if the VM has been dropped.
    fn contain_panics(&mut self, job: Job, line: &Line<'_>) -> Option<Outcome> {
        match panic::catch_unwind(AssertUnwindSafe(|| self.compile(job, line))) {
            Ok(outcome) => Some(outcome),
            Err(cause) if cause.is::<VmGone>() => None,
            Err(_) => {
                *self = Self::new(self.target);
                Some(Err(Failure::Panicked))
            }
        }
    }

    fn compile(&mut self, job: Job, line: &Line<'_>) -> Outcome {
        let start = Instant::now();
        let Job { symbols, method, tier, osr_bci, .. } = job;
        let request = Request { method, tier, osr_bci, disabled: &job.disabled, remarks: job.keeps_remarks };
        let mut steps = Vec::new();
        let mut keep_step = |name, graph: &Graph, time| steps.push(Step { name, graph: graph.clone(), time });
        let graph = cortado_optimizer::compile(line, symbols, request, job.keeps_steps.then_some(&mut keep_step))?;
        assert!(!job.panics, "the options ask for a panic");
        let compiler = self.compiler.as_mut().map_err(|error| error.clone())?;
        let (code, dumps) = compiler.compile(&graph, job.listings)?;
        Ok(Output { code, inspection: Inspection { graph, dumps, steps }, time: start.elapsed() })
    }
}

/// Starts the thread, which ends when the sender is dropped. Each outcome goes to the Java thread.
pub(super) fn spawn(target: Target, remote: Remote) -> io::Result<mpsc::Sender<Job>> {
    let (sender, jobs) = mpsc::channel();
    let serve = move || {
        let mut worker = Worker::new(target);
        let mut late_in_a_row = 0u32;
        for job in jobs {
            let (start, wake_up_time) = (Instant::now(), Cell::default());
            let line = Line::Remote { remote: &remote, wake_up_time: &wake_up_time };
            let Some(outcome) = worker.contain_panics(job, &line) else { return };
            let is_late = wake_up_time.get() > LATE.max(start.elapsed() / 3);
            late_in_a_row = if is_late { late_in_a_row + 1 } else { 0 };
            let is_large = outcome.as_ref().is_ok_and(|output| output.code.size() > LARGE_CODE);
            remote.post(move |vm| vm.take_delivery(outcome, late_in_a_row > 1));
            if is_large {
                worker = Worker::new(target);
                release_free_memory();
            }
        }
    };
    std::thread::Builder::new().name("cortado-compiler".into()).stack_size(STACK_SIZE).spawn(serve)?;
    Ok(sender)
}

fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only memory that has been freed.
    unsafe {
        libc::malloc_trim(0)
    };
}
