//! `UnixFileSystem`, which does the work of `java.io.File`. Most of it reports failure as `false` or zero.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::fs::{Access, AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT};
use rustix::io::Errno;

use crate::natives::os::{HasErrno, OrThrow, PlatformString};
use crate::natives::table::natives;

natives! {
    "java/io/UnixFileSystem" {
        "canonicalize0" => canonicalize,
        "getBooleanAttributes0" => attributes,
        "checkAccess" | "checkAccess0" => check_access,
        "getLastModifiedTime" | "getLastModifiedTime0" => last_modified,
        "getLength" | "getLength0" => length,
        "getSpace" | "getSpace0" => space,
        "getNameMax0" => longest_name,
        "list" | "list0" => list,
        "createFileExclusively" | "createFileExclusively0" => create_file,
        "createDirectory" | "createDirectory0" => |vm: &Vm, _: Obj, file: Obj| {
            succeeds(vm, &file, |path| fs::create_dir(path))
        },
        "delete0" => |vm: &Vm, _: Obj, file: Obj| {
            succeeds(vm, &file, |path| fs::remove_file(path).or_else(|_| fs::remove_dir(path)))
        },
        "rename0" => rename,
        "setLastModifiedTime" | "setLastModifiedTime0" => set_last_modified,
        "setPermission" | "setPermission0" => set_permission,
        "setReadOnly" | "setReadOnly0" => |vm: &Vm, _: Obj, file: Obj| change_mode(vm, &file, |mode| mode & !0o222),
    }
}

const EXISTS: i32 = 1;
const REGULAR: i32 = 2;
const DIRECTORY: i32 = 4;
const SPACE_TOTAL: i32 = 0;
const SPACE_FREE: i32 = 1;
const USUAL_LONGEST_NAME: i64 = 255;

fn path_of(vm: &Vm, file: &Obj) -> JavaResult<PathBuf> {
    Ok(PlatformString::encode(vm, &vm.get(file, "path")?)?.0.into())
}

fn succeeds<E>(vm: &Vm, file: &Obj, action: impl FnOnce(&Path) -> Result<(), E>) -> JavaResult<bool> {
    Ok(action(&path_of(vm, file)?).is_ok())
}

fn canonicalize(vm: &Vm, _: Obj, path: Obj) -> JavaResult<PlatformString> {
    canonical(PlatformString::encode(vm, &path)?.path()).map(PlatformString::from).or_io(vm)
}

/// Resolves the links in as much of an absolute path as exists, and the dots in the rest.
fn canonical(path: &Path) -> io::Result<PathBuf> {
    for known in path.ancestors() {
        let mut resolved = match fs::canonicalize(known) {
            Err(error) if matches!(error.errno(), Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => continue,
            resolved => resolved?,
        };
        for component in path.components().skip(known.components().count()) {
            match component {
                Component::ParentDir => _ = resolved.pop(),
                name => resolved.push(name),
            }
        }
        return Ok(resolved);
    }
    Ok(path.to_owned())
}

fn attributes(vm: &Vm, _: Obj, file: Obj) -> JavaResult<i32> {
    Ok(match fs::metadata(path_of(vm, &file)?) {
        Ok(metadata) if metadata.is_file() => EXISTS | REGULAR,
        Ok(metadata) if metadata.is_dir() => EXISTS | DIRECTORY,
        Ok(_) => EXISTS,
        Err(_) => 0,
    })
}

/// Java's bits for reading, writing and executing are those of Unix.
fn check_access(vm: &Vm, _: Obj, file: Obj, access: i32) -> JavaResult<bool> {
    succeeds(vm, &file, |path| rustix::fs::access(path, Access::from_bits_truncate(access as _)))
}

fn last_modified(vm: &Vm, _: Obj, file: Obj) -> JavaResult<i64> {
    let millis = |metadata: fs::Metadata| {
        metadata.mtime().saturating_mul(1000).saturating_add(metadata.mtime_nsec() / 1_000_000)
    };
    Ok(fs::metadata(path_of(vm, &file)?).map_or(0, millis))
}

fn length(vm: &Vm, _: Obj, file: Obj) -> JavaResult<i64> {
    Ok(fs::metadata(path_of(vm, &file)?).map_or(0, |metadata| metadata.len() as i64))
}

fn space(vm: &Vm, _: Obj, file: Obj, which: i32) -> JavaResult<i64> {
    let Ok(disk) = rustix::fs::statvfs(path_of(vm, &file)?) else { return Ok(0) };
    let blocks = match which {
        SPACE_TOTAL => disk.f_blocks,
        SPACE_FREE => disk.f_bfree,
        _ => disk.f_bavail,
    };
    Ok(i64::try_from(blocks.saturating_mul(disk.f_frsize)).unwrap_or(i64::MAX))
}

fn longest_name(vm: &Vm, _: Obj, directory: Option<Obj>) -> JavaResult<i64> {
    let directory = directory.map(|directory| PlatformString::encode(vm, &directory)).transpose()?;
    let disk = directory.and_then(|directory| rustix::fs::statvfs(directory.path()).ok());
    Ok(disk.map_or(USUAL_LONGEST_NAME, |disk| disk.f_namemax as i64))
}

fn list(vm: &Vm, _: Obj, directory: Obj) -> JavaResult<Option<Obj>> {
    let Ok(entries) = fs::read_dir(path_of(vm, &directory)?) else { return Ok(None) };
    let names = Vec::from_iter(entries.map_while(Result::ok).map(|entry| PlatformString(entry.file_name())));
    vm.new_array_of(vm.core().string, names).map(Some)
}

fn create_file(vm: &Vm, _: Obj, path: Obj) -> JavaResult<bool> {
    match fs::File::create_new(PlatformString::encode(vm, &path)?.path()) {
        Err(error) if error.errno() == Errno::EXIST => Ok(false),
        created => created.map(|_| true).or_io(vm),
    }
}

fn rename(vm: &Vm, _: Obj, from: Obj, to: Obj) -> JavaResult<bool> {
    Ok(fs::rename(path_of(vm, &from)?, path_of(vm, &to)?).is_ok())
}

fn set_last_modified(vm: &Vm, _: Obj, file: Obj, millis: i64) -> JavaResult<bool> {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
        last_modification: Timespec { tv_sec: millis / 1000, tv_nsec: millis % 1000 * 1_000_000 },
    };
    succeeds(vm, &file, |path| rustix::fs::utimensat(CWD, path, &times, AtFlags::empty()))
}

fn set_permission(vm: &Vm, _: Obj, file: Obj, access: i32, allow: bool, owner_only: bool) -> JavaResult<bool> {
    let bits = (access as u32 & 0o7) * if owner_only { 0o100 } else { 0o111 };
    change_mode(vm, &file, |mode| if allow { mode | bits } else { mode & !bits })
}

fn change_mode(vm: &Vm, file: &Obj, change: impl FnOnce(u32) -> u32) -> JavaResult<bool> {
    succeeds(vm, file, |path| fs::set_permissions(path, Permissions::from_mode(change(fs::metadata(path)?.mode()))))
}
