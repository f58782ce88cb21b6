//! `--compare`: the decisions that differ from those of a saved run.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::hash::Hash;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::explanation::{Explanation, RemarkEntry};
use crate::text::{FAINT, HEADING};

/// What `explain --format json` printed.
#[derive(Deserialize)]
pub struct Saved {
    remarks: Vec<RemarkEntry>,
}

#[derive(Serialize)]
pub struct Comparison {
    before: Vec<RemarkEntry>,
    now: Vec<RemarkEntry>,
}

impl Saved {
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
    }

    /// With `all`, the routine remarks count too.
    pub fn compare(&self, explanation: &Explanation, all: bool) -> Comparison {
        let counted = |remarks: &[RemarkEntry]| remarks.iter().filter(|it| all || !it.minor).cloned().collect();
        let mut comparison = Comparison { before: counted(&self.remarks), now: counted(&explanation.remarks) };
        comparison.cancel(|it| (it.site.clone(), it.reason.clone(), it.inside.clone()));
        // An edit moves lines, and percentages drift. Neither is a new decision.
        comparison.cancel(|it| {
            (it.site.method.clone(), it.reason.replace(|c: char| c.is_ascii_digit(), ""), it.inside.clone())
        });
        comparison
    }
}

impl Comparison {
    /// Drops pairs of remarks, one from each side, that have the same key.
    fn cancel<K: Eq + Hash>(&mut self, key: impl Fn(&RemarkEntry) -> K) {
        let mut counts: FxHashMap<K, [usize; 2]> = FxHashMap::default();
        for (side, remarks) in [&self.before, &self.now].into_iter().enumerate() {
            remarks.iter().for_each(|remark| counts.entry(key(remark)).or_default()[side] += 1);
        }
        for (other_side, remarks) in [(1, &mut self.before), (0, &mut self.now)] {
            remarks.retain(|remark| {
                let partners = &mut counts.entry(key(remark)).or_default()[other_side];
                std::mem::replace(partners, partners.saturating_sub(1)) == 0
            });
        }
    }

    pub fn text(&self) -> String {
        let mut sites: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (when, remarks) in [("before", &self.before), ("now", &self.now)] {
            for remark in remarks {
                let site = &remark.site;
                sites.entry((&site.method, site.line, site.to_string())).or_default().push((when, remark.to_string()));
            }
        }
        let mut text = String::from(if sites.is_empty() { "Every decision is the same.\n" } else { "" });
        for ((_, _, site), remarks) in sites {
            _ = writeln!(text, "{HEADING}{site}{HEADING:#}");
            crate::distinct(remarks)
                .into_iter()
                .for_each(|(when, remark)| _ = writeln!(text, "  {FAINT}{when:6}{FAINT:#}  {remark}"));
        }
        text
    }
}
