//! `FileInputStream`, `FileOutputStream`, `RandomAccessFile` and the `FileDescriptor` that each of them holds.

use std::os::fd::IntoRawFd;

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::fs::{self, FileType, Mode, OFlags, SeekFrom};
use rustix::io::Errno;

use crate::natives::os::waiting::{self, file_type};
use crate::natives::os::{Descriptor, Fd, OrThrow, PlatformString, byte_range, error_text, io_exception};
use crate::natives::table::natives;

natives! {
    "java/io/FileDescriptor" {
        "close0" => close,
        "sync" | "sync0" => sync,
        "getAppend" => |_: &Vm, fd: Fd| fs::fcntl_getfl(fd).is_ok_and(|flags| flags.contains(OFlags::APPEND)),
        "getHandle" => |_: &Vm| NO_WINDOWS_HANDLE,
    }
    "java/io/FileCleanable" {
        "cleanupClose0" => |vm: &Vm, fd: Fd| if fd.is_closed() { Ok(()) } else { fd.close().or_io(vm) },
    }
    "java/io/FileInputStream" {
        "open0" => |vm: &Vm, stream: Obj, path: Obj| open(vm, &stream, &path, OFlags::RDONLY),
        "read0" => read_byte,
        "readBytes" => read_bytes,
        "available0" => |vm: &Vm, stream: Obj| available(fd_of(vm, &stream)?).or_io(vm),
        "skip0" => skip,
        "length0" => length,
        "position0" => position,
        "isRegularFile0" => |_: &Vm, _: Obj, Descriptor(fd): Descriptor| file_type(fd) == Ok(FileType::RegularFile),
    }
    "java/io/FileOutputStream" {
        "open0" => open_for_writing,
        "write" => write_byte,
        "writeBytes" => write_bytes,
    }
    "java/io/RandomAccessFile" {
        "open0" => open_for_random_access,
        "read0" => read_byte,
        "readBytes" | "readBytes0" => read_bytes,
        "write0" => write_byte,
        "writeBytes" | "writeBytes0" => write_bytes,
        "getFilePointer" => position,
        "seek0" => |vm: &Vm, file: Obj, to: i64| {
            fs::seek(fd_of(vm, &file)?, SeekFrom::Start(to as u64)).map(drop).or_io(vm)
        },
        "length" | "length0" => length,
        "setLength" | "setLength0" => set_length,
    }
}

const NO_WINDOWS_HANDLE: i64 = -1;
const END_OF_STREAM: i32 = -1;
/// The bits of `RandomAccessFile`'s mode.
const RANDOM_ACCESS_MODES: [(i32, OFlags); 3] =
    [(2, OFlags::RDWR.union(OFlags::CREATE)), (4, OFlags::SYNC), (8, OFlags::DSYNC)];

fn fd_of(vm: &Vm, stream: &Obj) -> JavaResult<Fd> {
    let Descriptor(fd) = vm.get(stream, "fd")?;
    if fd.is_closed() { Err(io_exception(vm, "Stream Closed")) } else { Ok(fd) }
}

fn open(vm: &Vm, stream: &Obj, path: &Obj, flags: OFlags) -> JavaResult<()> {
    let opened = waiting::open(vm, &PlatformString::encode(vm, path)?.0, flags, Mode::from_raw_mode(0o666));
    let opened = opened.and_then(|fd| if file_type(&fd)? == FileType::Directory { Err(Errno::ISDIR) } else { Ok(fd) });
    let fd = opened.map_err(|errno| {
        let descriptor = "(Ljava/lang/String;Ljava/lang/String;)V";
        vm.throw_with("java/io/FileNotFoundException", descriptor, &[path, &error_text(errno)])
    })?;
    let descriptor: Obj = vm.get(stream, "fd")?;
    vm.set(&descriptor, "fd", fd.into_raw_fd())?;
    vm.set(&descriptor, "append", flags.contains(OFlags::APPEND))
}

fn open_for_writing(vm: &Vm, stream: Obj, path: Obj, append: bool) -> JavaResult<()> {
    open(vm, &stream, &path, OFlags::WRONLY | OFlags::CREATE | if append { OFlags::APPEND } else { OFlags::TRUNC })
}

fn open_for_random_access(vm: &Vm, file: Obj, path: Obj, mode: i32) -> JavaResult<()> {
    let chosen = RANDOM_ACCESS_MODES.into_iter().filter(|(bit, _)| mode & bit != 0);
    open(vm, &file, &path, chosen.map(|(_, flags)| flags).collect())
}

fn close(vm: &Vm, descriptor: Obj) -> JavaResult<()> {
    let fd: Fd = vm.get(&descriptor, "fd")?;
    vm.set(&descriptor, "fd", Fd::CLOSED.0)?;
    match fd.0 {
        ..0 => Ok(()),
        // If a standard stream's number were free, the next file opened would take its place.
        0..=2 => {
            fs::open("/dev/null", OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty()).and_then(|null| fd.redirect_to(null))
        }
        _ => fd.close(),
    }
    .or_io(vm)
}

fn sync(vm: &Vm, Descriptor(fd): Descriptor) -> JavaResult<()> {
    fs::fsync(fd).map_err(|_| vm.throw("java/io/SyncFailedException", "sync failed"))
}

/// Repeats `transfer` until it is not interrupted, or another thread closes the stream.
fn patiently(vm: &Vm, stream: &Obj, mut transfer: impl FnMut(Fd) -> Result<usize, Errno>) -> JavaResult<usize> {
    loop {
        match transfer(fd_of(vm, stream)?) {
            Err(Errno::INTR) => {}
            Err(errno) => return fd_of(vm, stream).and_then(|_| Err(errno).or_io(vm)),
            Ok(count) => return Ok(count),
        }
    }
}

fn read_byte(vm: &Vm, stream: Obj) -> JavaResult<i32> {
    let mut byte = [0];
    let count =
        patiently(vm, &stream, |fd| waiting::until_readable(vm, fd).and_then(|()| rustix::io::read(fd, &mut byte)))?;
    Ok(if count == 0 { END_OF_STREAM } else { byte[0].into() })
}

fn read_bytes(vm: &Vm, stream: Obj, array: Obj, offset: i32, length: i32) -> JavaResult<i32> {
    let range = byte_range(vm, &array, offset, length)?;
    if range.is_empty() {
        return Ok(0);
    }
    let count = patiently(vm, &stream, |fd| {
        waiting::until_readable(vm, fd)?;
        array.with_elements(|bytes: &mut [u8]| rustix::io::read(fd, &mut bytes[range.clone()]))
    })?;
    Ok(if count == 0 { END_OF_STREAM } else { count as i32 })
}

fn write_byte(vm: &Vm, stream: Obj, byte: i32) -> JavaResult<()> {
    let write = |fd| waiting::until_writable(vm, fd, 1).and_then(|_| rustix::io::write(fd, &[byte as u8]));
    patiently(vm, &stream, write).map(drop)
}

fn write_bytes(vm: &Vm, stream: Obj, array: Obj, offset: i32, length: i32) -> JavaResult<()> {
    let mut range = byte_range(vm, &array, offset, length)?;
    while !range.is_empty() {
        let written = patiently(vm, &stream, |fd| {
            let count = waiting::until_writable(vm, fd, range.len())?;
            array.with_elements(|bytes: &mut [u8]| rustix::io::write(fd, &bytes[range.start..][..count]))
        })?;
        range.start += written;
    }
    Ok(())
}

/// How many bytes can be read without waiting.
pub fn available(fd: Fd) -> Result<i32, Errno> {
    let is_stream = matches!(file_type(fd)?, FileType::CharacterDevice | FileType::Fifo | FileType::Socket);
    let count = match is_stream.then(|| rustix::io::ioctl_fionread(fd)) {
        Some(Ok(count)) => count,
        _ => size(fd)?.saturating_sub(fs::tell(fd)?),
    };
    Ok(i32::try_from(count).unwrap_or(i32::MAX))
}

/// The size of a file, or of a disk.
pub fn size(fd: Fd) -> Result<u64, Errno> {
    let stat = fs::fstat(fd)?;
    if FileType::from_raw_mode(stat.st_mode) != FileType::BlockDevice {
        return Ok(stat.st_size as u64);
    }
    let (position, end) = (fs::tell(fd)?, fs::seek(fd, SeekFrom::End(0))?);
    fs::seek(fd, SeekFrom::Start(position)).map(|_| end)
}

fn length(vm: &Vm, file: Obj) -> JavaResult<i64> {
    Ok(size(fd_of(vm, &file)?).or_io(vm)? as i64)
}

fn position(vm: &Vm, file: Obj) -> JavaResult<i64> {
    Ok(fs::tell(fd_of(vm, &file)?).or_io(vm)? as i64)
}

fn skip(vm: &Vm, stream: Obj, count: i64) -> JavaResult<i64> {
    let fd = fd_of(vm, &stream)?;
    let before = fs::tell(fd).or_io(vm)?;
    Ok(fs::seek(fd, SeekFrom::Current(count)).or_io(vm)? as i64 - before as i64)
}

fn set_length(vm: &Vm, file: Obj, length: i64) -> JavaResult<()> {
    let (fd, length) = (fd_of(vm, &file)?, length as u64);
    fs::ftruncate(fd, length)
        .and_then(|()| fs::seek(fd, SeekFrom::Start(fs::tell(fd)?.min(length))))
        .map(drop)
        .or_io(vm)
}
