//! Partial escape analysis: an object lives in registers, and is allocated only on the paths where it escapes.
//!
//! ```text
//! before                                       after
//!   v1 = new Point {}                            guard v3 before @9 [v5] with v5 = Point {Point.x v0}
//!   store_field Point.x v1, v0                   branch v4 -> b1 1%, b2 99%
//!   guard v3 before @9 [v1]                    b1:
//!   branch v4 -> b1 1%, b2 99%                   v6 = new Point {Point.x} v0
//! b1:                                            return v6
//!   return v1                                  b2:
//! b2:                                            return null
//!   return null
//! ```
//!
//! A walk in reverse postorder carries the contents of each *virtual* object: one that the program has made, and that no
//! other code can reach yet. Loads, stores, locks, type tests and copies act on those contents and leave no instruction.
//! Any other use *materialises* the object: it is allocated there, with its contents as its first values. Frame states
//! describe virtual objects, so deoptimisation can rebuild them.
//!
//! The walk is optimistic. It assumes that a loop leaves an object as it found it, and that an object can be allocated
//! wherever it escapes. When it is wrong it notes a lesson and starts again, and only a walk with nothing to learn edits
//! the graph. Iterating each loop to a fixed point, as is usual, takes time exponential in the depth of nesting; a few
//! whole walks do not.
//!
//! It leaves alone long arrays, arrays of unknown length, and objects that the collector treats specially.

mod computed;
mod describe;
mod fate;
mod joins;
mod lessons;
mod liveness;
mod materialize;
mod merge;
mod objects;
mod operations;
mod rewrite;
mod stack_traces;
mod walk;

use cortado_ir::{Cfg, Dominators, Graph, Loops, Op, Reason, Value, update_frequencies};

use crate::context::Context;
use lessons::Lessons;
use walk::{Facts, Walk};

/// After this many walks, an object that still causes trouble is left as it is.
const PATIENT_WALKS: u32 = 5;
const MOST_WALKS: u32 = 10;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    analyse(graph, cx, cx.is_enabled(joins::PASS))
}

fn analyse(graph: &mut Graph, cx: &Context<'_>, may_split: bool) -> bool {
    let cfg = Cfg::new(graph);
    let insts = cfg.order.iter().flat_map(|&block| graph[block].insts.iter().copied());
    let allocations: Vec<Value> = insts.filter(|&inst| makes_object(graph, inst)).collect();
    if allocations.is_empty() {
        return false;
    }
    let dominators = Dominators::new(&cfg);
    let mut facts = Facts::new(graph, cx.vm, &cfg, &dominators);
    let is_reducible = !Loops::new(&cfg, &dominators).has_irreducible;
    let mut lessons = Lessons::default();
    for round in (0..MOST_WALKS).filter(|_| is_reducible) {
        lessons.begin_walk(round < PATIENT_WALKS);
        let (rewrite, mut fates) = Walk::new(graph, &mut facts, &mut lessons).run();
        // The first walk is the most hopeful, and so meets the joins that later ones allocate ahead of.
        let clashes = if may_split && round == 0 { std::mem::take(&mut fates.clashes) } else { Vec::new() };
        let plans = joins::plan(graph, cx, &mut facts, clashes);
        if !plans.is_empty() {
            joins::split(graph, plans);
            update_frequencies(graph);
            analyse(graph, cx, false);
            return true;
        }
        fates.reject_unprofitable(&mut lessons);
        if !lessons.has_learned() {
            fates.report(graph, cx);
            return fates.any_virtual() && rewrite.apply(graph);
        }
    }
    for allocation in allocations {
        cx.remark(graph, graph[allocation].position, Reason::TangledFlow, &[]);
    }
    false
}

fn makes_object(graph: &Graph, inst: Value) -> bool {
    graph.effects(inst).allocates() || matches!(graph[inst].op, Op::Box(_))
}
