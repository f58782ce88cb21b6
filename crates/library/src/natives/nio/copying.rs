//! Copying from file to file, for `Files.copy` and for `FileChannel`'s transfers.

use std::num::NonZeroU64;

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::fs::{self, Advice, FileType};
use rustix::io::{self, Errno, retry_on_intr};

use super::status::{INTERRUPTED, UNSUPPORTED_CASE};
use crate::natives::os::waiting::file_type;
use crate::natives::os::{Address, Descriptor, Fd, OrThrow};
use crate::natives::table::{natives, yes};

natives! {
    "sun/nio/fs/UnixCopyFile" {
        "transfer" => |vm: &Vm, to: Fd, from: Fd, cancel: Address| copy(vm, to, from, cancel),
    }
    "sun/nio/fs/UnixFileSystem" {
        "bufferedCopy0" => |vm: &Vm, to: Fd, from: Fd, _: Address, _: i32, cancel: Address| copy(vm, to, from, cancel),
    }
    "sun/nio/fs/LinuxNativeDispatcher" {
        "directCopy0" => |vm: &Vm, to: Fd, from: Fd, cancel: Address| copy(vm, to, from, cancel).map(|()| 0),
        "posix_fadvise" => advise,
    }
    "sun/nio/ch/FileChannelImpl" {
        "maxDirectTransferSize0" => |_: &Vm| STEP as i32,
        "transferTo0" => |vm: &Vm, _: Obj, from: Descriptor, at: i64, count: i64, to: Descriptor| {
            transfer_to(vm, from, at, count, to)
        },
    }
    "sun/nio/ch/FileDispatcherImpl" {
        "canTransferToFromOverlappedMap0" => yes,
        "transferTo0" => transfer_to,
        "transferFrom0" => transfer_from,
    }
}

/// The most that one system call is asked to move.
const STEP: usize = 1 << 30;
/// Other threads may run, and cancel a copy, after this many bytes.
const BYTES_PER_TURN: usize = 1 << 20;

fn copy(vm: &Vm, to: Fd, from: Fd, cancel: Address) -> JavaResult<()> {
    let is_cancelled = || !cancel.is_null() && cancel.bytes(4) != [0; 4];
    let step = || fs::sendfile(to, from, None, BYTES_PER_TURN).or_else(|_| copy_through_memory(to, from));
    while retry_on_intr(step).or_unix(vm)? > 0 {
        vm.safepoint();
        if is_cancelled() {
            return Err(Errno::CANCELED).or_unix(vm);
        }
    }
    Ok(())
}

/// For the file systems that cannot `sendfile`, such as `/proc`.
fn copy_through_memory(to: Fd, from: Fd) -> Result<usize, Errno> {
    let mut buffer = vec![0; 1 << 16];
    let count = io::read(from, &mut buffer[..])?;
    let mut rest = &buffer[..count];
    while !rest.is_empty() {
        rest = &rest[retry_on_intr(|| io::write(to, rest))?..];
    }
    Ok(count)
}

fn advise(_: &Vm, fd: Fd, offset: i64, length: i64, advice: i32) -> i32 {
    let advice = match advice {
        libc::POSIX_FADV_RANDOM => Advice::Random,
        libc::POSIX_FADV_SEQUENTIAL => Advice::Sequential,
        libc::POSIX_FADV_WILLNEED => Advice::WillNeed,
        libc::POSIX_FADV_DONTNEED => Advice::DontNeed,
        libc::POSIX_FADV_NOREUSE => Advice::NoReuse,
        _ => Advice::Normal,
    };
    fs::fadvise(fd, offset as u64, NonZeroU64::new(length as u64), advice).err().map_or(0, Errno::raw_os_error)
}

fn transfer_to(
    vm: &Vm,
    Descriptor(from): Descriptor,
    at: i64,
    count: i64,
    Descriptor(to): Descriptor,
) -> JavaResult<i64> {
    transfer(vm, [from, to], || fs::sendfile(to, from, Some(&mut (at as u64)), STEP.min(count as usize)))
}

fn transfer_from(
    vm: &Vm,
    Descriptor(from): Descriptor,
    Descriptor(to): Descriptor,
    at: i64,
    count: i64,
) -> JavaResult<i64> {
    transfer(vm, [from, to], || fs::copy_file_range(from, None, to, Some(&mut (at as u64)), STEP.min(count as usize)))
}

/// When this declines, the class library reads and writes instead. It must for a pipe, which could block every thread.
fn transfer(vm: &Vm, ends: [Fd; 2], call: impl FnOnce() -> Result<usize, Errno>) -> JavaResult<i64> {
    if ends.iter().any(|end| file_type(end) != Ok(FileType::RegularFile)) {
        return Ok(UNSUPPORTED_CASE.into());
    }
    match call() {
        Err(Errno::INTR) => Ok(INTERRUPTED.into()),
        Err(Errno::INVAL | Errno::XDEV | Errno::NOSYS | Errno::OPNOTSUPP | Errno::BADF) => Ok(UNSUPPORTED_CASE.into()),
        result => Ok(result.or_io(vm)? as i64),
    }
}
