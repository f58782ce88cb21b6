//! The differential fuzzer. `docs/fuzzing.md` describes it.
//!
//! With `--programs N` or `--mutants N` it is a command. Otherwise it is a few quick tests.

#[path = "../verifier/ancestry.rs"]
mod ancestry;
mod campaign;
mod difference;
mod generate;
mod java;
mod mode;
mod mutants;
mod program;
mod run;
mod shrink;

use std::process::ExitCode;

use campaign::Campaign;
use clap::Parser;
use cortado_library::sources::{Jdk, JdkChoice};
use libtest_mimic::{Arguments, Failed, Trial};
use mutants::Mutants;

fn main() -> ExitCode {
    let is_given = |option| std::env::args().any(|argument| argument.starts_with(option));
    if is_given("--programs") {
        return conclude(Campaign::parse().run(), |tally| tally.differences);
    }
    if is_given("--mutants") {
        return conclude(Mutants::parse().run(), |tally| tally.faults);
    }
    let lacks_jdk = !matches!(Jdk::find(&JdkChoice::Installed), Ok(Some(_)));
    let needs = if lacks_jdk { " (needs a JDK)" } else { "" };
    let trials = vec![
        Trial::test("fuzz::tiers_agree", || check(Campaign { programs: 90, ..Campaign::default() })),
        Trial::test(format!("fuzz::java_agrees{needs}"), || {
            check(Campaign { programs: 40, seed: 1000, java: 40, modes: vec![mode::OPTIMIZED], ..Campaign::default() })
        })
        .with_ignored_flag(lacks_jdk && std::env::var_os("CI").is_none()),
        Trial::test("fuzz::mutants_do_the_vm_no_harm", mutants_do_the_vm_no_harm),
        Trial::test("fuzz::shrinking_keeps_only_what_matters", shrinking_keeps_only_what_matters),
    ];
    // One thread, because each run is a fork.
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials).exit_code()
}

fn conclude<T: std::fmt::Display>(outcome: difference::Result<T>, findings: fn(&T) -> u64) -> ExitCode {
    match outcome {
        Ok(tally) => {
            print!("\n{tally}");
            ExitCode::from(u8::from(findings(&tally) > 0))
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn mutants_do_the_vm_no_harm() -> Result<(), Failed> {
    let tally = Mutants { mutants: 45, ..Mutants::default() }.run()?;
    if tally.faults > 0 || tally.optimized == 0 || tally.rejected_changes == 0 { Err(tally.into()) } else { Ok(()) }
}

fn check(campaign: Campaign) -> Result<(), Failed> {
    let tally = campaign.run()?;
    if tally.differences > 0 || tally.optimized * 10 < tally.programs * 9 { Err(tally.into()) } else { Ok(()) }
}

fn shrinking_keeps_only_what_matters() -> Result<(), Failed> {
    let has_switch = |program: &program::Program| program.to_jasmin("").contains("tableswitch");
    let program = (0..).map(generate::program).find(has_switch).ok_or("no program has a switch")?;
    let small = shrink::shrink(&program, |candidate| !candidate.assemble("").is_empty() && has_switch(candidate));
    assert!(has_switch(&small) && small.size() <= 2 * small.methods.len() + 5, "{}", small.to_jasmin(""));
    Ok(())
}
