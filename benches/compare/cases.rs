//! Peak speed: the cases of the experiments and workloads, which `Harness.java` warms up and times.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use cortado_inspect::bench::Sample;
use cortado_inspect::text::Align::{Left, Right};
use cortado_inspect::text::Table;
use cortado_library::sources::Jdk;

use crate::race::{Job, Lap, Referee, Rival, push_means, ratio};
use crate::settings::Settings;
use crate::support::{harness_programs, jdks, process, stem};

const TWIN_ENDINGS: [&str; 2] = ["ByHand", "Flat"];

pub struct Case<'a> {
    settings: &'a Settings,
    jdk: &'a Jdk,
    program: String,
    /// What runs the program on any JVM.
    arguments: [OsString; 3],
    name: String,
    checksum: OnceCell<Result<String, String>>,
}

impl Case<'_> {
    fn is_wanted(&self) -> bool {
        self.settings.wants(&self.title()) && !TWIN_ENDINGS.iter().any(|ending| self.name.ends_with(ending))
    }

    fn run(&self, jvm: &mut Command, seconds: f64) -> Result<process::Finished, String> {
        process::run(jvm.arg(format!("-Dharness.scale={seconds}")).args(&self.arguments).arg(&self.name))?.succeeded()
    }

    fn lap(&self, jvm: &mut Command) -> Result<Lap, String> {
        let run = self.run(jvm, self.settings.seconds)?;
        let checksum = self.checksum.get_or_init(|| Ok(self.run(&mut jdks::java(self.jdk), 0.0)?.stdout)).as_ref()?;
        process::compare_lines(checksum, &run.stdout).map_err(|problem| format!("{problem}\n{}", run.describe()))?;
        let reported = run.stderr.lines().find_map(|line| line.strip_prefix(&self.name)?.trim().parse().ok());
        Ok(Lap { nanoseconds: reported.ok_or_else(|| run.describe())?, peak_bytes: run.cost.peak_bytes })
    }

    fn on_each_java(&self, option: Option<&'static str>) -> impl Iterator<Item = Rival<'_>> {
        jdks::installed().iter().map(move |jdk| {
            let lap = move || self.lap(self.settings.java(jdk).args(option));
            Rival::new(jdk.version().to_string(), lap).alternative()
        })
    }
}

impl Job for Case<'_> {
    fn title(&self) -> String {
        format!("{}.{}", self.program, self.name)
    }

    fn on_cortado(&self, name: &str, option: Option<&'static str>) -> Rival<'_> {
        Rival::new(name, move || self.lap(self.settings.cortado(self.jdk).args(option)))
    }
}

/// The cases that the settings choose, of the programs in `folder` whose names start with `prefix`.
pub fn wanted<'a>(
    folder: &str,
    prefix: &str,
    settings: &'a Settings,
    jdk: &'a Jdk,
    referee: &mut Referee,
) -> Vec<Case<'a>> {
    let mut cases = cases_in(folder, settings, jdk, referee);
    cases.retain(|case| case.program.starts_with(prefix) && case.is_wanted());
    cases
}

fn cases_in<'a>(folder: &str, settings: &'a Settings, jdk: &'a Jdk, referee: &mut Referee) -> Vec<Case<'a>> {
    let list = |source: &Path| {
        let arguments = jdks::compile(source, jdk)?;
        let names = process::run(jdks::java(jdk).args(&arguments).arg("--list"))?.succeeded()?.stdout;
        let case = |name: &str| Case {
            settings,
            jdk,
            program: stem(source),
            arguments: arguments.clone(),
            name: name.to_owned(),
            checksum: OnceCell::new(),
        };
        Ok(Vec::from_iter(names.lines().map(case)))
    };
    harness_programs(folder).iter().filter_map(|source| referee.check(&stem(source), list(source))).flatten().collect()
}

pub fn against_java(folder: &str, settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let figures = ["Cortado", "java", "JDK", "Ratio", "Best runs"];
    let mut table = Table::new([("Case", Left)].into_iter().chain(figures.map(|title| (title, Right))));
    let [mut all, mut all_best] = <[Sample; 2]>::default();
    for cases in wanted(folder, "", settings, jdk, referee).chunk_by(|a, b| a.program == b.program) {
        let [mut ratios, mut best] = <[Sample; 2]>::default();
        for case in cases {
            let rivals = [case.on_cortado("Cortado", None)].into_iter().chain(case.on_each_java(None)).collect();
            let Some([ours, java]) = referee.race(&case.title(), settings.runs, rivals) else { continue };
            let (usual, at_best) = (ours.speed_over(&java), ours.best_speed_over(&java));
            ratios.values.push(usual);
            best.values.push(at_best);
            table.push([case.title(), ours.time(), java.time(), java.name.clone(), ratio(usual), ratio(at_best)]);
        }
        push_means(&mut table, &cases[0].program, &[(4, &ratios), (5, &best)]);
        all.values.extend(ratios.values);
        all_best.values.extend(best.values);
    }
    push_means(&mut table, "All cases", &[(4, &all), (5, &all_best)]);
    table
}

pub fn against_twins(settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let mut table = Table::new([("Case", Left), ("As written", Right), ("Twin", Right), ("Time over twin's", Right)]);
    let cases = cases_in("experiments", settings, jdk, referee);
    for case in cases.iter().filter(|case| case.is_wanted()) {
        let is_twin = |other: &&Case<'_>| TWIN_ENDINGS.iter().any(|ending| other.title() == case.title() + ending);
        let Some(twin) = cases.iter().find(is_twin) else { continue };
        let rivals = vec![case.on_cortado("as written", None), twin.on_cortado("twin", None)];
        let Some([plain, twin]) = referee.race(&case.title(), settings.runs, rivals) else { continue };
        table.push([case.title(), plain.time(), twin.time(), ratio(twin.speed_over(&plain))]);
    }
    table
}

pub fn interpreted(settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let figures = ["Interpreter", "java -Xint", "JDK", "Ratio", "Optimized", "Speed-up"];
    let mut table = Table::new([("Case", Left)].into_iter().chain(figures.map(|title| (title, Right))));
    let (mut ratios, mut speed_ups) = (Sample::default(), Sample::default());
    for case in &wanted("workloads", "", settings, jdk, referee) {
        let ours = [case.on_cortado("interpreter", Some("--tier=interpreter")), case.on_cortado("optimized", None)];
        let rivals = ours.into_iter().chain(case.on_each_java(Some("-Xint"))).collect();
        let Some([slow, fast, java]) = referee.race(&case.title(), settings.runs, rivals) else { continue };
        let (over_java, speed_up) = (slow.speed_over(&java), fast.speed_over(&slow));
        ratios.values.push(over_java);
        speed_ups.values.push(speed_up);
        table.push([case.title(), slow.time(), java.time(), java.name, ratio(over_java), fast.time(), ratio(speed_up)]);
    }
    push_means(&mut table, "All cases", &[(4, &ratios), (6, &speed_ups)]);
    table
}
