//! Rivals take turns at one job, so that whatever else the machine is doing slows them all alike.

use std::process::ExitCode;

use cortado_inspect::bench::Sample;
use cortado_inspect::text::{duration, significant};

/// A JDK that is this much slower than another in the first round is not run again.
const CLEARLY_SLOWER: f64 = 1.1;

pub struct Lap {
    pub nanoseconds: f64,
    pub peak_bytes: u64,
}

pub struct Rival<'a> {
    pub name: String,
    /// Of the rivals that are alternatives, only the fastest is reported.
    is_alternative: bool,
    run: Box<dyn FnMut() -> Result<Lap, String> + 'a>,
    pub times: Sample,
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

    pub fn time(&self) -> String {
        let spread =
            if self.times.values.len() > 1 { format!(" ±{:.0}%", self.times.spread() * 100.0) } else { "".into() };
        duration(self.times.median()) + &spread
    }

    pub fn speed_over(&self, other: &Rival<'_>) -> f64 {
        other.times.median() / self.times.median()
    }
}

pub fn ratio(value: f64) -> String {
    if value < 1.0 { format!("{value:.2}") } else { significant(value) }
}

/// A row whose ratio comes after `gap` empty cells.
pub fn mean_row(title: &str, gap: usize, ratios: &Sample) -> Vec<String> {
    let mut row = vec![String::new(); gap + 1];
    row[0] = format!("**{title}, geometric mean**");
    row.push(format!("**{}**", ratio(ratios.geometric_mean())));
    row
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
        let alternatives = rivals.iter().enumerate().filter(|(_, rival)| rival.is_alternative);
        let times = alternatives.map(|(index, rival)| (index, rival.times.median()));
        let Some((best, best_time)) = times.min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
        let is_close = |rival: &Rival<'_>| round == 1 && runs > 1 && rival.times.median() < best_time * CLEARLY_SLOWER;
        let stays = |(index, rival): &(usize, Rival<'_>)| !rival.is_alternative || *index == best || is_close(rival);
        rivals = rivals.into_iter().enumerate().filter(stays).map(|(_, rival)| rival).collect();
    }
    Ok(rivals)
}
