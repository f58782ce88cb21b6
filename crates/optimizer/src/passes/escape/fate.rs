//! What became of each allocation: whether keeping it virtual pays, and the remark that says so.

use cortado_ir::{Block, ClassId, Detail, Graph, Incoming, Position, Reason, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lessons::{Cause, Lesson, Lessons};
use super::objects::{LONGEST_ARRAY, Name};
use crate::context::Context;

/// An object that would be allocated in more places than this is allocated once, where the program does it.
const MOST_SITES: u32 = 8;
/// An object that always escapes is not worth holding so many values for that they spill.
const MOST_HELD_VALUES: usize = 10;
/// A copy that escapes this often is better made by a block move than field by field.
const COPY_SHARE: f32 = 0.3;
/// An object that escapes this often is reported as escaping, and not as saved.
const ESCAPING_SHARE: f32 = 0.95;

/// Why an allocation never became virtual.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    Escapes(Cause),
    TooLong(u32),
    Kind(&'static str),
}

impl From<Cause> for Obstacle {
    fn from(cause: Cause) -> Obstacle {
        Obstacle::Escapes(cause)
    }
}

/// The sums for allocations that joins have made indistinguishable.
#[derive(Clone, Copy, Default)]
struct Tally {
    members: u32,
    made: f32,
    escaped: f32,
    sites: u32,
    width: usize,
    /// The most frequent escape.
    cause: Option<(f32, Cause)>,
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.members += other.members;
        self.made += other.made;
        self.escaped += other.escaped;
        self.sites += other.sites;
        self.width = self.width.max(other.width);
        if other.cause.is_some_and(|other| self.cause.is_none_or(|own| other.0 > own.0)) {
            self.cause = other.cause;
        }
    }
}

struct Virtual {
    name: Name,
    class: ClassId,
    copies_heap: bool,
}

#[derive(Default)]
pub struct Fates {
    pub clashes: Vec<Clash>,
    virtuals: Vec<Virtual>,
    left_alone: Vec<(Name, Obstacle)>,
    /// The locks and stack traces that were not taken.
    removed: Vec<(Value, Reason, ClassId)>,
    /// A union-find forest, with a tally at each root.
    leaders: FxHashMap<Name, Name>,
    tallies: FxHashMap<Name, Tally>,
}

impl Fates {
    pub fn made_virtual(&mut self, name: Name, class: ClassId, frequency: f32, copies_heap: bool) {
        self.virtuals.push(Virtual { name, class, copies_heap });
        self.tallies.insert(name, Tally { members: 1, made: frequency, ..Tally::default() });
    }

    pub fn left_alone(&mut self, name: Name, obstacle: Obstacle) {
        self.left_alone.push((name, obstacle));
    }

    pub fn removed(&mut self, inst: Value, reason: Reason, class: ClassId) {
        self.removed.push((inst, reason, class));
    }

    /// `width` is the number of its first values that are not constants.
    pub fn materialized(&mut self, name: Name, frequency: f32, width: usize, cause: Cause) {
        let escape = Tally { escaped: frequency, sites: 1, width, cause: Some((frequency, cause)), ..Tally::default() };
        self.tallies.entry(self.leader(name)).or_default().add(escape);
    }

    pub fn joined(&mut self, a: Name, b: Name) {
        let mut pair = [self.leader(a), self.leader(b)];
        pair.sort_by_key(|leader| self.tallies[leader].members);
        if let [smaller, larger] = pair
            && smaller != larger
        {
            let tally = self.tallies[&smaller];
            self.leaders.insert(smaller, larger);
            self.tallies.entry(larger).or_default().add(tally);
        }
    }

    fn leader(&self, name: Name) -> Name {
        std::iter::successors(Some(name), |name| self.leaders.get(name).copied()).last().unwrap_or(name)
    }

    pub fn cause(&self, name: Name) -> Option<Cause> {
        self.tallies[&self.leader(name)].cause.map(|(_, cause)| cause)
    }

    pub fn any_virtual(&self) -> bool {
        !self.virtuals.is_empty()
    }

    pub fn reject_unprofitable(&self, lessons: &mut Lessons) {
        for object in &self.virtuals {
            let tally = self.tallies[&self.leader(object.name)];
            let is_hot_copy = object.copies_heap && tally.escaped >= COPY_SHARE * tally.made;
            let is_wasteful = match tally.escaped < ESCAPING_SHARE * tally.made {
                true => tally.sites > MOST_SITES * tally.members,
                false => tally.sites > 2 * tally.members || tally.width > MOST_HELD_VALUES,
            };
            if let Some((_, cause)) = tally.cause.filter(|_| is_hot_copy || is_wasteful) {
                lessons.learn(object.name, Lesson::Real, cause);
            }
        }
    }

    pub fn report(&self, graph: &mut Graph, cx: &Context<'_>) {
        if !cx.request.remarks {
            return;
        }
        let escape = |cause: Cause| vec![Detail::Position(cause.position), Detail::Text(cause.how)];
        let mut verdicts: Vec<(Value, Reason, Vec<Detail>)> = Vec::new();
        for object in &self.virtuals {
            let tally = self.tallies[&self.leader(object.name)];
            let (reason, details) = match tally.cause {
                None => (Reason::NeverAllocated, vec![Detail::Class(object.class)]),
                Some((_, cause)) if tally.escaped < ESCAPING_SHARE * tally.made => {
                    (Reason::AllocatedLate, escape(cause))
                }
                Some((_, cause)) => (Reason::Escapes, escape(cause)),
            };
            verdicts.push((object.name.0, reason, details));
        }
        verdicts.extend(self.left_alone.iter().map(|&(name, obstacle)| match obstacle {
            Obstacle::Escapes(cause) => (name.0, Reason::Escapes, escape(cause)),
            Obstacle::TooLong(length) => {
                (name.0, Reason::LongArray, [length, LONGEST_ARRAY].map(|number| Detail::Number(number.into())).into())
            }
            Obstacle::Kind(why) => (name.0, Reason::MustExist, vec![Detail::Text(why)]),
        }));
        verdicts.extend(self.removed.iter().map(|&(inst, reason, class)| (inst, reason, vec![Detail::Class(class)])));

        // A later run has the last word, except that an allocation that was moved to its escape seems to it not to have been.
        let judged: FxHashSet<Position> = verdicts.iter().map(|verdict| graph[verdict.0].position).collect();
        graph.remarks.retain(|old| old.pass != cx.pass || old.reason.applied() || !judged.contains(&old.position));
        let moved = graph.remarks.iter().filter(|old| old.reason == Reason::AllocatedLate);
        let moved: FxHashSet<Position> = moved.map(|old| old.position).collect();
        for (inst, reason, details) in verdicts {
            if reason == Reason::NeverAllocated || !moved.contains(&graph[inst].position) {
                cx.remark(graph, graph[inst].position, reason, &details);
            }
        }
    }
}

/// A join at which objects had to be materialised.
pub struct Clash {
    pub block: Block,
    /// The parameters and live values that refer to them.
    pub references: Vec<Value>,
    /// The edges on which they were real, or unlike those on the most frequent edge.
    pub others: Vec<Incoming>,
}
