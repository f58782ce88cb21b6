//! What a user can choose about a VM.

pub use cortado_codegen::Listings;
use std::fmt;

/// A way of running a method, slowest first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Interpreter,
    Baseline,
    #[default]
    Optimized,
}

impl Tier {
    pub const ALL: [Tier; 3] = [Tier::Interpreter, Tier::Baseline, Tier::Optimized];

    pub fn name(self) -> &'static str {
        match self {
            Tier::Interpreter => "interpreter",
            Tier::Baseline => "baseline",
            Tier::Optimized => "optimized",
        }
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Ways to make rare events common. None changes what a program computes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stress {
    /// Compile early.
    pub compile: bool,
    /// Fail guards at random.
    pub deopt: bool,
    /// Collect often, and check the heap.
    pub gc: bool,
    pub seed: u64,
}

/// Failures to bring about on purpose. In a debug build, one that was not asked for here stops the VM, so that no test
/// passes over it.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// Bytes, in place of the usual 256 MiB.
    pub code_cache_size: Option<usize>,
    /// `Class.method` patterns. The compiler panics when it optimises one of these.
    pub compiler_panics: Vec<String>,
}

/// What the events of compilations carry, besides their figures.
#[derive(Clone, Debug, Default)]
pub struct Inspect {
    /// `Class.method` patterns. A compilation of one of these keeps its graph and its remarks.
    pub methods: Vec<String>,
    /// Only those of them that match this pattern too keep what follows.
    pub detailed: String,
    pub listings: Option<Listings>,
    /// The graph after each step.
    pub steps: bool,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The highest tier used.
    pub tier: Tier,
    /// `-Xmx` in bytes. The default is the lesser of a quarter of RAM and 2 GiB.
    pub max_heap: Option<usize>,
    /// `-Xms` in bytes.
    pub initial_heap: Option<usize>,
    /// `-Xss` in bytes.
    pub stack_size: usize,
    /// Names of optimisations to switch off.
    pub disabled: Vec<String>,
    /// `Class.method` patterns to keep out of line.
    pub dont_inline: Vec<String>,
    /// Compile on the Java thread, so that every run makes the same decisions.
    pub compile_synchronously: bool,
    pub inspect: Inspect,
    pub stress: Stress,
    pub faults: Faults,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            tier: Tier::default(),
            max_heap: None,
            initial_heap: None,
            stack_size: 2 << 20,
            disabled: Vec::new(),
            dont_inline: Vec::new(),
            compile_synchronously: false,
            inspect: Inspect::default(),
            stress: Stress::default(),
            faults: Faults::default(),
        }
    }
}

impl Options {
    /// The name that switches string deduplication off, among those of the passes.
    pub const STRING_DEDUPLICATION: &str = "string-dedup";
    /// The name of the pass, which also says whether objects are laid out for it.
    pub const OBJECT_INLINING: &str = "object-inlining";
}
