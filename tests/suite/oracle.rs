//! What `java` makes of a program: the answer that every run of Cortado must give.

use std::ffi::OsString;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cortado_library::sources::{Jdk, Program, Target};

use crate::plan::Outcome;
use crate::support::process::{self, Finished};
use crate::support::{cache, files_under, jdks};

/// A `.java` or `.j` program on one JDK.
pub struct Subject {
    source: PathBuf,
    jdk: &'static Jdk,
    /// For both VMs.
    options: Vec<String>,
    expected: OnceLock<Result<Expected, String>>,
}

#[derive(serde::Deserialize, serde::Serialize)]
pub struct Expected {
    exit_code: i32,
    stdout: String,
}

impl Subject {
    pub fn new(source: PathBuf, jdk: &'static Jdk, options: Vec<String>) -> Self {
        Self { source, jdk, options, expected: OnceLock::new() }
    }

    /// Runs it on Cortado with these further options, and compares.
    pub fn check(&self, options: &[String]) -> Outcome {
        let expected = self.expected.get_or_init(|| self.recall_or_ask()).as_ref()?;
        let scratch = tempfile::tempdir()?;
        let mut cortado = jdks::cortado_on(self.jdk);
        let run = process::run(cortado.current_dir(&scratch).args(&self.options).args(options).arg(&self.source))?;
        Ok(expected.check(&run)?)
    }

    fn recall_or_ask(&self) -> Result<Expected, String> {
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        let arguments = self.translate(scratch.path())?;
        let classes = Vec::from_iter(std::env::split_paths(&arguments[1]).take(1));
        let files = classes.iter().flat_map(|path| if path.is_dir() { files_under(path) } else { vec![path.clone()] });
        let contents = Vec::from_iter(files.map(|file| fs::read(file).unwrap_or_default()));
        let key = (contents, &self.options, self.jdk.home(), self.jdk.full_version());
        let answer =
            cache("java").join(format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(key)));
        if let Some(known) = fs::read(&answer).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(known);
        }
        let mut java = jdks::java(self.jdk);
        java.current_dir(&scratch).arg("-XX:-OmitStackTraceInFastThrow").args(&self.options).args(arguments);
        let run = process::run(&mut java)?;
        let exit_code = run.status.code().ok_or_else(|| run.describe())?;
        if run.stdout.is_empty() {
            return Err(format!("the program prints nothing, so it tests nothing\n{}", run.describe()));
        }
        let expected = Expected { exit_code, stdout: run.stdout };
        // A failure to keep the answer costs only time.
        _ = serde_json::to_vec(&expected).map(|bytes| fs::write(answer, bytes));
        Ok(expected)
    }

    /// Makes class files, and gives the arguments with which `java` runs them.
    fn translate(&self, scratch: &Path) -> Result<[OsString; 3], String> {
        let target = Target::from(self.source.as_os_str());
        if let Target::Java(source) = &target {
            return jdks::compile(source, self.jdk);
        }
        process::run(jdks::cortado().arg("asm").arg(&self.source).arg("-d").arg(scratch))?.succeeded()?;
        let program = Program::open(&target, None, None).map_err(|error| error.to_string())?;
        Ok(["-cp".into(), scratch.into(), program.main_class.into()])
    }
}

impl Expected {
    fn check(&self, run: &Finished) -> Result<(), String> {
        let blame = |problem: String| format!("{problem}\n{}", run.describe());
        process::compare_lines(&self.stdout, &run.stdout).map_err(blame)?;
        if run.status.code() == Some(self.exit_code) {
            Ok(())
        } else {
            Err(blame(format!("java exits with {}", self.exit_code)))
        }
    }
}
