//! Tidies the control-flow graph.
//!
//! ```text
//! before                                     after
//! b1: jump -> b3(1)                          b1: jump -> b4
//! b2: jump -> b3(0)                          b2: jump -> b5
//! b3(v1: int): branch v1 -> b4, b5
//! ```
//!
//! It sends an edge past a block that does nothing, or whose branch the edge's arguments decide; joins a block to its
//! only predecessor; and removes parameters that always get the same value. A block is bypassed only towards code that
//! uses none of its values, so no new parameters are needed. Loop headers are never bypassed, which keeps loops reducible.

use cortado_ir::{Block, Cfg, Dominators, Edge, Graph, Op, Reason, State, Value};
use cranelift_entity::SecondaryMap;

use super::parameters;
use super::traps::{self, passed, truth_along};
use crate::context::Context;

/// How many blocks one edge may be sent past in one run.
const LONGEST_BYPASS: usize = 8;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let mut cfg = Cfg::new(graph);
    let mut changed = parameters::remove_redundant(graph, &cfg);
    if join_blocks(graph, &cfg) {
        changed = true;
        cfg = Cfg::new(graph);
    }
    graph.apply_replacements();
    let merges = cfg.order.iter().filter(|&&block| cfg.predecessors(block).len() > 1 && !cfg.is_header(block));
    if merges.filter(|&&block| traps::split_failing_edges(graph, &cfg, block)).count() > 0 {
        changed = true;
        cfg = Cfg::new(graph);
    }
    if bypass_blocks(graph, cx, &cfg) {
        changed = true;
        cfg = Cfg::new(graph);
        parameters::remove_redundant(graph, &cfg);
        join_blocks(graph, &cfg);
        cfg = Cfg::new(graph);
    }
    parameters::sharpen_types(graph, &cfg) || changed
}

fn join_blocks(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in &cfg.order {
        if !cfg.is_header(block) {
            graph[block].state = None;
        }
        while let [Edge { target, .. }] = graph[block].edges[..]
            && cfg.predecessors(target).len() == 1
        {
            let absorbed = std::mem::take(&mut graph[target]);
            graph[block].insts.pop();
            graph[block].insts.extend(absorbed.insts);
            graph[block].edges = absorbed.edges;
            changed = true;
        }
    }
    changed
}

fn bypass_blocks(graph: &mut Graph, cx: &Context<'_>, cfg: &Cfg) -> bool {
    let bypassable = bypassable_blocks(graph, cfg);
    let mut changed = false;
    for &block in cfg.order.iter().rev() {
        let terminator = graph[graph.terminator(block)].op;
        if matches!(terminator, Op::Invoke(_)) {
            continue;
        }
        for index in 0..graph[block].edges.len() {
            for _ in 0..LONGEST_BYPASS {
                let edge = &graph[block].edges[index];
                let Some(onward) = follow(graph, edge, bypassable[edge.target]) else {
                    break;
                };
                let skipped = graph.terminator(edge.target);
                if graph[skipped].op == Op::Branch {
                    cx.remark(graph, graph[skipped].position, Reason::ThreadedJump, &[]);
                }
                graph[block].edges[index] = onward;
                changed = true;
            }
        }
        if let [first, rest @ ..] = &graph[block].edges[..]
            && terminator != Op::Jump
            && rest.iter().all(|edge| edge.target == first.target && edge.args == first.args)
        {
            graph.keep_only_edge(block, 0);
            changed = true;
        }
    }
    cfg.order.iter().fold(changed, |changed, &block| traps::guard_against_trap(graph, block) || changed)
}

/// For each block that holds just a jump, or a branch and its comparison, which edges lead to no use of its values.
fn bypassable_blocks(graph: &Graph, cfg: &Cfg) -> SecondaryMap<Block, [bool; 2]> {
    let mut bypassable = SecondaryMap::new();
    let mut owners = SecondaryMap::<Value, Option<Block>>::new();
    let mut has_values = false;
    for &block in cfg.order[1..].iter().filter(|&&block| !cfg.is_header(block)) {
        let is_small = match graph[block].insts[..] {
            [last] => matches!(graph[last].op, Op::Jump | Op::Branch),
            [test, last] => {
                let is_tested = graph[last].op == Op::Branch && graph[last].args[0] == test;
                is_tested && matches!(graph[test].op, Op::Compare(_)) && !graph[block].params.is_empty()
            }
            _ => false,
        };
        if is_small {
            bypassable[block] = [true; 2];
            has_values |= !graph[block].params.is_empty();
            graph[block].params.iter().chain(&graph[block].insts).for_each(|&value| owners[value] = Some(block));
        }
    }
    if !has_values {
        return bypassable;
    }
    let dominators = Dominators::new(cfg);
    let mut seen = SecondaryMap::<State, Option<Block>>::new();
    for &block in &dominators.preorder {
        let mut note_use = |value: Value| {
            if let Some(owner) = owners[value].filter(|&owner| owner != block) {
                let leads_here = |side| cfg.predecessors(side).len() == 1 && dominators.dominates(side, block);
                match graph.successors(owner).position(leads_here) {
                    Some(side) => bypassable[owner][side] = false,
                    None => bypassable[owner] = [false; 2],
                }
            }
        };
        let data = &graph[block];
        data.insts.iter().flat_map(|&inst| graph[inst].inputs()).for_each(&mut note_use);
        data.edges.iter().flat_map(|edge| edge.args.iter().copied()).for_each(&mut note_use);
        for state in data.insts.iter().filter_map(|&inst| graph[inst].state).chain(data.state) {
            let mut chain = Some(state);
            // A state that a dominator uses has been accounted for.
            while let Some(state) =
                chain.filter(|&state| !seen[state].is_some_and(|at| dominators.dominates(at, block)))
            {
                seen[state] = Some(block);
                graph[state].values().for_each(&mut note_use);
                chain = graph[state].caller;
            }
        }
    }
    bypassable
}

/// Where an edge into a block goes next, if its arguments decide that and the block may be bypassed on that side.
fn follow(graph: &Graph, edge: &Edge, bypassable: [bool; 2]) -> Option<Edge> {
    let data = &graph[edge.target];
    let side = match data.insts[..] {
        _ if bypassable == [false; 2] => return None,
        [jump] if graph[jump].op == Op::Jump => 0,
        [.., branch] if graph[branch].op == Op::Branch => {
            usize::from(!truth_along(graph, edge, graph[branch].args[0])?)
        }
        _ => return None,
    };
    let onward = &data.edges[side];
    if !bypassable[side] || onward.args.contains(&data.insts[0]) {
        return None;
    }
    let args = onward.args.iter().map(|&value| passed(graph, edge, value)).collect();
    Some(Edge { target: onward.target, args, probability: edge.probability })
}
