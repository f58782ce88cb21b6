//! `cortado heap`: what filled the heap.
//!
//! Only a full collection tells what is alive. So besides looking after each of the program's own, this asks for more:
//! at once while the live data keeps growing, and otherwise seldom enough to cost a small part of the run.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cortado_heap::Scope;
use cortado_runtime::{Event, Vm};
use serde::Serialize;

use super::census::{Census, Copies};
use crate::text::Align::{Left, Right};
use crate::text::{FAINT, HEADING, Table, bytes, counted, grouped};
use crate::ticker;

const TICK: Duration = Duration::from_micros(500);
/// A heap that has not grown by this factor over its peak is not worth a collection.
const GROWTH: f64 = 1.1;
/// Nor is a live size that has not grown by this factor worth a census.
const NEW_PEAK: f64 = 1.02;
/// After a collection that found no growth, the program runs this many times as long as that took.
const PATIENCE: u32 = 5;
const TEXT_WIDTH: usize = 48;

#[derive(Clone, Default, Serialize)]
pub struct HeapReport {
    /// The heap when most was alive.
    peak: Census,
    /// The heap at the first `OutOfMemoryError`.
    out_of_memory: Option<Census>,
    #[serde(skip)]
    top: usize,
}

#[derive(Clone)]
pub struct HeapWatcher(Arc<Mutex<Watch>>);

struct Watch {
    report: HeapReport,
    next_collection: Instant,
}

impl HeapWatcher {
    /// The report will have the `top` classes and strings.
    pub fn attach(vm: &Vm, top: usize) -> Self {
        let watch = Watch { report: HeapReport { top, ..HeapReport::default() }, next_collection: Instant::now() };
        let this = Self(Arc::new(Mutex::new(watch)));
        let (listener, prober) = (this.clone(), this.clone());
        vm.listen(move |vm, event| listener.watch().report.observe(vm, event));
        ticker::start(vm, TICK, move |vm| prober.probe(vm));
        this
    }

    pub fn finish(self, vm: &Vm) -> HeapReport {
        vm.collect();
        self.watch().report.clone()
    }

    fn probe(&self, vm: &Vm) {
        let (start, peak) = (Instant::now(), self.watch().report.peak.bytes);
        let used = vm.inspect_heap(|heap, buffer| heap.used_size(buffer));
        if start < self.watch().next_collection || (used as f64) < peak as f64 * GROWTH {
            return;
        }
        vm.collect();
        let mut watch = self.watch();
        if watch.report.peak.bytes == peak {
            watch.next_collection = Instant::now() + start.elapsed() * PATIENCE;
        }
    }

    fn watch(&self) -> MutexGuard<'_, Watch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl HeapReport {
    fn observe(&mut self, vm: &Vm, event: Event<'_>) {
        match event {
            Event::Collected(it)
                if it.scope == Scope::Full && it.used_after as f64 > self.peak.bytes as f64 * NEW_PEAK =>
            {
                self.peak = Census::take(vm, self.top);
            }
            Event::OutOfMemory if self.out_of_memory.is_none() => {
                let census = self.out_of_memory.insert(Census::take(vm, self.top));
                if census.bytes >= self.peak.bytes {
                    self.peak = census.clone();
                }
            }
            _ => {}
        }
    }

    pub fn text(&self) -> String {
        match &self.out_of_memory {
            None => self.describe("at its largest", &self.peak),
            Some(last) if last.bytes == self.peak.bytes => {
                self.describe("at OutOfMemoryError, and at its largest", last)
            }
            Some(last) => {
                self.describe("at its largest", &self.peak) + "\n" + &self.describe("at OutOfMemoryError", last)
            }
        }
    }

    fn describe(&self, when: &str, census: &Census) -> String {
        let mut table = Table::new([("bytes", Right), ("share", Right), ("objects", Right), ("class", Left)]);
        let mut push = |size: u64, count, name| {
            table.push([
                grouped(size),
                format!("{:.1}%", size as f64 * 100.0 / census.bytes as f64),
                grouped(count),
                name,
            ]);
        };
        let (shown, rest) = census.classes.split_at(self.top.min(census.classes.len()));
        shown.iter().for_each(|class| push(class.bytes, class.count, class.name.clone()));
        if !rest.is_empty() {
            let name = format!("({})", counted(rest.len() as u64, "other class"));
            push(rest.iter().map(|class| class.bytes).sum(), rest.iter().map(|class| class.count).sum(), name);
        }
        let (size, objects) = (bytes(census.bytes as f64), counted(census.objects, "object"));
        format!("{HEADING}The live heap {when}{HEADING:#}: {size} in {objects}\n{}\n{}", table.text(2), strings(census))
    }
}

fn strings(census: &Census) -> String {
    if census.string_totals.strings == 0 {
        return "No two strings are equal.\n".into();
    }
    let figures = ["copies", "arrays", "saved", "unshared", "poolable"].map(|title| (title, Right));
    let mut table = Table::new(figures.into_iter().chain([("text", Left)]));
    let mut push = |copies: Copies, text: String| {
        let sizes = [copies.saved_bytes, copies.unshared_bytes, copies.pool_bytes].map(|size| bytes(size as f64));
        table.push([copies.strings, copies.arrays].map(grouped).into_iter().chain(sizes).chain([text]));
    };
    for duplicate in &census.duplicate_strings {
        let start = String::from_iter(duplicate.text.chars().take(TEXT_WIDTH));
        let rest = if start == duplicate.text { String::new() } else { format!("… ({} chars)", duplicate.length) };
        push(duplicate.copies, format!("{start:?}{rest}"));
    }
    push(census.string_totals, "(all duplicates)".into());
    format!(
        "{HEADING}The most duplicated strings{HEADING:#}\n{}\n\
         {FAINT}saved     what the collector has saved already, by letting equal strings share an array\n\
         unshared  equal arrays that it has not merged\n\
         poolable  what only the program could save, by sharing the String objects through a pool or intern(){FAINT:#}\n",
        table.text(2)
    )
}
