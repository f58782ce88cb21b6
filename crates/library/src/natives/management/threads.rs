//! Threads: how many there are, where they are, and what they have used.

use cortado_runtime::threads::Usage;
use cortado_runtime::{JavaResult, Null, Obj, Vm};

use crate::natives::table::{natives, nothing};
use crate::{stack, threads};

const THREAD_INFO: &str = "java/lang/management/ThreadInfo";
/// For a figure of a thread that is not alive, or one that is not kept.
const UNKNOWN: i64 = -1;

natives! {
    "sun/management/VMManagementImpl" {
        "getLiveThreadCount" => |vm: &Vm| threads::alive(vm).len() as i32,
        "getDaemonThreadCount" => |vm: &Vm| {
            threads::alive(vm).iter().filter(|thread| matches!(threads::is_daemon(vm, thread), Ok(true))).count() as i32
        },
        "getPeakThreadCount" => |vm: &Vm| threads::counts(vm).peak.get() as i32,
        "getTotalThreadCount" => |vm: &Vm| threads::counts(vm).total.get() as i64,
    }
    "sun/management/ThreadImpl" {
        "getThreads" => |vm: &Vm| vm.new_array_of(vm.boot_class("java/lang/Thread")?, threads::alive(vm)),
        "resetPeakThreadCount0" => |vm: &Vm| threads::counts(vm).peak.set(threads::alive(vm).len()),
        "getThreadInfo1" => fill_infos,
        "dumpThreads0" => dump,
        "getThreadTotalCpuTime0" | "getThreadUserCpuTime0" => |vm: &Vm, id| figure(vm, id, processor_time),
        "getThreadTotalCpuTime1" | "getThreadUserCpuTime1" => |vm: &Vm, ids, out| figures(vm, ids, out, processor_time),
        "getThreadAllocatedMemory0" => |vm: &Vm, id| figure(vm, id, allocated),
        "getThreadAllocatedMemory1" => |vm: &Vm, ids, out| figures(vm, ids, out, allocated),
        "getTotalThreadAllocatedMemory" => |vm: &Vm| {
            vm.inspect_heap(|heap, buffer| heap.statistics(buffer).allocated_bytes as i64)
        },
        "setThreadCpuTimeEnabled0" | "setThreadAllocatedMemoryEnabled0" => nothing,
    }
}

/// By `Thread.getId`, where zero stands for the current thread.
fn with_id(vm: &Vm, id: i64) -> Option<Obj> {
    let has_id = |thread: &Obj| vm.get::<i64>(thread, "tid").is_ok_and(|tid| tid == id);
    if id == 0 { vm.thread().object() } else { threads::alive(vm).into_iter().find(has_id) }
}

fn processor_time(usage: Usage) -> i64 {
    usage.processor_time.as_nanos() as i64
}

fn allocated(usage: Usage) -> i64 {
    usage.allocated_bytes as i64
}

fn figure(vm: &Vm, id: i64, choose: fn(Usage) -> i64) -> JavaResult<i64> {
    let thread = with_id(vm, id).map_or(Ok(None), |thread| threads::thread_of(vm, &thread))?;
    Ok(thread.map_or(UNKNOWN, |thread| choose(vm.usage_of(&thread))))
}

fn figures(vm: &Vm, ids: Obj, results: Obj, choose: fn(Usage) -> i64) -> JavaResult<()> {
    ids.to_vec()
        .into_iter()
        .enumerate()
        .try_for_each(|(index, id)| vm.set_element(&results, index, figure(vm, id, choose)))
}

/// A negative `depth` means the whole stack.
fn info(vm: &Vm, object: Option<Obj>, depth: i32) -> JavaResult<Option<Obj>> {
    let Some(object) = object else { return Ok(None) };
    let Some(thread) = threads::thread_of(vm, &object)? else { return Ok(None) };
    let trace = stack::trace_of(vm, &thread, usize::try_from(depth).unwrap_or(usize::MAX))?;
    let descriptor = "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V";
    let (status, none) = (threads::status_of(vm, &object)?, &Null);
    let arguments = [
        &object as _,
        &status as _,
        none as _,
        none as _,
        &0_i64 as _,
        &UNKNOWN as _,
        &0_i64 as _,
        &UNKNOWN as _,
        &trace as _,
    ];
    vm.construct(vm.boot_class(THREAD_INFO)?, descriptor, &arguments).map(Some)
}

fn fill_infos(vm: &Vm, ids: Obj, depth: i32, infos: Obj) -> JavaResult<()> {
    let mut ids = ids.to_vec().into_iter().enumerate();
    ids.try_for_each(|(index, id)| vm.set_element(&infos, index, info(vm, with_id(vm, id), depth)))
}

fn dump(vm: &Vm, ids: Option<Obj>, _: bool, _: bool, depth: i32) -> JavaResult<Obj> {
    let chosen: Vec<_> = match ids {
        Some(ids) => ids.to_vec().into_iter().map(|id| with_id(vm, id)).collect(),
        None => threads::alive(vm).into_iter().map(Some).collect(),
    };
    vm.new_array_of(vm.boot_class(THREAD_INFO)?, chosen.into_iter().map(|thread| info(vm, thread, depth)))
}
