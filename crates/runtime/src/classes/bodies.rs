//! The three ways in which a method can run. It has a place for each, and knows no more of them than this.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::num::NonZeroUsize;

use cortado_classfile::Kind;

use super::MethodRef;
use crate::{JavaResult, Vm};

/// What the interpreter keeps in a method. The addresses are zero until it has been translated.
#[derive(Default)]
pub(crate) struct InterpretedBody {
    /// A call goes through the runtime when its number has none of these bits. So zero diverts every call.
    pub quick_calls: Cell<u32>,
    pub translation: Cell<usize>,
    pub first_op: Cell<usize>,
}

/// What the JIT keeps in a method.
#[derive(Default)]
pub(crate) struct CompiledBody {
    /// Where a call enters its code.
    pub entry: Cell<Option<NonZeroUsize>>,
    pub argument_kinds: OnceCell<Box<[Kind]>>,
    /// Most methods never get warm enough to need one.
    pub history: OnceCell<Box<dyn Any>>,
}

/// A Rust function. It is given the arguments as the bytecode pushed them, so a `long` takes two words.
#[derive(Clone, Copy)]
pub(crate) enum NativeBody {
    General(fn(&Vm, MethodRef, &[u64]) -> JavaResult<u64>),
    Leaf(LeafFn),
}

pub(crate) type LeafFn = fn(&Vm, MethodRef, &[u64]) -> u64;

impl NativeBody {
    #[inline]
    pub fn call(self, vm: &Vm, method: MethodRef, words: &[u64]) -> JavaResult<u64> {
        match self {
            Self::General(function) => function(vm, method, words),
            Self::Leaf(function) => Ok(function(vm, method, words)),
        }
    }
}

/// A native that is not yet any method's. The functions in [`natives`](crate::natives) make one.
#[derive(Clone, Copy)]
pub struct NativeFn {
    pub(crate) body: NativeBody,
    /// What it takes the first arguments for.
    pub(crate) parameters: &'static [Option<Kind>],
}

impl NativeFn {
    /// `None` if it would misread these arguments, as it may in a release of the JDK that it was not written for.
    pub(super) fn body_for(self, mut arguments: impl Iterator<Item = Kind>) -> Option<NativeBody> {
        self.parameters.iter().all(|&parameter| parameter == arguments.next()).then_some(self.body)
    }
}

#[cfg(test)]
mod tests {
    use cortado_classfile::Kind::{Int, Long, Reference};

    use crate::natives::native;
    use crate::{Obj, Vm};

    #[test]
    fn a_native_serves_only_methods_that_start_with_its_parameters() {
        let serves =
            |arguments: &[_]| native(|_: &Vm, _: Obj, _: i64| ()).body_for(arguments.iter().copied()).is_some();
        assert!(serves(&[Reference, Long]) && serves(&[Reference, Long, Int]));
        assert!(!serves(&[Int, Long]) && !serves(&[Reference]));
    }
}
