//! What the command line asks for.

use std::path::PathBuf;
use std::process::Command;

use clap::{Parser, ValueEnum};
use cortado_library::sources::Jdk;

use crate::support::jdks;

const EXAMPLES: &str = "\
Examples:
  cargo bench -- Getters Escapes.merged
  cargo bench -- --suite workloads,startup --runs 5
  cargo bench -- CodeMotion --java-flags=-XX:MaxVectorSize=16
  cargo bench -- --chart ratios.svg --tables monday.md,tuesday.md

The JDKs are the default one and those in /usr/lib/jvm, or those that CORTADO_JDKS lists.";

/// Times Cortado beside java
#[derive(Parser)]
#[command(bin_name = "cargo bench --", after_help = EXAMPLES)]
pub struct Settings {
    /// Run only what has one of these in its name, which is like Getters.rawField
    filters: Vec<String>,
    /// Leave out what has one of these in its name
    #[arg(long, value_delimiter = ',')]
    skip: Vec<String>,
    /// The tables to make [default: all]
    #[arg(long, value_delimiter = ',')]
    pub suite: Vec<Suite>,
    /// Processes for each figure
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub runs: u32,
    /// Seconds that each process of a case spends, six tenths of them on warming up
    #[arg(long, default_value_t = 0.5)]
    pub seconds: f64,
    /// More options for java
    #[arg(long, value_delimiter = ' ', allow_hyphen_values = true)]
    java_flags: Vec<String>,
    /// More options for Cortado
    #[arg(long, value_delimiter = ' ', allow_hyphen_values = true)]
    cortado_flags: Vec<String>,
    /// Also draw the ratios against java, as SVG
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,
    /// Run nothing, and draw the tables in these Markdown files; a later row replaces one of the same name
    #[arg(long, value_name = "FILE,...", value_delimiter = ',', requires = "chart")]
    pub tables: Vec<PathBuf>,
    /// Cargo passes this to `cargo bench`, and not to `cargo test --benches`.
    #[arg(long, hide = true)]
    pub bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// The optimisation experiments, against the faster JDK
    Experiments,
    /// Each experiment against its ByHand or Flat twin, both on Cortado
    Twins,
    /// Ordinary programs at peak speed, against the faster JDK
    Workloads,
    /// The workloads in our interpreter, against java -Xint and against our optimized tier
    Interpreter,
    /// Time and peak memory of short programs, against each JDK
    Startup,
    /// Time and peak memory of real applications, against the faster JDK
    Apps,
    /// How the time to compile a method grows with its size
    CompileTime,
    /// The collector's pauses and string tables, against Serial GC and against itself
    Collector,
    /// The workloads with string deduplication and without
    Deduplication,
    /// Its experiments, the workloads and the applications, with object inlining and without
    ObjectInlining,
    /// How many strings fit in 64 MiB, against G1
    Strings,
}

impl Settings {
    pub fn wants(&self, name: &str) -> bool {
        let is_in_name = |part: &String| name.contains(part);
        (self.filters.is_empty() || self.filters.iter().any(is_in_name)) && !self.skip.iter().any(is_in_name)
    }

    pub fn cortado(&self, jdk: &Jdk) -> Command {
        let mut command = jdks::cortado_on(jdk);
        command.args(&self.cortado_flags);
        command
    }

    pub fn java(&self, jdk: &Jdk) -> Command {
        let mut command = jdks::java(jdk);
        command.args(&self.java_flags);
        command
    }
}
