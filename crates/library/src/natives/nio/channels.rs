//! `FileChannel` and `Pipe`.
//!
//! A thread that waits here returns `INTERRUPTED` every so often, and the class library calls again unless the channel
//! has been closed. So no thread has to be signalled.

use std::os::fd::IntoRawFd;
use std::time::{Duration, Instant};

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::fs::{self, FileType, OFlags, SeekFrom};
use rustix::io::{self, Errno};
use rustix::pipe::{PipeFlags, pipe_with};
use rustix::process::{Resource, getrlimit};

use super::status::{END_OF_FILE, INTERRUPTED, UNAVAILABLE};
use crate::natives::io::streams::{available, size};
use crate::natives::os::{Address, Descriptor, Fd, OrThrow, libc_result, waiting};
use crate::natives::table::{natives, nothing, yes};

natives! {
    // JDK 25 treats a pipe as a socket.
    "sun/nio/ch/FileDispatcherImpl" | "sun/nio/ch/UnixFileDispatcherImpl" | "sun/nio/ch/SocketDispatcher" {
        "read0" => read,
        "readv0" => read_scattering,
        "write0" => write,
        "writev0" => write_gathering,
    }
    "sun/nio/ch/FileDispatcherImpl" | "sun/nio/ch/UnixFileDispatcherImpl" {
        "pread0" => read_at,
        "pwrite0" => write_at,
        "seek0" => seek,
        "size0" => |vm: &Vm, Descriptor(fd): Descriptor| size(fd).map(|size| size as i64).or_io(vm),
        "truncate0" => |vm: &Vm, Descriptor(fd): Descriptor, size: i64| {
            fs::ftruncate(fd, size as u64).map(|()| 0).or_io(vm)
        },
        "force0" => force,
        "lock0" => lock,
        "release0" => unlock,
        "setDirect0" => bypass_cache,
        "available0" => |vm: &Vm, Descriptor(fd): Descriptor| available(fd).or_io(vm),
        "isOther0" => is_special_file,
        "closeIntFD" => close,
    }
    "sun/nio/ch/FileDispatcherImpl" | "sun/nio/ch/UnixDispatcher" {
        "close0" => |vm: &Vm, Descriptor(fd): Descriptor| close(vm, fd),
        "preClose0" => hang_up,
    }
    "sun/nio/ch/FileKey" {
        "init(Ljava/io/FileDescriptor;)" => |vm: &Vm, key: Obj, file: Descriptor| {
            identify(vm, file).and_then(|[device, inode]| vm.set(&key, "st_dev", device).and(vm.set(&key, "st_ino", inode)))
        },
        "init(Ljava/io/FileDescriptor;[J" => |vm: &Vm, file: Descriptor, key: Obj| {
            identify(vm, file).map(|identity| key.with_elements(|parts| parts.copy_from_slice(&identity)))
        },
    }
    "sun/nio/ch/IOUtil" {
        "fdVal" => |_: &Vm, Descriptor(fd): Descriptor| fd.0,
        "setfdVal" => |vm: &Vm, descriptor: Obj, fd: i32| vm.set(&descriptor, "fd", fd),
        "fdLimit" => |_: &Vm| {
            getrlimit(Resource::Nofile).maximum.and_then(|limit| i32::try_from(limit).ok()).unwrap_or(i32::MAX)
        },
        "iovMax" => |_: &Vm| libc::UIO_MAXIOV,
        "writevMax" => |_: &Vm| i64::from(i32::MAX),
        "makePipe" => make_pipe,
        "configureBlocking" => |vm: &Vm, Descriptor(fd): Descriptor, blocking: bool| {
            set_flag(fd, OFlags::NONBLOCK, !blocking).or_io(vm)
        },
    }
    "sun/nio/ch/NativeThread" {
        "current" | "current0" => |vm: &Vm| vm.thread().id() as i64,
        "supportPendingSignals0" => yes,
        "signal" | "signal0" => nothing,
        "init" => nothing,
    }
    "sun/nio/ch/FileDispatcherImpl" | "sun/nio/ch/UnixDispatcher" | "sun/nio/fs/LinuxNativeDispatcher" {
        "init" | "init0" => nothing,
    }
}

/// The answers of `lock0`.
const NO_LOCK: i32 = -1;
const LOCKED: i32 = 0;
const ASK_AGAIN: i32 = 2;
const LOCK_RETRY_DELAY: Duration = Duration::from_millis(5);

fn count_or_status(vm: &Vm, result: Result<usize, Errno>) -> JavaResult<i32> {
    match result {
        Err(Errno::AGAIN) => Ok(UNAVAILABLE),
        Err(Errno::INTR) => Ok(INTERRUPTED),
        result => Ok(result.or_io(vm)? as i32),
    }
}

fn read_or_status(vm: &Vm, result: Result<usize, Errno>) -> JavaResult<i32> {
    if result == Ok(0) { Ok(END_OF_FILE) } else { count_or_status(vm, result) }
}

fn read(vm: &Vm, Descriptor(fd): Descriptor, mut buffer: Address, length: i32) -> JavaResult<i32> {
    read_or_status(vm, waiting::until_readable(vm, fd).and_then(|()| io::read(fd, buffer.room(length))))
}

fn read_at(vm: &Vm, Descriptor(fd): Descriptor, mut buffer: Address, length: i32, position: i64) -> JavaResult<i32> {
    read_or_status(vm, io::pread(fd, buffer.room(length), position as u64))
}

fn read_scattering(vm: &Vm, Descriptor(fd): Descriptor, buffers: Address, count: i32) -> JavaResult<i64> {
    // SAFETY: the class library has laid out this many `iovec`s there.
    let read = |()| libc_result(unsafe { libc::readv(fd.0, buffers.pointer(), count) }).map(isize::cast_unsigned);
    read_or_status(vm, waiting::until_readable(vm, fd).and_then(read)).map(i64::from)
}

fn write(vm: &Vm, Descriptor(fd): Descriptor, buffer: Address, length: i32) -> JavaResult<i32> {
    let allowed = waiting::until_writable(vm, fd, length as usize);
    count_or_status(vm, allowed.and_then(|count| io::write(fd, buffer.bytes(count as i32))))
}

fn write_at(vm: &Vm, Descriptor(fd): Descriptor, buffer: Address, length: i32, position: i64) -> JavaResult<i32> {
    count_or_status(vm, io::pwrite(fd, buffer.bytes(length), position as u64))
}

fn write_gathering(vm: &Vm, Descriptor(fd): Descriptor, buffers: Address, count: i32) -> JavaResult<i64> {
    // SAFETY: the class library has laid out this many `iovec`s there.
    let buffers = unsafe { std::slice::from_raw_parts(buffers.pointer::<libc::iovec>(), count as usize) };
    let allowed = waiting::until_writable(vm, fd, buffers.iter().map(|buffer| buffer.iov_len).sum());
    let write = |mut allowed: usize| {
        let trimmed = |buffer: &libc::iovec| {
            let length = buffer.iov_len.min(allowed);
            allowed -= length;
            // SAFETY: each `iovec` describes a buffer of the class library's, and none has a null address.
            std::io::IoSlice::new(unsafe { std::slice::from_raw_parts(buffer.iov_base.cast(), length) })
        };
        io::writev(fd, &Vec::from_iter(buffers.iter().map(trimmed)))
    };
    count_or_status(vm, allowed.and_then(write)).map(i64::from)
}

/// A negative position asks for the current one.
fn seek(vm: &Vm, Descriptor(fd): Descriptor, position: i64) -> JavaResult<i64> {
    Ok(fs::seek(fd, u64::try_from(position).map_or(SeekFrom::Current(0), SeekFrom::Start)).or_io(vm)? as i64)
}

fn force(vm: &Vm, Descriptor(fd): Descriptor, with_metadata: bool) -> JavaResult<i32> {
    if with_metadata { fs::fsync(fd) } else { fs::fdatasync(fd) }.map(|()| 0).or_io(vm)
}

fn set_lock(fd: Fd, kind: i32, start: i64, length: i64) -> Result<(), Errno> {
    let l_len = if length == i64::MAX { 0 } else { length };
    let region = libc::flock { l_type: kind as i16, l_whence: libc::SEEK_SET as i16, l_start: start, l_len, l_pid: 0 };
    // SAFETY: this command takes a pointer to that structure.
    libc_result(unsafe { libc::fcntl(fd.0, libc::F_SETLK, &raw const region) }).map(drop)
}

fn lock(vm: &Vm, Descriptor(fd): Descriptor, waits: bool, start: i64, length: i64, shared: bool) -> JavaResult<i32> {
    match set_lock(fd, if shared { libc::F_RDLCK } else { libc::F_WRLCK }, start, length) {
        Err(Errno::AGAIN | Errno::ACCESS) if waits => {
            vm.suspend(Some(Instant::now() + LOCK_RETRY_DELAY));
            Ok(ASK_AGAIN)
        }
        Err(Errno::AGAIN | Errno::ACCESS) => Ok(NO_LOCK),
        result => result.map(|()| LOCKED).or_io(vm),
    }
}

fn unlock(vm: &Vm, Descriptor(fd): Descriptor, start: i64, length: i64) -> JavaResult<()> {
    set_lock(fd, libc::F_UNLCK, start, length).or_io(vm)
}

pub(super) fn set_flag(fd: Fd, flag: OFlags, value: bool) -> Result<(), Errno> {
    let mut flags = fs::fcntl_getfl(fd)?;
    flags.set(flag, value);
    fs::fcntl_setfl(fd, flags)
}

/// Returns the size of block that reads and writes must then be aligned to.
fn bypass_cache(vm: &Vm, Descriptor(fd): Descriptor) -> JavaResult<i32> {
    Ok(set_flag(fd, OFlags::DIRECT, true).and_then(|()| fs::fstatvfs(fd)).or_io(vm)?.f_frsize as i32)
}

fn is_special_file(vm: &Vm, Descriptor(fd): Descriptor) -> JavaResult<bool> {
    Ok(!matches!(waiting::file_type(fd).or_io(vm)?, FileType::RegularFile | FileType::Directory | FileType::Symlink))
}

fn close(vm: &Vm, fd: Fd) -> JavaResult<()> {
    if fd.is_closed() { Ok(()) } else { fd.close().or_io(vm) }
}

/// Lets go of the file but keeps the number, which a waiting thread may still use.
fn hang_up(vm: &Vm, Descriptor(fd): Descriptor) -> JavaResult<()> {
    pipe_with(PipeFlags::CLOEXEC).and_then(|(ended, _)| fd.redirect_to(ended)).or_io(vm)
}

fn identify(vm: &Vm, Descriptor(fd): Descriptor) -> JavaResult<[i64; 2]> {
    fs::fstat(fd).map(|stat| [stat.st_dev as i64, stat.st_ino as i64]).or_io(vm)
}

/// The end for reading is in the upper half.
fn make_pipe(vm: &Vm, blocking: bool) -> JavaResult<i64> {
    let flags = if blocking { PipeFlags::CLOEXEC } else { PipeFlags::CLOEXEC | PipeFlags::NONBLOCK };
    let (source, sink) = pipe_with(flags).or_io(vm)?;
    Ok(i64::from(source.into_raw_fd()) << 32 | i64::from(sink.into_raw_fd()))
}
