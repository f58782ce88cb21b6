//! The VM and the process as a whole.

use cortado_runtime::{JavaResult, Vm};

use crate::natives::internal::vm::runtime_arguments;
use crate::natives::lang::runtime::processor_count;
use crate::natives::lang::system::{read_clock, since_epoch};
use crate::natives::table::{natives, no, nothing, yes};
use crate::state::LibraryState;

const MANAGEMENT: &str = "sun/management/VMManagementImpl";

natives! {
    "sun/management/VMManagementImpl" {
        "getVersion0" => |_: &Vm| "4.0",
        "initOptionalSupportFields" => declare_support,
        "isThreadCpuTimeEnabled" | "isThreadAllocatedMemoryEnabled" => yes,
        "isThreadContentionMonitoringEnabled" | "getVerboseClass" | "getVerboseGC" => no,
        "getVmArguments0" => runtime_arguments,
        "getProcessId" => |_: &Vm| std::process::id().cast_signed(),
        "getAvailableProcessors" => processor_count,
        "getStartupTime" => |vm: &Vm| since_epoch().saturating_sub(vm.state().created.elapsed()).as_millis() as i64,
        "getUptime0" => |vm: &Vm| vm.state().created.elapsed().as_millis() as i64,
        "getTotalClassCount" => |vm: &Vm| vm.loaded_classes().iter().filter(|class| !class.is_array()).count() as i64,
        "getUnloadedClassCount" => |_: &Vm| 0_i64,
    }
    "com/sun/management/internal/OperatingSystemImpl" {
        "initialize0" => nothing,
        "getProcessCpuTime0" => |_: &Vm| read_clock(libc::CLOCK_PROCESS_CPUTIME_ID),
        "getTotalMemorySize0" => |_: &Vm| limit(libc::_SC_PHYS_PAGES) * limit(libc::_SC_PAGESIZE),
        "getFreeMemorySize0" => |_: &Vm| limit(libc::_SC_AVPHYS_PAGES) * limit(libc::_SC_PAGESIZE),
        "getHostOnlineCpuCount0" => |_: &Vm| limit(libc::_SC_NPROCESSORS_ONLN) as i32,
        "getHostConfiguredCpuCount0" => |_: &Vm| limit(libc::_SC_NPROCESSORS_CONF) as i32,
        "getMaxFileDescriptorCount0" => |_: &Vm| limit(libc::_SC_OPEN_MAX),
        // A negative load means that it is not known.
        "getCpuLoad0" | "getProcessCpuLoad0" | "getSingleCpuLoad0" => |_: &Vm| -1.0,
    }
    // The VM has none of HotSpot's flags, and takes no notice of containers.
    "com/sun/management/internal/Flag" {
        "initialize" => nothing,
        "getInternalFlagCount" | "getFlags" => |_: &Vm| 0,
    }
    "jdk/internal/platform/CgroupMetrics" {
        "isUseContainerSupport" => no,
    }
}

fn declare_support(vm: &Vm) -> JavaResult<()> {
    let supported = ["currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport", "threadAllocatedMemorySupport"];
    supported.into_iter().try_for_each(|field| vm.set_static(MANAGEMENT, field, true))
}

fn limit(name: i32) -> i64 {
    // SAFETY: the call takes no pointer.
    unsafe { libc::sysconf(name) }
}
