//! Cortado beside `java`. Each measurement is a fresh process, the rivals take turns, and their outputs are compared.
//! The tables go to standard output as Markdown.

mod cases;
mod compile_time;
mod memory;
mod race;
#[path = "../../tests/support/mod.rs"]
mod support;
mod whole_programs;

use std::process::{Command, ExitCode};

use clap::{Parser, ValueEnum};
use cortado_library::sources::Jdk;

use race::Referee;
use support::jdks;

const EXAMPLES: &str = "\
Examples:
  cargo bench -- Getters Escapes.merged
  cargo bench -- --suite workloads,startup --runs 5
  cargo bench -- CodeMotion --java-flags=-XX:MaxVectorSize=16

The JDKs are the default one and those in /usr/lib/jvm, or those that CORTADO_JDKS lists.";

/// Times Cortado beside java
#[derive(Parser)]
#[command(bin_name = "cargo bench --", after_help = EXAMPLES)]
struct Settings {
    /// Run only what has one of these in its name, which is like Getters.rawField
    filters: Vec<String>,
    /// Leave out what has one of these in its name
    #[arg(long, value_delimiter = ',')]
    skip: Vec<String>,
    /// The tables to make [default: all]
    #[arg(long, value_delimiter = ',')]
    suite: Vec<Suite>,
    /// Processes for each figure, which is their median
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Seconds that each process of a case spends, six tenths of them on warming up
    #[arg(long, default_value_t = 0.5)]
    seconds: f64,
    /// More options for java
    #[arg(long, value_delimiter = ' ', allow_hyphen_values = true)]
    java_flags: Vec<String>,
    /// More options for Cortado
    #[arg(long, value_delimiter = ' ', allow_hyphen_values = true)]
    cortado_flags: Vec<String>,
    /// Cargo passes this to `cargo bench`, and not to `cargo test --benches`.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Suite {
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
    /// How many strings fit in 64 MiB, against G1
    Strings,
}

impl Settings {
    fn wants(&self, name: &str) -> bool {
        let is_in_name = |part: &String| name.contains(part);
        (self.filters.is_empty() || self.filters.iter().any(is_in_name)) && !self.skip.iter().any(is_in_name)
    }

    fn cortado(&self, jdk: &Jdk) -> Command {
        let mut command = jdks::cortado_on(jdk);
        command.args(&self.cortado_flags);
        command
    }

    fn java(&self, jdk: &Jdk) -> Command {
        let mut command = jdks::java(jdk);
        command.args(&self.java_flags);
        command
    }
}

fn main() -> ExitCode {
    // SAFETY: this is the first thing that the only thread does.
    unsafe { support::isolate_environment() };
    let settings = Settings::parse();
    if !settings.bench {
        return ExitCode::SUCCESS;
    }
    let Some(oldest) = jdks::installed().first() else {
        eprintln!("error: the benchmarks need a JDK, 17 or later");
        return ExitCode::FAILURE;
    };
    let versions = Vec::from_iter(jdks::installed().iter().map(Jdk::full_version));
    println!("Cortado on the class library of JDK {}, beside java {}.", versions[0], versions.join(" and "));
    println!(
        "Each figure is the median of {} runs, with half their range. A ratio above 1 favours Cortado.",
        settings.runs
    );

    let mut referee = Referee::default();
    for suite in if settings.suite.is_empty() { Suite::value_variants() } else { &settings.suite } {
        let (title, table) = match suite {
            Suite::Experiments => ("Experiments", cases::against_java("experiments", &settings, oldest, &mut referee)),
            Suite::Twins => ("Hand-optimised twins", cases::against_twins(&settings, oldest, &mut referee)),
            Suite::Workloads => ("Workloads", cases::against_java("workloads", &settings, oldest, &mut referee)),
            Suite::Interpreter => ("Interpreter", cases::interpreted(&settings, oldest, &mut referee)),
            Suite::Startup => ("Start-up", whole_programs::startup(&settings, &mut referee)),
            Suite::Apps => ("Applications", whole_programs::applications(&settings, oldest, &mut referee)),
            Suite::CompileTime => ("Compile time", compile_time::growth(&settings, oldest, &mut referee)),
            Suite::Collector => ("Collector", memory::collector(&settings, oldest, &mut referee)),
            Suite::Deduplication => ("Deduplication", cases::without_deduplication(&settings, oldest, &mut referee)),
            Suite::Strings => ("Strings held in 64 MiB", memory::strings_held(&settings, oldest, &mut referee)),
        };
        if !table.is_empty() {
            print!("\n### {title}\n\n{}", table.markdown());
        }
    }
    referee.verdict()
}
