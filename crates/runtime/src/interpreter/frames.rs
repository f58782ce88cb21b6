//! Interpreted frames as the rest of the runtime sees them: walked for roots and stack traces, and unwound.

use std::any::Any;
use std::ops::ControlFlow;

use cortado_classfile::Bci;
use cortado_heap::Ref;

use super::body::{Origin, TRACKED_WORDS};
use super::cursor::Cursor;
use crate::classes::Frame;
use crate::threads::Activation;
use crate::values::Word;
use crate::{JavaResult, Thrown, Vm};

/// How far the newest frame has got with its op. Older frames are always `Calling`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// The op still needs its operands.
    Before,
    /// The operands are gone: passed to a callee, which may want them collected, or discarded by an exception.
    Calling,
    /// It has jumped to this bci.
    LoopHeader(Bci),
}

/// The frames of one activation of the interpreter, while it is in the runtime.
#[derive(Clone, Copy)]
struct InterpretedFrames {
    newest: Cursor,
    stage: Stage,
}

impl InterpretedFrames {
    /// Newest first.
    fn cursors(self) -> impl Iterator<Item = (Cursor, Stage)> {
        let older = |&(at, _): &(Cursor, Stage)| (!at.is_boundary()).then(|| (at.caller(), Stage::Calling));
        std::iter::successors(Some((self.newest, self.stage)), older).filter(|(at, _)| !at.is_boundary())
    }

    /// Newest first.
    fn frames(self) -> impl Iterator<Item = Frame> {
        self.cursors().map(|(at, stage)| Frame { method: at.body().method, bci: at.origin(stage).bci.into() })
    }
}

impl Activation for InterpretedFrames {
    fn walk(&self, _: &Vm, visit: &mut dyn FnMut(Frame) -> ControlFlow<()>) -> ControlFlow<()> {
        self.frames().try_for_each(visit)
    }

    fn visit_roots(&self, _: &Vm, visit: &mut dyn FnMut(&mut Ref)) {
        for (at, stage) in self.cursors() {
            let (body, origin) = (at.body(), at.origin(stage));
            let holds_value = |word: usize| {
                (stage != Stage::Calling || word < origin.kept.into())
                    && (word >= TRACKED_WORDS || origin.absent >> word & 1 == 0)
            };
            for &register in body.reference_registers(origin.bci.into()).iter() {
                if register.checked_sub(body.stack_base()).is_none_or(|word| holds_value(word.into())) {
                    let mut object = Ref::from_word(at.register(register));
                    visit(&mut object);
                    at.set_register(register, object.to_word());
                }
            }
            if at.holds_method_lock() {
                let mut object = at.method_lock();
                visit(&mut object);
                at.set_method_lock(object);
            }
        }
    }
}

impl Vm {
    /// The newest frames, newest first, if a thread is running and is in the interpreter.
    pub fn interpreted_frames(&self, limit: usize) -> Vec<Frame> {
        let Some(thread) = self.running_thread() else { return Vec::new() };
        let activations = thread.activations.lend();
        let newest =
            activations.iter().next().and_then(|newest| (newest as &dyn Any).downcast_ref::<InterpretedFrames>());
        newest.map_or_else(Vec::new, |newest| newest.frames().take(limit).collect())
    }
}

impl Cursor {
    pub(super) fn origin(self, stage: Stage) -> Origin {
        match stage {
            Stage::LoopHeader(bci) => Origin { bci: bci as u16, kept: 0, absent: 0 },
            _ => self.body().origins[self.index()],
        }
    }

    /// The first op of a synchronized method is the one that takes the lock.
    fn holds_method_lock(self) -> bool {
        self.body().method.is_synchronized() && self.index() > 0
    }

    /// Runs `work`, which may collect, switch threads or call Java code, with this activation's frames on record.
    #[inline(always)]
    pub(super) fn with_frames<T>(self, vm: &Vm, stage: Stage, work: impl FnOnce() -> T) -> T {
        let free_slots = &vm.thread().stacks.free_slots;
        let before = free_slots.replace(self.end());
        let result = vm.with_activation(&InterpretedFrames { newest: self, stage }, work);
        free_slots.set(before);
        result
    }

    /// Like [`Cursor::with_frames`], for work that says where to go on, or throws.
    #[inline(always)]
    pub(super) fn attempt(self, vm: &Vm, stage: Stage, work: impl FnOnce() -> JavaResult<Cursor>) -> Cursor {
        self.with_frames(vm, stage, work).unwrap_or_else(|thrown| self.unwind(vm, thrown))
    }

    /// For a frame that an exception is leaving. Says whether it held just what it should.
    fn release_locks(self, vm: &Vm) -> bool {
        let held_more = !self.body().has_paired_locks && vm.release_frame_locks(self);
        (!self.holds_method_lock() || vm.handle(self.method_lock()).is_some_and(|lock| vm.unlock(&lock))) && !held_more
    }

    /// Finds the handler for an exception thrown by this op. With none in the activation, it leaves the exception in
    /// the VM and returns the boundary.
    #[cold]
    pub(super) fn unwind(mut self, vm: &Vm, mut thrown: Thrown) -> Cursor {
        while !self.is_boundary() {
            let (body, bci) = (self.body(), self.origin(Stage::Calling).bci.into());
            let started = !body.method.is_synchronized() || self.holds_method_lock();
            let handler = self.with_frames(vm, Stage::Calling, || {
                let handler = if started { vm.find_handler(body.method, bci, &mut thrown) } else { None };
                if handler.is_some() {
                    // A handler can be the top of a loop.
                    vm.safepoint();
                } else if !self.release_locks(vm) {
                    thrown = vm.illegal_monitor_state();
                }
                handler
            });
            if let Some(handler) = handler {
                self.set_register(body.stack_base(), thrown.0.raw().to_word());
                return self.move_to(body.op_at(handler));
            }
            self = self.caller();
        }
        vm.interpreter.escaping.set(Some(thrown));
        self
    }
}
