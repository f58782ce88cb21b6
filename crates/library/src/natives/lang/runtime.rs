//! `Runtime`, and the end of the program.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use cortado_runtime::{JavaResult, MethodRef, Value, Vm};

use crate::natives::table::{natives, nothing};
use crate::state::LibraryState;

natives! {
    "java/lang/Runtime" {
        "availableProcessors" => processor_count,
        "maxMemory" => |vm: &Vm| vm.inspect_heap(|heap, _| heap.max_size() as i64),
        "totalMemory" => |vm: &Vm| vm.inspect_heap(|heap, buffer| heap.current_size(buffer) as i64),
        "freeMemory" => free_memory,
        "gc" => collect,
    }
    "java/lang/Shutdown" {
        "beforeHalt" => nothing,
        "halt0" => halt,
        or_else "logRuntimeExit" => skip_unheard_log,
    }
}

pub(crate) fn processor_count(_: &Vm) -> i32 {
    // Asking reads the control group's files.
    static COUNT: LazyLock<i32> = LazyLock::new(|| available_parallelism().map_or(1, |count| count.get() as i32));
    *COUNT
}

fn free_memory(vm: &Vm) -> i64 {
    vm.inspect_heap(|heap, buffer| heap.current_size(buffer).saturating_sub(heap.used_size(buffer)) as i64)
}

/// Programs expect cleared references to reach their queues about as soon as this returns.
fn collect(vm: &Vm) {
    vm.collect();
    vm.yield_now();
}

fn halt(vm: &Vm, status: i32) {
    vm.halt(status)
}

/// Looking for a logger would start the module system. One that shows debug messages must have been set up by an option,
/// or by code that has started it already.
fn skip_unheard_log(vm: &Vm, _: MethodRef, _: &[Value]) -> JavaResult<Option<Value>> {
    let configures_logging = |name: &str| name.starts_with("java.util.logging.") || name == "jdk.system.logger.level";
    let may_be_heard =
        vm.state().modules_started.get() || vm.settings().properties.iter().any(|(name, _)| configures_logging(name));
    Ok((!may_be_heard).then_some(Value::Void))
}
