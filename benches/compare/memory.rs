//! The collector: its pauses, what deduplication costs, and how many strings it lets a heap hold.

use std::ffi::OsString;
use std::process::Command;

use cortado_inspect::bench::Sample;
use cortado_inspect::text::Align::{Left, Right};
use cortado_inspect::text::{Table, duration, grouped};
use cortado_library::sources::Jdk;

use crate::race::{Lap, Referee, Rival, ratio};
use crate::settings::Settings;
use crate::support::process::{self, Finished};
use crate::support::{jdks, project};
use crate::without::NO_DEDUPLICATION;

const G1_DEDUPLICATION: [&str; 2] = ["-XX:+UseG1GC", "-XX:+UseStringDeduplication"];
const LIVE_MEBIBYTES: [&str; 2] = ["100", "1024"];
const DISTINCT_STRINGS: &str = "4000000";
const INTERNED_STRINGS: &str = "1000000";

/// One of the experiments that print a single number.
struct Program([OsString; 3]);

impl Program {
    fn compile(name: &str, jdk: &Jdk, referee: &mut Referee) -> Option<Self> {
        referee.check(name, jdks::compile(&project(&format!("benches/experiments/{name}.java")), jdk)).map(Self)
    }

    fn run(&self, mut jvm: Command, options: &[&str], arguments: &[&str]) -> Result<Finished, String> {
        process::run(jvm.args(options).args(&self.0).args(arguments))?.succeeded()
    }
}

fn printed_time(run: Finished) -> Result<Lap, String> {
    Ok(Lap { nanoseconds: run.stdout.trim().parse().map_err(|_| run.describe())?, peak_bytes: run.cost.peak_bytes })
}

/// The median pause that `--log gc` shows after the last `System.gc()`.
fn minor_pause(run: Finished) -> Result<Lap, String> {
    let lines = run.stderr.lines().rev().take_while(|line| !line.contains("(requested)"));
    let millis = lines.filter_map(|line| line.strip_suffix(" ms")?.rsplit(' ').next()?.parse::<f64>().ok());
    let pauses = Sample { values: millis.map(|millis| millis * 1e6).collect() };
    let lap = || Lap { nanoseconds: pauses.median(), peak_bytes: run.cost.peak_bytes };
    (!pauses.values.is_empty()).then(lap).ok_or_else(|| run.describe())
}

pub fn collector(settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let mut table =
        Table::new([("Job", Left), ("Cortado", Right), ("Against", Left), ("Its time", Right), ("Ratio", Right)]);
    let Some(program) = &Program::compile("HeapLoad", jdk, referee) else { return table };
    let mut race = |job: &str, rivals| {
        let is_wanted = settings.wants(&format!("collector.{job}"));
        if let Some([ours, other]) = is_wanted.then(|| referee.race(job, settings.runs, rivals)).flatten() {
            table.push([job.into(), ours.time(), other.name.clone(), other.time(), ratio(ours.speed_over(&other))]);
        }
    };
    let on_cortado = |name: &str, option, arguments: [&'static str; 2], read: fn(Finished) -> _| {
        Rival::new(name, move || read(program.run(settings.cortado(jdk), &["-Xmx2g", option], &arguments)?))
    };
    let against_serial = |arguments: [&'static str; 2]| {
        let javas = jdks::installed().iter().map(|jdk| {
            let run =
                move || printed_time(program.run(settings.java(jdk), &["-Xmx2g", "-XX:+UseSerialGC"], &arguments)?);
            Rival::new(format!("Serial GC, {}", jdk.version()), run).alternative()
        });
        [on_cortado("Cortado", "-Xmx2g", arguments, printed_time)].into_iter().chain(javas).collect()
    };

    let [small, large] = LIVE_MEBIBYTES;
    let minor = |live| on_cortado(&format!("{live} MiB live"), "--log=gc", ["live", live], minor_pause);
    race(&format!("median minor pause, {large} MiB live"), vec![minor(large), minor(small)]);
    for live in LIVE_MEBIBYTES {
        race(&format!("full collection, {live} MiB live"), against_serial(["live", live]));
    }
    let distinct = |name, option| on_cortado(name, option, ["distinct", DISTINCT_STRINGS], printed_time);
    race(
        "keeping distinct strings",
        vec![distinct("Cortado", "-Xmx2g"), distinct("no deduplication", NO_DEDUPLICATION)],
    );
    race("interning distinct strings", against_serial(["intern", INTERNED_STRINGS]));
    table
}

pub fn strings_held(settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let titles = ["Length", "Distinct", "No deduplication", "Cortado", "Its time", "Manual pool", "`intern`", "G1"];
    let mut table = Table::new(titles.map(|title| (title, Right)));
    let Some(program) = Program::compile("StringDedup", jdk, referee) else { return table };
    for (length, distinct) in
        [16, 256, 2048].into_iter().flat_map(|length| [1, 1024, 1 << 16].map(|distinct| (length, distinct)))
    {
        let name = format!("strings.{length}x{distinct}");
        let fill = |jvm, options: &[&str], mode| {
            let run = program.run(
                jvm,
                &[&["-Xmx64m"], options].concat(),
                &[&distinct.to_string(), &length.to_string(), mode],
            )?;
            let count: u64 = run.stdout.trim_end_matches(['\n', '+']).parse().map_err(|_| run.describe())?;
            Ok::<_, String>((count, run))
        };
        let text = |(count, run): &(u64, Finished)| grouped(*count) + if run.stdout.contains('+') { "+" } else { "" };
        let row = || {
            let ours = |options, mode| fill(settings.cortado(jdk), options, mode);
            let shared = ours(&[], "none")?;
            let on_g1 = jdks::installed().iter().map(|jdk| Ok(fill(settings.java(jdk), &G1_DEDUPLICATION, "none")?.0));
            let best_g1 = on_g1.collect::<Result<Vec<_>, String>>()?.into_iter().max().unwrap_or_default();
            Ok([
                grouped(length),
                grouped(distinct),
                text(&ours(&[NO_DEDUPLICATION], "none")?),
                text(&shared),
                duration(shared.1.cost.wall_time.as_nanos() as f64),
                text(&ours(&[], "manual")?),
                text(&ours(&[], "intern")?),
                grouped(best_g1),
            ])
        };
        if let Some(row) = settings.wants(&name).then(|| referee.finish(&name, row())).flatten() {
            table.push(row);
        }
    }
    table
}
