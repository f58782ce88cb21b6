//! `WatchService`, over inotify.

use std::mem::offset_of;
use std::os::fd::{IntoRawFd, OwnedFd};

use cortado_classfile::Primitive;
use cortado_runtime::{JavaResult, Obj, Vm};
use libc::inotify_event as Event;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::OFlags;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::io::retry_on_intr;
use rustix::pipe::{PipeFlags, pipe_with};

use super::channels::set_flag;
use crate::natives::os::{Fd, NativePath, OrThrow};
use crate::natives::table::natives;

natives! {
    "sun/nio/fs/LinuxWatchService" {
        "eventSize" => |_: &Vm| size_of::<Event>() as i32,
        "eventOffsets" => event_offsets,
        "inotifyInit" => |vm: &Vm| inotify::init(CreateFlags::CLOEXEC).map(OwnedFd::into_raw_fd).or_unix(vm),
        "inotifyAddWatch" => add_watch,
        "inotifyRmWatch" => |vm: &Vm, fd: Fd, watch: i32| inotify::remove_watch(fd, watch).or_unix(vm),
        "configureBlocking" => |vm: &Vm, fd: Fd, blocking: bool| set_flag(fd, OFlags::NONBLOCK, !blocking).or_unix(vm),
        "socketpair" => make_doorbell,
        "poll" => wait_for_either,
    }
}

fn event_offsets(vm: &Vm) -> JavaResult<Obj> {
    let name = size_of::<Event>();
    let offsets =
        [offset_of!(Event, wd), offset_of!(Event, mask), offset_of!(Event, cookie), offset_of!(Event, len), name];
    vm.new_primitive_array(Primitive::Int, &offsets.map(|offset| offset as i32))
}

fn add_watch(vm: &Vm, fd: Fd, path: NativePath, events: i32) -> JavaResult<i32> {
    inotify::add_watch(fd, &*path, WatchFlags::from_bits_retain(events as u32)).or_unix(vm)
}

/// The service's thread is woken by a write to the second descriptor, so a pipe serves.
fn make_doorbell(vm: &Vm, ends: Obj) -> JavaResult<()> {
    let (source, sink) = pipe_with(PipeFlags::CLOEXEC).or_unix(vm)?;
    vm.set_element(&ends, 0, source.into_raw_fd())?;
    vm.set_element(&ends, 1, sink.into_raw_fd())
}

fn wait_for_either(vm: &Vm, first: Fd, second: Fd) -> JavaResult<i32> {
    let wait = move || poll(&mut [&first, &second].map(|fd| PollFd::new(fd, PollFlags::IN)), None);
    Ok(vm.in_background(move || retry_on_intr(wait)).or_unix(vm)? as i32)
}
