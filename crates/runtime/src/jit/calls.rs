//! Calls into compiled code from Rust, and calls out of it that are not linked to other compiled code.

use cortado_classfile::Kind;
use cortado_codegen::abi::{self, Arguments, IncomingArguments, Register, Resume};
use cortado_codegen::metadata::SiteKind;
use cortado_heap::Ref;
use cortado_ir::Routine;
use smallvec::SmallVec;

use super::frames::{CompiledFrames, Stop};
use super::keys::method_of;
use crate::classes::Implicit;
use crate::interpreter::{LoopExit, RebuiltFrame, Resumption};
use crate::values::Word;
use crate::{ClassRef, JavaResult, MethodRef, Thrown, Vm};

/// A way into compiled code, good until the next safepoint.
#[derive(Clone, Copy)]
pub(crate) struct Entry(pub(super) usize);

pub(super) enum Escape {
    Thrown(Thrown),
    Deoptimized(Box<(Vec<RebuiltFrame>, Resumption)>),
}

#[inline]
pub(super) fn register_for(kind: Option<Kind>) -> Register {
    if matches!(kind, Some(Kind::Float | Kind::Double)) { Register::Float } else { Register::Integer }
}

impl Vm {
    #[inline]
    fn enter(&self, entry: Entry, method: MethodRef, arguments: &Arguments) -> Result<u64, Escape> {
        // SAFETY: the entry is the method's, the callers pass what it takes, and installing code sets the handler.
        let result = unsafe { abi::enter(entry.0, &self.context, arguments, register_for(method.result)) };
        self.jit.escaping.take().map_or(Ok(result), Err)
    }
}

/// Runs compiled code on the words that the bytecode would push.
#[inline]
pub(crate) fn call(vm: &Vm, entry: Entry, method: MethodRef, words: &[u64]) -> JavaResult<u64> {
    let mut arguments = Arguments::default();
    let mut word = 0;
    for &kind in method.jit.argument_kinds(method) {
        arguments.push(register_for(Some(kind)), words[word]);
        word += usize::from(kind.words());
    }
    vm.enter(entry, method, &arguments).map_err(|escape| match escape {
        Escape::Thrown(thrown) => thrown,
        Escape::Deoptimized(_) => unreachable!("only a loop's frames are handed back"),
    })
}

impl Vm {
    /// Goes on with a method in compiled code. `words` are its locals and operand stack, and `lock` is what it has locked
    /// if it is synchronized.
    pub(crate) fn finish_loop(
        &self,
        entry: Entry,
        method: MethodRef,
        words: &[u64],
        lock: Ref,
    ) -> JavaResult<LoopExit> {
        let mut arguments = Arguments::default();
        arguments.push(Register::Integer, words.as_ptr().expose_provenance() as u64);
        arguments.push(Register::Integer, lock.to_word());
        match self.enter(entry, method, &arguments) {
            Ok(result) => Ok(LoopExit::Returned(result)),
            Err(Escape::Deoptimized(rebuilt)) => Ok(LoopExit::Deoptimized(rebuilt.0, rebuilt.1)),
            Err(Escape::Thrown(thrown)) => Err(thrown),
        }
    }

    /// Serves the call stub. A callee that is compiled by now is linked, so that later calls do not come here.
    #[inline]
    pub(super) fn serve_call(&self, frames: CompiledFrames, stop: &Stop) -> Resume {
        // SAFETY: the callee of these frames is the call stub, and each site says what it passes.
        let incoming = || unsafe { IncomingArguments::new(frames.callee()) };
        let result = match stop.site().kind {
            SiteKind::Call { method } => {
                let callee = method_of(method);
                if let Some(entry) = callee.jit.entry() {
                    self.jit.code.link_call(&stop.code, stop.site().return_offset, entry);
                    return Resume::forward_to(entry);
                }
                self.call_out(frames, callee, incoming())
            }
            SiteKind::VirtualCall { method } => {
                let class = ClassRef::of(Ref::from_word(incoming().take(Register::Integer)));
                match self.select(class, method_of(method)) {
                    Ok(callee) if let Some(entry) = callee.jit.entry() => {
                        self.jit.dispatch.link(class, method_of(method), entry);
                        return Resume::forward_to(entry);
                    }
                    Ok(callee) => self.call_out(frames, callee, incoming()),
                    Err(error) => Err(self.with_compiled(frames, || self.raise(error))),
                }
            }
            SiteKind::Runtime { routine, arguments } => {
                let mut incoming = incoming();
                let words: SmallVec<[u64; 4]> = (0..arguments).map(|_| incoming.take(Register::Integer)).collect();
                self.with_compiled(frames, || self.run_routine(routine, &words))
            }
            kind => unreachable!("{kind:?} is not a call"),
        };
        self.return_to(frames, result)
    }

    #[inline(always)]
    fn call_out(&self, frames: CompiledFrames, callee: MethodRef, mut incoming: IncomingArguments) -> JavaResult<u64> {
        let mut words = SmallVec::<[u64; 12]>::new();
        for &kind in callee.jit.argument_kinds(callee) {
            words.push(incoming.take(register_for(Some(kind))));
            if kind.words() == 2 {
                words.push(0);
            }
        }
        if let Some(leaf) = self.leaf_of(callee) {
            let result = leaf(self, callee, &words);
            if self.has_faulted() {
                self.with_compiled(frames, || self.check_mapped_files())?;
            }
            return Ok(result);
        }
        self.with_compiled(frames, || self.run_method(callee, &words))
    }

    #[inline(never)]
    fn run_routine(&self, routine: Routine, words: &[u64]) -> JavaResult<u64> {
        let int = |index: usize| i32::from_word(words[index]);
        let class_of_object = || ClassRef::of(Ref::from_word(words[0]));
        // SAFETY: the routines below use it only for an operand that is a hub.
        let class_of_hub = |index: usize| unsafe { ClassRef::of_hub_address(words[index] as u32) };
        Err(self.throw_implicit(match routine {
            Routine::NewMultiArray => {
                let lengths: Vec<i32> = (1..words.len()).map(int).collect();
                return Ok(self.new_multi_array(class_of_hub(0), &lengths)?.raw().to_word());
            }
            Routine::ThrowNegativeArraySize => return self.checked_length(int(0)).map(u64::from),
            Routine::ThrowNullPointer => Implicit::NullPointer,
            Routine::ThrowIndexOutOfBounds => Implicit::IndexOutOfBounds { index: int(0), length: int(1) },
            Routine::ThrowDivideByZero => Implicit::DivisionByZero,
            Routine::ThrowClassCast => Implicit::ClassCast { from: class_of_object(), to: class_of_hub(1) },
            Routine::ThrowArrayStore => Implicit::ArrayStore(class_of_object()),
        }))
    }
}
