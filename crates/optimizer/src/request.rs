//! What to compile, and why a compilation may be refused.

use std::time::Duration;

use cortado_ir::{Graph, MethodId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// No speculation and no passes; the code collects profiles.
    Baseline,
    Optimized,
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub method: MethodId,
    pub tier: Tier,
    /// The loop header at which the interpreter will enter, for on-stack replacement.
    pub osr_bci: Option<u32>,
    /// The names of passes to leave out. To keep a method out of line, give it `MethodFlags::DONT_INLINE`.
    pub disabled: &'a [String],
    /// Whether to record remarks.
    pub remarks: bool,
}

/// Sees the graph after each step, with the step's name and the time that it took.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Graph, Duration);

/// Why a method stays in the tier that it is in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Bailout {
    #[error("it has no bytecode")]
    NoBytecode,
    #[error("it uses jsr and ret, which only the interpreter runs")]
    Subroutines,
    #[error("it may not release exactly the locks that it takes, which only the interpreter checks")]
    UnpairedLocks,
    #[error("it locks its class, whose java.lang.Class has yet to be made")]
    NoClassLock,
    #[error("its {size} bytes of bytecode are over the limit of {limit}")]
    TooLarge { size: u32, limit: u32 },
    #[error("its bytecode cannot be analysed: {0}")]
    Unverifiable(String),
}
