//! Finds where time goes, with no hardware counters and no privileges.
//!
//! A timer thread interrupts the Java thread with a signal, and the handler notes the instruction pointer. In compiled
//! code that is exact. Elsewhere it means nothing, so the Java frame at the next safepoint stands in for it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use cortado_runtime::classes::Frame;
use cortado_runtime::threads::Remote;
use cortado_runtime::{MethodRef, Vm};

use super::Recording;

const PERIOD: Duration = Duration::from_micros(500);

/// Where the handler leaves the address. A signal handler has no argument of ours, so one sampler runs at a time.
static INTERRUPTED_AT: AtomicUsize = AtomicUsize::new(0);

/// Where one sample found the Java thread.
pub(crate) enum Place {
    Compiled {
        compilation: usize,
        offset: u32,
    },
    Interpreted(Frame),
    /// In a native method, or in the VM on behalf of some code.
    Runtime,
    Collecting,
    Compiling,
}

struct Tick {
    at: Instant,
    address: usize,
    /// The address of the method that was being interpreted at the next safepoint, and its place.
    interpreted: Option<(usize, u32)>,
}

#[derive(Default)]
struct Ticks {
    all: Vec<Tick>,
    /// How many have had their safepoint.
    settled: usize,
}

#[derive(Clone, Default)]
struct Shared {
    ticks: Arc<Mutex<Ticks>>,
    stopped: Arc<AtomicBool>,
}

pub(crate) struct Sampler {
    shared: Shared,
    timer: Option<JoinHandle<()>>,
}

impl Sampler {
    /// Samples the calling thread, which is the VM's.
    pub fn start(vm: &Vm) -> Self {
        let (shared, remote, target) = (Shared::default(), vm.remote().clone(), Target::current());
        let for_timer = shared.clone();
        Self { shared, timer: Some(thread::spawn(move || for_timer.run(&target, &remote))) }
    }

    pub fn finish(self, recording: &Recording) -> Vec<Place> {
        let ticks = std::mem::take(&mut self.shared.ticks().all);
        let is_during =
            |end: Option<(Duration, Duration)>, at: Duration| end.is_some_and(|(end, length)| end <= at + length);
        // The memory of discarded code is used again, so addresses are resolved in order of time.
        let (mut installed, mut count) = (BTreeMap::new(), 0);
        let place = |tick: Tick| {
            let at = tick.at.saturating_duration_since(recording.start);
            while let Some(compiled) = recording.compilations.get(count).filter(|it| it.at <= at) {
                installed.extract_if(compiled.code.clone(), |_, _| true).for_each(drop);
                installed.insert(compiled.code.start, count);
                count += 1;
            }
            let nearest = installed.range(..=tick.address).next_back();
            let next_collection = recording.collections.get(recording.collections.partition_point(|it| it.at < at));
            match nearest.filter(|&(_, &index)| recording.compilations[index].code.contains(&tick.address)) {
                Some((start, &compilation)) => Place::Compiled { compilation, offset: (tick.address - start) as u32 },
                None if is_during(next_collection.map(|it| (it.at, it.event.pause)), at) => Place::Collecting,
                None if is_during(recording.compilations.get(count).map(|it| (it.at, it.time)), at) => Place::Compiling,
                None => tick.interpreted.map_or(Place::Runtime, |(method, bci)| {
                    // SAFETY: `settle` took the address from a method of the VM, which outlives its recording.
                    Place::Interpreted(Frame { method: unsafe { MethodRef::from_address(method) }, bci })
                }),
            }
        };
        ticks.into_iter().map(place).collect()
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::Relaxed);
        self.timer.take().map(JoinHandle::join);
    }
}

impl Shared {
    fn ticks(&self) -> MutexGuard<'_, Ticks> {
        self.ticks.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, target: &Target, remote: &Remote) {
        let mut sampled_up_to = target.processor_time();
        while !self.stopped.load(Ordering::Relaxed) {
            thread::sleep(PERIOD);
            // A thread that sleeps or waits takes no processor time, and gets no samples.
            let used = target.processor_time();
            if used < sampled_up_to + PERIOD / 2 {
                continue;
            }
            sampled_up_to = used;
            let (at, address) = (Instant::now(), target.interrupt());
            let mut ticks = self.ticks();
            if ticks.settled == ticks.all.len() {
                let this = self.clone();
                remote.post(move |vm| this.settle(vm));
            }
            ticks.all.push(Tick { at, address, interpreted: None });
        }
    }

    fn settle(&self, vm: &Vm) {
        // The interpreter polls on entering a method, so the time before that was its caller's.
        let frame = match vm.interpreted_frames(2)[..] {
            [Frame { bci: 0, .. }, frame] | [frame, ..] => Some(frame),
            [] => None,
        };
        let Ticks { all, settled } = &mut *self.ticks();
        all.iter_mut().skip(*settled).for_each(|tick| tick.interpreted = frame.map(|it| (it.method.address(), it.bci)));
        *settled = all.len();
    }
}

/// The thread that is sampled. It outlives this, because it drops the sampler.
struct Target {
    thread: libc::pthread_t,
    clock: libc::clockid_t,
}

impl Target {
    fn current() -> Self {
        extern "C" fn note_address(_: libc::c_int, _: *mut libc::siginfo_t, context: *mut libc::c_void) {
            // SAFETY: under `SA_SIGINFO`, the third argument is the context that was interrupted.
            let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
            INTERRUPTED_AT.store(registers[libc::REG_RIP as usize] as usize, Ordering::Release);
        }
        // SAFETY: zeroes are a valid `sigaction`, the handler only stores to an atomic, and the pointers are to locals.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = note_address as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut());
            let mut this = Self { thread: libc::pthread_self(), clock: 0 };
            libc::pthread_getcpuclockid(this.thread, &mut this.clock);
            this
        }
    }

    fn processor_time(&self) -> Duration {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a local.
        unsafe { libc::clock_gettime(self.clock, &mut time) };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }

    /// The address of the instruction that the thread is at.
    fn interrupt(&self) -> usize {
        // SAFETY: the thread is alive, and the signal has a handler.
        unsafe { libc::pthread_kill(self.thread, libc::SIGPROF) };
        let mut answers = (0..1000).map(|_| {
            thread::sleep(PERIOD / 10);
            INTERRUPTED_AT.swap(0, Ordering::Acquire)
        });
        answers.find(|&address| address != 0).unwrap_or_default()
    }
}
