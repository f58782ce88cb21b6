//! Joins the interpreter, the JIT and the natives. It chooses which of them runs a call, and tells them when classes change.

use std::ops::ControlFlow;

use cortado_heap::Ref;

use crate::classes::{Change, Frame, LeafFn, LinkError, NativeBody};
use crate::interpreter::Call;
use crate::threads::Activation;
use crate::values::words_of;
use crate::{Event, JavaResult, MethodRef, Value, Vm, jit};

/// One in this many of the interpreter's calls of a method comes here, so that the JIT is asked about it.
const CALL_SAMPLING_PERIOD: u32 = 128;

/// A native holds its objects in handles, so it has no roots of its own.
struct NativeFrame(MethodRef);

impl Activation for NativeFrame {
    fn walk(&self, _: &Vm, visit: &mut dyn FnMut(Frame) -> ControlFlow<()>) -> ControlFlow<()> {
        visit(Frame { method: self.0, bci: 0 })
    }

    fn visit_roots(&self, _: &Vm, _: &mut dyn FnMut(&mut Ref)) {}
}

impl Vm {
    /// The method's body, if it may be called with no frame on record, because nothing will look for one.
    #[inline]
    pub(crate) fn leaf_of(&self, method: MethodRef) -> Option<LeafFn> {
        let NativeBody::Leaf(function) = method.native? else { return None };
        (!method.is_synchronized() && !self.is_watched()).then_some(function)
    }

    /// Runs exactly `method`. No object moves before it has its arguments, so they need no roots.
    #[inline]
    pub(crate) fn run_method(&self, method: MethodRef, arguments: &[u64]) -> JavaResult<u64> {
        match self.run_unless_interpreted(method, arguments)? {
            Call::Interpret(body) => self.interpret(body, arguments),
            Call::Returned(result) => Ok(result),
        }
    }

    /// The same for the interpreter, which needs no Rust frame to run another method.
    #[inline(always)]
    pub(crate) fn run_unless_interpreted(&self, method: MethodRef, arguments: &[u64]) -> JavaResult<Call> {
        if let Some(native) = method.native {
            return self.run_native(native, method, arguments).map(Call::Returned);
        }
        if !method.has_code() {
            return Err(self.raise(LinkError::NoBody(method)));
        }
        method.profile.invocations.bump();
        if let Some(entry) = jit::entry_for(self, method) {
            return jit::call(self, entry, method, arguments).map(Call::Returned);
        }
        let body = self.body_of(method)?;
        method.interpreted.sample_calls(if self.options.stress.compile { 2 } else { CALL_SAMPLING_PERIOD });
        Ok(Call::Interpret(body))
    }

    #[inline]
    fn run_native(&self, native: NativeBody, method: MethodRef, arguments: &[u64]) -> JavaResult<u64> {
        self.with_activation(&NativeFrame(method), || {
            self.check_mapped_files()?;
            let result = match method.is_synchronized() {
                true => self.run_synchronized_native(native, method, arguments)?,
                false => native.call(self, method, arguments)?,
            };
            self.check_mapped_files().map(|()| result)
        })
    }

    #[cold]
    fn run_synchronized_native(&self, native: NativeBody, method: MethodRef, arguments: &[u64]) -> JavaResult<u64> {
        let values = self.argument_values(method, arguments);
        let lock = match values.first() {
            Some(Value::Object(Some(receiver))) if !method.is_static() => receiver.clone(),
            _ => self.mirror(method.class)?,
        };
        self.synchronized(&lock, || native.call(self, method, &words_of(&values)))
    }

    /// Moves no object.
    pub(crate) fn classes_changed(&self, change: Change) {
        match change {
            Change::Defined(class) => {
                jit::class_defined(self, class);
                if !class.is_array() {
                    self.announce(Event::ClassLoaded(class));
                }
            }
            Change::FieldOpened(field) => jit::field_changed(self, field),
            Change::InliningStopped(class) => jit::inlining_stopped(self, class),
            Change::InitialiserEnded { failed: false } => self.review_provisional_code(),
            Change::InitialiserEnded { failed: true } => self.end_early_use(),
        }
    }

    /// Only the thread that is initialising a class may use it, so code that does has to check again once that thread's
    /// turn is over or the initialiser has failed.
    pub(crate) fn end_early_use(&self) {
        self.unlink_provisional_ops();
        self.review_provisional_code();
    }
}
