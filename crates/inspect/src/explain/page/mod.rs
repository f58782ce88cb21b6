//! `--html`: the data that `page.js` draws. Its typedefs are these structs.
//!
//! Each compilation's code is a JSON block of its own, parsed only when it is chosen, so the page opens at once however
//! many there are.

use std::fmt::Write;
use std::hash::Hash;

use cortado_ir::{Graph, Position};
use cortado_runtime::MethodRef;
use cortado_runtime::events::Task;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Analysis;
use crate::html;
use crate::recording::{Compiled, instructions, site};
use crate::statistics::milliseconds;
use crate::text::counted;

/// The hottest compilations, of those that were sampled or are in focus, have their code in the page until it is this long.
const MOST_BYTES: usize = 16 << 20;

type At = (u32, u32);

#[derive(Serialize)]
struct Report<'a> {
    title: &'a str,
    totals: String,
    ms: f64,
    sources: Vec<Vec<String>>,
    methods: Vec<Method>,
    compilations: Vec<Summary>,
    timeline: Vec<Moment>,
}

#[derive(Serialize)]
struct Method {
    name: String,
    source: Option<usize>,
    bytecode: Vec<(u32, u16, String)>,
}

#[derive(Serialize)]
struct Summary {
    name: String,
    tier: String,
    facts: String,
    share: f64,
    own: bool,
}

#[derive(Serialize)]
struct Moment {
    kind: &'static str,
    at: f64,
    ms: f64,
    text: String,
    compilation: Option<usize>,
}

#[derive(Serialize)]
struct Detail<'a> {
    scopes: Vec<Scope>,
    /// Every line that any step has, once.
    lines: Vec<IrLine>,
    steps: Vec<Step>,
    blocks: Vec<Block>,
    assembly: Vec<Instruction<'a>>,
    remarks: Vec<Remark>,
}

#[derive(Serialize)]
struct Scope {
    method: usize,
    caller: Option<At>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct IrLine {
    text: String,
    at: Option<At>,
}

#[derive(Serialize)]
struct Step {
    pass: &'static str,
    ms: f64,
    lines: Vec<usize>,
}

#[derive(Serialize)]
struct Block {
    name: String,
    frequency: f32,
    successors: Vec<usize>,
}

#[derive(Serialize)]
struct Instruction<'a> {
    text: &'a str,
    at: Option<At>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    samples: Option<u32>,
}

#[derive(Serialize)]
struct Remark {
    at: At,
    applied: bool,
    text: String,
}

/// Gives each distinct item a number.
struct Numbering<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    fn new() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }

    fn of(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

fn at(position: Position) -> At {
    (position.scope.as_u32(), position.bci)
}

impl Analysis {
    pub fn page(&self, title: &str) -> String {
        let compilations = Vec::from_iter((0..self.recording.compilations.len()).map(|index| self.summary(index)));
        let mut detailed = Vec::from_iter(
            (0..compilations.len()).rev().filter(|&it| compilations[it].own || compilations[it].share > 0.0),
        );
        detailed.sort_by(|&a, &b| compilations[b].share.total_cmp(&compilations[a].share));
        let (mut body, mut methods) = (String::from(include_str!("body.html")), Numbering::new());
        for index in detailed {
            if body.len() > MOST_BYTES {
                break;
            }
            body += &html::data(&format!("detail-{index}"), &self.detail(index, &mut methods));
        }

        let (mut paths, mut sources) = (Numbering::new(), Vec::new());
        let describe = |method: MethodRef| {
            let source = self.sources.of(method.class).map(|file| {
                let number = paths.of(file.path.clone());
                sources.extend((number == sources.len()).then(|| file.lines.clone()));
                number
            });
            let line = |bci| method.code().and_then(|code| code.line_at(bci)).unwrap_or(0);
            let bytecode = instructions(method.declaration()).map(|(bci, text)| (bci, line(bci), text)).collect();
            Method { name: method.to_string(), source, bytecode }
        };
        let methods = methods.items.into_iter().map(describe).collect();
        let (ms, timeline) = (milliseconds(self.recording.length), self.timeline());
        body += &html::data(
            "report",
            &Report { title, totals: self.totals(), ms, sources, methods, compilations, timeline },
        );
        _ = write!(body, "<script>\n{}</script>\n", include_str!("page.js"));
        html::page(title, include_str!("page.css"), &body)
    }

    fn totals(&self) -> String {
        let recording = &self.recording;
        let counts = [
            counted(recording.compilations.len() as u64, "compilation"),
            counted(recording.deoptimizations.len() as u64, "deoptimisation"),
            counted(recording.collections.len() as u64, "collection"),
        ];
        format!("{} · {}", self.time.totals.summary(recording.length.as_secs_f64()), counts.join(", "))
    }

    fn summary(&self, index: usize) -> Summary {
        let compiled = &self.recording.compilations[index];
        let (tier, from, to) = (compiled.kind(), compiled.bytecode_size(), compiled.code.len());
        Summary {
            name: compiled.task.method.to_string(),
            facts: format!(
                "{tier} · {from} bytes of bytecode to {to} of machine code in {:.1} ms",
                milliseconds(compiled.time)
            ),
            tier,
            share: self.time.totals.share(self.time.instructions.get(&index).map_or(0, |lines| lines.values().sum())),
            own: compiled.methods().any(|method| self.focus.includes(method)),
        }
    }

    fn detail(&self, index: usize, methods: &mut Numbering<MethodRef>) -> Detail<'_> {
        let Compiled { inspection, .. } = &self.recording.compilations[index];
        let graph = &inspection.graph;
        let mut lines = Numbering::new();
        let mut number_lines = |graph: &Graph| {
            let line = |(text, value): (String, Option<_>)| IrLine {
                text,
                at: value.map(|it: cortado_ir::Value| at(graph[it].position)),
            };
            Vec::from_iter(graph.listing().into_iter().map(line).map(|line| lines.of(line)))
        };
        let step = |it: &cortado_runtime::events::Step| Step {
            pass: it.name,
            ms: milliseconds(it.time),
            lines: number_lines(&it.graph),
        };
        let mut steps = Vec::from_iter(inspection.steps.iter().map(step));
        steps.dedup_by(|later, earlier| later.lines == earlier.lines);
        steps.push(Step { pass: "final", ms: 0.0, lines: number_lines(graph) });

        let samples = self.time.instructions.get(&index);
        let listing = inspection.dumps.iter().flat_map(|dumps| &dumps.assembly.lines).enumerate();
        let assembly = listing.map(|(number, line)| Instruction {
            text: &line.text,
            at: line.position.map(at),
            offset: line.offset,
            note: line.note.as_deref(),
            samples: samples.and_then(|samples| samples.get(&number).copied()),
        });
        let scope = |it: &cortado_ir::ScopeData| Scope {
            method: methods.of(inspection.method(it.method)),
            caller: it.caller.map(at),
        };
        let notable = self.findings[index].iter().filter(|finding| !self.remark(index, finding).minor);
        Detail {
            scopes: graph.scopes.values().map(scope).collect(),
            lines: lines.items,
            steps,
            blocks: blocks(graph),
            assembly: assembly.collect(),
            remarks: notable
                .map(|it| Remark {
                    at: at(it.position),
                    applied: it.applied,
                    text: format!("{}: {}", it.pass, it.text),
                })
                .collect(),
        }
    }

    fn timeline(&self) -> Vec<Moment> {
        let recording = &self.recording;
        let mut compilations_of: FxHashMap<Task, Vec<usize>> = FxHashMap::default();
        let mut moments = Vec::new();
        for (index, it) in recording.compilations.iter().enumerate() {
            compilations_of.entry(it.task).or_default().push(index);
            let (at, ms) = (milliseconds(it.at.saturating_sub(it.time)), milliseconds(it.time));
            moments.push(Moment {
                kind: it.task.tier.name(),
                at,
                ms,
                text: it.task.to_string(),
                compilation: Some(index),
            });
        }
        let frames = recording
            .deoptimizations
            .iter()
            .map(|it| (it.at, it.event.task, format!("{}: {}", site(it.event.frames[0]), it.event.cause)));
        let codes = recording
            .invalidations
            .iter()
            .map(|it| (it.at, it.event.0, format!("{} is invalidated: {}", it.event.0, it.event.1)));
        for (at, task, text) in frames.chain(codes) {
            let compilation = compilations_of
                .get(&task)
                .and_then(|all| all.iter().copied().rfind(|&it| recording.compilations[it].at <= at));
            moments.push(Moment { kind: "deoptimisation", at: milliseconds(at), ms: 0.0, text, compilation });
        }
        for it in &recording.collections {
            let (at, ms) = (milliseconds(it.at.saturating_sub(it.event.pause)), milliseconds(it.event.pause));
            moments.push(Moment { kind: "collection", at, ms, text: it.event.to_string(), compilation: None });
        }
        moments
    }
}

fn blocks(graph: &Graph) -> Vec<Block> {
    let order = graph.reverse_postorder();
    let ranks = FxHashMap::from_iter(order.iter().enumerate().map(|(rank, &block)| (block, rank)));
    let block = |&block: &cortado_ir::Block| Block {
        name: block.to_string(),
        frequency: graph[block].frequency,
        successors: graph.successors(block).map(|successor| ranks[&successor]).collect(),
    };
    order.iter().map(block).collect()
}
