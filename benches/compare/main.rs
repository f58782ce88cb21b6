//! Cortado beside `java`. Each measurement is a fresh process, the rivals take turns, and their outputs are compared.
//! The tables go to standard output as Markdown.

mod cases;
mod chart;
mod compile_time;
mod memory;
mod race;
mod settings;
#[path = "../../tests/support/mod.rs"]
mod support;
mod whole_programs;
mod without;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use cortado_library::sources::Jdk;

use race::Referee;
use settings::{Settings, Suite};
use support::jdks;

fn main() -> ExitCode {
    // SAFETY: this is the first thing that the only thread does.
    unsafe { support::isolate_environment() };
    let settings = Settings::parse();
    if !settings.bench {
        return ExitCode::SUCCESS;
    }
    run(&settings).unwrap_or_else(|problem| {
        eprintln!("error: {problem}");
        ExitCode::FAILURE
    })
}

fn run(settings: &Settings) -> Result<ExitCode, String> {
    let blame = |path: &Path, error| format!("{}: {error}", path.display());
    let (markdown, verdict) = if settings.tables.is_empty() {
        measure(settings)?
    } else {
        let texts = settings.tables.iter().map(|path| fs::read_to_string(path).map_err(|error| blame(path, error)));
        (texts.collect::<Result<Vec<_>, _>>()?.join("\n\n"), ExitCode::SUCCESS)
    };
    if let Some(path) = &settings.chart {
        fs::write(path, chart::svg(&markdown)?).map_err(|error| blame(path, error))?;
    }
    Ok(verdict)
}

/// Prints each table as it is finished, and gives them all.
fn measure(settings: &Settings) -> Result<(String, ExitCode), String> {
    let oldest = jdks::installed().first().ok_or("the benchmarks need a JDK, 17 or later")?;
    let versions = Vec::from_iter(jdks::installed().iter().map(Jdk::full_version));
    println!("Cortado on the class library of JDK {}, beside java {}.", versions[0], versions.join(" and "));
    println!(
        "Each time is the median of {} runs, with half their range. A ratio above 1 favours Cortado.",
        settings.runs
    );

    let (mut markdown, mut referee) = (String::new(), Referee::default());
    for suite in if settings.suite.is_empty() { Suite::value_variants() } else { &settings.suite } {
        let (title, table) = match suite {
            Suite::Experiments => ("Experiments", cases::against_java("experiments", settings, oldest, &mut referee)),
            Suite::Twins => ("Hand-optimised twins", cases::against_twins(settings, oldest, &mut referee)),
            Suite::Workloads => ("Workloads", cases::against_java("workloads", settings, oldest, &mut referee)),
            Suite::Interpreter => ("Interpreter", cases::interpreted(settings, oldest, &mut referee)),
            Suite::Startup => ("Start-up", whole_programs::startup(settings, &mut referee)),
            Suite::Apps => ("Applications", whole_programs::applications(settings, oldest, &mut referee)),
            Suite::CompileTime => ("Compile time", compile_time::growth(settings, oldest, &mut referee)),
            Suite::Collector => ("Collector", memory::collector(settings, oldest, &mut referee)),
            Suite::Deduplication => ("Deduplication", without::deduplication(settings, oldest, &mut referee)),
            Suite::ObjectInlining => ("Object inlining", without::object_inlining(settings, oldest, &mut referee)),
            Suite::Strings => ("Strings held in 64 MiB", memory::strings_held(settings, oldest, &mut referee)),
        };
        if !table.is_empty() {
            let section = format!("\n### {title}\n\n{}", table.markdown());
            print!("{section}");
            markdown += &section;
        }
    }
    Ok((markdown, referee.verdict()))
}
