//! Ties each `java.lang.Thread` to a thread of the runtime, from its start to its end.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::{Duration, Instant};

use cortado_runtime::threads::ThreadRef;
use cortado_runtime::{JavaResult, Obj, Thrown, Vm};

use crate::state::LibraryState;

const NORMAL_PRIORITY: i32 = 5;
const HIGHEST_PRIORITY: i32 = 10;

/// The values of `threadStatus`, which are sets of JVMTI's bits.
#[derive(Clone, Copy)]
pub(crate) enum Status {
    Terminated = 0x2,
    Runnable = 0x5,
    Sleeping = 0xe1,
    Waiting = 0x191,
    WaitingTimed = 0x1a1,
    Parked = 0x291,
    ParkedTimed = 0x2a1,
    Blocked = 0x401,
}

#[derive(Default)]
struct Threads {
    main_group: OnceCell<Obj>,
    /// The started threads that keep the program running. The main one is not counted.
    non_daemons: Cell<usize>,
    /// The thread that waits for there to be none.
    closer: RefCell<Option<ThreadRef>>,
    /// Threads that have nothing to do until a collection clears a reference.
    awaiting_references: RefCell<Vec<ThreadRef>>,
    any_started: Cell<bool>,
    counts: Counts,
}

/// Of the threads that have been alive.
#[derive(Default)]
pub(crate) struct Counts {
    alive: Cell<usize>,
    pub peak: Cell<usize>,
    pub total: Cell<usize>,
}

impl Counts {
    fn add_one(&self) {
        self.alive.update(|count| count + 1);
        self.total.update(|count| count + 1);
        self.peak.update(|peak| peak.max(self.alive.get()));
    }
}

pub(crate) fn counts(vm: &Vm) -> &Counts {
    &vm.part::<Threads>().counts
}

/// Per thread.
#[derive(Default)]
pub(crate) struct ThreadState {
    permit: Cell<bool>,
    parked: Cell<bool>,
    pub scoped_value_cache: RefCell<Option<Obj>>,
}

/// The object with a thread's priority, status and so on. From release 19 that is not the `Thread` itself.
fn holder(vm: &Vm, thread: &Obj) -> JavaResult<Obj> {
    if vm.release() < 19 { Ok(thread.clone()) } else { vm.get(thread, "holder") }
}

/// The runtime's thread behind a `Thread` that is alive.
pub(crate) fn thread_of(vm: &Vm, thread: &Obj) -> JavaResult<Option<ThreadRef>> {
    Ok(vm.thread_by_id(vm.get::<i64>(thread, "eetop")? as u64))
}

/// The `Thread` of each, except for the virtual ones.
pub(crate) fn alive(vm: &Vm) -> Vec<Obj> {
    let is_virtual = |thread: &Obj| thread.class().name == "java/lang/ThreadBuilders$BoundVirtualThread";
    let objects = vm.threads().into_iter().filter_map(|thread| thread.object());
    objects.filter(|thread| matches!(thread_of(vm, thread), Ok(Some(_))) && !is_virtual(thread)).collect()
}

pub(crate) fn is_daemon(vm: &Vm, thread: &Obj) -> JavaResult<bool> {
    vm.get(&holder(vm, thread)?, "daemon")
}

pub(crate) fn status_of(vm: &Vm, thread: &Obj) -> JavaResult<i32> {
    vm.get(&holder(vm, thread)?, "threadStatus")
}

fn set_status(vm: &Vm, thread: &Obj, status: Status) -> JavaResult<()> {
    vm.set(&holder(vm, thread)?, "threadStatus", status as i32)
}

fn set_current_status(vm: &Vm, status: Status) -> JavaResult<()> {
    vm.thread().object().filter(|_| vm.jdk().is_some()).map_or(Ok(()), |thread| set_status(vm, &thread, status))
}

pub(crate) fn note_blocked(vm: &Vm, blocked: bool) {
    // This fails only for a thread whose constructor is still running, and nobody can ask about that one.
    drop(set_current_status(vm, if blocked { Status::Blocked } else { Status::Runnable }));
}

/// Shows the current thread as `status` while it does `work`.
pub(crate) fn with_status<T>(vm: &Vm, status: Status, work: impl FnOnce() -> JavaResult<T>) -> JavaResult<T> {
    set_current_status(vm, status)?;
    let result = work();
    set_current_status(vm, Status::Runnable).and(result)
}

/// Makes the system and main thread groups, and a `Thread` for the current thread.
pub(crate) fn attach_main(vm: &Vm) -> JavaResult<Obj> {
    let class = vm.boot_class("java/lang/ThreadGroup")?;
    let system = vm.construct(class, "()V", &[])?;
    let main = match vm.release() {
        ..19 => vm.construct(class, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", &[&system, &"main"])?,
        _ => {
            let descriptor = "(Ljava/lang/ThreadGroup;Ljava/lang/String;IZ)V";
            vm.construct(class, descriptor, &[&system, &"main", &HIGHEST_PRIORITY, &false])?
        }
    };
    vm.part::<Threads>().main_group.get_or_init(|| main);
    attach(vm, "main")
}

/// Gives the current thread a new `Thread` in the main group.
pub(crate) fn attach(vm: &Vm, name: &str) -> JavaResult<Obj> {
    let class = vm.boot_class("java/lang/Thread")?;
    let thread = vm.new_instance(class)?;
    // The constructor copies from the current thread, which is this very object.
    adopt(vm, &thread)?;
    if vm.release() < 19 {
        vm.set(&thread, "priority", NORMAL_PRIORITY)?;
    }
    let constructor = vm.method(class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V")?;
    vm.call::<()>(constructor, &[&thread, &vm.part::<Threads>().main_group.get(), &name])?;
    set_status(vm, &thread, Status::Runnable)?;
    counts(vm).add_one();
    Ok(thread)
}

/// Makes the current thread stand for `thread`.
pub(crate) fn adopt(vm: &Vm, thread: &Obj) -> JavaResult<()> {
    vm.set_thread_object(vm.thread(), thread.clone());
    if vm.jdk().is_some() { vm.set(thread, "eetop", vm.thread().id() as i64) } else { Ok(()) }
}

pub(crate) fn start(vm: &Vm, object: Obj) -> JavaResult<()> {
    let (threads, fields) = (vm.part::<Threads>(), holder(vm, &object)?);
    let is_daemon = is_daemon(vm, &object)?;
    let stack_size = usize::try_from(vm.get::<i64>(&fields, "stackSize")?).ok().filter(|&size| size > 0);
    let starts_asleep = only_serves_references(vm, &object)?;
    let own = object.clone();
    let thread = vm.new_thread(stack_size, move |vm| {
        if let Err(thrown) = vm.call_virtual::<()>(&own, "run", "()V", &[]) {
            report_uncaught(vm, &own, &thrown);
        }
        finish(vm, &own);
        if !is_daemon {
            let threads = vm.part::<Threads>();
            threads.non_daemons.set(threads.non_daemons.get() - 1);
            threads.closer.borrow().iter().for_each(|closer| vm.wake(closer));
        }
    });
    if !starts_asleep {
        vm.provide_stacks(&thread)?;
    }
    vm.set_thread_object(&thread, object.clone());
    vm.set(&object, "eetop", thread.id() as i64)?;
    threads.non_daemons.set(threads.non_daemons.get() + usize::from(!is_daemon));
    threads.counts.add_one();
    if starts_asleep {
        threads.awaiting_references.borrow_mut().push(thread);
    } else {
        threads.any_started.set(true);
        vm.wake(&thread);
    }
    set_status(vm, &object, Status::Runnable)
}

/// Such a thread need not run, nor have a stack, before a reference is cleared. Most short programs never get there.
fn only_serves_references(vm: &Vm, thread: &Obj) -> JavaResult<bool> {
    Ok(match thread.class().name {
        "java/lang/ref/Reference$ReferenceHandler" | "java/lang/ref/Finalizer$FinalizerThread" => true,
        "jdk/internal/misc/InnocuousThread" => vm.get::<String>(thread, "name")? == "Common-Cleaner",
        _ => false,
    })
}

pub(crate) fn wake_reference_threads(vm: &Vm) {
    let threads = vm.part::<Threads>();
    threads.awaiting_references.take().iter().for_each(|thread| vm.wake(thread));
}

/// Suspends the current thread until a collection clears a reference, or it is woken for nothing.
pub(crate) fn await_cleared_references(vm: &Vm) {
    vm.part::<Threads>().awaiting_references.borrow_mut().push(vm.current_thread());
    vm.suspend(None);
}

/// Hands an exception that ended `thread`, the current one, to its handler.
pub(crate) fn report_uncaught(vm: &Vm, thread: &Obj, thrown: &Thrown) {
    let dispatch = || {
        let method =
            vm.method(vm.boot_class("java/lang/Thread")?, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V")?;
        vm.call::<()>(method, &[thread, &thrown.0])
    };
    if let Err(second) = dispatch() {
        let (class, name) = (second.0.class(), vm.get(thread, "name").unwrap_or_else(|_| "main".to_owned()));
        eprintln!("\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\"");
    }
}

/// Ends the life of `thread`, the current one, and lets those that join it go on.
pub(crate) fn finish(vm: &Vm, thread: &Obj) {
    let exit = || vm.call::<()>(vm.method(vm.boot_class("java/lang/Thread")?, "exit", "()V")?, &[thread]);
    // As on HotSpot, nothing is left to report a failure to.
    drop(exit());
    counts(vm).alive.update(|count| count - 1);
    drop(vm.synchronized(thread, || {
        set_status(vm, thread, Status::Terminated)?;
        vm.set(thread, "eetop", 0_i64)?;
        vm.notify(thread, true)
    }));
}

/// Ends the main thread, waits for the other non-daemon ones, and runs the shutdown hooks.
pub(crate) fn close_down(vm: &Vm, main: &Obj) -> JavaResult<()> {
    const SHUTDOWN: &str = "java/lang/Shutdown";

    let threads = vm.part::<Threads>();
    let may_have_hooks = || vm.boot_loader().find_loaded(SHUTDOWN).is_some();
    if vm.jdk().is_none() || !threads.any_started.get() && !may_have_hooks() {
        return Ok(());
    }
    finish(vm, main);
    threads.closer.replace(Some(vm.current_thread()));
    while threads.non_daemons.get() > 0 {
        vm.suspend(None);
    }
    if may_have_hooks() {
        attach(vm, "DestroyJavaVM")?;
        vm.call_static::<()>(SHUTDOWN, "shutdown", "()V", &[])?;
    }
    Ok(())
}

/// `None`, which means never, if that is too far away to represent.
pub(crate) fn deadline_after(duration: Duration) -> Option<Instant> {
    Instant::now().checked_add(duration)
}

pub(crate) fn is_interrupted(vm: &Vm) -> bool {
    vm.thread().object().is_some_and(|thread| matches!(vm.get(&thread, "interrupted"), Ok(true)))
}

/// Throws `InterruptedException` if the current thread is interrupted, which it then no longer is.
pub(crate) fn check_interrupt(vm: &Vm, message: Option<&str>) -> JavaResult<()> {
    let Some(thread) = vm.thread().object().filter(|_| is_interrupted(vm)) else { return Ok(()) };
    vm.set(&thread, "interrupted", false)?;
    Err(vm.throw_with("java/lang/InterruptedException", "(Ljava/lang/String;)V", &[&message]))
}

pub(crate) fn sleep(vm: &Vm, duration: Duration) -> JavaResult<()> {
    let deadline = deadline_after(duration);
    if duration.is_zero() {
        vm.yield_now();
    }
    with_status(vm, Status::Sleeping, || {
        while !is_interrupted(vm) && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            vm.suspend(deadline);
        }
        Ok(())
    })?;
    check_interrupt(vm, Some("sleep interrupted"))
}

/// `LockSupport.park`, for no longer than `limit`.
pub(crate) fn park(vm: &Vm, limit: Option<Duration>) -> JavaResult<()> {
    let state = vm.thread().library_state::<ThreadState>();
    if state.permit.take() || is_interrupted(vm) || limit.is_some_and(|limit| limit.is_zero()) {
        return Ok(());
    }
    with_status(vm, if limit.is_some() { Status::ParkedTimed } else { Status::Parked }, || {
        state.parked.set(true);
        vm.suspend(limit.and_then(deadline_after));
        state.parked.set(false);
        state.permit.set(false);
        Ok(())
    })
}

pub(crate) fn unpark(vm: &Vm, thread: &ThreadRef) {
    let state = thread.library_state::<ThreadState>();
    state.permit.set(true);
    if state.parked.get() {
        vm.wake(thread);
    }
}
