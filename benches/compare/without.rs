//! What one optimisation buys: Cortado with it against Cortado without.

use cortado_inspect::bench::Sample;
use cortado_inspect::text::Align::{Left, Right};
use cortado_inspect::text::Table;
use cortado_library::sources::Jdk;

use crate::race::{Job, Referee, push_means, ratio};
use crate::settings::Settings;
use crate::{cases, whole_programs};

pub const NO_DEDUPLICATION: &str = "--disable=string-dedup";
const NO_OBJECT_INLINING: &str = "--disable=object-inlining";

struct Comparison<'a> {
    /// What switches the optimisation off.
    option: &'static str,
    runs: u32,
    referee: &'a mut Referee,
    table: Table,
}

impl<'a> Comparison<'a> {
    fn new(option: &'static str, settings: &Settings, referee: &'a mut Referee) -> Self {
        let table = Table::new([("Case", Left), ("With", Right), ("Without", Right), ("Ratio", Right)]);
        Self { option, runs: settings.runs, referee, table }
    }

    fn add(&mut self, group: &str, jobs: &[impl Job]) {
        let mut ratios = Sample::default();
        for job in jobs {
            let rivals = vec![job.on_cortado("with", None), job.on_cortado("without", Some(self.option))];
            let Some([with, without]) = self.referee.race(&job.title(), self.runs, rivals) else { continue };
            ratios.values.push(with.speed_over(&without));
            self.table.push([job.title(), with.time(), without.time(), ratio(with.speed_over(&without))]);
        }
        push_means(&mut self.table, group, &[(3, &ratios)]);
    }
}

pub fn deduplication(settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let workloads = cases::wanted("workloads", "", settings, jdk, referee);
    let mut comparison = Comparison::new(NO_DEDUPLICATION, settings, referee);
    comparison.add("Workloads", &workloads);
    comparison.table
}

pub fn object_inlining(settings: &Settings, jdk: &Jdk, referee: &mut Referee) -> Table {
    let experiments = cases::wanted("experiments", "ObjectInlining", settings, jdk, referee);
    let workloads = cases::wanted("workloads", "", settings, jdk, referee);
    let applications = whole_programs::wanted_applications(settings, jdk, referee);
    let mut comparison = Comparison::new(NO_OBJECT_INLINING, settings, referee);
    comparison.add("ObjectInlining", &experiments);
    comparison.add("Workloads", &workloads);
    comparison.add("Applications", &applications);
    comparison.table
}
