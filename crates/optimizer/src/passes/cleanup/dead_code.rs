//! Drops instructions and block parameters that nothing needs.
//!
//! ```text
//! before                        after
//!   v2: int = mul v1, v1          return v1
//!   return v1
//! ```
//!
//! Marking starts from the instructions whose effects are required, so a variable that only feeds itself round a loop
//! goes too. A value in a frame state is needed, because the interpreter may read it. An unused array stays if it may
//! be large, because a program can count on the `OutOfMemoryError`.

use cortado_ir::{Block, Cfg, Graph, Op, Reason, State, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::parameters::retain_parameters;
use crate::context::Context;

const LONGEST_DROPPED_ARRAY: i64 = 4096;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    let live = mark(graph, &cfg);
    let mut changed = false;
    for &block in &cfg.order {
        let mut insts = std::mem::take(&mut graph[block].insts);
        for dead in insts.extract_if(.., |inst| !live.contains(*inst)) {
            changed = true;
            if graph.effects(dead).allocates() {
                cx.remark(graph, graph[dead].position, Reason::UnusedAllocation, &[]);
            }
        }
        graph[block].insts = insts;
        if block != graph.entry {
            changed |= retain_parameters(graph, &cfg, block, |_, param| live.contains(param));
        }
    }
    changed
}

fn mark(graph: &Graph, cfg: &Cfg) -> EntitySet<Value> {
    let mut marker = Marker { graph, live: EntitySet::new(), states: EntitySet::new(), pending: Vec::new() };
    let mut parameters = SecondaryMap::<Value, Option<(Block, u32)>>::new();
    for &block in &cfg.order {
        (0..).zip(&graph[block].params).for_each(|(index, &param)| parameters[param] = Some((block, index)));
        marker.state(graph[block].state);
        graph[block]
            .insts
            .iter()
            .filter(|&&inst| graph.effects(inst).is_required() || may_not_fit(graph, inst))
            .for_each(|&inst| marker.value(inst));
    }
    while let Some(value) = marker.pending.pop() {
        graph[value].inputs().for_each(|input| marker.value(input));
        marker.state(graph[value].state);
        if let Some((block, index)) = parameters[value] {
            cfg.predecessors(block).iter().for_each(|edge| marker.value(edge.edge(graph).args[index as usize]));
        }
    }
    marker.live
}

fn may_not_fit(graph: &Graph, inst: Value) -> bool {
    matches!(graph[inst].op, Op::NewArray(_) | Op::CopyOf(_))
        && graph.as_integer(graph[inst].args[1]).is_none_or(|length| length > LONGEST_DROPPED_ARRAY)
}

struct Marker<'a> {
    graph: &'a Graph,
    live: EntitySet<Value>,
    states: EntitySet<State>,
    pending: Vec<Value>,
}

impl Marker<'_> {
    fn value(&mut self, value: Value) {
        if self.live.insert(value) {
            self.pending.push(value);
        }
    }

    fn state(&mut self, mut state: Option<State>) {
        while let Some(unseen) = state.filter(|&state| self.states.insert(state)) {
            self.graph[unseen].values().for_each(|value| self.value(value));
            state = self.graph[unseen].caller;
        }
    }
}
