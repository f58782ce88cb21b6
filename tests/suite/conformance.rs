//! Every program under `tests/conformance`, every example and every benchmark gives `java`'s output and exit code.
//!
//! A comment line in a program can add to how it runs:
//!
//! ```text
//! // options: -ea -Xss512k     for both VMs
//! // since: 21                 the first JDK that compiles it
//! ```

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cortado_optimizer::PASSES;
use cortado_runtime::Tier;

use crate::oracle::Subject;
use crate::plan::{Outcome, Plan, is_exhaustive};
use crate::support::{files_under, harness_programs, jdks, process, project, stem};

/// The folders whose programs are written to catch out the optimiser, and so run with each pass disabled in turn.
const FOR_THE_OPTIMIZER: [&str; 2] = ["core", "jit"];

/// The modes that reach what differs between class libraries. The rest run only on the oldest JDK.
const ON_EVERY_JDK: [&str; 4] = ["tier-interpreter", "tier-optimized", "stress-compile", "stress-gc"];

/// A way to run Cortado that must make no difference to the program.
struct Mode {
    name: String,
    options: Vec<String>,
}

impl Mode {
    fn new(option: &str, value: &str) -> Self {
        Self { name: format!("{option}-{value}"), options: vec![format!("--{option}={value}")] }
    }

    /// Otherwise a short program may end before its code is compiled.
    fn synchronous(mut self) -> Self {
        self.options.push("--synchronous".into());
        self
    }

    fn tiers() -> impl Iterator<Item = Self> {
        Tier::ALL.into_iter().map(|tier| Self::new("tier", tier.name()))
    }

    fn stresses() -> impl Iterator<Item = Self> {
        ["compile", "deopt", "gc"].into_iter().map(|stress| Self::new("stress", stress))
    }

    /// Programs take turns at the passes, so that each pass meets a third of them. An exhaustive run tries every pair.
    fn without_each_pass(turn: usize) -> impl Iterator<Item = Self> {
        let (first, step) = if is_exhaustive() { (0, 1) } else { (turn % 3, 3) };
        PASSES.iter().skip(first).step_by(step).map(|pass| Self::new("disable", pass.name).synchronous())
    }
}

pub fn add_to(plan: &mut Plan) {
    let root = project("tests/conformance");
    for (turn, source) in programs_under(&root).enumerate() {
        let name = source.strip_prefix(&root).unwrap_or(&source).with_extension("");
        let is_for_the_optimizer = FOR_THE_OPTIMIZER.iter().any(|folder| name.starts_with(folder));
        add_program(plan, &format!("conformance::{}", name.display()), &source, |is_first_jdk| {
            let mut modes = Vec::from_iter(Mode::tiers().chain(Mode::stresses()));
            modes.push(Mode { name: "synchronous".into(), options: Vec::new() }.synchronous());
            if !is_first_jdk && !is_exhaustive() {
                modes.retain(|mode| ON_EVERY_JDK.contains(&mode.name.as_str()));
            }
            if is_exhaustive() || (is_first_jdk && is_for_the_optimizer) {
                modes.extend(Mode::without_each_pass(turn));
            }
            modes
        });
    }
    for source in files_under(&project("examples")).into_iter().filter(|path| path.extension() == Some("j".as_ref())) {
        add_example(plan, source);
    }
    for source in ["experiments", "workloads"].into_iter().flat_map(harness_programs) {
        plan.add_with_jdk(format!("checksums::{}", stem(&source)), |jdk| {
            Subject::new(source, jdk, vec!["-Dharness.scale=0.02".into()]).check(&["--synchronous".into()])
        });
    }
}

fn programs_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let has_main = |path: &PathBuf| {
        let mark = if path.extension() == Some("j".as_ref()) { " main(" } else { "void main(" };
        fs::read_to_string(path).is_ok_and(|text| text.contains(mark))
    };
    files_under(folder).into_iter().filter(has_main)
}

fn add_program(plan: &mut Plan, name: &str, source: &Path, modes: impl Fn(bool) -> Vec<Mode>) {
    if jdks::installed().is_empty() {
        return plan.add_lacking(name, "a JDK, 17 or later");
    }
    let text = fs::read_to_string(source).unwrap_or_default();
    let setting = |key| text.lines().find_map(|line| line.trim_start_matches(['/', ';', ' ']).strip_prefix(key));
    let since = setting("since: ").map_or(0, |release| release.trim().parse().expect("`since` names a release"));
    let own_options = setting("options: ").unwrap_or_default().split_whitespace();
    let options = Vec::from_iter(["-Xmx64m"].into_iter().chain(own_options).map(String::from));
    for (index, jdk) in jdks::installed().iter().filter(|jdk| jdk.version() >= since).enumerate() {
        let subject = Arc::new(Subject::new(source.to_owned(), jdk, options.clone()));
        for mode in modes(index == 0) {
            let subject = subject.clone();
            plan.add(format!("{name}::jdk{}::{}", jdk.version(), mode.name), move || subject.check(&mode.options));
        }
    }
}

/// An example needs no JDK. With one, what `cortado asm` makes of it is also run on `java`.
fn add_example(plan: &mut Plan, source: PathBuf) {
    let name = format!("examples::{}", stem(&source));
    let path = source.clone();
    plan.add(format!("{name}::tiers-agree"), move || tiers_agree(&path));
    plan.add_with_jdk(format!("{name}::java"), |jdk| {
        let subject = Subject::new(source, jdk, Vec::new());
        subject.check(&[])?;
        subject.check(&["--jdk=none".into()])
    });
}

fn tiers_agree(source: &Path) -> Outcome {
    let mut first = None;
    for mode in Mode::tiers().chain(Mode::stresses()) {
        let run = process::run(jdks::cortado().arg("--jdk=none").args(&mode.options).arg(source))?.succeeded()?;
        assert_ne!(run.stdout, "");
        let expected = first.get_or_insert_with(|| run.stdout.clone());
        process::compare_lines(expected, &run.stdout).map_err(|problem| format!("{problem}\n{}", run.describe()))?;
    }
    Ok(())
}
