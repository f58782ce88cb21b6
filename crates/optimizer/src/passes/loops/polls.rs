//! Drops the poll from a loop that is known to be short.
//!
//! ```text
//! before                                  after
//! b1(i): poll                             b1(i):
//!   v1 = load_element a, i                  v1 = load_element a, i
//! ```
//!
//! A poll lets the VM switch threads, so a loop may go without one only if it ends soon. That is so if its count has a
//! small bound, or if it steps through an array: it then takes time in proportion to memory that was allocated, as
//! `System.arraycopy` does. A step that is not a constant gets a guard ahead of the loop, that it is not zero. Outer loops
//! keep their polls, and so does any loop that synchronises or calls, because it may be waiting for another thread.

use cortado_ir::{Condition, Graph, Op, Reason, TrapReason, Value};

use super::analysis::{Body, Counted, Linear, Nest};
use super::edit::Gate;
use crate::context::Context;

/// The most instructions that a loop with a bounded count may run between polls.
const MOST_WORK: i64 = 1 << 20;
/// The most that one iteration over an array may take. A larger one would not notice its poll anyway.
const LARGEST_STEP: u32 = 100;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let Some(nest) = Nest::new(graph) else { return false };
    let mut changed = false;
    for id in nest.loops.inner_first().filter(|&id| nest.loops[id].is_innermost) {
        let body = Body::new(graph, &nest, id);
        if !body.is_innermost(graph) || !body.insts(graph).any(|(_, inst)| graph[inst].op == Op::Poll) {
            continue;
        }
        let judgement = judge(graph, cx, &body);
        let (reason, step) = judgement.unwrap_or_else(|reason| (reason, None));
        cx.remark(graph, body.position, reason, &[]);
        if let Some(step) = step {
            let mut gate = Gate::open(graph, cx, &body);
            let moves = gate.emit.compare_with(Condition::Ne, step, 0);
            gate.bet_on(&[moves]);
            gate.close();
        }
        if judgement.is_ok() {
            body.drop_polls(graph);
            changed = true;
        }
    }
    changed
}

/// Why the loop is short, with the step that must not be zero for that to be so, if there is one.
fn judge(graph: &Graph, cx: &Context<'_>, body: &Body<'_>) -> Result<(Reason, Option<Value>), Reason> {
    if body.insts(graph).any(|(_, inst)| graph.effects(inst).orders_memory()) {
        return Err(Reason::MayWait);
    }
    let size = body.size(graph);
    let counted = Counted::of(graph, body).ok().filter(|counted| counted.provisos.is_empty());
    let most_trips = counted.as_ref().and_then(|counted| counted.most_trips(graph));
    if most_trips.is_some_and(|trips| trips.saturating_mul(size.into()) <= MOST_WORK) {
        return Ok((Reason::BoundedCount, None));
    }
    if size > LARGEST_STEP {
        return Err(Reason::MayRunLong);
    }
    let moves = |index| body.progression(graph, index).is_some_and(|index| body.stride(&index) != 0);
    if counted.is_some_and(|counted| is_within_length(graph, &counted.gap)) || indices(graph, body).any(moves) {
        return Ok((Reason::WalksArray, None));
    }
    let step = indices(graph, body).find_map(|index| body.invariant_step(graph, index));
    let step = step.filter(|_| body.state_for_bet(graph, cx, TrapReason::LoopLimit).is_ok());
    step.map(|(_, step)| (Reason::WalksArray, Some(step))).ok_or(Reason::MayRunLong)
}

/// Whether the count is the length of an array, give or take a little.
fn is_within_length(graph: &Graph, count: &Linear) -> bool {
    let length = count.terms.iter().find(|term| graph[term.0].op == Op::Length);
    length.is_some_and(|length| (count.clone() - &Linear::term(length.0)).range(graph).1 <= LARGEST_STEP.into())
}

/// The indices that every iteration uses. One that moves steadily cannot repeat without first leaving its array.
fn indices<'a>(graph: &'a Graph, body: &'a Body<'_>) -> impl Iterator<Item = Value> + 'a {
    body.insts(graph).filter_map(|(block, inst)| match (graph[inst].op, &graph[inst].args[..]) {
        (Op::LoadElement(_) | Op::StoreElement { .. }, &[_, index, ..]) if body.always_runs(block) => Some(index),
        _ => None,
    })
}
