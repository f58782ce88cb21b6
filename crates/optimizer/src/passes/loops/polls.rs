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
//! `System.arraycopy` does. Outer loops keep their polls, and so does any loop that synchronises or calls, because it may
//! be waiting for another thread.

use cortado_ir::{Graph, Op, Reason};

use super::analysis::{Body, Counted, Linear, Nest};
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
        let reason = judge(graph, &body);
        cx.remark(graph, body.position, reason, &[]);
        if reason.applied() {
            body.blocks.iter().for_each(|&block| graph.retain_insts(block, |graph, inst| graph[inst].op != Op::Poll));
            changed = true;
        }
    }
    changed
}

fn judge(graph: &Graph, body: &Body<'_>) -> Reason {
    if body.insts(graph).any(|(_, inst)| graph.effects(inst).orders_memory()) {
        return Reason::MayWait;
    }
    let size = body.size(graph);
    let counted = Counted::of(graph, body).ok();
    let most_trips = counted.as_ref().and_then(|counted| counted.most_trips(graph));
    let ends_with_array = most_trips.is_some() && counted.is_some_and(|counted| is_within_length(graph, &counted.gap));
    if most_trips.is_some_and(|trips| trips.saturating_mul(size.into()) <= MOST_WORK) {
        Reason::BoundedCount
    } else if size <= LARGEST_STEP && (ends_with_array || walks_array(graph, body)) {
        Reason::WalksArray
    } else {
        Reason::MayRunLong
    }
}

/// Whether the count is the length of an array, give or take a little.
fn is_within_length(graph: &Graph, count: &Linear) -> bool {
    let length = count.terms.iter().find(|term| graph[term.0].op == Op::Length);
    length.is_some_and(|length| (count.clone() - &Linear::term(length.0)).range(graph).1 <= LARGEST_STEP.into())
}

/// Whether every iteration uses another element of one array.
fn walks_array(graph: &Graph, body: &Body<'_>) -> bool {
    body.insts(graph).any(|(block, inst)| match (graph[inst].op, &graph[inst].args[..]) {
        (Op::LoadElement(_) | Op::StoreElement { .. }, &[_, index, ..]) if body.always_runs(block) => {
            body.progression(graph, index).is_some_and(|index| body.stride(&index) != 0)
        }
        _ => false,
    })
}
