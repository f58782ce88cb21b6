//! Damages the class files of random programs, and runs whatever the verifier still accepts.
//!
//! A mutant has code that no compiler would write. It may throw anything or never end, but the VM must not panic, take a
//! signal, or fail to reach a safepoint when the time is up. One that ends must do the same in every tier.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use cortado_classfile::verify::{check_format, verify};
use cortado_classfile::{ClassFile, Opcode, inline_subroutines};
use cortado_library::embedded;
use fastrand::Rng;

use crate::ancestry::ancestry;
use crate::difference::Result;
use crate::mode::{self, INTERPRETER, Mode};
use crate::run::{Behaviour, TIME_IS_UP, run};
use crate::{generate, java};

/// Processor time. An undamaged program needs less than half of it.
const TIME_LIMIT: Duration = Duration::from_millis(if cfg!(debug_assertions) { 1000 } else { 150 });
const MOST_CHANGES: u32 = 4;
const MUTANTS_PER_PROGRESS_LINE: u64 = 1000;

/// Runs damaged classes that the verifier accepts.
#[derive(clap::Parser, Default)]
#[command(name = "fuzz")]
pub struct Mutants {
    /// How many to run.
    #[arg(long)]
    pub mutants: u64,
    /// The seed of the first. The rest follow in order.
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Also run this many of them on `java`.
    #[arg(long, default_value_t = 0)]
    pub java: u64,
}

#[derive(Default)]
pub struct Tally {
    pub mutants: u64,
    pub faults: u64,
    pub optimized: u64,
    pub rejected_changes: u64,
    stopped: u64,
}

impl Mutants {
    pub fn run(&self) -> Result<Tally> {
        let (mut tally, jdk) = (Tally::default(), java::find_if(self.java > 0)?);
        for seed in (0..self.mutants).map(|index| self.seed.wrapping_add(index)) {
            let folder = tempfile::tempdir()?;
            let classes = mutant(seed, &mut tally);
            let main = write(&classes, folder.path())?;
            let mode = &mode::OTHERS[seed as usize % mode::OTHERS.len()];
            let (expected, _) = run(&main, INTERPRETER.options(seed), Some(TIME_LIMIT))?;
            let (found, coverage) = run(&main, mode.options(seed), Some(TIME_LIMIT))?;
            tally.mutants += 1;
            tally.optimized += u64::from(coverage.was_optimized);
            tally.stopped += u64::from([&expected, &found].into_iter().any(was_stopped));
            if !are_acceptable(&expected, &found) {
                tally.faults += 1;
                report(seed, &classes, mode, [("interpreted", &expected), ("compiled", &found)])?;
            }
            if let Some(jdk) = jdk.as_ref().filter(|_| tally.mutants <= self.java && !was_stopped(&expected)) {
                let [theirs, ours] = java::side_by_side(jdk, folder.path())?;
                // In an old class, `java` wants each name to be an identifier.
                let is_odd_name = theirs.stderr.contains("ClassFormatError") && theirs.stderr.contains('"');
                if was_stopped(&theirs) || !is_odd_name && !are_acceptable(&theirs, &ours) {
                    tally.faults += 1;
                    report(seed, &classes, &INTERPRETER, [("java", &theirs), ("on its library", &ours)])?;
                }
            }
            if tally.mutants % MUTANTS_PER_PROGRESS_LINE == 0 {
                eprintln!("{} mutants, {} faults", tally.mutants, tally.faults);
            }
        }
        Ok(tally)
    }
}

fn was_stopped(run: &Behaviour) -> bool {
    run.status.code() == Some(TIME_IS_UP)
}

fn are_acceptable(expected: &Behaviour, found: &Behaviour) -> bool {
    let is_sound =
        |run: &Behaviour| matches!(run.status.code(), Some(0 | 1 | TIME_IS_UP)) && !run.stderr.contains("panicked");
    // How much stack and heap a program needs depends on the tier.
    let is_cut_short = |run: &Behaviour| {
        let ran_out = |error| run.stdout.contains(error) || run.stderr.contains(error);
        was_stopped(run) || ran_out("StackOverflowError") || ran_out("OutOfMemoryError")
    };
    is_sound(expected) && is_sound(found) && (expected == found || is_cut_short(expected) || is_cut_short(found))
}

fn report(seed: u64, classes: &[ClassFile], mode: &Mode, runs: [(&str, &Behaviour); 2]) -> Result<()> {
    let main = write(classes, &Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz/mutant-{seed}")))?;
    println!("mutant {seed}");
    runs.iter().for_each(|(name, run)| print!("    {name}:\n{}", run.describe()));
    println!("  cortado {} {}", mode.arguments(seed), main.display());
    Ok(())
}

/// Returns the path of the main class.
fn write(classes: &[ClassFile], folder: &Path) -> Result<PathBuf> {
    std::fs::create_dir_all(folder)?;
    for class in classes {
        std::fs::write(folder.join(format!("{}.class", class.name())), class.bytes())?;
    }
    Ok(folder.join("Main.class"))
}

fn mutant(seed: u64, tally: &mut Tally) -> Vec<ClassFile> {
    let (mut classes, mut rng) = (generate::program(seed).assemble(""), Rng::with_seed(seed));
    let mut changes = rng.u32(1..=MOST_CHANGES);
    while changes > 0 {
        // The first class has the most code.
        let index = if rng.bool() { 0 } else { rng.usize(..classes.len()) };
        let bytes = damaged(&classes[index], &mut rng);
        if bytes == classes[index].bytes()[..] {
            continue;
        }
        match accepted(bytes, &classes).filter(|class| class.name() == classes[index].name()) {
            Some(class) => (classes[index], changes) = (class, changes - 1),
            None => tally.rejected_changes += 1,
        }
    }
    classes
}

fn accepted(bytes: Vec<u8>, others: &[ClassFile]) -> Option<ClassFile> {
    static LIBRARY: LazyLock<Vec<ClassFile>> = LazyLock::new(|| embedded::classes().collect());
    let class = ClassFile::parse(bytes.clone()).ok().filter(|class| check_format(class).is_ok())?;
    let class = inline_subroutines(class).ok()?;
    let find = |name: &str| [&class].into_iter().chain(others).chain(&*LIBRARY).find(|class| class.name() == name);
    verify(&class, &mut |name| ancestry(name, find)).ok()?;
    ClassFile::parse(bytes).ok()
}

fn damaged(class: &ClassFile, rng: &mut Rng) -> Vec<u8> {
    let mut bytes = class.bytes().to_vec();
    // For each instruction, where its method's code is in the file, and where it is itself.
    let mut instructions = Vec::<(Range<usize>, Range<usize>)>::new();
    for code in class.methods().filter_map(|method| method.code()) {
        let start = class.offset_of(code.bytes);
        let places = code.instructions().flatten().map(|it| start + it.bci as usize..start + it.next as usize);
        instructions.extend(places.map(|place| (start..start + code.bytes.len(), place)));
    }
    let Some((method, place)) = rng.choice(&instructions).cloned() else { return bytes };
    let neighbours = Vec::from_iter(instructions.iter().filter(|other| other.0 == method).map(|other| other.1.clone()));
    let other = rng.choice(&neighbours).expect("it is its own neighbour").clone();
    let nudge = |byte: &mut u8, rng: &mut Rng| *byte = byte.wrapping_add_signed(rng.i8(-4..=4));
    match rng.u8(..16) {
        0..4 => bytes[place.start] = *rng.choice(Opcode::ALL).expect("there are opcodes") as u8,
        4..6 => nudge(&mut bytes[place.end - 1], rng),
        // If it is a jump, it now goes to the other instruction.
        6..11 if place.len() == 3 => {
            let distance = other.start.wrapping_sub(place.start) as u16;
            bytes[place.start + 1..place.end].copy_from_slice(&distance.to_be_bytes());
        }
        11 if place.len() == other.len() => bytes.copy_within(other, place.start),
        12 if place.start < other.start => bytes[place.start..other.end].rotate_left(place.len()),
        13 if place.start < other.start => bytes[place.start..other.start].fill(Opcode::Nop as u8),
        // The exception table follows the code.
        14 => bytes.get_mut(method.end + rng.usize(2..18)).into_iter().for_each(|byte| nudge(byte, rng)),
        15 => *rng.choice(&mut bytes).expect("a class has bytes") ^= 1 << rng.u8(..8),
        _ => {}
    }
    bytes
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} mutants, {} faults", self.mutants, self.faults)?;
        writeln!(f, "{} reached the optimized tier, and {} the time limit", self.optimized, self.stopped)?;
        writeln!(f, "the verifier rejected {} other changes", self.rejected_changes)
    }
}
