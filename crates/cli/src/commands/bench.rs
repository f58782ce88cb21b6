//! `bench`.

use std::ffi::OsString;
use std::fs;
use std::time::Duration;

use cortado_inspect::bench::{self, Contestant, Results};
use cortado_inspect::jmh::{Settings, Suite};
use cortado_library::sources::{Jdk, JdkChoice, Program, Target};
use cortado_runtime::Tier;

use super::assembler;
use crate::arguments::{Bench, BenchFormat};
use crate::error::{Error, Result};
use crate::launch;
use crate::messages;
use crate::output::Output;

const DEFAULT_RUNS: u32 = 5;

pub fn bench(arguments: &Bench) -> Result<()> {
    let invocation = &arguments.invocation;
    if invocation.stats.is_some() {
        return Err(Error::Unsupported { option: "--stats with bench".into(), reason: "it runs many processes" });
    }
    let jdk = launch::find_jdk(invocation.jdk.as_deref())?;
    let contestants = contestants(arguments, jdk.as_ref())?;
    let results = match launch::open_suite(invocation, jdk.as_ref())? {
        Some(suite) => time_suite(arguments, suite, contestants)?,
        None => time_main(arguments, jdk.as_ref(), contestants)?,
    };
    Output::new()?.print(&match arguments.format {
        BenchFormat::Text => results.text(),
        BenchFormat::Json => results.json(),
        BenchFormat::Csv => results.csv(),
    })?;
    let Some(path) = &arguments.html else { return Ok(()) };
    fs::write(path, results.html(&invocation.program.to_string_lossy())).map_err(Error::writing(path))
}

fn contestants(arguments: &Bench, jdk: Option<&Jdk>) -> Result<Vec<Contestant>> {
    let invocation = &arguments.invocation;
    let cortado =
        std::env::current_exe().map_err(|cause| Error::Other(format!("cannot find cortado itself: {cause}")))?;
    let ours = |tier: Tier, without: Option<&String>| {
        let mut options = invocation.cortado_options();
        options.push(format!("--tier={tier}").into());
        options.extend(without.map(|pass| format!("--disable={pass}").into()));
        Contestant { tier: Some(tier), without: without.cloned(), executable: cortado.clone(), options }
    };
    let is_wanted = |tier: &Tier| {
        if arguments.tiers.is_empty() { *tier <= invocation.tier } else { arguments.tiers.contains(tier) }
    };
    let mut contestants = Vec::from_iter(Tier::ALL.into_iter().filter(is_wanted).map(|tier| ours(tier, None)));
    contestants.extend(arguments.without.iter().map(|pass| ours(Tier::Optimized, Some(pass))));
    if arguments.vs_java {
        let jdk = if jdk.is_some() { jdk.cloned() } else { Jdk::find(&JdkChoice::Installed)? };
        let jdk =
            jdk.ok_or_else(|| Error::Other("--vs-java needs a JDK: install one, or name it with --jdk DIR".into()))?;
        contestants.push(Contestant {
            tier: None,
            without: None,
            executable: jdk.tool("java"),
            options: invocation.java_options(),
        });
    }
    Ok(contestants)
}

fn time_suite(arguments: &Bench, mut suite: Suite, contestants: Vec<Contestant>) -> Result<Results> {
    for trial in &mut suite.trials {
        let Settings { warm_up, measurement, forks, .. } = &mut trial.settings;
        *forks = arguments.runs.unwrap_or(*forks);
        warm_up.iterations = arguments.warmups.unwrap_or(warm_up.iterations);
        measurement.iterations = arguments.iterations.unwrap_or(measurement.iterations);
        // An iteration with no time is a single shot, and stays one.
        for phase in [warm_up, measurement].into_iter().filter(|phase| !phase.time.is_zero()) {
            phase.time = arguments.time.map_or(phase.time, |time| Duration::from_millis(time.into()));
        }
    }
    Ok(bench::time_benchmarks(&suite, contestants)?)
}

fn time_main(arguments: &Bench, jdk: Option<&Jdk>, contestants: Vec<Contestant>) -> Result<Results> {
    if arguments.warmups.or(arguments.iterations).or(arguments.time).is_some() {
        messages::warning("--warmups, --iterations and --time apply only to a class written for JMH");
    }
    let invocation = &arguments.invocation;
    let target = invocation.target();
    let program = Program::open(&target, invocation.class_path.as_deref(), jdk)?;
    let mut class_path = program.class_path.property();
    let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    if let Target::Jasmin(_) = target {
        // Every contestant gets class files, as `java` must, so that none of them is timed assembling.
        assembler::write_classes(&program.classes(), scratch.path())?;
        class_path = [scratch.path().as_os_str(), &class_path].join(":".as_ref());
    }
    let start: Vec<OsString> = match target {
        Target::Jar(path) => vec!["-jar".into(), path.into()],
        _ => vec!["-cp".into(), class_path, program.main_class.clone().into()],
    };
    let name = format!("{}.main", program.main_class.replace('/', "."));
    let runs = arguments.runs.unwrap_or(DEFAULT_RUNS);
    Ok(bench::time_program(&name, contestants, runs, &[start, invocation.arguments.clone()].concat())?)
}
