//! Runs a loop's first iteration ahead of the loop, if the rest are simpler without it.
//!
//! ```text
//! before                                  after
//! for (i = 0; i < n; i++)                 if (0 < n) { A
//!   if (i == 0) A else B                    for (i = 1; i < n; i++) B }
//! ```
//!
//! It does so for a test of the counter that only the first iteration can pass, for a flag that the first iteration
//! sets for good, and for an invariant guard that `hoist` may not bet on: the copy then checks it for all the rest.
//! The copy has all the loop's exits and checks, so nothing is assumed. `split-range` peels the last iteration.

use cortado_ir::{Block, Graph, Op, Reason, TrapReason, Value};

use super::analysis::{Body, Counted, Refusal, Verdict};
use super::edit::{Changes, Gate, decide, transform_innermost};
use crate::context::Context;

const LARGEST_LOOP: u32 = 80;
const LEAST_TRIPS: f32 = 4.0;

struct Plan {
    reason: Reason,
    /// The tests whose outcomes are known from the second iteration on.
    decided: Vec<(Block, Value, bool)>,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    transform_innermost(graph, cx, plan, apply)
}

fn plan(graph: &Graph, cx: &Context<'_>, body: &Body<'_>) -> Verdict<Plan> {
    let branches = || body.insts(graph).filter(|&(_, inst)| graph[inst].op == Op::Branch);
    let mut decided = Vec::new();
    if let Ok(counted) = Counted::of(graph, body) {
        let later = |(block, inst)| Some((block, inst, counted.outcome(graph, body, block, inst, 1)?));
        let is_special = |&(block, inst): &(Block, Value)| counted.outcome(graph, body, block, inst, 0).is_none();
        decided.extend(branches().filter(is_special).filter_map(later));
    }
    let is_invariant_guard = |(block, inst): (Block, Value)| {
        matches!(graph[inst].op, Op::Guard { .. }) && body.is_invariant(graph[inst].args[0]) && body.always_runs(block)
    };
    let reason = if !decided.is_empty() || branches().any(|(_, branch)| tests_flag(graph, body, branch)) {
        Reason::PeeledFirst
    } else if body.state_for_bet(graph, cx, TrapReason::HoistedCheck).is_err()
        && body.insts(graph).any(is_invariant_guard)
    {
        Reason::PeeledChecks
    } else {
        return Err(Refusal::NothingToDo);
    };
    body.worth_copying(graph, LARGEST_LOOP, LEAST_TRIPS)?;
    Ok(Plan { reason, decided })
}

/// Whether the branch tests only variables that keep one value from the second iteration on.
fn tests_flag(graph: &Graph, body: &Body<'_>, branch: Value) -> bool {
    let next = body.next_values(graph);
    let settles = |value| body.index_of(value).is_some_and(|index| body.is_invariant(next[index]));
    let tested = graph[branch].args[0];
    let operands = if matches!(graph[tested].op, Op::Compare(_)) { &graph[tested].args[..] } else { &[tested][..] };
    operands.iter().any(|&value| settles(value))
        && operands.iter().all(|&value| settles(value) || body.is_invariant(value))
}

fn apply(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, plan: Plan) {
    let mut gate = Gate::open(graph, cx, body);
    gate.copy_iteration(&Changes::default());
    gate.close();
    for (block, test, outcome) in plan.decided {
        decide(graph, block, test, outcome);
    }
    cx.remark(graph, body.position, plan.reason, &[]);
}
