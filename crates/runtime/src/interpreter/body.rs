//! A method translated for the register machine.

use std::cell::{OnceCell, Ref, RefCell};

use cortado_classfile::flow::{ControlFlow, TypeFlow};
use cortado_classfile::{Bci, Code, Kind};
use rustc_hash::FxHashMap;

use super::op::{OpCell, Register};
use crate::MethodRef;
use crate::classes::InterpretedBody;
use crate::perm::Perm;

/// Stack words above this many are always in their own registers.
pub(super) const TRACKED_WORDS: usize = u32::BITS as usize;

/// The instruction that an op came from, and the state of the operand stack when the op starts.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub bci: u16,
    /// The stack words beneath the instruction's operands.
    pub kept: u16,
    /// Bit `n` is set if stack word `n` was never copied to its register, because ops read it from where it came.
    pub absent: u32,
}

pub(crate) struct Body {
    pub(super) method: MethodRef,
    pub(super) code: Code<'static>,
    pub(super) ops: &'static [OpCell],
    pub(super) origins: &'static [Origin],
    /// Where execution can start, with the whole stack in its registers: a bci and its op, ascending.
    pub(super) labels: &'static [(u16, u32)],
    pub(super) register_count: usize,
    pub(super) has_paired_locks: bool,
    /// Most methods are never on the stack during a collection, so the rest is computed on demand.
    pub(super) flow: OnceCell<Box<(ControlFlow, TypeFlow)>>,
    pub(super) references: RefCell<FxHashMap<Bci, Box<[Register]>>>,
}

impl Body {
    pub(super) fn op_at(&self, bci: Bci) -> usize {
        let label = self.labels.binary_search_by_key(&bci, |&(label, _)| label.into());
        self.labels[label.expect("execution resumes only at a label")].1 as usize
    }

    /// The register of the deepest stack word.
    pub(super) fn stack_base(&self) -> Register {
        self.code.max_locals
    }

    fn flow(&self) -> &(ControlFlow, TypeFlow) {
        self.flow.get_or_init(|| {
            let control = ControlFlow::new(&self.code).expect("the translator accepted this code");
            let types = TypeFlow::new(&self.code, &control).expect("code is trusted or has been checked");
            Box::new((control, types))
        })
    }

    /// The locals, and the stack words that exist before the instruction at `bci`.
    pub(super) fn registers_in_use(&self, bci: Bci) -> usize {
        usize::from(self.stack_base() + self.flow().0.depth_at(bci).expect("a running instruction is reachable"))
    }

    /// The registers that the bytecode has references in before the instruction at `bci`, ascending.
    pub(super) fn reference_registers(&self, bci: Bci) -> Ref<'_, [Register]> {
        self.references.borrow_mut().entry(bci).or_insert_with(|| {
            let (control, types) = self.flow();
            let frame = types.before(&self.code, control, bci).expect("a running instruction is reachable");
            let words = frame.locals.iter().chain(&frame.stack).zip(0..=Register::MAX);
            words.filter(|&(&kind, _)| kind == Some(Kind::Reference)).map(|(_, register)| register).collect()
        });
        Ref::map(self.references.borrow(), |references| &*references[&bci])
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub body: Perm<Body>,
    pub first_op: *const OpCell,
}

impl InterpretedBody {
    pub(super) fn body(&self) -> Option<Perm<Body>> {
        // SAFETY: only `set_body` stores there.
        (self.translation.get() != 0).then(|| unsafe { Perm::from_address(self.translation.get()) })
    }

    pub(super) fn set_body(&self, body: Perm<Body>) {
        self.translation.set(body.address());
        self.first_op.set(body.ops.as_ptr().expose_provenance());
    }

    /// The way in for a call that may skip the runtime.
    #[inline(always)]
    pub(super) fn quick_entry(&self, invocations: u32) -> Option<Entry> {
        (invocations & self.quick_calls.get() != 0).then(|| Entry {
            // SAFETY: `sample_calls` sets bits only after `set_body`.
            body: unsafe { Perm::from_address(self.translation.get()) },
            first_op: std::ptr::with_exposed_provenance(self.first_op.get()),
        })
    }

    /// Lets all but one in `period` of the interpreter's calls skip the runtime.
    pub fn sample_calls(&self, period: u32) {
        if self.body().is_some() {
            self.quick_calls.set(period - 1);
        }
    }

    /// Sends the interpreter's calls through the runtime, which knows about compiled code.
    pub fn divert_calls(&self) {
        self.quick_calls.set(0);
    }
}
