//! What the library asks about the VM itself.

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::process::{getegid, geteuid, getgid, getuid};

use crate::boot::properties;
use crate::natives::lang::system::{nano_time, since_epoch};
use crate::natives::table::{natives, no, nothing, null, yes};
use crate::state::LibraryState;
use crate::{loading, stack};

natives! {
    "jdk/internal/util/SystemProps$Raw" {
        "vmProperties" => properties::of_vm,
        "platformProperties" => |vm: &Vm| properties::of_platform(vm, vm.boot_class("jdk/internal/util/SystemProps$Raw")?),
    }
    "jdk/internal/misc/VM" {
        "initialize" => nothing,
        "latestUserDefinedLoader0" => latest_user_loader,
        "getNanoTimeAdjustment" => nanos_since,
        "getRuntimeArguments" => runtime_arguments,
        "getuid" => |_: &Vm| i64::from(getuid().as_raw()),
        "geteuid" => |_: &Vm| i64::from(geteuid().as_raw()),
        "getgid" => |_: &Vm| i64::from(getgid().as_raw()),
        "getegid" => |_: &Vm| i64::from(getegid().as_raw()),
    }
    // There is no archive of classes and objects.
    "jdk/internal/misc/CDS" {
        "isDumpingClassList0" | "isDumpingArchive0" | "isSharingEnabled0" | "needsClassInitBarrier0" => no,
        "getCDSConfigStatus" => |_: &Vm| 0_i32,
        "getRandomSeedForDumping" => |_: &Vm| 0_i64,
        "initializeFromArchive" => nothing,
    }
    "jdk/internal/loader/ArchivedClassLoaders" {
        replace "archive" => nothing,
    }
    "jdk/internal/misc/PreviewFeatures" {
        "isPreviewEnabled" => no,
    }
    "jdk/internal/vm/ForeignLinkerSupport" {
        "isSupported0" => no,
    }
    // The Vector API runs as plain Java.
    "jdk/internal/vm/vector/VectorSupport" {
        "getMaxLaneCount" => |_: &Vm| -1,
        "getCPUFeatures" => |_: &Vm| "",
    }
    "java/util/concurrent/atomic/AtomicLong" {
        "VMSupportsCS8" => yes,
    }
    "jdk/internal/perf/Perf" {
        "createLong" => new_counter,
        leaf "highResCounter" => nano_time,
        "highResFrequency" => |_: &Vm| 1_000_000_000_i64,
    }
    "jdk/internal/jimage/NativeImageBuffer" {
        "getNativeMap" => image_buffer,
    }
    // Null stands for a stack of fully privileged code: this VM is no sandbox.
    "java/security/AccessController" {
        "getStackAccessControlContext" | "getInheritedAccessControlContext" | "getProtectionDomain" => null,
        "ensureMaterializedForStackWalk" => nothing,
    }
}

/// The loader that deserialisation resolves classes with.
fn latest_user_loader(vm: &Vm) -> Option<Obj> {
    let loader = stack::find_frame(vm, |frame| {
        let class = frame.method.class;
        let is_accessor = class.is_trusted() && class.package() == "jdk/internal/reflect";
        (!class.loader.is_boot() && !loading::is_platform_loader(vm, class.loader) && !is_accessor)
            .then_some(class.loader)
    });
    vm.loader_object(loader?)
}

/// Nanoseconds from a date in seconds until now, or -1 if that is 2^32 seconds or more.
fn nanos_since(_: &Vm, seconds: i64) -> i64 {
    let now = since_epoch();
    match (now.as_secs() as i64).checked_sub(seconds) {
        Some(difference) if difference.unsigned_abs() < 1 << 32 => {
            difference * 1_000_000_000 + i64::from(now.subsec_nanos())
        }
        _ => -1,
    }
}

pub(crate) fn runtime_arguments(vm: &Vm) -> JavaResult<Obj> {
    let options = vm.settings().properties.iter().map(|(name, value)| format!("-D{name}={value}"));
    vm.new_array_of(vm.core().string, options)
}

/// No tool can read the library's counters, so they need not be in shared memory.
fn new_counter(vm: &Vm) -> JavaResult<Obj> {
    vm.call_static("java/nio/ByteBuffer", "allocate", "(I)Ljava/nio/ByteBuffer;", &[&8])
}

/// The JDK's image, which stays mapped as long as the VM lives.
fn image_buffer(vm: &Vm, path: String) -> JavaResult<Option<Obj>> {
    let is_ours = |home: &std::path::Path| home.join("lib/modules") == std::path::Path::new(&path);
    let Some(map) = vm.jdk().filter(|jdk| is_ours(jdk.home())).map(|jdk| jdk.image().map()) else { return Ok(None) };
    let (class, address) = (vm.boot_class("java/nio/DirectByteBuffer")?, map.as_ptr().expose_provenance() as i64);
    match vm.release() {
        ..21 => vm.construct(class, "(JI)V", &[&address, &(map.len() as i32)]).map(Some),
        _ => vm.construct(class, "(JJ)V", &[&address, &(map.len() as i64)]).map(Some),
    }
}
