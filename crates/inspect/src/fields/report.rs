//! What the study found, as figures and as text.

use std::cmp::Reverse;

use cortado_classfile::Kind;
use cortado_heap::layout::{HEADER_SIZE, REFERENCE_SIZE};
use cortado_runtime::Vm;
use cortado_runtime::watch::WatchedField;
use serde::Serialize;

use super::study::{Cause, FieldStudy, Findings, Predicate, Violation};
use crate::text::Align::{Left, Right};
use crate::text::{FAINT, HEADING, Table, bytes, counted, grouped};

/// By [`Predicate`].
const PREDICATES: [&str; 4] =
    ["contains-unique", "unique-container-same-field", "unique-container-different-field", "not-globally-reachable"];

/// Each kind of inlinable field, with the predicates that make it. The first is the strictest.
const KINDS: [(&str, &[Predicate]); 3] = {
    use Predicate::*;
    [
        ("simply-one-to-one", &[ContainsUnique, SameField, DifferentField, NotGlobal]),
        ("field-specific-one-to-one", &[ContainsUnique, SameField]),
        ("unique-store", &[SameField, DifferentField, NotGlobal]),
    ]
};

#[derive(Serialize)]
pub struct FieldReport {
    /// The user's before the JDK's, and then the most read first.
    pub(super) fields: Vec<FieldRow>,
    pub(super) summary: Summary,
}

#[derive(Serialize)]
pub(super) struct FieldRow {
    pub name: String,
    pub in_jdk: bool,
    pub reads: u64,
    pub stores: u64,
    contains_unique: bool,
    unique_container_same_field: bool,
    unique_container_different_field: bool,
    not_globally_reachable: bool,
    pub kinds: Vec<&'static str>,
    /// If not, every predicate holds, and yet there is nothing to inline.
    held_objects: bool,
    pub violations: Vec<Explanation>,
    #[serde(skip)]
    children: u64,
}

#[derive(Serialize)]
pub(super) struct Explanation {
    pub predicate: &'static str,
    pub cause: String,
    /// Like `Main.run(Main.java:12)`.
    pub place: Option<String>,
}

/// It covers the fields of the same classes as the rows do, except that allocation is the whole program's.
#[derive(Serialize)]
pub(super) struct Summary {
    /// Of instance fields, primitive ones too.
    pub field_reads: u64,
    pub inlinable_reads: u64,
    pub reads_by_kind: Vec<KindReads>,
    inlinable_reads_per_second: u64,
    pub inlinable_fields: usize,
    pub fields_for_90_percent: usize,
    allocated_objects: u64,
    allocated_bytes: u64,
    /// By inlining the simply one-to-one fields. Each child would lose its header, and its container the reference.
    saved_objects: u64,
    saved_bytes: u64,
}

#[derive(Serialize)]
pub(super) struct KindReads {
    pub kind: &'static str,
    pub fields: usize,
    pub reads: u64,
}

pub(super) fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

fn name_of(watched: &WatchedField) -> String {
    format!("{}.{}", watched.field.class, watched.field.name)
}

impl FieldRow {
    fn new(watched: &WatchedField, findings: &Findings) -> Self {
        let holds = findings.violations.map(|violation| violation.is_none());
        let kinds = KINDS.iter().filter(|(_, needs)| needs.iter().all(|&predicate| holds[predicate as usize]));
        let violations = PREDICATES.into_iter().zip(findings.violations);
        Self {
            name: name_of(watched),
            in_jdk: watched.field.class.is_trusted(),
            reads: watched.reads.get(),
            stores: findings.stores,
            contains_unique: holds[Predicate::ContainsUnique as usize],
            unique_container_same_field: holds[Predicate::SameField as usize],
            unique_container_different_field: holds[Predicate::DifferentField as usize],
            not_globally_reachable: holds[Predicate::NotGlobal as usize],
            kinds: kinds.map(|&(kind, _)| kind).collect(),
            held_objects: findings.has_held_an_object,
            violations: violations.filter_map(|(predicate, found)| Some(Explanation::new(predicate, found?))).collect(),
            children: findings.children,
        }
    }

    pub fn is_inlinable(&self) -> bool {
        self.held_objects && !self.kinds.is_empty()
    }

    /// The strictest of its kinds, which implies any other that it has.
    pub fn verdict(&self) -> &'static str {
        if self.held_objects { self.kinds.first().unwrap_or(&"") } else { "always null" }
    }
}

impl Explanation {
    fn new(predicate: &'static str, Violation { cause, place }: Violation) -> Self {
        let cause = match cause {
            Cause::Replaced => "given a second object".into(),
            Cause::Shared => "its object is in two containers".into(),
            Cause::AlsoIn(other) => format!("its object is also in {}", name_of(&other)),
            Cause::Static => "its object is in a static field".into(),
            Cause::Array => "its object is in an array".into(),
        };
        let place = place.map(|frame| {
            let (class, line) = (frame.method.class, frame.line().map(|line| format!(":{line}")));
            let file = class.class_file().source_file().unwrap_or("Unknown Source");
            format!("{class}.{}({file}{})", frame.method.name, line.unwrap_or_default())
        });
        Self { predicate, cause, place }
    }

    pub fn text(&self) -> String {
        format!("{}, at {}", self.cause, self.place.as_deref().unwrap_or("start-up"))
    }
}

impl FieldReport {
    pub fn new(vm: &Vm, study: FieldStudy, includes_jdk: bool) -> Self {
        let (findings, time) = study.finish();
        let mut watched = vm.watched_fields();
        watched.retain(|watched| includes_jdk || !watched.field.class.is_trusted());
        let references = watched.iter().filter(|watched| watched.field.kind() == Kind::Reference);
        let unstored = Findings::default();
        let rows = references.map(|watched| FieldRow::new(watched, findings.get(watched.index).unwrap_or(&unstored)));
        let mut fields = Vec::from_iter(rows.filter(|row| row.reads + row.stores > 0));
        fields.sort_by_cached_key(|row| (row.in_jdk, Reverse(row.reads), row.name.clone()));

        let of_kind = |kind| fields.iter().filter(move |row| row.is_inlinable() && row.kinds.contains(&kind));
        let reads_by_kind = KINDS.map(|(kind, _)| KindReads {
            kind,
            fields: of_kind(kind).count(),
            reads: of_kind(kind).map(|row| row.reads).sum(),
        });
        let cumulative = cumulative_reads(&fields);
        let inlinable_reads = cumulative.last().copied().unwrap_or(0);
        let saved_objects = of_kind(KINDS[0].0).map(|row| row.children).sum();
        let (allocated_objects, allocated_bytes) =
            vm.inspect_heap(|heap, buffer| (heap.allocated_objects(buffer), heap.statistics(buffer).allocated_bytes));
        let summary = Summary {
            field_reads: watched.iter().map(|watched| watched.reads.get()).sum(),
            inlinable_reads,
            reads_by_kind: reads_by_kind.into(),
            inlinable_reads_per_second: (inlinable_reads as f64 / time.as_secs_f64()) as u64,
            inlinable_fields: cumulative.len() - 1,
            fields_for_90_percent: cumulative.partition_point(|&reads| reads * 10 < inlinable_reads * 9),
            allocated_objects,
            allocated_bytes,
            saved_objects,
            saved_bytes: saved_objects * u64::from(HEADER_SIZE + REFERENCE_SIZE),
        };
        Self { fields, summary }
    }

    /// The `top` most read fields of the user's, and as many of the JDK's.
    pub(super) fn leading(&self, top: usize) -> impl Iterator<Item = &FieldRow> {
        self.fields.chunk_by(|a, b| a.in_jdk == b.in_jdk).flat_map(move |group| group.iter().take(top))
    }

    pub fn text(&self, top: usize) -> String {
        if self.fields.is_empty() {
            return "The program's own classes used no reference field. --include-jdk shows the JDK's.\n".into();
        }
        let columns = ["unique", "same", "different", "not-global", "kind", "field"].map(|title| (title, Left));
        let mut table = Table::new([("reads", Right), ("stores", Right)].into_iter().chain(columns));
        let mut reasons = String::new();
        for row in self.leading(top) {
            let holds =
                PREDICATES.map(|predicate| row.violations.iter().all(|violation| violation.predicate != predicate));
            let words =
                holds.map(|holds| if holds { "yes" } else { "NO" }).into_iter().chain([row.verdict(), &row.name]);
            table.push([row.reads, row.stores].map(grouped).into_iter().chain(words.map(String::from)));
            reasons.extend((!row.violations.is_empty()).then(|| format!("  {}\n", row.name)));
            reasons.extend(
                row.violations.iter().map(|it| format!("    {FAINT}{}:{FAINT:#} {}\n", it.predicate, it.text())),
            );
        }
        let mut text = format!("{HEADING}Reference fields, most read first{HEADING:#}\n{}", table.text(2));
        let hidden = self.fields.len() - self.leading(top).count();
        text.extend((hidden > 0).then(|| format!("  ({}; see --top)\n", counted(hidden as u64, "other field"))));
        text += &format!(
            "{FAINT}  unique      each container only ever holds one object in the field\n  \
             same        no such object is in that field of another container\n  \
             different   no such object is in another field of another container\n  \
             not-global  no such object is ever in a static field or an array{FAINT:#}\n"
        );
        text.extend((!reasons.is_empty()).then(|| format!("\n{HEADING}The first violations{HEADING:#}\n{reasons}")));

        let mut kinds = Table::new([("fields", Right), ("reads", Right), ("share", Right), ("kind", Left)]);
        for KindReads { kind, fields, reads } in &self.summary.reads_by_kind {
            let share = format!("{:.1}%", percent(*reads, self.summary.field_reads));
            kinds.push([fields.to_string(), grouped(*reads), share, kind.to_string()]);
        }
        let conclusions = String::from_iter(self.summary.conclusions().map(|line| format!("  {line}\n")));
        format!("{text}\n{HEADING}The opportunity{HEADING:#}\n{}\n{conclusions}", kinds.text(2))
    }
}

/// The reads of the most read inlinable fields: of none, of one, of two, and so on.
pub(super) fn cumulative_reads(fields: &[FieldRow]) -> Vec<u64> {
    let mut reads = Vec::from_iter(fields.iter().filter(|row| row.is_inlinable()).map(|row| row.reads));
    reads.sort_by_key(|&reads| Reverse(reads));
    let mut total = 0;
    let totals = reads.into_iter().map(|reads| {
        total += reads;
        total
    });
    [0].into_iter().chain(totals).collect()
}

impl Summary {
    pub fn conclusions(&self) -> [String; 3] {
        [
            format!(
                "{:.1}% of {} are inlinable: {} a second, at the speed of this interpreted run.",
                percent(self.inlinable_reads, self.field_reads),
                counted(self.field_reads, "field read"),
                grouped(self.inlinable_reads_per_second),
            ),
            format!(
                "90% of the inlinable reads are of {}, out of {}.",
                counted(self.fields_for_90_percent as u64, "field"),
                self.inlinable_fields,
            ),
            format!(
                "Inlining the simply one-to-one fields would save {} ({:.1}% of those allocated) and {} ({:.1}%).",
                counted(self.saved_objects, "object"),
                percent(self.saved_objects, self.allocated_objects),
                bytes(self.saved_bytes as f64),
                percent(self.saved_bytes, self.allocated_bytes),
            ),
        ]
    }
}
