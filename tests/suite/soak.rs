//! Loading, deoptimising and collecting without a pause gives right results, and takes memory only for the classes.

use std::fmt;

use cortado_library::sources::Jdk;

use crate::command_line::Desk;
use crate::plan::{Outcome, Plan, add_functions};

const USUAL_SECONDS: u64 = 3;
/// Enough between two loads for the loop to be optimised again.
const TURNS: u32 = 400_000;
/// What compiling may add to the memory of an interpreter that loads the same classes: the compiler itself with the dead
/// code that awaits a sweep, and for each class the code of its methods that stays valid, and their resumable ops.
const FOR_THE_COMPILER_KIB: f64 = 40_000.0;
const FOR_EACH_CLASS_KIB: f64 = 7.0;

pub fn add_to(plan: &mut Plan) {
    add_functions!(plan.add_with_jdk: memory_grows_only_by_the_classes_loaded);
}

struct Run {
    /// After each generation, the classes loaded and the resident KiB.
    samples: Vec<[f64; 2]>,
    stats: serde_json::Value,
}

impl Run {
    fn new(jdk: &'static Jdk, options: &str, arguments: &str) -> Self {
        let desk = Desk::with_jdk(jdk);
        // The program keeps its own time, which may be more than other tests are allowed.
        let line = format!("-Xmx32m --stats stats.json {options} %/tests/suite/soak/Soak.java {arguments}");
        let output = desk.cortado(&line).output().unwrap();
        assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        let sample = |line: &str| <[&str; 2]>::from(line.split_once(' ').unwrap()).map(|it| it.parse().unwrap());
        Self {
            samples: str::from_utf8(&output.stdout).unwrap().lines().map(sample).collect(),
            stats: serde_json::from_slice(&std::fs::read(desk.path("stats.json")).unwrap()).unwrap(),
        }
    }

    fn last(&self) -> [f64; 2] {
        self.samples[self.samples.len() - 1]
    }

    /// By least squares, over the second half.
    fn kib_per_class(&self) -> f64 {
        let half = &self.samples[self.samples.len() / 2..];
        let mean = |of: &dyn Fn(&[f64; 2]) -> f64| half.iter().map(of).sum::<f64>() / half.len() as f64;
        let (classes, kib) = (mean(&|it| it[0]), mean(&|it| it[1]));
        mean(&|it| (it[0] - classes) * (it[1] - kib)) / mean(&|it| (it[0] - classes).powi(2))
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [classes, kib] = self.last();
        write!(
            f,
            "{classes} classes, {:.1} MiB, {:.2} KiB for each further class",
            kib / 1024.0,
            self.kib_per_class()
        )?;
        ["compilations", "deoptimizations", "collections"]
            .iter()
            .try_for_each(|key| write!(f, ", {} {key}", self.stats[key]))
    }
}

fn memory_grows_only_by_the_classes_loaded(jdk: &'static Jdk) -> Outcome {
    let asked = std::env::var("CORTADO_SOAK_SECONDS").ok().map(|seconds| seconds.parse::<u64>()).transpose()?;
    // Six classes to a generation stay below the limit on classes.
    let soak = Run::new(jdk, "", &format!("{} 20000 {TURNS}", asked.unwrap_or(USUAL_SECONDS)));
    let control = Run::new(jdk, "-Xint", &format!("{} {} 1", u32::MAX, soak.samples.len()));
    let report = format!("soak:    {soak}\ncontrol: {control}");
    if asked.is_some() {
        println!("{report}");
    }
    let ([classes, kib], [_, control_kib]) = (soak.last(), control.last());
    assert!(["deoptimizations", "collections"].iter().all(|key| soak.stats[key].as_u64() > Some(0)), "{report}");
    assert!(kib <= control_kib + FOR_THE_COMPILER_KIB + classes * FOR_EACH_CLASS_KIB, "{report}");
    Ok(())
}
