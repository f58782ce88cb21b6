//! Times a program, or the benchmarks of a JMH class, on each tier side by side. Each measurement is a fresh process.

mod chart;
mod export;
mod measure;
mod statistics;
mod tables;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use cortado_runtime::Tier;
use thiserror::Error;

use crate::jmh::{Mode, TimeUnit};
pub use measure::{time_benchmarks, time_program};
pub use statistics::Sample;

#[derive(Debug, Error)]
pub enum BenchError {
    #[error("{what} failed on {contestant} ({ending}):\n{output}")]
    Failed { what: String, contestant: String, ending: String, output: String },
    #[error("cannot run {program}: {cause}")]
    Start { program: PathBuf, cause: io::Error },
    #[error("cannot make a temporary file: {0}")]
    Scratch(#[from] io::Error),
}

/// One way of running Java.
#[derive(Clone, Debug)]
pub struct Contestant {
    /// `None` for `java`.
    pub tier: Option<Tier>,
    /// An optimisation that is switched off.
    pub without: Option<String>,
    pub executable: PathBuf,
    pub options: Vec<OsString>,
}

impl Contestant {
    fn tier_name(&self) -> &'static str {
        self.tier.map_or("java", Tier::name)
    }

    fn title(&self) -> String {
        self.without.as_ref().map_or_else(|| self.tier_name().to_owned(), |pass| format!("without {pass}"))
    }
}

pub struct Results {
    contestants: Vec<Contestant>,
    rows: Vec<Row>,
    /// Whether an operation is a whole run of a program.
    is_whole_program: bool,
}

/// What was timed, and a score for each contestant.
struct Row {
    name: String,
    title: String,
    parameters: Vec<(String, String)>,
    modes: Vec<Mode>,
    unit: TimeUnit,
    scores: Vec<Score>,
}

/// Figures for one operation.
#[derive(Clone, Default)]
struct Score {
    nanoseconds: Sample,
    /// Empty if the VM does not say.
    bytes: Sample,
    forks: u32,
    is_unsteady: bool,
}

impl Score {
    /// The median leaves out what a late compilation or class load allocated, and the rounding what the driver did.
    fn allocation(&self) -> Option<f64> {
        (!self.bytes.values.is_empty()).then(|| (self.bytes.median() * 100.0).round() / 100.0)
    }
}
