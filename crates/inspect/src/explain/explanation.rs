//! The report itself, from which the text and the JSON are both made.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cortado_runtime::classes::Frame;
use cortado_runtime::events::{DeoptimizationCause, Invalidation, Task};
use cortado_runtime::{MethodRef, Tier};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Analysis;
use super::findings::{self, Finding};
use super::time::{Tiers, Totals};
use crate::recording::{Compiled, Timed, instruction_at, site};
use crate::statistics::milliseconds;

/// So many deoptimisations at one place show that recompiling has not settled it.
const REPEATED: u32 = 3;

#[derive(Serialize)]
pub struct Explanation {
    pub(super) seconds: f64,
    pub(super) time: Totals,
    /// Hottest first.
    pub(super) methods: Vec<MethodEntry>,
    /// Of the last compilation of each method. They do not depend on samples, so they repeat from run to run.
    pub(super) remarks: Vec<RemarkEntry>,
    pub(super) deoptimizations: Vec<DeoptimizationEntry>,
    pub(super) invalidations: Vec<InvalidationEntry>,
    pub(super) compilations: Vec<CompilationEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Site {
    pub method: String,
    pub bci: u32,
    pub line: Option<u16>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RemarkEntry {
    #[serde(flatten)]
    pub site: Site,
    pub pass: String,
    pub applied: bool,
    pub reason: String,
    /// The reason's fixed name.
    pub kind: String,
    /// The method in which it really is, if that was inlined at the site.
    pub inside: Option<String>,
    /// The method whose compilation made it.
    pub compiled: String,
    /// The calls through which the site was inlined, outwards.
    pub inlined_at: Vec<Site>,
    pub minor: bool,
}

#[derive(Clone, Serialize)]
pub struct DeoptimizationEntry {
    #[serde(flatten)]
    pub site: Site,
    pub kind: &'static str,
    pub reason: String,
    pub count: u32,
    pub repeated: bool,
    #[serde(skip)]
    frame: Frame,
    #[serde(skip)]
    owner: MethodRef,
}

/// Code that was thrown away, because something that it assumed stopped being true.
#[derive(Serialize)]
pub struct InvalidationEntry {
    pub method: String,
    pub reason: String,
    /// The calls that it had bound to one target for want of such a class.
    pub calls: Vec<Site>,
}

#[derive(Clone, Serialize)]
pub struct CompilationEntry {
    pub method: String,
    pub tier: &'static str,
    pub osr_bci: Option<u32>,
    pub milliseconds: f64,
    pub bytecode_bytes: usize,
    pub code_bytes: usize,
    #[serde(skip)]
    pub kind: String,
}

#[derive(Serialize)]
pub struct MethodEntry {
    pub method: String,
    /// If not, it is listed only for the time that it took.
    pub in_focus: bool,
    pub share: f64,
    pub samples: Tiers,
    /// The compilation that the lines and calls tell of: that in which it took most time.
    pub compilation: Option<CompilationEntry>,
    pub not_optimized: Option<String>,
    pub lines: Vec<Line>,
    /// The inlining tree, depth first.
    pub calls: Vec<Call>,
}

/// A source line or, with no source, a bytecode.
#[derive(Serialize)]
pub struct Line {
    #[serde(flatten)]
    pub site: Site,
    pub file: Option<String>,
    pub text: String,
    pub share: f64,
    pub remarks: Vec<RemarkEntry>,
    pub deoptimizations: Vec<DeoptimizationEntry>,
}

#[derive(Serialize)]
pub struct Call {
    pub depth: usize,
    pub site: String,
    pub remarks: Vec<RemarkEntry>,
}

impl From<Frame> for Site {
    fn from(frame: Frame) -> Self {
        Self { method: frame.method.to_string(), bci: frame.bci, line: frame.line() }
    }
}

impl From<&Compiled> for CompilationEntry {
    fn from(compiled: &Compiled) -> Self {
        Self {
            method: compiled.task.method.to_string(),
            tier: compiled.task.tier.name(),
            osr_bci: compiled.task.osr_bci,
            milliseconds: milliseconds(compiled.time),
            bytecode_bytes: compiled.bytecode_size(),
            code_bytes: compiled.code.len(),
            kind: compiled.kind(),
        }
    }
}

impl Analysis {
    pub fn explanation(&self) -> Explanation {
        let deoptimizations = self.deoptimizations();
        let is_in_focus = |compiled: &&Compiled| self.focus.includes(compiled.task.method);
        Explanation {
            seconds: self.recording.length.as_secs_f64(),
            time: self.time.totals,
            methods: self.methods(&deoptimizations),
            remarks: self.remarks(),
            deoptimizations,
            invalidations: self.invalidations(),
            compilations: self.recording.compilations.iter().filter(is_in_focus).map(Into::into).collect(),
        }
    }

    fn remarks(&self) -> Vec<RemarkEntry> {
        let (mut entries, mut seen) = (Vec::new(), FxHashSet::default());
        for index in self.final_compilations() {
            let in_focus = self.findings[index].iter().filter(|it| self.focus.owner(&it.frames).is_some());
            let all = in_focus.map(|finding| self.remark(index, finding));
            entries.extend(all.filter(|it| seen.insert((it.site.clone(), it.reason.clone(), it.inside.clone()))));
        }
        entries
    }

    pub(super) fn remark(&self, compilation: usize, finding: &Finding) -> RemarkEntry {
        self.remark_on(self.focus.shown(&finding.frames), compilation, finding)
    }

    /// `shown` is the index of the frame that is its site.
    fn remark_on(&self, shown: usize, compilation: usize, finding: &Finding) -> RemarkEntry {
        RemarkEntry {
            site: finding.frames[shown].into(),
            pass: finding.pass.into(),
            applied: finding.applied,
            reason: finding.text.clone(),
            kind: finding.kind.into(),
            inside: (shown > 0).then(|| finding.frames[0].method.to_string()),
            compiled: self.recording.compilations[compilation].task.method.to_string(),
            inlined_at: finding.frames[shown + 1..].iter().map(|&frame| frame.into()).collect(),
            // Of the class library's insides, only what it allocates and the calls that it still makes are news.
            minor: finding.is_minor
                || (shown > 0 && !finding.is_about_allocation() && (finding.applied || !finding.is_about_call())),
        }
    }

    /// One for each place and cause, in order of first occurrence.
    pub(super) fn deoptimizations(&self) -> Vec<DeoptimizationEntry> {
        let (mut entries, mut indices) = (Vec::<DeoptimizationEntry>::new(), FxHashMap::default());
        for event in self.recording.deoptimizations.iter().map(|timed| &timed.event) {
            let Some(owner) = self.focus.owner(&event.frames) else { continue };
            if event.cause == DeoptimizationCause::Promoted {
                continue;
            }
            let (frame, reason) = (event.frames[self.focus.shown(&event.frames)], event.cause.to_string());
            let index = *indices.entry((frame, reason.clone())).or_insert(entries.len());
            if index == entries.len() {
                let (kind, owner) = (event.cause.name(), event.frames[owner].method);
                entries.push(DeoptimizationEntry {
                    site: frame.into(),
                    kind,
                    reason,
                    count: 0,
                    repeated: false,
                    frame,
                    owner,
                });
            }
            entries[index].count += 1;
            entries[index].repeated = entries[index].count >= REPEATED;
        }
        entries
    }

    fn invalidations(&self) -> Vec<InvalidationEntry> {
        let compilations = &self.recording.compilations;
        let entry = |&Timed { at, event: (task, cause) }: &Timed<(Task, Invalidation)>| {
            let compiled = compilations.iter().rfind(|it| it.task == task && it.at <= at)?;
            let chains = findings::broken_calls(compiled, cause).map(|position| compiled.frames(position));
            let calls = crate::distinct(chains.map(|frames| frames[self.focus.shown(&frames)].into()));
            let is_in_focus = compiled.methods().any(|method| self.focus.includes(method));
            is_in_focus.then(|| InvalidationEntry { method: task.method.to_string(), reason: cause.to_string(), calls })
        };
        self.recording.invalidations.iter().filter_map(entry).collect()
    }

    fn methods(&self, deoptimizations: &[DeoptimizationEntry]) -> Vec<MethodEntry> {
        let mut latest: FxHashMap<MethodRef, usize> = FxHashMap::default();
        for (index, findings) in self.findings.iter().enumerate() {
            let owners = findings.iter().filter_map(|it| Some(it.frames[self.focus.owner(&it.frames)?].method));
            let root = Some(self.recording.compilations[index].task.method).filter(|&root| self.focus.includes(root));
            latest.extend(owners.chain(root).map(|method| (method, index)));
        }
        let mut methods = crate::distinct(self.time.methods.keys().chain(latest.keys()).chain(&self.named).copied());
        methods.sort_by_cached_key(|method| {
            let samples = self.time.methods.get(method).map_or(0, |time| time.tiers.sum());
            (Reverse((samples, method.profile.back_edges.get(), method.profile.invocations.get())), method.signature())
        });
        let entry = |method| {
            let sampled = self.time.methods.get(&method).into_iter().flat_map(|time| &time.compilations);
            let busiest = sampled.max_by_key(|&(&index, &count)| (count, index)).map(|(&index, _)| index);
            self.method(method, busiest.or(latest.get(&method).copied()), deoptimizations)
        };
        methods.into_iter().map(entry).collect()
    }

    fn method(
        &self,
        method: MethodRef,
        compilation: Option<usize>,
        deoptimizations: &[DeoptimizationEntry],
    ) -> MethodEntry {
        let (time, in_focus) = (self.time.methods.get(&method), self.focus.includes(method));
        let samples = time.map(|time| time.tiers).unwrap_or_default();
        let compiled = compilation.map(|index| &self.recording.compilations[index]);
        let is_optimized = compiled.is_some_and(|compiled| compiled.task.tier == Tier::Optimized);
        let mut entry = MethodEntry {
            method: method.to_string(),
            in_focus,
            share: self.time.totals.share(samples.sum()),
            samples,
            compilation: compiled.map(Into::into),
            not_optimized: (in_focus && !is_optimized).then(|| self.recording.why_not_optimized(method)),
            lines: Vec::new(),
            calls: Vec::new(),
        };
        if !in_focus {
            return entry;
        }
        let mut lines = Lines { analysis: self, owner: method, lines: BTreeMap::new() };
        for (&frame, &count) in time.iter().flat_map(|time| &time.frames) {
            lines.at(frame).share += self.time.totals.share(count);
        }
        for deoptimization in deoptimizations.iter().filter(|it| it.owner == method) {
            lines.at(deoptimization.frame).deoptimizations.push(deoptimization.clone());
        }
        let mut calls = BTreeMap::new();
        for (index, finding) in
            compilation.into_iter().flat_map(|index| self.findings[index].iter().map(move |it| (index, it)))
        {
            let Some(depth) = self.focus.owner(&finding.frames).filter(|&at| finding.frames[at].method == method)
            else {
                continue;
            };
            // What becomes of an object depends on the caller, so that is shown on the caller's line.
            let shown = if finding.is_about_allocation() { depth } else { self.focus.shown(&finding.frames) };
            let remark = self.remark_on(shown, index, finding);
            let remarks = if finding.is_about_call() {
                let path =
                    Vec::from_iter(finding.frames[..=depth].iter().rev().map(|it| (it.method.to_string(), it.bci)));
                &mut calls
                    .entry(path)
                    .or_insert_with(|| Call { depth, site: site(finding.frames[0]), remarks: Vec::new() })
                    .remarks
            } else {
                &mut lines.at(finding.frames[shown]).remarks
            };
            if !remarks.iter().any(|it| (&it.reason, &it.inside) == (&remark.reason, &remark.inside)) {
                remarks.push(remark);
            }
        }
        (entry.lines, entry.calls) = (lines.lines.into_values().collect(), calls.into_values().collect());
        entry
    }
}

/// The lines of one entry: its own method's first, and then those of the methods inlined into it.
struct Lines<'a> {
    analysis: &'a Analysis,
    owner: MethodRef,
    lines: BTreeMap<(bool, String, u32), Line>,
}

impl Lines<'_> {
    fn at(&mut self, frame: Frame) -> &mut Line {
        let sources = &self.analysis.sources;
        let source = sources.line(frame);
        let number = frame.line().filter(|_| source.is_some()).map_or(frame.bci, u32::from);
        self.lines.entry((frame.method != self.owner, frame.method.signature(), number)).or_insert_with(|| Line {
            site: frame.into(),
            file: source
                .as_ref()
                .and_then(|_| sources.of(frame.method.class))
                .map(|file| file.path.display().to_string()),
            text: source.unwrap_or_else(|| instruction_at(frame)),
            share: 0.0,
            remarks: Vec::new(),
            deoptimizations: Vec::new(),
        })
    }
}
