//! The commands in the README and the tutorial run, and the remarks that are quoted from them are made.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use cortado_library::sources::Jdk;

use crate::plan::{Outcome, Plan};
use crate::support::{jdks, process, project};

/// The ways in which a document starts Cortado.
const SPELLINGS: [&str; 5] =
    ["cortado ", "cargo run --release -- ", "cargo run -- ", "cargo run -q -- ", "target/release/cortado "];

struct Quoted<'a> {
    /// The rest of the command line, for a shell.
    arguments: &'a str,
    remarks: Vec<&'a str>,
}

pub fn add_to(plan: &mut Plan) {
    for document in ["README.md", "docs/tutorial.md"] {
        plan.add_with_jdk(format!("documents::{document}"), move |jdk| follow(document, jdk));
    }
}

fn commands(text: &str) -> Vec<Quoted<'_>> {
    let mut commands = Vec::<Quoted<'_>>::new();
    for block in text.split("```").skip(1).step_by(2) {
        let before = commands.len();
        for line in block.lines() {
            let arguments = SPELLINGS.iter().find_map(|start| line.trim_start_matches("$ ").strip_prefix(start));
            if let Some(arguments) = arguments {
                commands.push(Quoted { arguments, remarks: Vec::new() });
            } else if let Some(remark) = remark_in(line) {
                commands[before..].last_mut().into_iter().for_each(|command| command.remarks.push(remark));
            }
        }
    }
    commands
}

/// What follows the mark on a line of `explain`'s output.
fn remark_in(line: &str) -> Option<&str> {
    let mark = [" + ", " - ", " ! "].iter().filter_map(|mark| line.find(mark)).min()?;
    let is_margin = |word: &str| matches!(word, "|" | "before" | "now") || word.contains(':');
    line[..mark].split_whitespace().all(is_margin).then(|| line[mark..].trim())
}

/// Runs the commands in order, in a folder that looks like the repository.
fn follow(document: &str, jdk: &Jdk) -> Outcome {
    let scratch = tempfile::tempdir()?;
    for folder in ["benches", "examples", "tests"] {
        symlink(project(folder), scratch.path().join(folder))?;
    }
    let text = fs::read_to_string(project(document))?;
    let commands = commands(&text);
    assert!(!commands.is_empty(), "{document} has no commands");
    let without_figures = |text: &str| text.replace(|character: char| character.is_ascii_digit(), "");
    for Quoted { arguments, remarks } in commands {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("\"$0\" {arguments}")]).arg(jdks::binary());
        let run = process::run(shell.current_dir(&scratch).env("JAVA_HOME", jdk.home()))?.succeeded()?;
        for remark in remarks {
            assert!(
                without_figures(&run.stdout).contains(&without_figures(remark)),
                "{remark:?} is not in:\n{}",
                run.stdout
            );
        }
    }
    Ok(())
}
