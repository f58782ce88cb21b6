//! The options of the commands that report on a program.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use cortado_inspect::dump::Stage;
use cortado_inspect::explain::Denied;
use cortado_runtime::Tier;

use super::run_options::{Invocation, one_of, optimization};

pub const DUMP_EXAMPLES: &str = "\
Examples:
  cortado dump --method Fibonacci.fib examples/Fibonacci.j
  cortado dump --method 'Parser.*' --stage ir:escape Main.java input.txt
  cortado dump --method getX --dont-inline getX --tier baseline -cp out Main";

pub const EXPLAIN_EXAMPLES: &str = "\
Examples:
  cortado explain --html report.html Main.java
  cortado explain --method Parser.next --deny allocation,deopt -cp out Main
  cortado explain --format json Main.java > before.json
  cortado explain --compare before.json Main.java";

pub const BENCH_EXAMPLES: &str = "\
For a class written for JMH, ARGS choose the benchmarks whose names contain one of them.

Examples:
  cortado bench --vs-java examples/Fibonacci.j
  cortado bench --tiers optimized --without escape examples/jmh/CloneBench.java local
  cortado bench --format json --html charts.html examples/jmh/GetterBench.java > results.json";

const LAYOUT_CLASSES: &str = "The classes to lay out [default: those in the program's file]";

pub const LAYOUT_EXAMPLES: &str = "\
Examples:
  cortado layout Shapes.java
  cortado layout Shapes.java Circle 'Circle[10]'
  cortado layout String java.util.HashMap.Node 'long[]'";

pub const HEAP_EXAMPLES: &str = "\
Examples:
  cortado heap -Xmx64m -jar app.jar input.csv
  cortado heap --top 5 --format json Index.java";

pub const FIELDS_EXAMPLES: &str = "\
Examples:
  cortado fields benches/experiments/FieldKinds.java
  cortado fields --include-jdk --html fields.html -jar app.jar";

#[derive(Debug, Args)]
pub struct Formatted {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Debug, Args)]
pub struct SourcePath {
    /// Folders with the source files of a program that is given as classes, separated by colons
    #[arg(long, value_name = "PATH")]
    pub source_path: Option<OsString>,
}

#[derive(Debug, Args)]
pub struct Dump {
    /// The methods to print: Class.method, with * as a wildcard; may be repeated
    #[arg(long, value_name = "PATTERN", required = true)]
    pub method: Vec<String>,
    /// bytecode, ir (final), ir:build, ir:PASS, ir:all, clif or asm
    #[arg(long, default_value = "asm")]
    pub stage: Stage,
    #[command(flatten)]
    pub sources: SourcePath,
    #[command(flatten)]
    pub invocation: Invocation,
}

#[derive(Debug, Args)]
pub struct Explain {
    /// The methods to tell of: Class.method, with * as a wildcard; may be repeated [default: the program's own]
    #[arg(long, value_name = "PATTERN")]
    pub method: Vec<String>,
    /// How many methods to tell of [default: 10]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// Show cold methods and routine remarks too
    #[arg(long)]
    pub all: bool,
    /// Also write a page with source, bytecode, IR and assembly side by side
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Exit with 3 if the optimized code of --method does one of these
    #[arg(long, value_name = "WHAT,...", value_delimiter = ',', requires = "method", value_parser = one_of(&Denied::ALL, Denied::name))]
    pub deny: Vec<Denied>,
    /// Show only the decisions that differ from a run that was saved with --format json
    #[arg(long, value_name = "FILE.json")]
    pub compare: Option<PathBuf>,
    #[command(flatten)]
    pub format: Formatted,
    #[command(flatten)]
    pub sources: SourcePath,
    #[command(flatten)]
    pub invocation: Invocation,
}

impl Explain {
    pub const DEFAULT_TOP: usize = 10;
}

#[derive(Debug, Args)]
pub struct Bench {
    /// Time the JDK's own java too
    #[arg(long)]
    pub vs_java: bool,
    /// The tiers to time [default: all, up to --tier]
    #[arg(long, value_name = "TIER,...", value_delimiter = ',', value_parser = one_of(&Tier::ALL, Tier::name))]
    pub tiers: Vec<Tier>,
    /// Also time the optimized tier with each of these switched off in turn
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = optimization(), hide_possible_values = true)]
    pub without: Vec<String>,
    /// Processes for each figure [default: 5; for JMH, @Fork or 1]
    #[arg(long, visible_alias = "forks", value_name = "N", value_parser = value_parser!(u32).range(1..=1000))]
    pub runs: Option<u32>,
    /// For JMH, the least number of warm-up iterations [default: @Warmup, or 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=100_000))]
    pub warmups: Option<u32>,
    /// For JMH, the number of timed iterations [default: @Measurement, or 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    pub iterations: Option<u32>,
    /// For JMH, the milliseconds in an iteration [default: as annotated, or 200]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u32).range(1..))]
    pub time: Option<u32>,
    /// How to print the results; json and csv are JMH's formats
    #[arg(long, value_enum, default_value_t)]
    pub format: BenchFormat,
    /// Also write a page of charts
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub invocation: Invocation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum BenchFormat {
    #[default]
    Text,
    Json,
    Csv,
}

#[derive(Debug, Args)]
#[command(mut_arg("arguments", |it| it.value_name("CLASS").help(LAYOUT_CLASSES)))]
pub struct Layout {
    #[command(flatten)]
    pub format: Formatted,
    #[command(flatten)]
    pub invocation: Invocation,
}

#[derive(Debug, Args)]
pub struct Heap {
    #[command(flatten)]
    pub format: Formatted,
    /// How many classes and strings to show
    #[arg(long, value_name = "N", default_value_t = 12)]
    pub top: usize,
    #[command(flatten)]
    pub invocation: Invocation,
}

#[derive(Debug, Args)]
pub struct Fields {
    #[command(flatten)]
    pub format: Formatted,
    /// How many fields the text and the page show; JSON has them all
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub top: usize,
    /// Report the fields of the JDK's classes too
    #[arg(long)]
    pub include_jdk: bool,
    /// Also write the report as a page of charts
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub invocation: Invocation,
}
