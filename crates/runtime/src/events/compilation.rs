//! What the JIT tells listeners.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use cortado_classfile::Bci;
use cortado_codegen::{CompileError, Dumps};
use cortado_ir::{Graph, TrapReason};
use cortado_optimizer::Bailout;

use crate::classes::Frame;
use crate::{ClassRef, FieldRef, MethodRef, Tier};

/// What is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Task {
    pub method: MethodRef,
    pub tier: Tier,
    /// The loop header at which the interpreter enters the code, if it is for on-stack replacement.
    pub osr_bci: Option<Bci>,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}", self.method, self.tier)?;
        self.osr_bci.iter().try_for_each(|bci| write!(f, ", loop at {bci}"))?;
        f.write_str(")")
    }
}

#[derive(Clone)]
pub struct Compilation {
    pub task: Task,
    pub time: Duration,
    /// The addresses of the machine code.
    pub code: Range<usize>,
    /// For a method that [`Options::inspect`](crate::Options::inspect) names.
    pub inspection: Option<Rc<Inspection>>,
}

pub struct Inspection {
    /// As the back end got it, with its remarks.
    pub graph: Graph,
    pub dumps: Option<Dumps>,
    pub steps: Vec<Step>,
}

/// The graph after one step of the optimizer.
#[derive(Clone)]
pub struct Step {
    pub name: &'static str,
    pub graph: Graph,
    pub time: Duration,
}

/// Why a compilation gave no code.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Refused(#[from] Bailout),
    #[error(transparent)]
    BackEnd(#[from] CompileError),
    #[error("{0}")]
    Install(String),
    #[error("the code cache is full")]
    CacheFull,
    /// The method is compiled again.
    #[error("its code was discarded, because meanwhile {0}")]
    Stale(String),
    #[error("the compiler panicked")]
    Panicked,
}

/// Why an assumption of some code no longer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Invalidation {
    #[error("{0} was loaded")]
    ClassLoaded(ClassRef),
    #[error("{0} was changed")]
    FieldChanged(FieldRef),
    #[error("the children of {0} are now laid out another way")]
    LayoutChanged(ClassRef),
    #[error("the initialiser of {0} stopped running")]
    InitialiserStopped(ClassRef),
    #[error("--stress chose it")]
    Stress,
}

/// One compiled frame has gone back to the interpreter.
#[derive(Clone, Debug)]
pub struct Deoptimization {
    /// What the frame's code was compiled for.
    pub task: Task,
    /// The interpreter's frames, innermost first.
    pub frames: Vec<Frame>,
    pub cause: DeoptimizationCause,
    /// How many objects that escape analysis had removed were allocated.
    pub rebuilt_objects: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeoptimizationCause {
    Trap(TrapReason),
    Invalidated(Invalidation),
    /// An allocation, an unlock or a poll is about to throw, which only the interpreter knows how to do.
    Throwing,
    /// Baseline code makes way for an optimized loop.
    Promoted,
    Stress,
}

impl DeoptimizationCause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Trap(reason) => reason.name(),
            Self::Invalidated(_) => "invalidated",
            Self::Throwing => "throwing",
            Self::Promoted => "promoted",
            Self::Stress => "stress",
        }
    }
}

impl fmt::Display for DeoptimizationCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Trap(reason) => f.write_str(reason.description()),
            Self::Invalidated(cause) => cause.fmt(f),
            Self::Throwing => f.write_str("an allocation, an unlock or a mapped file failed"),
            Self::Promoted => f.write_str("an optimized loop was ready"),
            Self::Stress => f.write_str("--stress made a guard fail"),
        }
    }
}
