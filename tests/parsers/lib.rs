//! Joins the targets to libFuzzer. `docs/fuzzing.md` says how to run them.

#[path = "../verifier/ancestry.rs"]
mod ancestry;
#[path = "../verifier/cases.rs"]
mod cases;
mod targets;

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, mem, ptr};

pub use targets::*;

/// An input that takes more CPU time than this is a hang. libFuzzer's own limit counts the time spent waiting for a core.
const HANG_SECONDS: i64 = 10;

/// Adds the project's own files to the corpus that `cargo fuzz run` is about to read.
pub fn plant_seeds(target: &Target) {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let corpus = here.join("corpus").join(target.name);
    fs::create_dir_all(&corpus).expect("the corpus can be written");
    for (index, seed) in (target.seeds)(&here.join("../../..")).iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).expect("the corpus can be written");
    }
}

pub fn run(target: &Target, input: &[u8]) {
    static ALARM: LazyLock<CpuAlarm> = LazyLock::new(CpuAlarm::new);
    ALARM.set(HANG_SECONDS);
    _ = (target.examine)(input);
    ALARM.set(0);
}

/// Aborts the process, which makes libFuzzer save the input.
struct CpuAlarm(usize);

impl CpuAlarm {
    fn new() -> Self {
        let mut timer = ptr::null_mut();
        // SAFETY: zero is a valid `sigevent`, and both pointers outlive the call.
        let outcome = unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, libc::SIGABRT);
            libc::timer_create(libc::CLOCK_PROCESS_CPUTIME_ID, &mut event, &mut timer)
        };
        assert_eq!(outcome, 0, "there is no CPU timer");
        Self(timer.expose_provenance())
    }

    /// Zero turns it off.
    fn set(&self, seconds: i64) {
        let time = |tv_sec| libc::timespec { tv_sec, tv_nsec: 0 };
        let setting = libc::itimerspec { it_interval: time(0), it_value: time(seconds) };
        // SAFETY: the timer is never deleted, and `setting` outlives the call.
        unsafe { libc::timer_settime(ptr::with_exposed_provenance_mut(self.0), 0, &setting, ptr::null_mut()) };
    }
}
