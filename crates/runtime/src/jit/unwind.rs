//! Takes a result or an exception back to compiled frames.

use cortado_codegen::abi::Resume;
use cortado_codegen::metadata::Frame;
use cortado_ir::TrapReason;

use super::calls::Escape;
use super::deopt::Then;
use super::frames::{CompiledFrames, Stop};
use super::keys::method_of;
use crate::events::DeoptimizationCause;
use crate::values::Word;
use crate::{JavaResult, Thrown, Tier, Vm};

impl Vm {
    /// Ends the call that the newest of `frames` has made.
    #[inline]
    pub(super) fn return_to(&self, frames: CompiledFrames, result: JavaResult<u64>) -> Resume {
        result.map_or_else(|thrown| self.unwind(frames, thrown), |bits| Resume::return_from(frames.callee(), bits))
    }

    /// Throws out of the call that the newest of `frames` has made, which is the one being served.
    pub(super) fn unwind(&self, frames: CompiledFrames, thrown: Thrown) -> Resume {
        self.find_catcher(frames, thrown, false)
    }

    /// Throws out of the frame at `stop`.
    pub(super) fn unwind_callers(&self, stop: &Stop, thrown: Thrown) -> Resume {
        self.find_catcher(stop.callers(), thrown, true)
    }

    pub(super) fn resume_unwinding(&self, frames: CompiledFrames) -> Resume {
        let Some(Escape::Thrown(thrown)) = self.jit.escaping.take() else {
            unreachable!("only an exception pops frames")
        };
        self.unwind(frames, thrown)
    }

    /// Pops frames until one has a landing pad, or has bet that its handler would not be needed.
    #[inline(never)]
    fn find_catcher(&self, mut frames: CompiledFrames, mut thrown: Thrown, mut has_popped: bool) -> Resume {
        while let Some(stop) = frames.newest(self) {
            let invalidation = stop.code.invalidation.get();
            if let (Some(landing), None) = (stop.site().landing, invalidation) {
                if stop.code.task.tier == Tier::Baseline {
                    stop.frames().for_each(|frame| method_of(frame.method).profile.note_exception(frame.bci));
                }
                self.context.exchange[0].set(thrown.0.raw().to_word());
                // SAFETY: this is the landing pad of the very call that made the callee's frame.
                unsafe { frames.callee().set_return_address(stop.code.installed.entry() + landing as usize) };
                return Resume::return_from(frames.callee(), 0);
            }
            if stop.frames().any(|frame| self.must_see(frame, &thrown)) {
                if has_popped {
                    // The handler must have the stack that the popped frames took, above all after an overflow.
                    self.jit.escaping.set(Some(Escape::Thrown(thrown)));
                    // SAFETY: `stop` made the callee's frame, which is still on the stack.
                    return unsafe { Resume::pop_to(frames.callee()) };
                }
                let lost_bet = DeoptimizationCause::Trap(TrapReason::Exception);
                let cause = invalidation.map_or(lost_bet, DeoptimizationCause::Invalidated);
                match self.finish_interpreted(frames, &stop, cause, Then::Throw(thrown)) {
                    Ok(resume) => return resume,
                    Err(uncaught) => thrown = uncaught,
                }
            }
            (frames, has_popped) = (stop.callers(), true);
        }
        self.jit.escaping.set(Some(Escape::Thrown(thrown)));
        Resume::return_from(frames.callee(), 0)
    }

    /// Whether the frame has a lock to release, or a handler that may catch the exception.
    fn must_see(&self, frame: &Frame, thrown: &Thrown) -> bool {
        let method = method_of(frame.method);
        let may_catch =
            |index| self.peek_resolved_class(method.class, index).is_none_or(|class| thrown.0.is_instance_of(class));
        let mut handlers = method.jit.handlers(method).iter();
        frame.lock.is_some()
            || handlers.any(|handler| handler.covers(frame.bci) && handler.catch_type.is_none_or(may_catch))
    }
}
