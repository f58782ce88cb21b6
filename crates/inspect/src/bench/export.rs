//! Results in JMH's JSON and CSV formats, so that its viewers read them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Contestant, Results, Row, Sample, Score};
use crate::jmh::Mode;

const ALLOCATION: &str = "gc.alloc.rate.norm";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    benchmark: &'a str,
    mode: &'static str,
    threads: u32,
    forks: u32,
    measurement_iterations: usize,
    /// Not one of JMH's.
    steady: bool,
    params: BTreeMap<&'a str, &'a str>,
    primary_metric: Metric,
    secondary_metrics: BTreeMap<&'static str, Metric>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Metric {
    score: f64,
    /// Zero if there was only one measurement.
    score_error: f64,
    score_confidence: [f64; 2],
    score_percentiles: BTreeMap<&'static str, f64>,
    score_unit: String,
    /// The iterations of each fork.
    raw_data: Vec<Vec<f64>>,
}

impl Metric {
    fn new(score: f64, sample: &Sample, forks: u32, score_unit: String) -> Self {
        let error = sample.error().unwrap_or_default();
        let percentiles = [("0.0", 0.0), ("50.0", 0.5), ("90.0", 0.9), ("99.0", 0.99), ("100.0", 1.0)];
        Self {
            score,
            score_error: error,
            score_confidence: [score - error, score + error],
            score_percentiles: percentiles.map(|(name, fraction)| (name, sample.quantile(fraction))).into(),
            score_unit,
            raw_data: sample.values.chunks(sample.values.len().div_ceil(forks as usize)).map(Vec::from).collect(),
        }
    }

    fn samples(&self) -> usize {
        self.raw_data.iter().map(Vec::len).sum()
    }
}

impl<'a> Entry<'a> {
    fn new(row: &'a Row, mode: Mode, contestant: &'a Contestant, score: &Score) -> Self {
        let times = score.nanoseconds.values.iter().map(|time| time / row.unit.length.as_nanos() as f64);
        let symbol = row.unit.symbol;
        let (mode, sample, unit): (_, Sample, _) = match mode {
            Mode::AverageTime => ("avgt", times.collect(), format!("{symbol}/op")),
            Mode::SingleShot => ("ss", times.collect(), format!("{symbol}/op")),
            Mode::Throughput => ("thrpt", times.map(f64::recip).collect(), format!("ops/{symbol}")),
        };
        let mut params =
            BTreeMap::from_iter(row.parameters.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        params.insert("tier", contestant.tier_name());
        params.extend(contestant.without.as_deref().map(|pass| ("without", pass)));
        let allocation = score.allocation().map(|bytes| Metric::new(bytes, &score.bytes, score.forks, "B/op".into()));
        Self {
            benchmark: &row.name,
            mode,
            threads: 1,
            forks: score.forks,
            measurement_iterations: sample.values.len() / score.forks as usize,
            steady: !score.is_unsteady,
            params,
            primary_metric: Metric::new(sample.mean(), &sample, score.forks, unit),
            secondary_metrics: allocation.map(|metric| (ALLOCATION, metric)).into_iter().collect(),
        }
    }
}

impl Results {
    fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for row in &self.rows {
            for &mode in &row.modes {
                let scores = self.contestants.iter().zip(&row.scores);
                entries.extend(scores.map(|(contestant, score)| Entry::new(row, mode, contestant, score)));
            }
        }
        entries
    }

    pub fn json(&self) -> String {
        crate::text::json(&self.entries())
    }

    pub fn csv(&self) -> String {
        let entries = self.entries();
        let parameters = BTreeSet::from_iter(entries.iter().flat_map(|entry| entry.params.keys().copied()));
        let header =
            ["Benchmark", "Mode", "Threads", "Samples", "Score", "Score Error (99.9%)", "Unit"].map(String::from);
        let mut records =
            vec![Vec::from_iter(header.into_iter().chain(parameters.iter().map(|name| format!("Param: {name}"))))];
        for entry in &entries {
            let secondary =
                entry.secondary_metrics.iter().map(|(name, metric)| (format!("{}:{name}", entry.benchmark), metric));
            for (name, metric) in [(entry.benchmark.to_owned(), &entry.primary_metric)].into_iter().chain(secondary) {
                let figures = [1.0, metric.samples() as f64, metric.score, metric.score_error].map(|it| it.to_string());
                let values = parameters.iter().map(|name| inert(entry.params.get(name).unwrap_or(&"")));
                let start = [inert(&name), entry.mode.into()].into_iter().chain(figures);
                records.push(start.chain([metric.score_unit.clone()]).chain(values).collect());
            }
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        records.iter().try_for_each(|record| writer.write_record(record)).expect("the records have one length");
        String::from_utf8_lossy(&writer.into_inner().expect("writing to memory succeeds")).into_owned()
    }
}

/// Keeps a spreadsheet from taking text for a formula.
fn inert(text: &str) -> String {
    let looks_like_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if looks_like_formula { format!("'{text}") } else { text.to_owned() }
}
