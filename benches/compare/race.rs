//! Rivals take turns at one job, so that whatever else the machine is doing slows them all alike.

use std::process::ExitCode;

use cortado_inspect::bench::Sample;
use cortado_inspect::text::{Table, duration, significant};

/// The slower JDKs drop out after this many rounds. One could be bad luck.
const QUALIFYING_ROUNDS: u32 = 2;

pub struct Lap {
    pub nanoseconds: f64,
    pub peak_bytes: u64,
}

pub struct Rival<'a> {
    pub name: String,
    /// Of the rivals that are alternatives, only the fastest is reported.
    is_alternative: bool,
    run: Box<dyn FnMut() -> Result<Lap, String> + 'a>,
    times: Sample,
    pub peaks: Sample,
}

impl<'a> Rival<'a> {
    pub fn new(name: impl Into<String>, run: impl FnMut() -> Result<Lap, String> + 'a) -> Self {
        let (times, peaks) = Default::default();
        Self { name: name.into(), is_alternative: false, run: Box::new(run), times, peaks }
    }

    pub fn alternative(self) -> Self {
        Self { is_alternative: true, ..self }
    }

    /// On a virtual machine, the first touch of a large heap can slow most runs of `java` severalfold, but seldom all.
    fn best_lap(&self) -> f64 {
        self.times.quantile(0.0)
    }

    pub fn time(&self) -> String {
        let time = duration(self.times.median());
        match self.times.values.len() {
            1 => time,
            _ => format!("{time} ±{:.0}%", self.times.spread() * 100.0),
        }
    }

    pub fn speed_over(&self, other: &Rival<'_>) -> f64 {
        other.times.median() / self.times.median()
    }

    pub fn best_speed_over(&self, other: &Rival<'_>) -> f64 {
        other.best_lap() / self.best_lap()
    }
}

/// Something that Cortado can be timed on.
pub trait Job {
    fn title(&self) -> String;

    fn on_cortado(&self, name: &str, option: Option<&'static str>) -> Rival<'_>;
}

pub fn ratio(value: f64) -> String {
    if value < 1.0 { format!("{value:.2}") } else { significant(value) }
}

/// Adds a row with the geometric mean of each sample in its column, unless there is only one case.
pub fn push_means(table: &mut Table, title: &str, columns: &[(usize, &Sample)]) {
    let mut row = vec![format!("**{title}, geometric mean**")];
    for &(column, ratios) in columns {
        if ratios.values.len() < 2 {
            return;
        }
        row.resize(column, String::new());
        row.push(format!("**{}**", ratio(ratios.geometric_mean())));
    }
    table.push(row);
}

/// Runs the races, and remembers whether any went wrong.
#[derive(Default)]
pub struct Referee {
    finished: u32,
    failed: Vec<String>,
}

impl Referee {
    /// Gives back the rivals in order, with all their alternatives but the fastest left out.
    pub fn race<'a, const N: usize>(
        &mut self,
        name: &str,
        runs: u32,
        rivals: Vec<Rival<'a>>,
    ) -> Option<[Rival<'a>; N]> {
        let rivals = self.check(name, take_turns(runs, rivals))?;
        let times = Vec::from_iter(rivals.iter().map(|rival| format!("{} {}", rival.name, rival.time())));
        eprintln!("{name}: {}", times.join(", "));
        self.finished += 1;
        rivals.try_into().ok()
    }

    /// For a result that is not a race's.
    pub fn finish<T>(&mut self, name: &str, result: Result<T, String>) -> Option<T> {
        self.check(name, result).inspect(|_| self.finished += 1)
    }

    pub fn check<T>(&mut self, name: &str, result: Result<T, String>) -> Option<T> {
        let report = |problem: &String| {
            eprintln!("{name} FAILED: {problem}");
            self.failed.push(name.to_owned());
        };
        result.inspect_err(report).ok()
    }

    pub fn verdict(self) -> ExitCode {
        match (self.finished, self.failed.as_slice()) {
            (0, []) => eprintln!("error: no benchmark has such a name"),
            (_, []) => return ExitCode::SUCCESS,
            (_, failed) => println!("\nThese failed, and are in no mean: {}.", failed.join(", ")),
        }
        ExitCode::FAILURE
    }
}

fn take_turns(runs: u32, mut rivals: Vec<Rival<'_>>) -> Result<Vec<Rival<'_>>, String> {
    for round in 1..=runs {
        for rival in &mut rivals {
            let lap = (rival.run)()?;
            rival.times.values.push(lap.nanoseconds);
            rival.peaks.values.push(lap.peak_bytes as f64);
        }
        if round == runs.min(QUALIFYING_ROUNDS) {
            let alternatives = rivals.iter().filter(|rival| rival.is_alternative);
            let mut best = alternatives.map(Rival::best_lap).min_by(f64::total_cmp);
            rivals.retain(|rival| !rival.is_alternative || best.take_if(|best| *best == rival.best_lap()).is_some());
        }
    }
    Ok(rivals)
}
