//! The heap, shown as one pool with one collector.

use std::cell::{Cell, OnceCell};

use cortado_heap::Statistics;
use cortado_runtime::{JavaResult, Null, Obj, Unused, Vm};

use crate::natives::table::{natives, null};
use crate::state::LibraryState;

const HELPER: &str = "sun/management/ManagementFactoryHelper";
/// For a size or a threshold that there is none of.
const UNDEFINED: i64 = -1;

natives! {
    "sun/management/MemoryImpl" | "sun/management/MemoryManagerImpl" | "sun/management/MemoryPoolImpl" {
        "getMemoryPools0" => pools,
        "getMemoryManagers0" => managers,
        "getMemoryUsage0" => |vm: &Vm, _: Unused, of_heap: bool| {
            if of_heap { heap_usage(vm) } else { usage(vm, [UNDEFINED, 0, 0, UNDEFINED]) }
        },
        "getUsage0" => heap_usage,
        "getPeakUsage0" => peak_usage,
        "resetPeakUsage0" => |vm: &Vm| vm.part::<Beans>().peak.set(0),
        "getCollectionUsage0" => null,
    }
    "sun/management/GarbageCollectorImpl" {
        "getCollectionCount" => |vm: &Vm| (statistics(vm).minor_collections + statistics(vm).full_collections) as i64,
        "getCollectionTime" => |vm: &Vm| statistics(vm).total_pause.as_millis() as i64,
    }
}

#[derive(Default)]
struct Beans {
    pool: OnceCell<Obj>,
    collector: OnceCell<Obj>,
    /// The most that anyone has been told is in use.
    peak: Cell<i64>,
}

fn statistics(vm: &Vm) -> Statistics {
    vm.inspect_heap(|heap, buffer| heap.statistics(buffer))
}

fn only_bean(vm: &Vm, kept: &OnceCell<Obj>, class: &str, make: impl FnOnce() -> JavaResult<Obj>) -> JavaResult<Obj> {
    let bean = kept.get().cloned().map_or_else(make, Ok)?;
    vm.new_array_of(vm.boot_class(class)?, [kept.get_or_init(|| bean)])
}

fn pools(vm: &Vm) -> JavaResult<Obj> {
    only_bean(vm, &vm.part::<Beans>().pool, "java/lang/management/MemoryPoolMXBean", || {
        let descriptor = "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;";
        vm.call_static(HELPER, "createMemoryPool", descriptor, &[&"Heap", &true, &UNDEFINED, &UNDEFINED])
    })
}

fn managers(vm: &Vm) -> JavaResult<Obj> {
    only_bean(vm, &vm.part::<Beans>().collector, "java/lang/management/MemoryManagerMXBean", || {
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;";
        vm.call_static(HELPER, "createGarbageCollector", descriptor, &[&"Cortado", &Null])
    })
}

/// Initial, used, committed and greatest.
fn heap_sizes(vm: &Vm) -> [i64; 4] {
    let (used, committed, max) =
        vm.inspect_heap(|heap, buffer| (heap.used_size(buffer), heap.current_size(buffer), heap.max_size()));
    let peak = &vm.part::<Beans>().peak;
    peak.set(peak.get().max(used as i64));
    [UNDEFINED, used as i64, committed.max(used) as i64, max as i64]
}

fn usage(vm: &Vm, [initial, used, committed, max]: [i64; 4]) -> JavaResult<Obj> {
    vm.construct(vm.boot_class("java/lang/management/MemoryUsage")?, "(JJJJ)V", &[&initial, &used, &committed, &max])
}

fn heap_usage(vm: &Vm) -> JavaResult<Obj> {
    usage(vm, heap_sizes(vm))
}

fn peak_usage(vm: &Vm) -> JavaResult<Obj> {
    let ([initial, _, committed, max], peak) = (heap_sizes(vm), vm.part::<Beans>().peak.get());
    usage(vm, [initial, peak, committed.max(peak), max])
}
