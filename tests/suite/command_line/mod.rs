//! The commands, used as a user would use them.

mod assembler;
mod bench;
mod decisions;
mod dump;
mod explain;
mod fields;
mod launcher;
mod library;
mod memory;
mod object_inlining;
mod options;
mod unsupported;
mod verify;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use cortado_library::sources::Jdk;
use tempfile::TempDir;

use crate::plan::Plan;
use crate::support::process::{self, Finished};
use crate::support::{jdks, project};

pub fn add_to(plan: &mut Plan) {
    assembler::add_to(plan);
    bench::add_to(plan);
    decisions::add_to(plan);
    dump::add_to(plan);
    explain::add_to(plan);
    fields::add_to(plan);
    launcher::add_to(plan);
    library::add_to(plan);
    memory::add_to(plan);
    object_inlining::add_to(plan);
    options::add_to(plan);
    unsupported::add_to(plan);
    verify::add_to(plan);
}

/// A scratch folder to run commands in. A command line is split at spaces, and `%` in it is the repository.
pub struct Desk {
    folder: TempDir,
    jdk: Option<&'static Jdk>,
}

impl Desk {
    /// On a machine that seems to have no JDK.
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), jdk: None }
    }

    pub fn with_jdk(jdk: &'static Jdk) -> Self {
        Self { jdk: Some(jdk), ..Self::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn cortado(&self, line: &str) -> Command {
        let mut command = self.jdk.map_or_else(jdks::cortado, jdks::cortado_on);
        if self.jdk.is_none() {
            command.env_remove("JAVA_HOME").env("PATH", "");
        }
        self.with_arguments(command, line)
    }

    fn with_arguments(&self, mut command: Command, line: &str) -> Command {
        let word = |word: &str| word.strip_prefix("%/").map_or_else(|| word.into(), project);
        command.current_dir(&self.folder).args(line.split_whitespace().map(word));
        command
    }

    /// Runs one of the JDK's programs.
    pub fn try_tool(&self, name: &str, line: &str) -> Finished {
        let command = Command::new(self.jdk.expect("the test asked for a JDK").tool(name));
        process::run(&mut self.with_arguments(command, line)).unwrap()
    }

    #[track_caller]
    pub fn tool(&self, name: &str, line: &str) -> Finished {
        succeeding(self.try_tool(name, line))
    }

    pub fn run(&self, line: &str) -> Finished {
        process::run(&mut self.cortado(line)).unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        succeeding(self.run(line)).stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.output(line)).unwrap()
    }

    /// Checks that a command ends with this code, and says each of these things on standard error.
    #[track_caller]
    pub fn refuses(&self, line: &str, code: i32, phrases: &[&str]) {
        let run = self.run(line);
        assert_eq!((run.status.code(), run.stdout.as_str()), (Some(code), ""), "{}", run.describe());
        assert_mentions(&run.stderr, phrases);
    }
}

#[track_caller]
fn succeeding(run: Finished) -> Finished {
    assert!(run.status.success(), "{}", run.describe());
    run
}

#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}
