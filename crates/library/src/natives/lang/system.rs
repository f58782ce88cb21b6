//! `System`.

use std::time::{Duration, SystemTime};

use cortado_runtime::natives::COPY_ARRAY;
use cortado_runtime::{Obj, Ref, Still, Vm};

use crate::natives::table::natives;

const SYSTEM: &str = "java/lang/System";

natives! {
    "java/lang/System" {
        raw "arraycopy" => COPY_ARRAY,
        leaf "identityHashCode" => |still: Still<'_>, object: Ref| still.identity_hash(object),
        leaf "currentTimeMillis" => |_: Still<'_>| since_epoch().as_millis() as i64,
        leaf "nanoTime" => nano_time,
        "setIn0" => |vm: &Vm, stream: Option<Obj>| vm.set_static(SYSTEM, "in", stream),
        "setOut0" => |vm: &Vm, stream: Option<Obj>| vm.set_static(SYSTEM, "out", stream),
        "setErr0" => |vm: &Vm, stream: Option<Obj>| vm.set_static(SYSTEM, "err", stream),
        "mapLibraryName" => |_: &Vm, name: String| format!("lib{name}.so"),
    }
}

pub(crate) fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

pub(crate) fn nano_time(_: Still<'_>) -> i64 {
    read_clock(libc::CLOCK_MONOTONIC)
}

/// In nanoseconds.
pub(crate) fn read_clock(clock: libc::clockid_t) -> i64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `now`.
    unsafe { libc::clock_gettime(clock, &raw mut now) };
    now.tv_sec * 1_000_000_000 + now.tv_nsec
}
