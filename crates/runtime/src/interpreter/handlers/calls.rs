//! Calls and returns. One interpreted method calls another by pushing a frame and jumping; the rest go through Rust.
//!
//! A call op's result goes to `r0`. Its arguments are in `r1` to `r5`, one per word, or if there are more words than
//! that, in consecutive registers from `r1`. `imm` is how far above this frame the callee's begins.

use cortado_heap::Ref;

use super::memory::null_pointer;
use crate::classes::{ClassRef, DirectCall, VirtualCall};
use crate::interpreter::Call;
use crate::interpreter::cursor::Cursor;
use crate::interpreter::frames::Stage;
use crate::interpreter::op::{Handler, Register};
use crate::values::Word;
use crate::{MethodRef, Vm};

pub const NAMED_ARGUMENTS: usize = 5;
const CONSECUTIVE: usize = NAMED_ARGUMENTS + 1;

macro_rules! by_argument_words {
    ($words:expr, $handler:ident $(, $flag:literal)?) => {
        match $words {
            0 => $handler::<0 $(, $flag)?> as Handler,
            1 => $handler::<1 $(, $flag)?>,
            2 => $handler::<2 $(, $flag)?>,
            3 => $handler::<3 $(, $flag)?>,
            4 => $handler::<4 $(, $flag)?>,
            5 => $handler::<5 $(, $flag)?>,
            _ => $handler::<CONSECUTIVE $(, $flag)?>,
        }
    };
}

/// The handler that calls `target` through the [`DirectCall`] at `data`.
pub fn direct(target: MethodRef) -> Handler {
    if target.is_static() {
        by_argument_words!(target.argument_words, call_direct, false)
    } else {
        by_argument_words!(target.argument_words, call_direct, true)
    }
}

/// The handler that calls an override of `resolved` through the [`VirtualCall`] at `data`.
pub fn dispatching(resolved: MethodRef) -> Handler {
    by_argument_words!(resolved.argument_words, call_virtual)
}

fn call_direct<const WORDS: usize, const RECEIVER: bool>(at: Cursor, vm: &Vm) -> Cursor {
    if RECEIVER && at.get::<Ref>(1).is_null() {
        return null_pointer(at, vm);
    }
    let site = at.site::<DirectCall>();
    site.count.bump();
    enter::<WORDS>(at, vm, site.target)
}

fn call_virtual<const WORDS: usize>(at: Cursor, vm: &Vm) -> Cursor {
    let Some(receiver) = at.get::<Ref>(1).non_null() else { return null_pointer(at, vm) };
    let site = at.site::<VirtualCall>();
    if let Some(row) = site.receivers.row_of(receiver.hub_address())
        && let Some(target) = site.targets[row].get()
    {
        site.receivers.count(row);
        return enter::<WORDS>(at, vm, target);
    }
    call_new_receiver(at, vm)
}

#[inline(never)]
fn call_new_receiver(at: Cursor, vm: &Vm) -> Cursor {
    #[inline(never)]
    fn work(at: Cursor, vm: &Vm) -> Cursor {
        let (site, receiver) = (at.site::<VirtualCall>(), at.get::<Ref>(1));
        let row = site.receivers.record(receiver.hub_address());
        match vm.select_at(ClassRef::of(receiver), site.class, site.resolved) {
            Ok(target) => {
                row.inspect(|&row| site.targets[row].set(Some(target)));
                route_call(at, vm, target)
            }
            Err(error) => at.attempt(vm, Stage::Calling, || Err(vm.raise(error))),
        }
    }
    work(at, vm).run(vm)
}

#[inline(always)]
fn enter<const WORDS: usize>(at: Cursor, vm: &Vm, method: MethodRef) -> Cursor {
    let (frame, invocations) = (at.callee_frame(), &method.profile.invocations);
    let Some(entry) = method.interpreted.quick_entry(invocations.get()).filter(|_| frame.addr() < vm.slots_limit.get())
    else {
        return call_through_runtime(at, vm, method);
    };
    invocations.bump();
    // SAFETY: the translator put the callee's frame above ours, and the reserve past the limit holds any frame.
    let callee = unsafe { at.push_frame(frame, entry.body, entry.first_op) };
    if WORDS == CONSECUTIVE {
        for word in 0..method.argument_words {
            callee.set_register(word, at.register(at.op().r[1] + word));
        }
    } else {
        for word in 0..WORDS {
            callee.set_register(word as Register, at.get(1 + word));
        }
    }
    callee.run(vm)
}

#[inline(never)]
fn call_through_runtime(at: Cursor, vm: &Vm, method: MethodRef) -> Cursor {
    route_call(at, vm, method).run(vm)
}

#[inline(never)]
fn route_call(at: Cursor, vm: &Vm, method: MethodRef) -> Cursor {
    let leaf = vm.leaf_of(method);
    if leaf.is_none() && vm.safepoint_requested() {
        at.with_frames(vm, Stage::Before, || vm.safepoint());
    }
    let words = usize::from(method.argument_words);
    let named: [u64; NAMED_ARGUMENTS] = std::array::from_fn(|word| at.get(1 + word));
    let arguments = named.get(..words).unwrap_or_else(|| at.registers(at.op().r[1], words));
    if let Some(leaf) = leaf {
        let result = leaf(vm, method, arguments);
        if vm.has_faulted() {
            return at.attempt(vm, Stage::Calling, || vm.check_mapped_files().map(|()| at));
        }
        return at.finish_call(method, result);
    }
    at.attempt(vm, Stage::Calling, || match vm.run_unless_interpreted(method, arguments)? {
        Call::Interpret(body) => at.push_checked(vm, body, arguments),
        Call::Returned(result) => Ok(at.finish_call(method, result)),
    })
}

/// `return r0`, narrowed to the method's result type.
pub fn return_value<T: Word>(at: Cursor, vm: &Vm) -> Cursor {
    at.caller().produce(at.get::<T>(0)).run(vm)
}

pub fn return_void(at: Cursor, vm: &Vm) -> Cursor {
    at.caller().next().run(vm)
}

impl Cursor {
    /// Goes on after this call op, with what `callee` returned.
    pub(in crate::interpreter) fn finish_call(self, callee: MethodRef, result: u64) -> Cursor {
        if callee.result.is_some() { self.produce(result) } else { self.next() }
    }
}
