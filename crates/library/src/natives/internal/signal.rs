//! Signals. The library handles Ctrl-C and its kin by running the shutdown hooks, and a program may add its own handlers.

use std::cell::RefCell;

use cortado_runtime::Vm;
use cortado_runtime::threads::Remote;
use rustc_hash::FxHashMap;
use signal_hook::consts::FORBIDDEN;
use signal_hook::iterator::{Handle, Signals};
use signal_hook::low_level::{emulate_default_handler, raise, signal_name};

use crate::natives::table::natives;
use crate::state::LibraryState;
use crate::threads;

/// What `Signal.handle0` takes and returns.
const REFUSED: i64 = -1;
const DEFAULT: i64 = 0;
const IGNORE: i64 = 1;
const JAVA_HANDLER: i64 = 2;

natives! {
    "jdk/internal/misc/Signal" {
        "findSignal0" => number_of,
        "handle0" => handle,
        "raise0" => |_: &Vm, signal: i32| drop(raise(signal)),
    }
}

#[derive(Default)]
struct Handlers {
    actions: RefCell<FxHashMap<i32, i64>>,
    watcher: RefCell<Option<Handle>>,
}

impl Drop for Handlers {
    fn drop(&mut self) {
        self.watcher.take().inspect(Handle::close);
    }
}

fn number_of(_: &Vm, name: String) -> i32 {
    (1..32).find(|&signal| signal_name(signal).and_then(|it| it.strip_prefix("SIG")) == Some(&name)).unwrap_or(-1)
}

/// Returns the previous action.
fn handle(vm: &Vm, signal: i32, action: i64) -> i64 {
    if !vm.settings().handle_signals || FORBIDDEN.contains(&signal) {
        return REFUSED;
    }
    // Under `nohup`, for instance, the signal stays ignored.
    if matches!(signal, libc::SIGHUP | libc::SIGINT | libc::SIGTERM) && is_ignored(signal) {
        return IGNORE;
    }
    let handlers = vm.part::<Handlers>();
    let mut watcher = handlers.watcher.borrow_mut();
    *watcher = watcher.take().or_else(|| watch(vm.remote().clone()));
    match watcher.as_ref().map(|watcher| watcher.add_signal(signal)) {
        Some(Ok(())) => handlers.actions.borrow_mut().insert(signal, action).unwrap_or(DEFAULT),
        _ => REFUSED,
    }
}

fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

fn watch(remote: Remote) -> Option<Handle> {
    let mut signals = Signals::new([0; 0]).ok()?;
    let handle = signals.handle();
    let forward = move || signals.forever().for_each(|signal| remote.post(move |vm| deliver(vm, signal)));
    std::thread::Builder::new().name("cortado-signals".into()).stack_size(64 << 10).spawn(forward).ok()?;
    Some(handle)
}

fn deliver(vm: &Vm, signal: i32) {
    let action = vm.part::<Handlers>().actions.borrow().get(&signal).copied();
    match action {
        Some(JAVA_HANDLER) => vm.wake(&vm.new_thread(None, move |vm| {
            let dispatch = |thread| {
                vm.call_static::<()>("jdk/internal/misc/Signal", "dispatch", "(I)V", &[&signal]).map(|()| thread)
            };
            match threads::attach(vm, "Signal Dispatcher").and_then(dispatch) {
                Ok(thread) => threads::finish(vm, &thread),
                Err(thrown) => vm.abort(format!("cannot handle signal {signal}: {}", vm.describe(&thrown))),
            }
        })),
        Some(IGNORE) => {}
        _ => drop(emulate_default_handler(signal)),
    }
}
