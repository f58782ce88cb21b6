//! Drops a store that is overwritten on every path before anything can observe it.
//!
//! ```text
//! before                                 after
//!   store_field Cell.value v0, v1          v2 = add v1, v1
//!   v2 = add v1, v1                        store_field Cell.value v0, v2
//!   store_field Cell.value v0, v2
//! ```
//!
//! Loads are not the only observers. A guard resumes in the interpreter, a call or a throw runs code that we cannot see,
//! and at a safepoint or a synchronising action another thread may look. Any of them between the two stores keeps the
//! first. Volatile stores always stay. A dead store to a local needs no pass: in SSA form it is a value that nothing uses.

use cortado_ir::{Block, Cfg, Detail, Graph, Reason, Value};
use cranelift_entity::EntitySet;
use smallvec::{SmallVec, smallvec};

use super::location::{Aliases, Location, stored_value};
use crate::context::Context;

/// How many instructions are looked at for one store, which keeps the pass linear.
const BUDGET: usize = 200;

enum Future {
    Overwritten,
    /// It is overwritten, but only after this instruction has had the chance to see it.
    Observed(Value),
    Unknown,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    let aliases = Aliases::new(graph, &cfg.order);
    let mut dead = EntitySet::new();
    let mut changed = false;
    for &block in &cfg.order {
        for index in 0..graph[block].insts.len() {
            let store = graph[block].insts[index];
            let Some(location) = stored_value(graph, store).and_then(|_| Location::of(graph, store)) else { continue };
            let search = Search { graph, cfg: &cfg, aliases: &aliases, location, explains: cx.request.remarks };
            match search.future(block, index + 1) {
                Future::Overwritten => {
                    cx.remark(graph, graph[store].position, Reason::DeadStore, &[location.detail()]);
                    changed |= dead.insert(store);
                }
                Future::Observed(observer) => {
                    let details = [location.detail(), Detail::Position(graph[observer].position)];
                    cx.remark(graph, graph[store].position, Reason::ObservedStore, &details);
                }
                Future::Unknown => {}
            }
        }
        graph.retain_insts(block, |_, inst| !dead.contains(inst));
    }
    changed
}

struct Search<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    aliases: &'a Aliases,
    location: Location,
    /// Whether to go on past an observer, to learn if it is all that keeps the store.
    explains: bool,
}

impl Search<'_> {
    fn future(&self, block: Block, start: usize) -> Future {
        let graph = self.graph;
        let mut visited: SmallVec<[(Block, usize); 8]> = smallvec![(block, start)];
        let (mut next, mut budget, mut observer) = (0, BUDGET, None);
        'paths: while let Some(&(block, start)) = visited.get(next) {
            next += 1;
            for &inst in &graph[block].insts[start..] {
                if stored_value(graph, inst).is_some() && Location::of(graph, inst) == Some(self.location) {
                    continue 'paths;
                }
                if graph.effects(inst).may_trap() || self.aliases.may_read(graph, inst, self.location) {
                    observer.get_or_insert(inst);
                }
                budget = budget.saturating_sub(1);
                if budget == 0 || (observer.is_some() && !self.explains) {
                    return Future::Unknown;
                }
            }
            // Round a loop, the same values may name another word.
            let leaves = |target| self.cfg.is_retreating(block, target);
            if !(1..budget).contains(&graph[block].edges.len()) || graph.successors(block).any(leaves) {
                return Future::Unknown;
            }
            for target in graph.successors(block) {
                if !visited.contains(&(target, 0)) {
                    visited.push((target, 0));
                }
            }
        }
        observer.map_or(Future::Overwritten, Future::Observed)
    }
}
