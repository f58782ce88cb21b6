//! Compares runs of one program, and boils a difference down to a small program and the passes that cause it.

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use cortado_library::sources::Jdk;
use cortado_optimizer::PASSES;
use cortado_runtime::Tier;
use tempfile::TempDir;

use crate::java;
use crate::mode::{INTERPRETER, Mode};
use crate::program::Program;
use crate::run::{Behaviour, Coverage, run};
use crate::shrink::shrink;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A program's source, on disk.
pub struct Subject {
    seed: u64,
    path: PathBuf,
    _folder: TempDir,
}

impl Subject {
    pub fn new(program: &Program) -> Result<Self> {
        let folder = TempDir::new()?;
        let path = folder.path().join("Main.j");
        fs::write(&path, program.to_jasmin(""))?;
        Ok(Self { seed: program.seed, path, _folder: folder })
    }

    pub fn run(&self, mode: &Mode) -> Result<(Behaviour, Coverage)> {
        Ok(run(&self.path, mode.options(self.seed), None)?)
    }
}

/// What the interpreter does and what `mode` does, if they differ.
fn compare(program: &Program, mode: &Mode) -> Option<(Behaviour, Behaviour)> {
    let subject = Subject::new(program).ok()?;
    let expected = Some(subject.run(&INTERPRETER).ok()?.0).filter(|expected| expected.status.success())?;
    let found = subject.run(mode).ok()?.0;
    (found != expected).then_some((expected, found))
}

/// Saves the program where it outlasts the run.
pub fn save(program: &Program, suffix: &str) -> Result<String> {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz/{}{suffix}", program.seed));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("Main.j"), program.to_jasmin(""))?;
    Ok(folder.join("Main.j").display().to_string())
}

/// Reports on a program that behaved as `found` in `mode`, and not as the interpreter did.
pub fn explain(program: &Program, mode: &Mode, found: &Behaviour) -> Result<String> {
    let mut mode = mode.clone();
    let fails_alike =
        |program: &Program, mode: &Mode| compare(program, mode).is_some_and(|runs| runs.1.status == found.status);
    if !mode.is_synchronous {
        mode.is_synchronous = true;
        mode.is_synchronous = fails_alike(program, &mode);
    }
    let small = shrink(program, |candidate| fails_alike(candidate, &mode));
    let Some((expected, _)) = compare(&small, &mode) else {
        return Ok(format!(
            "  it does not fail every time: cortado {} {}\n",
            mode.arguments(program.seed),
            save(program, "")?
        ));
    };

    // Whatever passes are left were each needed for the failure. The last of them is the likeliest cause.
    let mut needed = Vec::new();
    for pass in if mode.tier == Tier::Optimized { PASSES } else { &[] }.iter().rev() {
        let without = mode.without(pass.name);
        if fails_alike(&small, &without) { mode = without } else { needed.insert(0, pass.name) }
    }
    let found = Subject::new(&small)?.run(&mode)?.0;
    Ok(format!(
        "  shrunk from {} nodes to {}; the passes that it needs: {}\n    interpreted:\n{}    compiled:\n{}  cortado {} {}\n",
        program.size(),
        small.size(),
        if needed.is_empty() { "none".into() } else { needed.join(", ") },
        expected.describe(),
        found.describe(),
        mode.arguments(program.seed),
        save(&small, "-shrunk")?,
    ))
}

/// Reports on a program on which our interpreter and `java` disagree.
pub fn explain_against_java(program: &Program, jdk: &Jdk) -> Result<String> {
    let differs = |program: &Program| -> Result<bool> {
        Ok(Subject::new(program)?.run(&INTERPRETER)?.0.stdout != java::outputs(jdk, &[program])?.concat())
    };
    let small = shrink(program, |candidate| differs(candidate).unwrap_or(false));
    Ok(format!("  shrunk from {} nodes to {}: {}\n", program.size(), small.size(), save(&small, "-shrunk")?))
}
