//! Copies one iteration of a loop.

use cortado_ir::{Block, Edge, Graph, Op, State, Value};
use rustc_hash::FxHashMap;

use super::gate::Gate;

/// How a copy differs from the original.
#[derive(Clone, Default)]
pub struct Changes {
    /// Branches and guards whose condition is known. A guard that is known to fail is left as it is.
    pub outcomes: FxHashMap<Value, bool>,
    /// Instructions that are not copied, and the values to use for them.
    pub values: FxHashMap<Value, Value>,
    pub keeps_polls: bool,
}

/// Replaces a branch by a jump, or a guard that passes by an anchor.
pub fn decide(graph: &mut Graph, block: Block, test: Value, outcome: bool) {
    match graph[test].op {
        Op::Branch => graph.keep_only_edge(block, usize::from(!outcome)),
        Op::Guard { expect, .. } if expect == outcome => graph.demote_to_anchor(test),
        _ => {}
    }
}

impl Gate<'_, '_> {
    /// Adds a copy of one iteration, and goes on from where it would repeat. Its exits lead where the loop's do.
    pub fn copy_iteration(&mut self, changes: &Changes) {
        self.copy_blocks(self.body.blocks, changes);
    }

    /// Copies some of the loop's blocks, the header first. They must have been closed.
    pub fn copy_blocks(&mut self, blocks: &[Block], changes: &Changes) {
        let (body, graph) = (self.body, &mut *self.emit.graph);
        let mut values = changes.values.clone();
        values.extend(graph[body.header].params.iter().copied().zip(self.values.iter().copied()));
        let mut copies: FxHashMap<Block, Option<Block>> = blocks.iter().map(|&block| (block, None)).collect();
        copies.insert(body.header, Some(self.emit.block));
        let mut states = FxHashMap::default();
        // If the outcomes cut every path to the latch, this block stays unreachable, and all that follows it.
        self.emit.block = graph.add_block(graph[self.emit.block].frequency);

        for &block in blocks {
            let Some(copy) = copies[&block] else { continue };
            for index in (0..graph[block].params.len()).filter(|_| block != body.header) {
                let param = graph[block].params[index];
                values.insert(param, graph.add_param(copy, graph[param].ty, graph[param].position));
            }
            for index in 0..graph[block].insts.len() {
                let inst = graph[block].insts[index];
                if values.contains_key(&inst) || (graph[inst].op == Op::Poll && !changes.keeps_polls) {
                    continue;
                }
                let new = graph.append(copy, graph[inst].clone());
                if graph[inst].op.is_terminator() {
                    graph[copy].edges = graph[block].edges.clone();
                }
                if let Some(&outcome) = changes.outcomes.get(&inst) {
                    decide(graph, copy, new, outcome);
                }
                map_uses(graph, new, &mut states, &mut |_, value| *values.get(&value).unwrap_or(&value));
                values.insert(inst, new);
            }
            let mut edges = std::mem::take(&mut graph[copy].edges);
            for Edge { target, args, .. } in &mut edges {
                args.iter_mut().for_each(|arg| *arg = *values.get(arg).unwrap_or(arg));
                if *target == body.header {
                    (self.values, *target) = (std::mem::take(args), self.emit.block);
                } else if let Some(known) = copies.get_mut(target) {
                    *target = *known.get_or_insert_with(|| graph.add_block(graph[*target].frequency));
                }
            }
            graph[copy].edges = edges;
        }
    }
}

/// Like [`Graph::map_uses`], but the map may add to the graph, and users of one state still share it afterwards.
pub fn map_uses(
    graph: &mut Graph,
    inst: Value,
    mapped: &mut FxHashMap<State, State>,
    map: &mut impl FnMut(&mut Graph, Value) -> Value,
) {
    for index in 0..graph[inst].args.len() {
        graph[inst].args[index] = map(graph, graph[inst].args[index]);
    }
    graph[inst].dependency = graph[inst].dependency.map(|dependency| map(graph, dependency));
    graph[inst].state = graph[inst].state.map(|state| map_state(graph, state, mapped, map));
}

pub(super) fn map_state(
    graph: &mut Graph,
    state: State,
    mapped: &mut FxHashMap<State, State>,
    map: &mut impl FnMut(&mut Graph, Value) -> Value,
) -> State {
    if let Some(&known) = mapped.get(&state) {
        return known;
    }
    let mut frame = graph[state].clone();
    frame.caller = frame.caller.map(|caller| map_state(graph, caller, mapped, map));
    frame.values_mut().for_each(|value| *value = map(graph, *value));
    let new = if frame == graph[state] { state } else { graph.states.push(frame) };
    mapped.insert(state, new);
    new
}
