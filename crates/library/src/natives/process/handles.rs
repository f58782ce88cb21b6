//! `ProcessHandle`: finding, describing, awaiting and ending processes.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::io::retry_on_intr;
use rustix::param::clock_ticks_per_second;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use crate::accounts::User;
use crate::natives::os::PlatformString;
use crate::natives::table::natives;

natives! {
    "java/lang/ProcessHandleImpl" {
        "getCurrentPid0" => |_: &Vm| i64::from(std::process::id()),
        "isAlive0" => |_: &Vm, pid: i64| Status::of(pid).map_or(UNKNOWN, |status| status.started),
        "parent0" => |_: &Vm, pid: i64, started: i64| {
            Status::if_same(pid, started).map_or(UNKNOWN, |status| status.parent)
        },
        "getProcessPids0" => list,
        "waitForProcessExit0" => wait_for_exit,
        "destroy0" => destroy,
    }
    "java/lang/ProcessHandleImpl$Info" {
        "info0" => describe,
    }
}

const UNKNOWN: i64 = -1;
const NOT_A_CHILD: i32 = -2;
/// As in a shell, a process that a signal ended exits with this plus the signal's number.
const SIGNALLED: i32 = 128;

/// What `/proc/PID/stat` says. Times are in milliseconds.
struct Status {
    parent: i64,
    /// Since 1970. It tells a process from an earlier one with the same id.
    started: i64,
    busy: i64,
}

impl Status {
    fn of(pid: i64) -> Option<Self> {
        let line = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The second column is the program's name in brackets, and may hold anything.
        let after_name = str::from_utf8(line.rsplit(|&byte| byte == b')').next()?).ok()?;
        let column = |number: usize| after_name.split_whitespace().nth(number - 3)?.parse::<i64>().ok();
        let millis = |ticks: i64| ticks * 1000 / clock_ticks_per_second() as i64;
        Some(Self {
            parent: column(4)?,
            started: boot_time()? + millis(column(22)?),
            busy: millis(column(14)? + column(15)?),
        })
    }

    /// A start time of zero matches any.
    fn if_same(pid: i64, started: i64) -> Option<Self> {
        Self::of(pid).filter(|status| started == 0 || status.started == started)
    }
}

/// Read once, since the kernel's answer follows changes to the clock.
fn boot_time() -> Option<i64> {
    static SECONDS: std::sync::LazyLock<Option<i64>> = std::sync::LazyLock::new(|| {
        fs::read_to_string("/proc/stat").ok()?.lines().find_map(|line| line.strip_prefix("btime ")?.parse().ok())
    });
    SECONDS.map(|seconds| seconds * 1000)
}

fn as_pid(pid: i64) -> Option<Pid> {
    i32::try_from(pid).ok().filter(|&pid| pid > 0).and_then(Pid::from_raw)
}

/// Lists the children of `parent`, or for zero every process, as far as there is room. Returns how many there are.
fn list(_: &Vm, parent: i64, pids: Obj, parents: Option<Obj>, start_times: Option<Obj>) -> i32 {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let rows = ids.filter_map(|pid| Status::of(pid).map(|status| [pid, status.parent, status.started]));
    let rows = Vec::from_iter(rows.filter(|row| parent == 0 || row[1] == parent));
    for (column, array) in [Some(pids), parents, start_times].into_iter().enumerate() {
        let fill = |cells: &mut [i64]| cells.iter_mut().zip(&rows).for_each(|(cell, row)| *cell = row[column]);
        array.inspect(|array| array.with_elements(fill));
    }
    rows.len() as i32
}

fn wait_for_exit(vm: &Vm, pid: i64, reap: bool) -> i32 {
    let Some(pid) = as_pid(pid) else { return NOT_A_CHILD };
    let options = if reap { WaitIdOptions::EXITED } else { WaitIdOptions::EXITED | WaitIdOptions::NOWAIT };
    vm.in_background(move || {
        let ended = retry_on_intr(|| waitid(WaitId::Pid(pid), options)).ok().flatten();
        let status =
            ended.and_then(|ended| ended.exit_status().or(ended.terminating_signal().map(|signal| SIGNALLED + signal)));
        status.unwrap_or(NOT_A_CHILD)
    })
}

fn destroy(_: &Vm, pid: i64, started: i64, forcibly: bool) -> bool {
    let signal = if forcibly { Signal::KILL } else { Signal::TERM };
    Status::if_same(pid, started).and(as_pid(pid)).is_some_and(|pid| kill_process(pid, signal).is_ok())
}

fn describe(vm: &Vm, info: Obj, pid: i64) -> JavaResult<()> {
    let Some(status) = Status::of(pid) else { return Ok(()) };
    vm.set(&info, "startTime", status.started)?;
    vm.set(&info, "totalTime", status.busy * 1_000_000)?;
    let text = |bytes: &[u8]| PlatformString::from(OsStr::from_bytes(bytes));
    let user = fs::metadata(format!("/proc/{pid}")).ok().and_then(|folder| User::with_id(folder.uid()));
    vm.set(&info, "user", user.map(|user| text(user.name.as_bytes())))?;

    let command_line = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let Some(words) = command_line.strip_suffix(b"\0") else { return Ok(()) };
    let mut words = Vec::from_iter(words.split(|&byte| byte == 0));
    let program = fs::read_link(format!("/proc/{pid}/exe"));
    words[0] = program.as_ref().map_or(words[0], |path| path.as_os_str().as_bytes());
    vm.set(&info, "command", text(words[0]))?;
    vm.set(&info, "commandLine", text(&words.join(&b' ')))?;
    let arguments = words[1..].iter().map(|word| text(word));
    vm.set(&info, "arguments", (words.len() > 1).then(|| vm.new_array_of(vm.core().string, arguments)))
}
