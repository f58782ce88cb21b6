//! Files mapped into memory.

use std::io;

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::io::Errno;
use rustix::param::page_size;

use crate::natives::os::{Address, Descriptor, HasErrno, OrThrow, libc_result};
use crate::natives::table::natives;

natives! {
    "sun/nio/ch/FileChannelImpl" {
        "initIDs" => |_: &Vm| page_size() as i64,
        "map0" => |vm: &Vm, channel: Obj, mode: i32, offset: i64, length: i64, sync: bool| {
            map(vm, vm.get(&channel, "fd")?, mode, offset, length, sync)
        },
        "unmap0" => unmap,
    }
    "sun/nio/ch/UnixFileDispatcherImpl" {
        "allocationGranularity0" => |_: &Vm| page_size() as i64,
        "map0" => map,
        "unmap0" => unmap,
    }
    "java/nio/MappedMemoryUtils" {
        "isLoaded0" => is_resident,
        "load0" => |vm: &Vm, start: Address, length: i64| advise(vm, start, length, libc::MADV_WILLNEED),
        "unload0" => |vm: &Vm, start: Address, length: i64| advise(vm, start, length, libc::MADV_DONTNEED),
        "force0" => write_back,
    }
}

const READ_ONLY: i32 = 0;
const PRIVATE: i32 = 2;

fn map(vm: &Vm, Descriptor(fd): Descriptor, mode: i32, offset: i64, length: i64, sync: bool) -> JavaResult<i64> {
    let protection = if mode == READ_ONLY { libc::PROT_READ } else { libc::PROT_READ | libc::PROT_WRITE };
    let sharing = match mode {
        PRIVATE => libc::MAP_PRIVATE,
        _ if sync => libc::MAP_SHARED_VALIDATE | libc::MAP_SYNC,
        _ => libc::MAP_SHARED,
    };
    // SAFETY: a mapping at an address of the kernel's choice disturbs nothing.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), length as usize, protection, sharing, fd.0, offset) };
    if start != libc::MAP_FAILED {
        // SAFETY: it is a whole mapping, for the class library alone, and `unmap` ends it.
        unsafe { vm.guard_mapped_file(start.expose_provenance(), length as usize) };
        return Ok(start.expose_provenance() as i64);
    }
    match io::Error::last_os_error().errno() {
        // The class library collects garbage, which may unmap something, and tries again.
        Errno::NOMEM => Err(vm.throw("java/lang/OutOfMemoryError", "Map failed")),
        errno => Err(errno).or_io(vm),
    }
}

fn unmap(vm: &Vm, start: Address, length: i64) -> JavaResult<i32> {
    vm.forget_mapped_file(start.pointer::<u8>().addr());
    // SAFETY: the class library made this mapping, and has finished with it.
    libc_result(unsafe { libc::munmap(start.pointer(), length as usize) }).or_io(vm)
}

fn is_resident(vm: &Vm, start: Address, length: i64) -> JavaResult<bool> {
    let mut pages = vec![0; (length as usize).div_ceil(page_size())];
    // SAFETY: there is a byte for each page.
    libc_result(unsafe { libc::mincore(start.pointer(), length as usize, pages.as_mut_ptr()) }).or_io(vm)?;
    Ok(pages.iter().all(|page| page & 1 == 1))
}

fn advise(vm: &Vm, start: Address, length: i64, advice: i32) -> JavaResult<()> {
    // SAFETY: the range is a mapping of the class library's.
    libc_result(unsafe { libc::madvise(start.pointer(), length as usize, advice) }).map(drop).or_io(vm)
}

fn write_back(vm: &Vm, _: Option<Obj>, start: Address, length: i64) -> JavaResult<()> {
    // SAFETY: the call changes no memory.
    libc_result(unsafe { libc::msync(start.pointer(), length as usize, libc::MS_SYNC) }).map(drop).or_io(vm)
}
