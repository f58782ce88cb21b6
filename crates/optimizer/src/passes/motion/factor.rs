//! Does once, ahead of a branch, what both of its sides begin by doing.
//!
//! ```text
//! before                                  after
//!     branch c -> b1, b2                      v1 = load_field Shape.size p
//! b1: v1 = load_field Shape.size p            branch c -> b3(v1), b2
//!     jump -> b3(v1)                      b2: v3 = neg v1
//! b2: v2 = load_field Shape.size p            jump -> b3(v3)
//!     v3 = neg v2
//!     jump -> b3(v3)
//! ```
//!
//! Overriding methods that are inlined side by side often read the same field. A side that is left empty needs no jump.
//! An instruction moves only if its operands and its dependency are already available, and a load only if its side has
//! not yet written what it reads.

use cortado_ir::{Block, Cfg, Detail, Graph, Op, Reason, Value};
use smallvec::SmallVec;

use crate::context::Context;

/// How far into each side the search goes.
const WINDOW: usize = 8;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    let is_private = |graph: &Graph, side: Block| cfg.predecessors(side).len() == 1 && graph[side].params.is_empty();
    let mut changed = false;
    // Later branches first, so that an instruction can climb a whole ladder of them.
    for &block in cfg.order.iter().rev() {
        let (Op::Branch, [first, second]) = (graph[graph.terminator(block)].op, &graph[block].edges[..]) else {
            continue;
        };
        let sides = [first.target, second.target];
        if !sides.iter().all(|&side| is_private(graph, side)) {
            continue;
        }
        for _ in 0..WINDOW {
            let Some([first, second]) = common(graph, sides) else { break };
            let (kept, dropped) = (graph[sides[0]].insts.remove(first), graph[sides[1]].insts.remove(second));
            graph.replace(dropped, kept);
            let insts = &mut graph[block].insts;
            insts.insert(insts.len() - 1, kept);
            cx.remark(graph, graph[kept].position, Reason::Factored, &[Detail::Text(graph[kept].op.mnemonic())]);
            changed = true;
        }
    }
    changed
}

/// Where each side has an instruction that is equal to the other's, and could go first.
fn common(graph: &mut Graph, sides: [Block; 2]) -> Option<[usize; 2]> {
    let [firsts, seconds] = sides.map(|side| movable(graph, side));
    firsts.iter().find_map(|&(first, a)| {
        let (a, graph) = (&graph[a], &*graph);
        let is_equal = |b: Value| {
            (a.op, &a.args, a.dependency, a.ty) == (graph[b].op, &graph[b].args, graph[b].dependency, graph[b].ty)
        };
        seconds.iter().find(|&&(_, b)| is_equal(b)).map(|&(second, _)| [first, second])
    })
}

fn movable(graph: &mut Graph, side: Block) -> SmallVec<[(usize, Value); WINDOW]> {
    let mut found = SmallVec::new();
    for index in 0..graph[side].insts.len().min(WINDOW) {
        let inst = graph[side].insts[index];
        graph.resolve_inputs(inst);
        let (earlier, effects) = (&graph[side].insts[..index], graph.effects(inst));
        let waits_for = |&other: &Value| {
            graph[inst].inputs().any(|input| input == other) || graph.effects(other).writes.overlaps(effects.reads)
        };
        if effects.flags.is_empty() && !earlier.iter().any(waits_for) {
            found.push((index, inst));
        }
    }
    found
}
