//! Results as text.

use super::{Results, Row, Score};
use crate::jmh::Mode;
use crate::text::Align::{Left, Right};
use crate::text::{HEADING, Table, bytes, duration, significant};

const UNSTEADY: &str = "* never became steady: its last three warm-up iterations differed by more than a tenth";

impl Results {
    pub fn text(&self) -> String {
        if self.is_whole_program {
            self.rows.iter().map(|row| self.program_table(row)).collect()
        } else {
            self.benchmark_tables()
        }
    }

    fn program_table(&self, row: &Row) -> String {
        let mut table =
            Table::new([("tier", Left), ("time", Right), ("spread", Right), ("speed-up", Right), ("allocated", Right)]);
        for (contestant, score) in self.contestants.iter().zip(&row.scores) {
            let times = &score.nanoseconds;
            let spread =
                if times.values.len() > 1 { format!("±{:.0}%", times.spread() * 100.0) } else { String::new() };
            let speed_up = format!("{}×", significant(row.scores[0].nanoseconds.median() / times.median()));
            table.push([
                contestant.title(),
                duration(times.median()),
                spread,
                speed_up,
                score.allocation().map(bytes).unwrap_or_default(),
            ]);
        }
        let runs = crate::text::counted(row.scores[0].forks.into(), "run");
        format!(
            "{HEADING}{}{HEADING:#}: the median of {runs}, from start to exit, and half their range\n\n{}",
            row.title,
            table.text(0)
        )
    }

    fn benchmark_tables(&self) -> String {
        let mut sections = vec![
            self.section("Time per operation, with its 99.9% confidence interval", |row, score| Some(row.time(score))),
        ];
        sections.push(self.section("Operations per unit of time", |row, score| {
            let rate = row.unit.length.as_nanos() as f64 / score.nanoseconds.mean();
            row.modes.contains(&Mode::Throughput).then(|| format!("{} ops/{}", significant(rate), row.unit.symbol))
        }));
        sections.push(self.section("Bytes allocated per operation", |_, score| Some(score.allocation()?.to_string())));
        sections.push(self.section(&format!("Speed-up over {}", self.contestants[0].title()), |row, score| {
            (row.scores.len() > 1)
                .then(|| format!("{}×", significant(row.scores[0].nanoseconds.mean() / score.nanoseconds.mean())))
        }));
        let is_any_unsteady = self.rows.iter().flat_map(|row| &row.scores).any(|score| score.is_unsteady);
        sections.push(is_any_unsteady.then(|| format!("{UNSTEADY}\n")));
        Vec::from_iter(sections.into_iter().flatten()).join("\n")
    }

    /// A table with a column for each contestant, of the rows for which `cell` has something to say.
    fn section(&self, heading: &str, cell: impl Fn(&Row, &Score) -> Option<String>) -> Option<String> {
        let columns = self.contestants.iter().map(|contestant| (contestant.title(), Right));
        let mut table = Table::new([(String::new(), Left)].into_iter().chain(columns));
        for row in &self.rows {
            if let Some(cells) = row.scores.iter().map(|score| cell(row, score)).collect::<Option<Vec<_>>>() {
                table.push([row.title.clone()].into_iter().chain(cells));
            }
        }
        (!table.is_empty()).then(|| format!("{HEADING}{heading}{HEADING:#}\n{}", table.text(2)))
    }
}

impl Row {
    /// `12.3 ± 0.40 ns`
    pub(super) fn time(&self, score: &Score) -> String {
        let mark = if score.is_unsteady { "*" } else { "" };
        // A unit that was chosen for a rate seldom suits a time.
        let unit = if self.modes == [Mode::Throughput] { crate::jmh::TimeUnit::NANOSECONDS } else { self.unit };
        let figure = |nanoseconds: f64| significant(nanoseconds / unit.length.as_nanos() as f64);
        let error = score.nanoseconds.error().map(|error| format!(" ± {}", figure(error))).unwrap_or_default();
        format!("{mark}{}{error} {}", figure(score.nanoseconds.mean()), unit.symbol)
    }
}
