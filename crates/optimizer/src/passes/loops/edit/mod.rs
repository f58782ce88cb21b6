//! Copying loops, and building code ahead of them.

mod closing;
mod copy;
mod front;
mod gate;

use cortado_ir::{Graph, Op, Reason};

pub use closing::close_regions;
pub use copy::{Changes, decide, map_uses};
pub use front::{Stretch, leave_remainder};
pub use gate::Gate;

use super::analysis::{Body, Nest, Refusal, Verdict};
use crate::context::Context;

/// Once a graph has this many values, no loop is copied.
const MOST_VALUES: usize = 40_000;

/// Runs a pass that copies innermost loops. `plan` decides, and `apply` is free to copy the loop's blocks.
pub fn transform_innermost<Plan>(
    graph: &mut Graph,
    cx: &mut Context<'_>,
    plan: impl Fn(&Graph, &Context<'_>, &Body<'_>) -> Verdict<Plan>,
    apply: impl Fn(&mut Graph, &mut Context<'_>, &Body<'_>, Plan),
) -> bool {
    let Some(nest) = Nest::new(graph) else { return false };
    let mut chosen = Vec::new();
    for id in nest.loops.inner_first().rev().filter(|&id| nest.loops[id].is_innermost) {
        let body = Body::new(graph, &nest, id);
        if body.is_innermost(graph) && !graph[body.header].is_settled {
            match plan(graph, cx, &body).and_then(|_| can_copy(graph, &body)) {
                Ok(()) => chosen.push(id),
                Err(refusal) => refusal.report(graph, cx, body.position),
            }
        }
    }
    let regions: Vec<_> = chosen.iter().map(|&id| &nest.loops[id].blocks[..]).collect();
    close_regions(graph, &nest.cfg, &nest.dominators, &nest.placement, &regions);
    for &id in &chosen {
        // Closing has renamed what one loop takes from another, so the first plan is stale.
        let body = Body::new(graph, &nest, id);
        match plan(graph, cx, &body) {
            Ok(plan) => apply(graph, cx, &body, plan),
            Err(refusal) => refusal.report(graph, cx, body.position),
        }
    }
    !chosen.is_empty()
}

fn can_copy(graph: &Graph, body: &Body<'_>) -> Verdict<()> {
    // The target of an invoke's edge cannot be shared with a copy.
    let mut exits = body.nest.loops.exits(graph, body.id);
    if exits.any(|exit| matches!(graph[graph.terminator(exit.block)].op, Op::Invoke(_))) {
        return Err(Refusal::Because(Reason::LoopHasHandler));
    }
    if graph.values.len() > MOST_VALUES { Err(Refusal::Because(Reason::NoRoomForCopies)) } else { Ok(()) }
}
