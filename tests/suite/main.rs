//! Tests of the whole product, with `java` as the oracle. `docs/testing.md` says how to add one and how to run a few.

#[path = "../verifier/ancestry.rs"]
mod ancestry;
mod applications;
#[path = "../verifier/cases.rs"]
mod cases;
mod class_files;
mod command_line;
mod conformance;
mod deoptimization;
mod documents;
mod embedding;
mod exhaustion;
mod layers;
mod oracle;
mod parsers;
mod plan;
mod soak;
#[path = "../support/mod.rs"]
mod support;
mod verifier;

use std::process::ExitCode;

fn main() -> ExitCode {
    // SAFETY: this is the first thing that the only thread does.
    unsafe { support::isolate_environment() };
    let mut plan = plan::Plan::default();
    command_line::add_to(&mut plan);
    layers::add_to(&mut plan);
    class_files::add_to(&mut plan);
    verifier::add_to(&mut plan);
    parsers::add_to(&mut plan);
    documents::add_to(&mut plan);
    embedding::add_to(&mut plan);
    deoptimization::add_to(&mut plan);
    exhaustion::add_to(&mut plan);
    soak::add_to(&mut plan);
    conformance::add_to(&mut plan);
    applications::add_to(&mut plan);
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), plan.into_trials()).exit_code()
}
