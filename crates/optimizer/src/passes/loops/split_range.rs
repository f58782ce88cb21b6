//! Runs the iterations on either side of a special case in a loop that does not test for it.
//!
//! ```text
//! before                                  after
//! for (; i < n; i++)                      for (;; i++) {
//!   if (i == k) A else B                    for (end = i <= k ? min(k, n) : n; i < end; i++) B
//!                                           if (i >= n) break;
//!                                           if (i == k) A else B }
//! ```
//!
//! A front loop goes *inside* the original's header, so the original runs only the iterations that the front loop cannot,
//! wherever they are: first, last or in between. The same removes range checks that `range-checks` may not bet on,
//! with the exception thrown by the original in its own iteration. A test like `i < k` gets a front loop for each side.

use cortado_ir::{Block, Condition, Graph, Op, Reason, Value};

use super::analysis::{Body, Comparison, Counted, Refusal, Verdict};
use super::edit::{Changes, Gate, Stretch, leave_remainder, transform_innermost};
use crate::context::Context;

const LARGEST_LOOP: u32 = 60;
const LEAST_TRIPS: f32 = 12.0;
/// A side of a branch that fewer iterations take is left to the original loop.
const LEAST_SHARE: f32 = 0.1;

struct Plan {
    counted: Counted,
    /// Each with the share of the iterations that it should get.
    stretches: Vec<(Stretch, f32)>,
    remarks: Vec<(Value, Reason)>,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    transform_innermost(graph, cx, plan, apply)
}

fn plan(graph: &Graph, _: &Context<'_>, body: &Body<'_>) -> Verdict<Plan> {
    let counted = Counted::of(graph, body).map_err(|_| Refusal::NothingToDo)?;
    let mut stretches = vec![(Stretch::of_all_tests(graph, body, &counted), 1.0)];
    let mut remarks = Vec::new();
    for (block, inst) in body.insts(graph).filter(|&(_, inst)| inst != counted.test) {
        if stretches[0].0.outcomes.contains_key(&inst) {
            remarks.extend(matches!(graph[inst].op, Op::Guard { .. }).then_some((inst, Reason::SplitAtCheck)));
        } else if graph[inst].op == Op::Branch && body.share(graph, block) >= LEAST_SHARE {
            remarks.extend(split_at(graph, body, &counted, block, &mut stretches).map(|reason| (inst, reason)));
        }
    }
    if remarks.is_empty() {
        return Err(Refusal::NothingToDo);
    }
    body.worth_copying(graph, LARGEST_LOOP, LEAST_TRIPS)?;
    Ok(Plan { counted, stretches, remarks })
}

/// Narrows the stretches to the usual side of the block's branch or, once in a loop, makes one for each side.
fn split_at(
    graph: &Graph,
    body: &Body<'_>,
    counted: &Counted,
    block: Block,
    stretches: &mut Vec<(Stretch, f32)>,
) -> Option<Reason> {
    let (branch, chance) = (graph.terminator(block), graph[block].edges[0].probability);
    let comparison = Comparison::of(graph, body, branch, true)?;
    let usual = match comparison.condition {
        Condition::Eq | Condition::Ne => comparison.condition == Condition::Ne,
        _ if !(LEAST_SHARE..1.0 - LEAST_SHARE).contains(&chance) => chance > 0.5,
        // The unsigned side that fails would need a slack below zero.
        condition if condition.is_unsigned() || stretches.len() > 1 => return None,
        _ => {
            let mut sides = [(stretches[0].0.clone(), chance), (stretches[0].0.clone(), 1.0 - chance)];
            if !(sides[0].0.narrow(graph, body, branch, true) && sides[1].0.narrow(graph, body, branch, false)) {
                return None;
            }
            if body.stride(&comparison.low) < body.stride(&comparison.high) {
                sides.reverse();
            }
            *stretches = sides.into();
            return Some(Reason::SplitInTwo);
        }
    };
    if !stretches.iter_mut().all(|(stretch, _)| stretch.narrow(graph, body, branch, usual)) {
        return None;
    }
    let is_last =
        counted.at_last(graph, body, &(comparison.high - &comparison.low)).and_then(|left| left.as_constant());
    Some(if is_last == Some(0) { Reason::PeeledLast } else { Reason::SplitAroundCase })
}

fn apply(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, plan: Plan) {
    let mut gate = Gate::open(graph, cx, body);
    gate.within_header(|gate| {
        for (stretch, share) in &plan.stretches {
            let changes = Changes { outcomes: stretch.outcomes.clone(), keeps_polls: true, ..Changes::default() };
            gate.front_loop(stretch, 1, body.trips * share, |gate| gate.copy_iteration(&changes));
        }
    });
    gate.close();
    leave_remainder(graph, body, plan.counted.test, 0.5);
    for (test, reason) in plan.remarks {
        cx.remark(graph, graph[test].position, reason, &[]);
    }
}
