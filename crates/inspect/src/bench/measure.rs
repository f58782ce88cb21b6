//! Starts the processes. The contestants take turns, so that whatever else the machine does slows them all alike.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tempfile::NamedTempFile;

use super::{BenchError, Contestant, Results, Row, Score};
use crate::jmh::{Mode, Suite, TimeUnit, Trial};
use crate::statistics::Statistics;

/// With these, HotSpot treats `Blackhole.swallow` as a use that costs nothing, as it does for JMH.
const HOTSPOT_OPTIONS: [&str; 4] = [
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=blackhole,org/openjdk/jmh/infra/Blackhole.swallow",
    "-Dcortado.bench.swallow=true",
];

/// Times whole runs of a program. `program` is the arguments that name it, and then its own.
pub fn time_program(
    name: &str,
    contestants: Vec<Contestant>,
    runs: u32,
    program: &[OsString],
) -> Result<Results, BenchError> {
    let mut runner = Runner::new(u64::from(runs) * contestants.len() as u64);
    let mut scores = vec![Score { forks: runs, ..Score::default() }; contestants.len()];
    let statistics = NamedTempFile::new()?;
    for round in 0..runs {
        for (index, (contestant, score)) in contestants.iter().zip(&mut scores).enumerate() {
            let mut arguments = program.to_vec();
            if contestant.tier.is_some() {
                arguments.splice(0..0, ["--stats".into(), statistics.path().into()]);
            }
            let time = runner.run(name, contestant, arguments, round == 0 && index == 0)?;
            score.nanoseconds.values.push(time.as_nanos() as f64);
            let counted = contestant.tier.and_then(|_| serde_json::from_slice(&fs::read(&statistics).ok()?).ok());
            score.bytes.values.extend(counted.map(|counted: Statistics| counted.allocated_bytes as f64));
        }
    }
    let (modes, unit) = (vec![Mode::SingleShot], TimeUnit::MILLISECONDS);
    let row = Row { name: name.to_owned(), title: name.to_owned(), parameters: Vec::new(), modes, unit, scores };
    Ok(Results { contestants, rows: vec![row], is_whole_program: true })
}

pub fn time_benchmarks(suite: &Suite, contestants: Vec<Contestant>) -> Result<Results, BenchError> {
    let forks = suite.trials.iter().map(|trial| u64::from(trial.settings.forks + trial.settings.warm_up_forks));
    let mut runner = Runner::new(forks.sum::<u64>() * contestants.len() as u64);
    let mut rows = Vec::new();
    for trial in &suite.trials {
        let (title, settings) = (trial.title(), &trial.settings);
        let mut scores = vec![Score::default(); contestants.len()];
        for fork in 0..settings.warm_up_forks + settings.forks {
            for (index, (contestant, score)) in contestants.iter().zip(&mut scores).enumerate() {
                let results = NamedTempFile::new()?;
                let mut arguments = jvm_arguments(suite, trial, contestant);
                arguments.extend(Suite::arguments(std::slice::from_ref(trial), results.path()));
                runner.run(&title, contestant, arguments, fork == 0 && index == 0)?;
                if fork >= settings.warm_up_forks && score.add_fork(trial, &fs::read_to_string(&results)?).is_none() {
                    let (ending, output) = ("it exited early".into(), String::new());
                    return Err(BenchError::Failed { what: title, contestant: contestant.title(), ending, output });
                }
            }
        }
        let (name, parameters) = (trial.name.clone(), trial.parameters.clone());
        rows.push(Row { name, title, parameters, modes: settings.modes.clone(), unit: settings.unit, scores });
    }
    Ok(Results { contestants, rows, is_whole_program: false })
}

fn jvm_arguments(suite: &Suite, trial: &Trial, contestant: &Contestant) -> Vec<OsString> {
    let (own, dont_inline) = match contestant.tier {
        Some(_) => (&[][..], "--dont-inline="),
        None => (&HOTSPOT_OPTIONS[..], "-XX:CompileCommand=dontinline,"),
    };
    let mut arguments = Vec::from_iter(own.iter().map(OsString::from));
    arguments.extend(suite.dont_inline.iter().map(|(class, method)| format!("{dont_inline}{class}.{method}").into()));
    arguments.extend(trial.settings.jvm_options.iter().map(OsString::from));
    arguments.extend(["-cp".into(), suite.program.class_path.property(), suite.program.main_class.clone().into()]);
    arguments
}

impl Score {
    /// Adds what `Driver.java` wrote, if that is whole.
    fn add_fork(&mut self, trial: &Trial, results: &str) -> Option<()> {
        let mut lines = results.lines();
        self.is_unsteady |= lines.next()? != "true";
        self.forks += 1;
        let settings = &trial.settings;
        for line in lines {
            let figures = line.split(' ').map(|figure| figure.parse().ok()).collect::<Option<Vec<f64>>>()?;
            let [calls, nanoseconds, bytes] = figures[..] else { return None };
            let operations = calls * f64::from(settings.operations_per_call) / f64::from(settings.measurement.batch);
            self.nanoseconds.values.push(nanoseconds / operations);
            self.bytes.values.push(bytes / operations);
        }
        Some(())
    }
}

/// Runs processes under a progress bar, which shows only on a terminal.
struct Runner(ProgressBar);

impl Runner {
    fn new(processes: u64) -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}").expect("a valid template");
        Self(ProgressBar::new(processes).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// With `echo`, what the process printed goes to standard error.
    fn run(
        &mut self,
        what: &str,
        contestant: &Contestant,
        arguments: Vec<OsString>,
        echo: bool,
    ) -> Result<Duration, BenchError> {
        self.0.set_message(format!("{what}, {}", contestant.title()));
        let printed = NamedTempFile::new()?;
        let mut command = Command::new(&contestant.executable);
        command.args(&contestant.options).args(arguments).stdin(Stdio::null());
        command.stdout(printed.as_file().try_clone()?).stderr(printed.as_file().try_clone()?);
        let start = Instant::now();
        let status =
            command.status().map_err(|cause| BenchError::Start { program: contestant.executable.clone(), cause })?;
        let time = start.elapsed();
        if !status.success() {
            let output = String::from_utf8_lossy(&fs::read(&printed)?).into_owned();
            return Err(BenchError::Failed {
                what: what.into(),
                contestant: contestant.title(),
                ending: status.to_string(),
                output,
            });
        }
        if echo {
            _ = self
                .0
                .suspend(|| io::copy(&mut printed.reopen()?, &mut io::stderr()).and_then(|_| io::stderr().flush()));
        }
        self.0.inc(1);
        Ok(time)
    }
}
