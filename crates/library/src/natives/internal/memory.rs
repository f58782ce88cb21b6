//! `Unsafe`: blocks of memory, in the heap or outside it. The library has checked that sizes are not negative.

use cortado_runtime::classes::Frame;
use cortado_runtime::{Obj, Ref, Still, Unused, Vm};

use super::unsafe_access::address;
use crate::natives::table::natives;

/// How far down a stack the check of a memory scope can be from the access.
const DEEPEST_SCOPED_FRAME: usize = 10;

natives! {
    "jdk/internal/misc/Unsafe" {
        leaf "allocateMemory0" => |still: Still<'_>, this, size| reallocate(still, this, 0, size),
        leaf "reallocateMemory0" => reallocate,
        leaf "freeMemory0" => free,
        leaf "setMemory0" => fill,
        leaf "copyMemory0" => copy,
        leaf "copySwapMemory0" => copy_swapping,
        "getLoadAverage0" => load_average,
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "closeScope0" => close_scope,
    }
}

/// Zero if there is no room.
fn reallocate(_: Still<'_>, _: Ref, block: i64, size: i64) -> i64 {
    // SAFETY: by the contract of `Unsafe`, the block is null or came from here.
    unsafe { libc::realloc(address(Ref::NULL, block), size as usize) }.expose_provenance() as i64
}

fn free(_: Still<'_>, _: Ref, block: i64) {
    // SAFETY: by the contract of `Unsafe`, the block came from `reallocate`.
    unsafe { libc::free(address(Ref::NULL, block)) }
}

fn fill(_: Still<'_>, _: Ref, base: Ref, offset: i64, size: i64, value: i8) {
    // SAFETY: by the contract of `Unsafe`, its caller answers for the range.
    unsafe { address::<u8>(base, offset).write_bytes(value.cast_unsigned(), size as usize) }
}

fn copy(_: Still<'_>, _: Ref, source: Ref, from: i64, target: Ref, to: i64, size: i64) {
    // SAFETY: by the contract of `Unsafe`, its caller answers for both ranges.
    unsafe { std::ptr::copy(address::<u8>(source, from), address(target, to), size as usize) }
}

#[expect(clippy::too_many_arguments, reason = "the Java method has them")]
fn copy_swapping(
    still: Still<'_>,
    this: Ref,
    source: Ref,
    from: i64,
    target: Ref,
    to: i64,
    size: i64,
    element_size: i64,
) {
    copy(still, this, source, from, target, to, size);
    // SAFETY: the range was just written, and nothing else runs meanwhile.
    let copied = unsafe { std::slice::from_raw_parts_mut(address::<u8>(target, to), size as usize) };
    copied.chunks_exact_mut(element_size as usize).for_each(<[u8]>::reverse);
}

fn load_average(_: &Vm, _: Unused, averages: Obj, count: i32) -> i32 {
    averages.with_elements(|averages: &mut [f64]| {
        // SAFETY: the call writes no more values than the array has.
        unsafe { libc::getloadavg(averages.as_mut_ptr(), count.min(averages.len() as i32)) }
    })
}

/// The scope is marked closed already. Returns once no other thread is between checking some scope and using its memory.
fn close_scope(vm: &Vm) -> bool {
    let is_accessing = |frame: &Frame| frame.method.is_marked("Ljdk/internal/misc/ScopedMemoryAccess$Scoped;");
    while vm.threads().iter().any(|thread| vm.stack_trace(thread, DEEPEST_SCOPED_FRAME).iter().any(is_accessing)) {
        vm.yield_now();
    }
    true
}
