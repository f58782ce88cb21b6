//! Runs a range of seeds, and counts what they exercised.

use std::collections::BTreeMap;
use std::fmt;

use cortado_library::sources::Jdk;
use cortado_optimizer::PASSES;

use crate::difference::{self, Result, Subject};
use crate::mode::{self, INTERPRETER, Mode};
use crate::program::Program;
use crate::run::{Behaviour, Coverage};
use crate::{generate, java};

const PROGRAMS_PER_JAVA: usize = 100;
const PROGRAMS_PER_PROGRESS_LINE: u64 = 1000;

/// Compares the interpreter with the compiled tiers on random programs.
#[derive(clap::Parser, Default)]
#[command(name = "fuzz")]
pub struct Campaign {
    /// How many programs to try.
    #[arg(long)]
    pub programs: u64,
    /// The seed of the first. The rest follow in order.
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Also check the first N against `java`.
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub java: u64,
    /// Run each program in these modes, and not in `optimized` and one other.
    #[arg(long, value_delimiter = ',', value_parser = Mode::named)]
    pub modes: Vec<Mode>,
    /// Run each program in every mode.
    #[arg(long, conflicts_with = "modes")]
    pub all_modes: bool,
    /// Go on after a difference, and shrink none.
    #[arg(long)]
    pub survey: bool,
    /// Keep the source of every program.
    #[arg(long)]
    pub keep: bool,
}

#[derive(Default)]
pub struct Tally {
    pub programs: u64,
    pub optimized: u64,
    pub differences: u64,
    checked_against_java: usize,
    /// For each mode, its runs and how many of them optimized `test`.
    modes: BTreeMap<&'static str, (u64, u64)>,
    /// In how many programs each pass acted, and each event happened.
    passes: BTreeMap<String, u64>,
    events: BTreeMap<String, u64>,
}

impl Campaign {
    pub fn run(&self) -> Result<Tally> {
        let jdk = java::find_if(self.java > 0)?;
        let mut tally = Tally::default();
        let mut for_java = Vec::new();
        for index in 0..self.programs {
            let program = generate::program(self.seed.wrapping_add(index));
            let expected = self.check_modes(&program, &mut tally)?;
            if let Some(jdk) = jdk.as_ref().filter(|_| index < self.java) {
                for_java.extend(expected.map(|expected| (program, expected)));
                if for_java.len() == PROGRAMS_PER_JAVA || index + 1 == self.java.min(self.programs) {
                    self.check_java(jdk, &std::mem::take(&mut for_java), &mut tally)?;
                }
            }
            if tally.differences > 0 && !self.survey {
                break;
            }
            if tally.programs % PROGRAMS_PER_PROGRESS_LINE == 0 {
                eprintln!("{} programs, {} differences", tally.programs, tally.differences);
            }
        }
        Ok(tally)
    }

    fn modes_for(&self, seed: u64) -> Vec<Mode> {
        match self.modes.is_empty() {
            _ if self.all_modes => [&[mode::OPTIMIZED], &mode::OTHERS[..]].concat(),
            true => vec![mode::OPTIMIZED, mode::OTHERS[seed as usize % mode::OTHERS.len()].clone()],
            false => self.modes.clone(),
        }
    }

    /// Returns what the interpreter does. A program that fills the heap is passed over, since tiers may differ on that.
    fn check_modes(&self, program: &Program, tally: &mut Tally) -> Result<Option<Behaviour>> {
        let (seed, subject) = (program.seed, Subject::new(program)?);
        let (expected, _) = subject.run(&INTERPRETER)?;
        if expected.stderr.contains("OutOfMemoryError") {
            return Ok(None);
        }
        if !expected.status.success() {
            let path = difference::save(program, "")?;
            return Err(format!("{path} fails in the interpreter:\n{}", expected.describe()).into());
        }
        if self.keep {
            println!("{}", difference::save(program, "")?);
        }
        let mut total = Coverage::default();
        for mode in self.modes_for(seed) {
            let (found, coverage) = subject.run(&mode)?;
            let counts = tally.modes.entry(mode.name).or_default();
            *counts = (counts.0 + 1, counts.1 + u64::from(coverage.was_optimized));
            total.was_optimized |= coverage.was_optimized;
            total.passes.extend(coverage.passes);
            total.events.extend(coverage.events);
            if found != expected {
                tally.differences += 1;
                print!("program {seed} differs in mode {}\n{}", mode.name, found.describe());
                if !self.survey {
                    print!("{}", difference::explain(program, &mode, &found)?);
                }
                break;
            }
        }
        tally.programs += 1;
        tally.optimized += u64::from(total.was_optimized);
        total.passes.into_iter().for_each(|pass| *tally.passes.entry(pass).or_default() += 1);
        total.events.into_iter().for_each(|event| *tally.events.entry(event).or_default() += 1);
        Ok(Some(expected))
    }

    fn check_java(&self, jdk: &Jdk, batch: &[(Program, Behaviour)], tally: &mut Tally) -> Result<()> {
        let outputs = java::outputs(jdk, &Vec::from_iter(batch.iter().map(|(program, _)| program)))?;
        tally.checked_against_java += batch.len();
        for ((program, _), _) in batch.iter().zip(outputs).filter(|((_, ours), theirs)| ours.stdout != *theirs) {
            tally.differences += 1;
            println!("program {} differs between the interpreter and java", program.seed);
            if !self.survey {
                print!("{}", difference::explain_against_java(program, jdk)?);
                break;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let share = 100.0 * self.optimized as f64 / self.programs.max(1) as f64;
        writeln!(f, "{} programs, {} differences", self.programs, self.differences)?;
        writeln!(f, "{} reached the optimized tier ({share:.1}%)", self.optimized)?;
        writeln!(f, "{} were checked against java", self.checked_against_java)?;
        writeln!(f, "\n{:<34}{:>9}{:>11}", "mode", "programs", "optimized")?;
        self.modes
            .iter()
            .try_for_each(|(name, (runs, optimized))| writeln!(f, "{name:<34}{runs:>9}{optimized:>11}"))?;
        writeln!(f, "\n{:<34}{:>9}", "pass", "acted in")?;
        for pass in PASSES {
            writeln!(f, "{:<34}{:>9}", pass.name, self.passes.get(pass.name).unwrap_or(&0))?;
        }
        writeln!(f, "\n{:<34}{:>9}", "event", "seen in")?;
        self.events.iter().try_for_each(|(name, count)| writeln!(f, "{name:<34}{count:>9}"))
    }
}
