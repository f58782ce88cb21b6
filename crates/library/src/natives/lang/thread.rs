//! `Thread`.

use std::cell::Cell;
use std::time::Duration;

use cortado_runtime::{JavaResult, Obj, Vm};

use crate::natives::table::{natives, no, nothing, null};
use crate::stack;
use crate::state::LibraryState;
use crate::threads::{self, ThreadState};

natives! {
    "java/lang/Thread" {
        "currentThread" | "currentCarrierThread" => |vm: &Vm| vm.thread().object(),
        "start0" => threads::start,
        "yield" | "yield0" => Vm::yield_now,
        // What a thread spins for can happen only in another's turn.
        replace "onSpinWait" => Vm::yield_now,
        "stop0" | "suspend0" | "resume0" => |vm: &Vm| {
            JavaResult::<()>::Err(vm.throw("java/lang/UnsupportedOperationException", "a thread cannot be stopped or suspended"))
        },
        "sleep" => |vm: &Vm, millis| sleep(vm, millis, Duration::from_millis),
        "sleep0" | "sleepNanos0" => |vm: &Vm, nanos| sleep(vm, nanos, Duration::from_nanos),
        "interrupt0" => interrupt,
        "holdsLock" => |vm: &Vm, object: Obj| vm.holds_lock(&object),
        "getThreads" | "getAllThreads" => |vm: &Vm| vm.new_array_of(vm.boot_class("java/lang/Thread")?, threads::alive(vm)),
        "getStackTrace0" => stack_trace,
        "dumpThreads" => stack_traces,
        "getNextThreadIdOffset" => |vm: &Vm| vm.part::<NextThreadId>().0.as_ptr().expose_provenance() as i64,
        "scopedValueCache" => |vm: &Vm| vm.thread().library_state::<ThreadState>().scoped_value_cache.borrow().clone(),
        "setScopedValueCache" => set_scoped_value_cache,
        // Asked only after a `StackOverflowError` has made the library forget the bindings.
        "findScopedValueBindings" => null,
        "setPriority0" | "setNativeName" | "clearInterruptEvent" | "ensureMaterializedForStackWalk" => nothing,
    }
    // Without continuations, the library runs each virtual thread as an ordinary one.
    "jdk/internal/vm/ContinuationSupport" {
        "isSupported0" => no,
    }
}

/// The library counts in this through `Unsafe`. Lower ids are for the threads that the VM attaches.
struct NextThreadId(Cell<i64>);

impl Default for NextThreadId {
    fn default() -> Self {
        Self(Cell::new(4))
    }
}

fn sleep(vm: &Vm, amount: i64, unit: fn(u64) -> Duration) -> JavaResult<()> {
    match u64::try_from(amount) {
        Ok(amount) => threads::sleep(vm, unit(amount)),
        Err(_) => Err(vm.throw("java/lang/IllegalArgumentException", "timeout value is negative")),
    }
}

/// The library has set the thread's flag already.
fn interrupt(vm: &Vm, thread: Obj) -> JavaResult<()> {
    if let Some(thread) = threads::thread_of(vm, &thread)? {
        threads::unpark(vm, &thread);
        vm.wake(&thread);
    }
    Ok(())
}

fn stack_trace(vm: &Vm, thread: Obj) -> JavaResult<Option<Obj>> {
    threads::thread_of(vm, &thread)?.map(|thread| stack::trace_of(vm, &thread, stack::MAX_DEPTH)).transpose()
}

fn stack_traces(vm: &Vm, threads: Obj) -> JavaResult<Obj> {
    let traces = vm.elements(&threads)?.into_iter().map(|thread| stack_trace(vm, thread));
    vm.new_array_of(vm.boot_class("[Ljava/lang/StackTraceElement;")?, traces)
}

fn set_scoped_value_cache(vm: &Vm, cache: Option<Obj>) {
    vm.thread().library_state::<ThreadState>().scoped_value_cache.replace(cache);
}
