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
//! only predecessor; and removes parameters that always get the same value. A block is bypassed only if nothing after it
//! uses its values, so no new parameters are needed. Loop headers are never bypassed, which keeps loops reducible.

use cortado_ir::{Block, Cfg, Edge, Graph, Op, State, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::parameters;
use crate::context::Context;
use crate::evaluate;

/// How many blocks one edge may be sent past in one run.
const LONGEST_BYPASS: usize = 8;

pub fn run(graph: &mut Graph, _: &mut Context<'_>) -> bool {
    let mut cfg = Cfg::new(graph);
    let mut changed = parameters::remove_redundant(graph, &cfg);
    if join_blocks(graph, &cfg) {
        changed = true;
        cfg = Cfg::new(graph);
    }
    graph.apply_replacements();
    if bypass_blocks(graph, &cfg) {
        changed = true;
        cfg = Cfg::new(graph);
        parameters::remove_redundant(graph, &cfg);
        join_blocks(graph, &cfg);
        cfg = Cfg::new(graph);
    }
    parameters::sharpen_types(graph, &cfg) || changed
}

fn is_header(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|incoming| cfg.is_retreating(incoming.block, block))
}

fn join_blocks(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut changed = false;
    for &block in &cfg.order {
        if !is_header(cfg, block) {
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

fn bypass_blocks(graph: &mut Graph, cfg: &Cfg) -> bool {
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
                let Some(onward) = bypassable.contains(edge.target).then(|| follow(graph, edge)).flatten() else {
                    break;
                };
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
    changed
}

/// The blocks that hold a jump, or a branch and at most its comparison, and whose values only they use.
fn bypassable_blocks(graph: &Graph, cfg: &Cfg) -> EntitySet<Block> {
    let mut bypassable = EntitySet::new();
    let mut owners = SecondaryMap::<Value, Option<Block>>::new();
    let mut has_values = false;
    for &block in cfg.order[1..].iter().filter(|&&block| !is_header(cfg, block)) {
        let is_small = match graph[block].insts[..] {
            [last] => matches!(graph[last].op, Op::Jump | Op::Branch),
            [test, last] => {
                let is_tested = graph[last].op == Op::Branch && graph[last].args[0] == test;
                is_tested && matches!(graph[test].op, Op::Compare(_)) && !graph[block].params.is_empty()
            }
            _ => false,
        };
        if is_small {
            bypassable.insert(block);
            has_values |= !graph[block].params.is_empty();
            graph[block].params.iter().chain(&graph[block].insts).for_each(|&value| owners[value] = Some(block));
        }
    }
    let mut seen = EntitySet::<State>::new();
    for &block in cfg.order.iter().filter(|_| has_values) {
        let mut note_use = |value: Value| {
            if let Some(owner) = owners[value].filter(|&owner| owner != block) {
                bypassable.remove(owner);
            }
        };
        let data = &graph[block];
        data.insts.iter().flat_map(|&inst| graph[inst].inputs()).for_each(&mut note_use);
        data.edges.iter().flat_map(|edge| edge.args.iter().copied()).for_each(&mut note_use);
        for state in data.insts.iter().filter_map(|&inst| graph[inst].state).chain(data.state) {
            let chain = std::iter::successors(Some(state), |&state| graph[state].caller);
            chain
                .take_while(|&state| seen.insert(state))
                .flat_map(|state| graph[state].values())
                .for_each(&mut note_use);
        }
    }
    bypassable
}

/// Where an edge into a bypassable block goes next, if its arguments decide that.
fn follow(graph: &Graph, edge: &Edge) -> Option<Edge> {
    let data = &graph[edge.target];
    let substitute = |value| data.params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at]);
    let terminator = &graph[graph.terminator(edge.target)];
    let onward = match (terminator.op, &data.insts[..]) {
        (Op::Jump, [_]) => &data.edges[0],
        (Op::Branch, [_]) => &data.edges[usize::from(graph.as_integer(substitute(terminator.args[0]))? == 0)],
        (Op::Branch, &[test, _]) => {
            let (Op::Compare(condition), &[x, y]) = (graph[test].op, &graph[test].args[..]) else { return None };
            let holds = evaluate::decide(graph, condition, substitute(x), substitute(y))?;
            Some(&data.edges[usize::from(!holds)]).filter(|onward| !onward.args.contains(&test))?
        }
        _ => return None,
    };
    let args = onward.args.iter().map(|&value| substitute(value)).collect();
    Some(Edge { target: onward.target, args, probability: edge.probability })
}
