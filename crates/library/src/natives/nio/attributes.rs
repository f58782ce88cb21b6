//! The part of `UnixNativeDispatcher` that reads and changes a file's attributes.

use std::ffi::CStr;
use std::os::fd::AsFd;

use cortado_runtime::{JavaResult, Obj, ToJava, Vm};
use rustix::fs::{self, Access, AtFlags, CWD, Gid, StatxFlags, Timespec, Timestamps, Uid, XattrFlags, makedev};
use rustix::io::Errno;

use super::paths::{at_flags, mode};
use crate::natives::os::{Address, Fd, NativePath, OrThrow};
use crate::natives::table::{natives, no};

natives! {
    "sun/nio/fs/UnixNativeDispatcher" {
        "stat0(JLsun/nio/fs/UnixFileAttributes;)V" => |vm: &Vm, path: NativePath, into: Obj| {
            stat(vm, CWD, &path, FOLLOW, &into)?.or_unix(vm)
        },
        "stat0(JLsun/nio/fs/UnixFileAttributes;)I" => |vm: &Vm, path: NativePath, into: Obj| {
            stat(vm, CWD, &path, FOLLOW, &into).map(error_number)
        },
        "lstat0" => |vm: &Vm, path: NativePath, into: Obj| stat(vm, CWD, &path, NO_FOLLOW, &into)?.or_unix(vm),
        "fstat" | "fstat0" => |vm: &Vm, fd: Fd, into: Obj| stat(vm, fd, c"", AtFlags::EMPTY_PATH, &into)?.or_unix(vm),
        "fstatat0" => stat_at,
        "stat1" => |_: &Vm, path: NativePath| fs::stat(&*path).map_or(0, |stat| stat.st_mode as i32),
        "statvfs0" => stat_file_store,
        "exists0" => |_: &Vm, path: NativePath| access(&path, 0).is_ok(),
        "access0(JI)V" => |vm: &Vm, path: NativePath, wanted: i32| access(&path, wanted).or_unix(vm),
        "access0(JI)I" => |_: &Vm, path: NativePath, wanted: i32| error_number(access(&path, wanted)),
        "chmod0" => |vm: &Vm, path: NativePath, bits: i32| fs::chmod(&*path, mode(bits)).or_unix(vm),
        "fchmod" | "fchmod0" => |vm: &Vm, fd: Fd, bits: i32| fs::fchmod(fd, mode(bits)).or_unix(vm),
        "fchmodat0" => change_mode_at,
        "fchmodatNoFollowSupported0" => no,
        "chown0" => |vm: &Vm, path: NativePath, user: i32, group: i32| {
            change_owner(vm, CWD, &path, FOLLOW, user, group)
        },
        "lchown0" => |vm: &Vm, path: NativePath, user: i32, group: i32| {
            change_owner(vm, CWD, &path, NO_FOLLOW, user, group)
        },
        "fchown" | "fchown0" => |vm: &Vm, fd: Fd, user: i32, group: i32| {
            change_owner(vm, fd, c"", AtFlags::EMPTY_PATH, user, group)
        },
        "utimes0" => |vm: &Vm, path: NativePath, read: i64, written: i64| set_times(vm, &path, FOLLOW, [read, written]),
        "lutimes0" => |vm: &Vm, path: NativePath, read: i64, written: i64| {
            set_times(vm, &path, NO_FOLLOW, [read, written])
        },
        "futimes" | "futimes0" => |vm: &Vm, fd: Fd, read: i64, written: i64| {
            fs::futimens(fd, &times([read, written], MICROS)).or_unix(vm)
        },
        "futimens" | "futimens0" => |vm: &Vm, fd: Fd, read: i64, written: i64| {
            fs::futimens(fd, &times([read, written], NANOS)).or_unix(vm)
        },
        "utimensat0" => set_times_at,
        "fgetxattr0" => read_extended,
        "fsetxattr0" => write_extended,
        "fremovexattr0" => |vm: &Vm, fd: Fd, name: NativePath| fs::fremovexattr(fd, &*name).or_unix(vm),
        "flistxattr" => list_extended,
    }
}

const FOLLOW: AtFlags = AtFlags::empty();
const NO_FOLLOW: AtFlags = AtFlags::SYMLINK_NOFOLLOW;
/// Units of time in a second.
const MICROS: i64 = 1_000_000;
const NANOS: i64 = 1_000_000_000;

fn error_number(result: Result<(), Errno>) -> i32 {
    result.err().map_or(0, Errno::raw_os_error)
}

/// Fills in a `UnixFileAttributes`.
fn stat(vm: &Vm, directory: impl AsFd, path: &CStr, flags: AtFlags, into: &Obj) -> JavaResult<Result<(), Errno>> {
    let stat = match fs::statx(directory, path, flags, StatxFlags::BASIC_STATS | StatxFlags::BTIME) {
        Ok(stat) => stat,
        Err(errno) => return Ok(Err(errno)),
    };
    let ints = [
        ("st_mode", stat.stx_mode.into()),
        ("st_nlink", stat.stx_nlink),
        ("st_uid", stat.stx_uid),
        ("st_gid", stat.stx_gid),
    ];
    ints.into_iter().try_for_each(|(name, value)| vm.set(into, name, value as i32))?;
    let longs = [
        ("st_ino", stat.stx_ino),
        ("st_size", stat.stx_size),
        ("st_dev", makedev(stat.stx_dev_major, stat.stx_dev_minor)),
        ("st_rdev", makedev(stat.stx_rdev_major, stat.stx_rdev_minor)),
    ];
    longs.into_iter().try_for_each(|(name, value)| vm.set(into, name, value as i64))?;
    let knows_birth = StatxFlags::from_bits_retain(stat.stx_mask).contains(StatxFlags::BTIME);
    for (seconds, nanos, time) in [
        ("st_atime_sec", "st_atime_nsec", stat.stx_atime),
        ("st_mtime_sec", "st_mtime_nsec", stat.stx_mtime),
        ("st_ctime_sec", "st_ctime_nsec", stat.stx_ctime),
        ("st_birthtime_sec", "st_birthtime_nsec", if knows_birth { stat.stx_btime } else { stat.stx_mtime }),
    ] {
        vm.set(into, seconds, time.tv_sec)?;
        // Early updates of JDK 17 keep the time of birth in whole seconds.
        set_if_present(vm, into, nanos, i64::from(time.tv_nsec))?;
    }
    set_if_present(vm, into, "birthtime_available", knows_birth).map(Ok)
}

fn set_if_present(vm: &Vm, object: &Obj, name: &str, value: impl ToJava) -> JavaResult<()> {
    object.class().find_field_named(name).map_or(Ok(()), |field| vm.set_field(Some(object), field, value))
}

fn stat_at(vm: &Vm, directory: Fd, path: NativePath, flags: i32, into: Obj) -> JavaResult<()> {
    stat(vm, directory, &path, at_flags(flags), &into)?.or_unix(vm)
}

fn stat_file_store(vm: &Vm, path: NativePath, into: Obj) -> JavaResult<()> {
    let disk = fs::statvfs(&*path).or_unix(vm)?;
    [("f_frsize", disk.f_frsize), ("f_blocks", disk.f_blocks), ("f_bfree", disk.f_bfree), ("f_bavail", disk.f_bavail)]
        .into_iter()
        .try_for_each(|(name, value)| vm.set(&into, name, value as i64))
}

fn access(path: &CStr, wanted: i32) -> Result<(), Errno> {
    fs::access(path, Access::from_bits_truncate(wanted as _))
}

fn change_mode_at(vm: &Vm, directory: Fd, path: NativePath, bits: i32, flags: i32) -> JavaResult<()> {
    fs::chmodat(directory, &*path, mode(bits), at_flags(flags)).or_unix(vm)
}

/// An id of -1 stays as it is.
fn change_owner(vm: &Vm, directory: impl AsFd, path: &CStr, flags: AtFlags, user: i32, group: i32) -> JavaResult<()> {
    let [user, group] = [user, group].map(|id| (id != -1).then_some(id as u32));
    fs::chownat(directory, path, user.map(Uid::from_raw), group.map(Gid::from_raw), flags).or_unix(vm)
}

/// A time before 1970 with a fraction of a second comes out invalid, which the class library expects.
fn times(read_and_written: [i64; 2], per_second: i64) -> Timestamps {
    let split = |time: i64| Timespec { tv_sec: time / per_second, tv_nsec: time % per_second * (NANOS / per_second) };
    let [last_access, last_modification] = read_and_written.map(split);
    Timestamps { last_access, last_modification }
}

fn set_times(vm: &Vm, path: &CStr, flags: AtFlags, micros: [i64; 2]) -> JavaResult<()> {
    fs::utimensat(CWD, path, &times(micros, MICROS), flags).or_unix(vm)
}

fn set_times_at(vm: &Vm, directory: Fd, path: NativePath, read: i64, written: i64, flags: i32) -> JavaResult<()> {
    fs::utimensat(directory, &*path, &times([read, written], NANOS), at_flags(flags)).or_unix(vm)
}

/// With no room, this and `list_extended` say how much they need.
fn read_extended(vm: &Vm, fd: Fd, name: NativePath, mut value: Address, room: i32) -> JavaResult<i32> {
    Ok(fs::fgetxattr(fd, &*name, value.room(room)).or_unix(vm)? as i32)
}

fn list_extended(vm: &Vm, fd: Fd, mut names: Address, room: i32) -> JavaResult<i32> {
    Ok(fs::flistxattr(fd, names.room(room)).or_unix(vm)? as i32)
}

fn write_extended(vm: &Vm, fd: Fd, name: NativePath, value: Address, length: i32) -> JavaResult<()> {
    fs::fsetxattr(fd, &*name, value.bytes(length), XattrFlags::empty()).or_unix(vm)
}
