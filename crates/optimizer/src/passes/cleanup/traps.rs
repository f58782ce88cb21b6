//! Moves uncommon traps up to the branches that decide them.
//!
//! An inlined predicate ends in a merge of `true` and `false`, which the caller may then guard. The path that is sure to
//! fail becomes a trap, and the branch into that path becomes the guard, so the merge goes.

use cortado_ir::{Block, Cfg, Edge, Graph, Inst, Op, TrapReason, Type, Value};

use crate::evaluate;

/// The truth of a condition on entering a block along an edge, where it is a parameter or the block's first instruction.
pub fn truth_along(graph: &Graph, edge: &Edge, condition: Value) -> Option<bool> {
    match (graph[condition].op, &graph[condition].args[..]) {
        (Op::Compare(code), &[x, y]) => evaluate::decide(graph, code, passed(graph, edge, x), passed(graph, edge, y)),
        _ => graph.as_integer(passed(graph, edge, condition)).map(|constant| constant != 0),
    }
}

/// What a value is on entering a block along an edge.
pub fn passed(graph: &Graph, edge: &Edge, value: Value) -> Value {
    graph[edge.target].params.iter().position(|&param| param == value).map_or(value, |index| edge.args[index])
}

/// Sends each edge into `block` to a trap of its own, if it is sure to fail the guard that the block starts with.
pub fn split_failing_edges(graph: &mut Graph, cfg: &Cfg, block: Block) -> bool {
    let (guard, test) = match graph[block].insts[..] {
        [test, guard, ..] if matches!(graph[test].op, Op::Compare(_)) => (guard, Some(test)),
        _ => (graph[block].insts[0], None),
    };
    let Inst { op: Op::Guard { expect, reason }, state: Some(state), position, .. } = graph[guard] else {
        return false;
    };
    let mut changed = false;
    for incoming in cfg.predecessors(block) {
        let edge = incoming.edge(graph).clone();
        if truth_along(graph, &edge, graph[guard].args[0]) != Some(!expect)
            || graph.state_values(state).any(|value| Some(value) == test)
        {
            continue;
        }
        let params = graph[block].params.clone();
        let mut substitute = |value| params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at]);
        let (state, trap) = (graph.map_state(state, &mut substitute), graph.add_block(0.0));
        graph.terminate(trap, Inst::new(Op::Trap(reason), &[], Type::VOID, position).with_state(state), []);
        *incoming.edge_mut(graph) = Edge::new(trap, &[], edge.probability);
        changed = true;
    }
    changed
}

/// Makes a guard of a block's branch, if one side is nothing but the trap for a path never taken.
pub fn guard_against_trap(graph: &mut Graph, block: Block) -> bool {
    const REASON: TrapReason = TrapReason::UntakenBranch;
    let branch = graph.terminator(block);
    let trap_at = |edge: &Edge| Some(graph[edge.target].insts[0]).filter(|_| edge.args.is_empty());
    let mut sides = graph[block].edges.iter().map(trap_at).enumerate().filter(|_| graph[branch].op == Op::Branch);
    let Some((side, Some(trap))) = sides.find(|(_, trap)| trap.is_some_and(|trap| graph[trap].op == Op::Trap(REASON)))
    else {
        return false;
    };
    let op = Op::Guard { expect: side == 1, reason: REASON };
    let guard = Inst::new(op, &graph[branch].args, Type::VOID, graph[branch].position).with_state(graph[trap].state);
    graph.insert_before_terminator(block, guard);
    graph.keep_only_edge(block, 1 - side);
    true
}
