//! Whole processes, from start to exit: the start-up programs and the real applications.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use cortado_inspect::bench::Sample;
use cortado_inspect::text::Align::{Left, Right};
use cortado_inspect::text::{Table, bytes};
use cortado_library::sources::Jdk;

use crate::race::{Job, Lap, Referee, Rival, push_means, ratio};
use crate::settings::Settings;
use crate::support::applications::{Application, Outcome};
use crate::support::process::{self, Finished};
use crate::support::{self, files_under, jdks, project, stem};

/// Start-up is so short that each run is worth several.
const STARTUP_RUNS: u32 = 5;

fn new_table() -> Table {
    let figures = ["Cortado", "java", "JDK", "Ratio", "Cortado's memory", "java's memory", "Memory ratio"];
    Table::new([("Program", Left)].into_iter().chain(figures.map(|title| (title, Right))))
}

fn memory_ratio([ours, java]: &[Rival<'_>; 2]) -> f64 {
    java.peaks.median() / ours.peaks.median()
}

fn row(name: &str, rivals @ [ours, java]: &[Rival<'_>; 2]) -> impl Iterator<Item = String> {
    let times = [name.into(), ours.time(), java.time(), java.name.clone(), ratio(ours.speed_over(java))];
    times.into_iter().chain([bytes(ours.peaks.median()), bytes(java.peaks.median()), ratio(memory_ratio(rivals))])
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

/// An application, with what `java` makes of it.
pub struct Rehearsed<'a> {
    settings: &'a Settings,
    jdk: &'a Jdk,
    application: Application,
    expected: Outcome,
}

impl Job for Rehearsed<'_> {
    fn title(&self) -> String {
        self.application.name.clone()
    }

    fn on_cortado(&self, name: &str, option: Option<&'static str>) -> Rival<'_> {
        Rival::new(name, move || {
            let mut cortado = self.settings.cortado(self.jdk);
            cortado.args(option);
            let outcome = self.application.run(cortado, self.jdk)?;
            outcome.check_against(&self.expected).map(|()| lap(&outcome.process))
        })
    }
}

pub fn wanted_applications<'a>(settings: &'a Settings, jdk: &'a Jdk, referee: &mut Referee) -> Vec<Rehearsed<'a>> {
    let wanted = support::applications::all().into_iter().filter(|it| settings.wants(&format!("apps.{}", it.name)));
    let rehearse = |application: Application| {
        if let Some(package) = application.missing_package() {
            eprintln!("{}: left out, because Debian's {package} is not installed", application.name);
            return None;
        }
        let expected = referee.check(&application.name, application.run(jdks::java(jdk), jdk))?;
        Some(Rehearsed { settings, jdk, application, expected })
    };
    wanted.filter_map(rehearse).collect()
}

pub fn applications(settings: &Settings, oldest: &Jdk, referee: &mut Referee) -> Table {
    let mut table = new_table();
    let (mut speeds, mut memories) = (Sample::default(), Sample::default());
    for job in &wanted_applications(settings, oldest, referee) {
        let javas = jdks::installed().iter().map(|jdk| {
            let run = || Ok(lap(&job.application.run(settings.java(jdk), oldest)?.process.succeeded()?));
            Rival::new(jdk.version().to_string(), run).alternative()
        });
        let rivals = [job.on_cortado("Cortado", None)].into_iter().chain(javas).collect();
        let Some(rivals) = referee.race(&job.title(), settings.runs, rivals) else { continue };
        table.push(row(&job.title(), &rivals));
        speeds.values.push(rivals[0].speed_over(&rivals[1]));
        memories.values.push(memory_ratio(&rivals));
    }
    push_means(&mut table, "All applications", &[(4, &speeds), (7, &memories)]);
    table
}
