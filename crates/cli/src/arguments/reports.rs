//! The options of the commands that report on a program.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use cortado_runtime::Tier;

use super::run_options::{Invocation, one_of, optimization};

pub const BENCH_EXAMPLES: &str = "\
For a class written for JMH, ARGS choose the benchmarks whose names contain one of them.

Examples:
  cortado bench --vs-java examples/Fibonacci.j
  cortado bench --tiers optimized --without escape examples/jmh/CloneBench.java local
  cortado bench --format json --html charts.html examples/jmh/GetterBench.java > results.json";

pub const LAYOUT_CLASSES: &str = "The classes to lay out [default: those in the program's file]";

pub const LAYOUT_EXAMPLES: &str = "\
Examples:
  cortado layout Shapes.java
  cortado layout Shapes.java Circle 'Circle[10]'
  cortado layout String java.util.HashMap.Node 'long[]'";

pub const HEAP_EXAMPLES: &str = "\
Examples:
  cortado heap -Xmx64m -jar app.jar input.csv
  cortado heap --top 5 --format json Index.java";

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
