//! The part of `UnixNativeDispatcher` that names the owners of files.

use std::ffi::CString;

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::io::Errno;

use crate::accounts::{Group, User};
use crate::natives::os::{NativePath, OrThrow, byte_array};
use crate::natives::table::natives;

natives! {
    "sun/nio/fs/UnixNativeDispatcher" {
        "getpwuid" => |vm: &Vm, id: i32| name(vm, User::with_id(id as u32).map(|user| user.name)),
        "getgrgid" => |vm: &Vm, id: i32| name(vm, Group::with_id(id as u32).map(|group| group.name)),
        "getpwnam0" => |_: &Vm, name: NativePath| User::named(&name).map_or(UNKNOWN, |user| user.id as i32),
        "getgrnam0" => |_: &Vm, name: NativePath| Group::named(&name).map_or(UNKNOWN, |group| group.id as i32),
    }
}

const UNKNOWN: i32 = -1;

fn name(vm: &Vm, found: Option<CString>) -> JavaResult<Obj> {
    byte_array(vm, found.ok_or(Errno::NOENT).or_unix(vm)?.as_bytes())
}
