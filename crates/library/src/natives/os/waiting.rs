//! Waiting for a pipe or a terminal while other Java threads go on.
//!
//! Only the wait happens on another OS thread. Data moves on the Java thread once it cannot block, so it goes straight
//! to or from a Java array. Objects may move during any of these functions.

use std::ffi::OsStr;
use std::os::fd::{AsFd, OwnedFd};

use cortado_runtime::Vm;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::io::{Errno, retry_on_intr};

use super::Fd;

/// A waiting thread looks up this often, to notice a signal or that another thread has closed its channel.
const PATIENCE: Timespec = Timespec { tv_sec: 0, tv_nsec: 50_000_000 };
const NO_WAIT: Timespec = Timespec { tv_sec: 0, tv_nsec: 0 };

/// A descriptor in error counts as ready: the call that follows reports it.
fn is_ready(fd: Fd, events: PollFlags, timeout: Timespec) -> bool {
    !matches!(poll(&mut [PollFd::new(&fd, events)], Some(&timeout)), Ok(0) | Err(Errno::INTR))
}

/// Fails with `INTR` if it is still not ready after a while.
fn wait_briefly(vm: &Vm, fd: Fd, events: PollFlags) -> Result<(), Errno> {
    if is_ready(fd, events, NO_WAIT) {
        return Ok(());
    }
    if rustix::fs::fcntl_getfl(fd)?.contains(OFlags::NONBLOCK) {
        return Err(Errno::AGAIN);
    }
    vm.blocking(move || is_ready(fd, events, PATIENCE));
    vm.safepoint();
    // Another Java thread may have been quicker.
    if is_ready(fd, events, NO_WAIT) { Ok(()) } else { Err(Errno::INTR) }
}

/// Succeeds when a read will not block. On `INTR`, the caller checks that the file is still open and asks again.
pub fn until_readable(vm: &Vm, fd: Fd) -> Result<(), Errno> {
    wait_briefly(vm, fd, PollFlags::IN)
}

/// Like [`until_readable`]. Says how many of `length` bytes can be written without holding up another thread.
pub fn until_writable(vm: &Vm, fd: Fd, length: usize) -> Result<usize, Errno> {
    if vm.is_alone() {
        return Ok(length);
    }
    wait_briefly(vm, fd, PollFlags::OUT)?;
    let is_safe = length <= libc::PIPE_BUF || file_type(fd)? == FileType::RegularFile;
    Ok(if is_safe { length } else { libc::PIPE_BUF })
}

/// Opens a file that child processes will not inherit. A named pipe opens only when its other end does.
pub fn open(vm: &Vm, path: &OsStr, flags: OFlags, mode: Mode) -> Result<OwnedFd, Errno> {
    let is_pipe = || rustix::fs::stat(path).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode) == FileType::Fifo);
    let open = move |path: &OsStr| retry_on_intr(|| rustix::fs::open(path, flags | OFlags::CLOEXEC, mode));
    if !vm.is_alone() && is_pipe() {
        let path = path.to_owned();
        return vm.blocking(move || open(&path));
    }
    open(path)
}

pub fn file_type(fd: impl AsFd) -> Result<FileType, Errno> {
    Ok(FileType::from_raw_mode(rustix::fs::fstat(fd)?.st_mode))
}
