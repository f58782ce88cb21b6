//! The part of `UnixNativeDispatcher` that opens, makes, moves and lists files. Each native is one system call.

use std::ffi::OsStr;
use std::os::fd::{IntoRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::fs::{self, AtFlags, CWD, Dir, FileType, Mode, OFlags};
use rustix::io::{self, Errno, retry_on_intr};

use crate::natives::os::{Address, Boxed, Fd, NativePath, OrThrow, byte_array, error_text, waiting};
use crate::natives::table::natives;

natives! {
    "sun/nio/fs/UnixNativeDispatcher" {
        "init" => capabilities,
        "strerror" => |vm: &Vm, errno: i32| {
            byte_array(vm, error_text(Errno::from_raw_os_error(errno.clamp(1, 4095))).as_bytes())
        },
        "getcwd" => |vm: &Vm| byte_array(vm, std::env::current_dir().or_unix(vm)?.as_os_str().as_bytes()),
        "open0" => open,
        "openat0" => open_at,
        "dup" => |vm: &Vm, fd: Fd| io::fcntl_dupfd_cloexec(fd, 0).map(OwnedFd::into_raw_fd).or_unix(vm),
        "close0" => |vm: &Vm, fd: Fd| fd.close().or_unix(vm),
        "read" | "read0" => read,
        "write" | "write0" => write,
        "link0" => |vm: &Vm, existing: NativePath, new: NativePath| fs::link(&*existing, &*new).or_unix(vm),
        "symlink0" => |vm: &Vm, target: NativePath, link: NativePath| fs::symlink(&*target, &*link).or_unix(vm),
        "readlink0" => |vm: &Vm, link: NativePath| byte_array(vm, fs::readlink(&*link, []).or_unix(vm)?.as_bytes()),
        "realpath0" => real_path,
        "unlink0" => |vm: &Vm, path: NativePath| fs::unlink(&*path).or_unix(vm),
        "unlinkat0" => unlink_at,
        "rename0" => |vm: &Vm, from: NativePath, to: NativePath| fs::rename(&*from, &*to).or_unix(vm),
        "renameat0" => rename_at,
        "mknod0" => make_node,
        "mkdir0" => |vm: &Vm, path: NativePath, bits: i32| fs::mkdir(&*path, mode(bits)).or_unix(vm),
        "rmdir0" => |vm: &Vm, path: NativePath| fs::rmdir(&*path).or_unix(vm),
        "opendir0" => open_directory,
        "fdopendir" => |vm: &Vm, fd: Fd| listing(fd.into_owned()).or_unix(vm),
        "readdir" | "readdir0" => next_name,
        "closedir" => |_: &Vm, directory: Boxed<Dir>| directory.free(),
    }
}

/// Linux has every optional call that the class library knows of.
fn capabilities(vm: &Vm) -> JavaResult<i32> {
    let class = vm.boot_class("sun/nio/fs/UnixNativeDispatcher")?;
    let mut options = class.fields().iter().filter(|field| field.name.starts_with("SUPPORTS_"));
    options.try_fold(0, |bits, &option| Ok(bits | vm.get_field::<i32>(None, option)?))
}

pub(super) fn mode(bits: i32) -> Mode {
    Mode::from_raw_mode(bits as u32)
}

pub(super) fn at_flags(bits: i32) -> AtFlags {
    AtFlags::from_bits_retain(bits as u32)
}

fn open(vm: &Vm, path: NativePath, flags: i32, permissions: i32) -> JavaResult<i32> {
    let (path, flags) = (OsStr::from_bytes(path.to_bytes()), OFlags::from_bits_retain(flags as u32));
    waiting::open(vm, path, flags, mode(permissions)).map(OwnedFd::into_raw_fd).or_unix(vm)
}

fn open_at(vm: &Vm, directory: Fd, path: NativePath, flags: i32, permissions: i32) -> JavaResult<i32> {
    let flags = OFlags::from_bits_retain(flags as u32) | OFlags::CLOEXEC;
    fs::openat(directory, &*path, flags, mode(permissions)).map(OwnedFd::into_raw_fd).or_unix(vm)
}

fn read(vm: &Vm, fd: Fd, mut buffer: Address, length: i32) -> JavaResult<i32> {
    Ok(retry_on_intr(|| io::read(fd, buffer.room(length))).or_unix(vm)? as i32)
}

fn write(vm: &Vm, fd: Fd, buffer: Address, length: i32) -> JavaResult<i32> {
    Ok(retry_on_intr(|| io::write(fd, buffer.bytes(length))).or_unix(vm)? as i32)
}

fn real_path(vm: &Vm, path: NativePath) -> JavaResult<Obj> {
    let real = std::fs::canonicalize(OsStr::from_bytes(path.to_bytes())).or_unix(vm)?;
    byte_array(vm, &real.into_os_string().into_vec())
}

fn unlink_at(vm: &Vm, directory: Fd, path: NativePath, flags: i32) -> JavaResult<()> {
    fs::unlinkat(directory, &*path, at_flags(flags)).or_unix(vm)
}

fn rename_at(vm: &Vm, from_directory: Fd, from: NativePath, to_directory: Fd, to: NativePath) -> JavaResult<()> {
    fs::renameat(from_directory, &*from, to_directory, &*to).or_unix(vm)
}

fn make_node(vm: &Vm, path: NativePath, bits: i32, device: i64) -> JavaResult<()> {
    fs::mknodat(CWD, &*path, FileType::from_raw_mode(bits as u32), mode(bits), device as u64).or_unix(vm)
}

fn open_directory(vm: &Vm, path: NativePath) -> JavaResult<i64> {
    listing(fs::open(&*path, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())).or_unix(vm)
}

fn listing(opened: Result<OwnedFd, Errno>) -> Result<i64, Errno> {
    let directory = opened?;
    if waiting::file_type(&directory)? != FileType::Directory {
        // After a failure the class library closes the descriptor itself.
        _ = directory.into_raw_fd();
        return Err(Errno::NOTDIR);
    }
    Ok(Boxed::hand_over(Box::new(Dir::new(directory)?)))
}

fn next_name(vm: &Vm, mut directory: Boxed<Dir>) -> JavaResult<Option<Obj>> {
    let entry = directory.read().transpose().or_unix(vm)?;
    entry.map(|entry| byte_array(vm, entry.file_name().to_bytes())).transpose()
}
