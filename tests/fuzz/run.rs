//! Runs a program in a forked child, so that a crash or a hang is one more way to differ.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::ExitStatus;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cortado_library::sources::{Program, Target};
use cortado_library::{Jvm, Settings};
use cortado_optimizer::Bailout;
use cortado_runtime::events::Failure;
use cortado_runtime::threads::Remote;
use cortado_runtime::{Event, Options, Tier};
use rustix::time::{ClockId, clock_gettime};

/// Processor time, so that a busy machine causes no false alarm.
const MAX_SECONDS: u64 = if cfg!(debug_assertions) { 30 } else { 5 };
/// For a run that is stuck without spinning.
const MAX_WALL_SECONDS: u32 = 120;

/// The exit code of a run that was stopped at its time limit.
pub const TIME_IS_UP: i32 = 124;

const PAUSE: Duration = Duration::from_micros(600);
const MAX_PAUSES: u32 = 60;

/// What is done to these when they are inlined is the same in every program, and is not counted.
const HASHING_METHODS: [&str; 4] = ["Main.note", "Main.glance", "Main.stir", "Main.some"];

#[derive(Clone, Debug, PartialEq)]
pub struct Behaviour {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Behaviour {
    pub fn describe(&self) -> String {
        let ending = match self.status.signal() {
            Some(libc::SIGXCPU | libc::SIGALRM) => "it ran out of time".into(),
            _ => self.status.to_string(),
        };
        let lines = self.stdout.lines().chain(self.stderr.lines().filter(|line| !line.is_empty()).take(6));
        lines.chain([ending.as_str()]).map(|line| format!("      {line}\n")).collect()
    }
}

/// What the JIT did in a run.
#[derive(Default, serde::Deserialize, serde::Serialize)]
pub struct Coverage {
    /// Whether `Main.test` got optimized code.
    pub was_optimized: bool,
    /// The passes that acted on it.
    pub passes: BTreeSet<String>,
    /// Its compilations by on-stack replacement, its deoptimisations and the like.
    pub events: BTreeSet<String>,
}

impl Coverage {
    fn record(&mut self, event: Event<'_>) {
        match event {
            Event::Compiled(compilation) if let Some(inspection) = &compilation.inspection => {
                self.was_optimized |= compilation.task.tier == Tier::Optimized;
                let graph = &inspection.graph;
                for remark in graph.remarks.iter().filter(|remark| remark.reason.applied()) {
                    let method = graph.symbols.method_name(graph.method_at(remark.position));
                    if !HASHING_METHODS.iter().any(|name| method.starts_with(name)) {
                        self.passes.insert(remark.pass.into());
                    }
                }
                self.events.extend(compilation.task.osr_bci.map(|_| "on-stack replacement".into()));
            }
            Event::Deoptimized(deoptimization) if deoptimization.task.method.name == "test" => {
                self.events.insert(format!("deoptimised: {}", deoptimization.cause.name()));
                self.events.extend((deoptimization.rebuilt_objects > 0).then(|| "objects rebuilt".into()));
                self.events.extend((deoptimization.frames.len() > 1).then(|| "inlined frames rebuilt".into()));
            }
            Event::CompilationFailed(_, Failure::Stale(_)) => _ = self.events.insert("stale code discarded".into()),
            Event::CompilationFailed(_, Failure::Refused(Bailout::UnpairedLocks)) => {}
            // The program would still run, but nothing here is a reason for the compiler to give up.
            Event::CompilationFailed(task, failure) => eprintln!("{} was not compiled: {failure}", task.method),
            _ => {}
        }
    }
}

/// The caller must be the process's only thread. After `time_limit`, the program is stopped at its next safepoint.
pub fn run(source: &Path, options: Options, time_limit: Option<Duration>) -> io::Result<(Behaviour, Coverage)> {
    let [stdout, stderr, report] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    // SAFETY: with no other thread, the child inherits no lock that is held.
    let child = unsafe { libc::fork() };
    if child == 0 {
        let limit = |seconds| libc::rlimit { rlim_cur: seconds, rlim_max: 2 * seconds };
        // SAFETY: the descriptors are open, the limits are read during the calls, and `_exit` runs no destructor.
        unsafe {
            libc::dup2(stdout.as_raw_fd(), libc::STDOUT_FILENO);
            libc::dup2(stderr.as_raw_fd(), libc::STDERR_FILENO);
            libc::setrlimit(libc::RLIMIT_CPU, &limit(MAX_SECONDS));
            libc::setrlimit(libc::RLIMIT_CORE, &limit(0));
            libc::alarm(MAX_WALL_SECONDS);
            let work = || run_here(source, options, time_limit, &report);
            libc::_exit(panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or(101));
        }
    }
    let mut status = 0;
    // SAFETY: the pointer is to a local, and the process is our own child.
    if child < 0 || unsafe { libc::waitpid(child, &mut status, 0) } != child {
        return Err(io::Error::last_os_error());
    }
    let behaviour =
        Behaviour { status: ExitStatus::from_raw(status), stdout: text_of(stdout)?, stderr: text_of(stderr)? };
    Ok((behaviour, serde_json::from_str(&text_of(report)?).unwrap_or_default()))
}

fn run_here(source: &Path, options: Options, time_limit: Option<Duration>, report: &File) -> i32 {
    let program =
        Program::open(&Target::from(source.as_os_str()), None, None).unwrap_or_else(|error| panic!("{error}"));
    let is_in_background = !options.compile_synchronously;
    let jvm = Jvm::new(options, Settings::new(None, program.class_path)).expect("there is room for a heap");
    let coverage = Rc::new(RefCell::new(Coverage::default()));
    let recorder = coverage.clone();
    jvm.vm().listen(move |_, event| recorder.borrow_mut().record(event));
    if is_in_background {
        slow_down(jvm.vm().remote().clone());
    }
    time_limit.inspect(|&limit| stop_after(limit, jvm.vm().remote().clone()));
    let status = jvm.run_main(&program.main_class, &[]).inspect_err(|message| eprintln!("{message}")).unwrap_or(1);
    serde_json::to_writer(io::BufWriter::new(report), &*coverage.borrow()).expect("the report can be written");
    std::mem::forget(jvm);
    status
}

/// Keeps pausing the Java thread at safepoints, or the program would end before the compiler's thread gave it any code.
fn slow_down(remote: Remote) {
    thread::spawn(move || {
        for pause in 0..MAX_PAUSES {
            let (done, is_done) = mpsc::channel();
            remote.post(move |_| {
                thread::sleep(PAUSE * (1 + pause % 4));
                _ = done.send(());
            });
            _ = is_done.recv();
            thread::sleep(PAUSE / 4);
        }
    });
}

fn stop_after(limit: Duration, remote: Remote) {
    thread::spawn(move || {
        while Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).is_ok_and(|used| used < limit) {
            thread::sleep(limit / 10);
        }
        // SAFETY: it takes no pointer, and runs no destructor.
        remote.post(|_| unsafe { libc::_exit(TIME_IS_UP) });
    });
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
