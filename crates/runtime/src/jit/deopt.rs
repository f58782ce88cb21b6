//! Deoptimisation: one compiled frame becomes the interpreter frames that it stands for.
//!
//! ```text
//! 1. learn      record a lost bet against its bytecode, and retire the code
//! 2. rebuild    allocate and lock the objects that escape analysis removed; this may collect
//! 3. read       copy each frame's words out of the stack slots
//! 4. interpret  run the frames to their end, and return their result to the compiled frame's caller
//! ```

use cortado_classfile::{Bci, Handler, Instruction, Kind, Primitive};
use cortado_codegen::abi::Resume;
use cortado_codegen::metadata::{self, Location, VirtualObject};
use cortado_heap::{Ref, RootSlot};
use cortado_ir::{Element, TrapReason};

use super::answers::primitive_of;
use super::calls::Escape;
use super::frames::{CompiledFrames, Stop};
use super::keys::method_of;
use super::policy::MAX_RETIREMENTS;
use crate::classes::Frame;
use crate::events::{Deoptimization, DeoptimizationCause, Task};
use crate::interpreter::{RebuiltFrame, Resumption};
use crate::values::Word;
use crate::{ClassRef, Event, JavaResult, MethodRef, Obj, Thrown, Value, Vm};

/// A [`Resumption`] that survives a collection.
pub(super) enum Then {
    Execute,
    Return(Value),
    Throw(Thrown),
}

/// Reads the values of one site. Nothing may collect while it is in use.
struct Reader<'a> {
    stop: &'a Stop,
    objects: &'a [Obj],
}

impl Reader<'_> {
    fn word(&self, location: Location) -> u64 {
        match location {
            Location::Slot(slot) => self.stop.read(slot),
            Location::Bits(bits) => bits.into(),
            Location::Wide(index) => self.stop.code.metadata.wide_constant(index),
            // SAFETY: the code owns its constants' slots.
            Location::Root(address) => unsafe { RootSlot::at(address) }.get().to_word(),
            Location::Virtual(index) => self.objects[index as usize].raw().to_word(),
        }
    }

    fn frame(&self, frame: &metadata::Frame) -> RebuiltFrame {
        RebuiltFrame {
            method: method_of(frame.method),
            bci: frame.bci,
            words: frame.words.iter().map(|&location| self.word(location)).collect(),
            lock: frame.lock.map_or(Ref::NULL, |lock| Ref::from_word(self.word(lock))),
        }
    }
}

impl Vm {
    /// `stop` is the newest of `frames`.
    pub(super) fn deoptimize(
        &self,
        frames: CompiledFrames,
        stop: &Stop,
        cause: DeoptimizationCause,
        then: Then,
    ) -> Resume {
        self.finish_interpreted(frames, stop, cause, then).unwrap_or_else(|thrown| self.unwind_callers(stop, thrown))
    }

    /// Like [`Vm::deoptimize`], but an exception that comes out of the frame is left to the caller.
    #[cold]
    pub(super) fn finish_interpreted(
        &self,
        frames: CompiledFrames,
        stop: &Stop,
        cause: DeoptimizationCause,
        then: Then,
    ) -> JavaResult<Resume> {
        let innermost = stop.frames().next().expect("a site that can deoptimise has a state");
        match cause {
            DeoptimizationCause::Trap(reason) => {
                method_of(innermost.method).jit.record_trap(innermost.bci, reason);
                self.count_trap(stop, reason != TrapReason::Unresolved);
            }
            DeoptimizationCause::Throwing => self.count_trap(stop, false),
            _ => {}
        }
        let (task, rebuilt_objects) = (stop.code.task, stop.site().objects.len());
        let trace = stop.java_frames().collect();
        self.announce(Event::Deoptimized(&Deoptimization { task, frames: trace, cause, rebuilt_objects }));

        let objects = self.with_compiled(frames, || self.rebuild_objects(stop)).inspect_err(|_| self.abandon(stop))?;
        let reader = Reader { stop, objects: &objects };
        let mut rebuilt: Vec<_> = stop.frames().map(|frame| reader.frame(frame)).collect();
        rebuilt.reverse();
        let resumption = match then {
            Then::Execute if innermost.resume == cortado_ir::Resume::Entry => Resumption::Enter,
            Then::Execute => Resumption::Execute,
            Then::Return(result) => Resumption::Return(result.kind().map(|_| result.word())),
            Then::Throw(thrown) => Resumption::Throw(thrown),
        };
        drop(objects);

        let callers = stop.callers();
        if task.osr_bci.is_some() {
            self.jit.escaping.set(Some(Escape::Deoptimized(Box::new((rebuilt, resumption)))));
            return Ok(Resume::return_from(callers.callee(), 0));
        }
        let result = self.with_compiled(callers, || self.resume(&rebuilt, resumption))?;
        Ok(Resume::return_from(callers.callee(), result))
    }

    /// Some traps come back in every compilation, such as that at a class which cannot be loaded. So in the end the method
    /// drops a tier.
    fn count_trap(&self, stop: &Stop, is_lost_bet: bool) {
        let earlier_traps = stop.code.traps.replace(stop.code.traps.get().saturating_add(1));
        if !stop.code.retired.get() && earlier_traps >= self.jit.thresholds.tolerated_traps {
            let Task { method, tier, .. } = stop.code.task;
            let history = method.jit.history();
            history.lost_bets.update(|bets| bets + u32::from(is_lost_bet));
            history.retirements.update(|count| count + 1);
            if history.retirements.get() >= MAX_RETIREMENTS {
                method.jit.lower_ceiling(tier);
            }
            method.jit.set_back(method);
            self.retire_code(&stop.code);
        }
    }

    /// All are allocated before any is filled in, so they may refer to each other in any way.
    fn rebuild_objects(&self, stop: &Stop) -> JavaResult<Vec<Obj>> {
        let described = &stop.site().objects;
        let objects = (0..described.len()).try_fold(vec![None; described.len()], |mut objects, index| {
            self.obtain_virtual(stop, &mut objects, index).map(|_| objects)
        })?;
        let objects: Vec<Obj> = objects.into_iter().flatten().collect();
        let reader = Reader { stop, objects: &objects };
        for (description, object) in described.iter().zip(&objects) {
            for field in &description.fields {
                let primitive: Option<Primitive> = primitive_of(field.element);
                self.check_child(object, field.offset, reader.word(field.value));
                // SAFETY: the compiler took the offset and the type from the object's class.
                unsafe { self.store_word(primitive, object.raw(), field.offset, reader.word(field.value)) };
            }
            (0..description.locks).for_each(|_| self.lock(object));
        }
        for (description, exception) in described.iter().zip(&objects).filter(|pair| !pair.0.trace.is_empty()) {
            let inlined = description.trace.iter().map(|&(method, bci)| Frame { method: method_of(method), bci });
            let callers = self.stack_trace(self.thread(), usize::MAX).into_iter().skip(stop.frames().count());
            self.library.fill_stack_trace(self, exception, &inlined.chain(callers).collect::<Vec<_>>())?;
        }
        Ok(objects)
    }

    /// An inlined child comes with its container.
    fn obtain_virtual(&self, stop: &Stop, objects: &mut [Option<Obj>], index: usize) -> JavaResult<Obj> {
        if let Some(object) = &objects[index] {
            return Ok(object.clone());
        }
        let described = &stop.site().objects;
        let place = described.iter().enumerate().find_map(|(container, description)| {
            let links = description
                .fields
                .iter()
                .filter(|field| matches!(field.value, Location::Virtual(held) if held as usize == index));
            let children = class_of_virtual(description).group()?.children;
            links.into_iter().find_map(|link| {
                Some((container, children.iter().find(|child| child.field.offset == link.offset)?.field))
            })
        });
        let object = match place {
            Some((container, field)) => self.get_field(Some(&self.obtain_virtual(stop, objects, container)?), field)?,
            None => {
                self.cached_box(stop, &described[index]).map_or_else(|| self.allocate_virtual(&described[index]), Ok)?
            }
        };
        Ok(objects[index].insert(object).clone())
    }

    /// A container that was virtual cannot be put in front of a child that was not.
    fn check_child(&self, container: &Obj, offset: u32, word: u64) {
        let child = container
            .class()
            .group()
            .and_then(|group| group.children.iter().find(|child| child.field.offset == offset));
        if child.is_some_and(|child| container.raw().raw() + child.offset != word as u32) {
            self.stop_inlining(container.class(), "a container was rebuilt apart from its child");
        }
    }

    /// The shared object that `valueOf` would have given, if this is the box of a small value.
    fn cached_box(&self, stop: &Stop, object: &VirtualObject) -> Option<Obj> {
        let reader = Reader { stop, objects: &[] };
        let cache = self.handle(Ref::from_word(reader.word(object.cache?)))?;
        let field = object.fields.first()?;
        let word = reader.word(field.value);
        let value = if field.element == Element::Long { word as i64 } else { i64::from(word as i32) };
        let index = usize::try_from(value.checked_sub(field.element.first_cached().into())?).ok()?;
        (index < cache.length()).then(|| self.element(&cache, index).ok())?
    }

    /// The program has already allocated this object, as far as it can tell, so it may use the heap's last reserve.
    fn allocate_virtual(&self, object: &VirtualObject) -> JavaResult<Obj> {
        let class = class_of_virtual(object);
        let allocated = self.allocate_without_collecting(class, object.length);
        let allocated = allocated.or_else(|_| self.allocate_as_bytecode(class, object.length));
        self.non_null(allocated.map_err(|shortage| self.out_of_memory(shortage))?)
    }

    /// With no room for its objects a frame cannot go on, not even in a handler. Its methods let go of their locks.
    fn abandon(&self, stop: &Stop) {
        let reader = Reader { stop, objects: &[] };
        for frame in stop.frames() {
            let blocks = locked_locals(method_of(frame.method), frame.bci).map(|local| frame.words[usize::from(local)]);
            for lock in blocks.chain(frame.lock).filter(|lock| !matches!(lock, Location::Virtual(_))) {
                _ = self.handle(Ref::from_word(reader.word(lock))).map(|object| self.unlock(&object));
            }
        }
    }
}

/// The locals that hold the objects of the `synchronized` blocks around `bci`, as the blocks' handlers would unlock them.
fn locked_locals(method: MethodRef, bci: Bci) -> impl Iterator<Item = u16> {
    let unlocked_by = move |handler: &Handler| {
        let code = method.code()?;
        let load = code.decode(code.decode(handler.target).ok()?.next).ok()?;
        match (load.instruction, code.decode(load.next).ok()?.instruction) {
            (Instruction::Load(Kind::Reference, local), Instruction::MonitorExit) => Some(local),
            _ => None,
        }
    };
    let handlers = method.get().jit.handlers(method).iter();
    handlers.filter(move |handler| handler.covers(bci) && handler.catch_type.is_none()).filter_map(unlocked_by)
}

fn class_of_virtual(object: &VirtualObject) -> ClassRef {
    // SAFETY: the compiler took the address from a class.
    unsafe { ClassRef::of_hub_address(object.hub) }
}
