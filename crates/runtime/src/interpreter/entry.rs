//! The ways into the interpreter: a call from Rust or compiled code, and the frames that deoptimisation rebuilds.

use cortado_classfile::Bci;
use cortado_heap::Ref;

use super::body::Body;
use super::cursor::{Cursor, HEADER_WORDS};
use super::frames::Stage;
use super::translate::{Style, translate};
use crate::perm::Perm;
use crate::{JavaResult, MethodRef, Thrown, Vm};

/// One frame of a compiled activation, as the interpreter would have had it.
pub(crate) struct RebuiltFrame {
    pub method: MethodRef,
    pub bci: Bci,
    /// The locals, as many as `max_locals`, then the operand stack. A dead word is zero.
    pub words: Vec<u64>,
    /// The object that a synchronized method has locked.
    pub lock: Ref,
}

/// What the newest rebuilt frame does first. The older ones are waiting in calls.
pub(crate) enum Resumption {
    /// Starts its method, which if it is synchronized has yet to take its lock.
    Enter,
    /// Executes the instruction at its bci.
    Execute,
    /// Finishes the call at its bci, with a result unless the callee is void.
    Return(Option<u64>),
    Throw(Thrown),
}

/// What has become of a call that the interpreter could not make by itself.
pub(crate) enum Call {
    Interpret(Perm<Body>),
    Returned(u64),
}

/// How a loop that moved to compiled code comes back.
pub(crate) enum LoopExit {
    Returned(u64),
    /// These frames take the place of the one that was replaced, so that going to and fro uses no stack.
    Deoptimized(Vec<RebuiltFrame>, Resumption),
}

impl Vm {
    /// The method's ops, translated on first use.
    pub(crate) fn body_of(&self, method: MethodRef) -> JavaResult<Perm<Body>> {
        if let Some(body) = method.interpreted.body() {
            return Ok(body);
        }
        let body = translate(self, method, Style::Fused)?;
        method.interpreted.set_body(body);
        Ok(body)
    }

    fn resumable_body_of(&self, method: MethodRef) -> JavaResult<Perm<Body>> {
        let known = self.interpreter.resumable.borrow().get(&method).copied();
        let body = known.map_or_else(|| translate(self, method, Style::Resumable), Ok)?;
        self.interpreter.resumable.borrow_mut().insert(method, body);
        Ok(body)
    }

    /// Runs a method from its start to its end.
    pub(crate) fn interpret(&self, body: Perm<Body>, arguments: &[u64]) -> JavaResult<u64> {
        self.check_stack()?;
        let boundary = self.boundary();
        self.run_to(boundary, boundary.push_checked(self, body, arguments)?)
    }

    /// Runs `frames`, oldest first, until the oldest returns. Nothing may have collected since their words were read.
    pub(crate) fn resume(&self, frames: &[RebuiltFrame], resumption: Resumption) -> JavaResult<u64> {
        let boundary = self.boundary();
        self.run_to(boundary, self.push_rebuilt(boundary, frames, resumption)?)
    }

    /// Puts `frames` on top of the `caller`, and says where to go on.
    pub(super) fn push_rebuilt(
        &self,
        caller: Cursor,
        frames: &[RebuiltFrame],
        resumption: Resumption,
    ) -> JavaResult<Cursor> {
        let mut at = caller;
        for frame in frames {
            let body = self.resumable_body_of(frame.method)?;
            if !self.thread().stacks.maps_slots_to(at.end().wrapping_add(HEADER_WORDS + body.register_count)) {
                return Err(caller.with_frames(self, Stage::Calling, || self.stack_overflow()));
            }
            // SAFETY: just checked.
            at = unsafe { at.push(body, &frame.words) }.move_to(body.op_at(frame.bci));
            at.set_method_lock(frame.lock);
        }
        Ok(match resumption {
            Resumption::Enter => at.move_to(0),
            Resumption::Execute => at,
            Resumption::Return(result) => result.map_or(at.next(), |result| at.produce(result)),
            Resumption::Throw(thrown) => at.unwind(self, thrown),
        })
    }

    fn boundary(&self) -> Cursor {
        // SAFETY: whoever calls out of the interpreter moves `free_slots` above its frames.
        unsafe { Cursor::boundary(self.thread().stacks.free_slots.get()) }
    }

    #[inline(always)]
    fn run_to(&self, boundary: Cursor, mut at: Cursor) -> JavaResult<u64> {
        while !at.is_boundary() {
            at = (at.op().handler)(at, self);
        }
        self.interpreter.escaping.take().map_or(Ok(boundary.register(0)), Err)
    }
}

impl Cursor {
    /// Starts a callee's frame just above this one, with `words` in its first registers.
    ///
    /// # Safety
    /// The slot stack has room for it.
    #[inline]
    unsafe fn push(self, body: Perm<Body>, words: &[u64]) -> Cursor {
        assert!(words.len() <= body.register_count);
        // SAFETY: the caller's promise.
        let callee = unsafe { self.push_frame(self.end().wrapping_add(HEADER_WORDS), body, body.ops.as_ptr()) };
        words.iter().zip(0..).for_each(|(&word, register)| callee.set_register(register, word));
        callee
    }

    #[inline]
    pub(super) fn push_checked(self, vm: &Vm, body: Perm<Body>, arguments: &[u64]) -> JavaResult<Cursor> {
        if self.end().wrapping_add(HEADER_WORDS).addr() >= vm.slots_limit.get() {
            return Err(vm.stack_overflow());
        }
        // SAFETY: the reserve past the limit holds any frame.
        Ok(unsafe { self.push(body, arguments) })
    }
}
