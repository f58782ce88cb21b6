//! Whole processes, from start to exit: the start-up programs and the real applications.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use cortado_inspect::bench::Sample;
use cortado_inspect::text::Align::{Left, Right};
use cortado_inspect::text::{Table, bytes};
use cortado_library::sources::Jdk;

use crate::Settings;
use crate::race::{Lap, Referee, Rival, mean_row, ratio};
use crate::support::process::{self, Finished};
use crate::support::{self, files_under, jdks, project, stem};

/// Start-up is so short that each run is worth several.
const STARTUP_RUNS: u32 = 5;

fn new_table() -> Table {
    let figures = ["Cortado", "java", "JDK", "Ratio", "Cortado's memory", "java's memory"];
    Table::new([("Program", Left)].into_iter().chain(figures.map(|title| (title, Right))))
}

fn row(name: &str, [ours, java]: &[Rival<'_>; 2]) -> [String; 7] {
    let (our_peak, java_peak) = (bytes(ours.peaks.median()), bytes(java.peaks.median()));
    [name.into(), ours.time(), java.time(), java.name.clone(), ratio(ours.speed_over(java)), our_peak, java_peak]
}

fn lap(run: &Finished) -> Lap {
    Lap { nanoseconds: run.cost.wall_time.as_nanos() as f64, peak_bytes: run.cost.peak_bytes }
}

pub fn startup(settings: &Settings, referee: &mut Referee) -> Table {
    let mut table = new_table();
    let runs = settings.runs * STARTUP_RUNS;
    for source in files_under(&project("benches/startup")) {
        let name = source.file_name().unwrap_or_default().display().to_string();
        if !settings.wants(&format!("startup.{name}")) {
            continue;
        }
        if source.extension() == Some("j".as_ref()) {
            let run = || Ok(lap(&process::run(jdks::cortado().arg("--jdk=none").arg(&source))?.succeeded()?));
            let Some([ours]) = referee.race(&name, runs, vec![Rival::new("Cortado", run)]) else { continue };
            table.push([name, ours.time(), "".into(), "none".into(), "".into(), bytes(ours.peaks.median())]);
            continue;
        }
        for jdk in jdks::installed() {
            let Some((arguments, expected)) = referee.check(&name, rehearse(&source, jdk)) else { continue };
            let run = |jvm: &mut Command| {
                let run = process::run(jvm.args(&arguments))?.succeeded()?;
                process::compare_lines(&expected, &run.stdout).map(|()| lap(&run))
            };
            let ours = Rival::new("Cortado", || run(&mut settings.cortado(jdk)));
            let java = Rival::new(jdk.version().to_string(), || run(settings.java(jdk).arg("-XX:+UseSerialGC")));
            if let Some(rivals) = referee.race(&name, runs, vec![ours, java]) {
                table.push(row(&stem(&source), &rivals));
            }
        }
    }
    table
}

/// The arguments that run a program, and what it prints.
fn rehearse(source: &Path, jdk: &Jdk) -> Result<([OsString; 3], String), String> {
    let arguments = jdks::compile(source, jdk)?;
    let run = process::run(jdks::java(jdk).args(&arguments))?.succeeded()?;
    Ok((arguments, run.stdout))
}

pub fn applications(settings: &Settings, oldest: &Jdk, referee: &mut Referee) -> Table {
    let mut table = new_table();
    let mut ratios = Sample::default();
    for application in support::applications::all() {
        let name = &application.name;
        if !settings.wants(&format!("apps.{name}")) {
            continue;
        }
        if let Some(package) = application.missing_package() {
            eprintln!("{name}: left out, because Debian's {package} is not installed");
            continue;
        }
        let Some(expected) = referee.check(name, application.run(jdks::java(oldest), oldest)) else { continue };
        let ours = Rival::new("Cortado", || {
            let outcome = application.run(settings.cortado(oldest), oldest)?;
            outcome.check_against(&expected).map(|()| lap(&outcome.process))
        });
        let javas = jdks::installed().iter().map(|jdk| {
            let run = || Ok(lap(&application.run(settings.java(jdk), oldest)?.process.succeeded()?));
            Rival::new(jdk.version().to_string(), run).alternative()
        });
        if let Some(rivals) = referee.race(name, settings.runs, [ours].into_iter().chain(javas).collect()) {
            table.push(row(name, &rivals));
            ratios.values.push(rivals[0].speed_over(&rivals[1]));
        }
    }
    if ratios.values.len() > 1 {
        table.push(mean_row("All applications", 3, &ratios));
    }
    table
}
