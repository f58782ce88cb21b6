//! The one function that compiled code calls when it needs the runtime, and the slow paths that it serves.

use cortado_classfile::Kind;
use cortado_codegen::abi::{Exit, FramePointer, Resume};
use cortado_codegen::metadata::SiteKind;
use cortado_heap::Ref;
use cortado_ir::Routine;

use super::calls::register_for;
use super::deopt::Then;
use super::frames::{CompiledFrames, Stop};
use super::keys::method_of;
use crate::events::DeoptimizationCause;
use crate::values::Word;
use crate::{ClassRef, Thrown, Value, Vm};

unsafe extern "sysv64" fn handler(vm: usize, exit: Exit, stub: FramePointer) -> Resume {
    // SAFETY: `connect_exits` stored the address of the VM, which is pinned, and the stub is waiting for us.
    let (vm, frames) = unsafe { (&*std::ptr::with_exposed_provenance::<Vm>(vm), CompiledFrames::above(stub)) };
    let stop = frames.newest(vm).expect("only compiled code calls a stub");
    match exit {
        Exit::Call => vm.serve_call(frames, &stop),
        Exit::SlowPath => vm.serve_slow_path(frames, &stop),
        Exit::Popped => vm.resume_unwinding(frames),
        Exit::Invalidated => vm.serve_invalidated_return(frames, &stop),
    }
}

impl Vm {
    pub(super) fn connect_exits(&self) {
        self.context.runtime.set(std::ptr::from_ref(self).expose_provenance());
        self.context.handler.set(Some(handler));
        self.schedule_guard_failure();
    }

    #[inline(never)]
    fn serve_slow_path(&self, frames: CompiledFrames, stop: &Stop) -> Resume {
        let exchange = &self.context.exchange;
        let object = || self.non_null(Ref::from_word(exchange[0].get()));
        // SAFETY: the sites below use it only for an operand that is a hub.
        let class = |index: usize| unsafe { ClassRef::of_hub_address(exchange[index].get() as u32) };
        let give_up = |cause| self.deoptimize(frames, stop, cause, Then::Execute);
        let at_entry = || stop.frames().next().is_some_and(|frame| frame.resume == cortado_ir::Resume::Entry);
        match stop.site().kind {
            SiteKind::Subtype => exchange[0].set(class(0).is_subtype_of(class(1)).into()),
            SiteKind::Allocate => {
                let (class, length) = (class(0), exchange[1].get() as u32);
                match self.with_compiled(frames, || self.allocate_as_bytecode(class, length)) {
                    Ok(object) => exchange[0].set(object.to_word()),
                    Err(_) => return give_up(DeoptimizationCause::Throwing),
                }
            }
            SiteKind::Poll if at_entry() && stop.frames().count() == 1 => {
                let poll =
                    || self.check_stack().inspect(|()| self.safepoint()).and_then(|()| self.check_mapped_files());
                if let Err(thrown) = self.with_compiled(frames, poll) {
                    return self.unwind_callers(stop, thrown);
                }
            }
            SiteKind::Poll => {
                self.with_compiled(frames, || self.safepoint());
                if !at_entry()
                    && let Err(thrown) = self.with_compiled(frames, || self.check_mapped_files())
                {
                    return self.deoptimize(frames, stop, DeoptimizationCause::Throwing, Then::Throw(thrown));
                }
            }
            SiteKind::Heat => {
                let header = stop.frames().next().filter(|_| !at_entry()).map(|frame| frame.bci);
                if self.with_compiled(frames, || self.sample_baseline(stop.code.task.method, header)) {
                    return give_up(DeoptimizationCause::Promoted);
                }
            }
            SiteKind::Lock => self.with_compiled(frames, || self.lock(&object().expect("null has been tested for"))),
            SiteKind::Unlock => {
                if !self.unlock(&object().expect("null has been tested for")) && stop.frames().next().is_some() {
                    return give_up(DeoptimizationCause::Throwing);
                }
            }
            SiteKind::Throw => {
                return self.unwind(frames, Thrown(object().expect("null has been tested for")));
            }
            SiteKind::Trap(_) if self.take_forced_failure() => return give_up(DeoptimizationCause::Stress),
            SiteKind::Trap(reason) => return give_up(DeoptimizationCause::Trap(reason)),
            kind => unreachable!("{kind:?} has no slow path"),
        }
        match stop.code.invalidation.get() {
            Some(cause) => give_up(DeoptimizationCause::Invalidated(cause)),
            None => Resume::return_from(frames.callee(), 0),
        }
    }

    #[inline(never)]
    fn serve_invalidated_return(&self, frames: CompiledFrames, stop: &Stop) -> Resume {
        let kind = match stop.site().kind {
            SiteKind::Call { method } | SiteKind::VirtualCall { method } => method_of(method).result,
            SiteKind::Runtime { routine: Routine::NewMultiArray, .. } => Some(Kind::Reference),
            _ => None,
        };
        let bits = self.context.exchange[register_for(kind) as usize].get();
        let cause = stop.code.invalidation.get().expect("only invalidated code is patched");
        let result = Then::Return(Value::from_word(self, kind, bits));
        self.deoptimize(frames, stop, DeoptimizationCause::Invalidated(cause), result)
    }
}
