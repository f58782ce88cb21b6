//! Makes two loops of one that branches on something it never changes.
//!
//! ```text
//! before                                  after
//! loop { if (add) A else B }              if (add) loop { A } else loop { B }
//! ```
//!
//! The condition is computed outside the loop, so testing it early has no effect and gives the same answer. Each turn of
//! the pass takes one condition, the most frequent, out of each loop, with every branch on it.

use cortado_ir::{Block, Edge, Graph, Op, Reason, Value};

use super::analysis::{Body, Refusal, Verdict};
use super::edit::{Changes, Gate, decide, transform_innermost};
use crate::context::Context;

const LARGEST_LOOP: u32 = 80;
const LEAST_TRIPS: f32 = 4.0;
/// A branch that few iterations reach is not worth a second loop.
const LEAST_SHARE: f32 = 0.2;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    transform_innermost(graph, cx, plan, apply)
}

/// The branches on one invariant condition, the most frequent first.
fn plan(graph: &Graph, _: &Context<'_>, body: &Body<'_>) -> Verdict<Vec<(Block, Value)>> {
    let is_invariant =
        |&(_, inst): &(Block, Value)| graph[inst].op == Op::Branch && body.is_invariant(graph[inst].args[0]);
    let mut branches: Vec<_> = body.insts(graph).filter(is_invariant).collect();
    branches.sort_by(|a, b| graph[b.0].frequency.total_cmp(&graph[a.0].frequency));
    let &(_, first) =
        branches.first().filter(|first| body.share(graph, first.0) >= LEAST_SHARE).ok_or(Refusal::NothingToDo)?;
    body.worth_copying(graph, LARGEST_LOOP, LEAST_TRIPS)?;
    branches.retain(|&(_, branch)| graph[branch].args == graph[first].args);
    Ok(branches)
}

fn apply(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, branches: Vec<(Block, Value)>) {
    let (block, first) = branches[0];
    let (condition, chance_of_false) = (graph[first].args[0], graph[block].edges[1].probability);
    cx.remark(graph, graph[first].position, Reason::Unswitched, &[]);

    let mut gate = Gate::open(graph, cx, body);
    gate.leave_if(condition, false, Edge::new(body.header, &gate.values, chance_of_false));
    let header = gate.start_loop();
    gate.emit.graph[header].state = gate.state();
    let outcomes = branches.iter().map(|&(_, branch)| (branch, true)).collect();
    gate.copy_iteration(&Changes { outcomes, keeps_polls: true, ..Changes::default() });
    gate.jump(header);
    for (block, branch) in branches {
        decide(graph, block, branch, false);
    }
}
