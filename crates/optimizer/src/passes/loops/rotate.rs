//! Moves a loop's test from its top to its bottom, so that an iteration takes one branch and no jump.
//!
//! ```text
//! before                                  after
//!   jump -> b1(0)                           branch (lt 0, n) -> b2(0), b3
//! b1(i): branch (lt i, n) -> b2, b3       b2(i): ...
//! b2: ...                                   branch (lt i + 1, n) -> b2(i + 1), b3
//!   jump -> b1(i + 1)
//! ```
//!
//! The header is copied ahead of the loop, and the original is then reached only from the latch. Every path runs the
//! same instructions as before, less one poll. The new header has no frame state, so this is the last loop pass.

use cortado_ir::{Detail, Graph, Op, Reason};

use super::analysis::{Body, Nest, Refusal, Verdict};
use super::edit::{Changes, Gate, close_regions};
use crate::context::Context;

const LARGEST_TEST: u32 = 10;
/// A jump is nothing beside a loop of this size, but the copy of the test and its frame states still take time to compile.
const LARGEST_LOOP: u32 = 200;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let Some(nest) = Nest::new(graph) else { return false };
    let mut chosen = Vec::new();
    for id in nest.loops.inner_first().rev() {
        let body = Body::new(graph, &nest, id);
        match judge(graph, &body) {
            Ok(()) => chosen.push(id),
            Err(refusal) => refusal.report(graph, cx, body.position),
        }
    }
    let bodies: Vec<Body<'_>> = chosen.iter().map(|&id| Body::new(graph, &nest, id)).collect();
    let headers: Vec<_> = bodies.iter().map(|body| &body.blocks[..1]).collect();
    close_regions(graph, &nest.cfg, &nest.dominators, &nest.placement, &headers);
    for body in &bodies {
        Gate::open(graph, cx, body).copy_blocks(&[body.header], &Changes::default());
        graph[body.header].state = None;
        cx.remark(graph, body.position, Reason::Rotated, &[]);
    }
    !bodies.is_empty()
}

fn judge(graph: &Graph, body: &Body<'_>) -> Verdict<()> {
    let ends_in_jump = graph[graph.terminator(body.nest.latch(body.id).block)].op == Op::Jump;
    if !ends_in_jump || body.staying_outcome(graph, body.header, graph.terminator(body.header)).is_none() {
        return Err(Refusal::NothingToDo);
    }
    if Body::block_size(graph, body.header) > LARGEST_TEST {
        return Err(Refusal::Naming(Reason::LargeTest, Detail::Number(LARGEST_TEST.into())));
    }
    body.worth_copying(graph, LARGEST_LOOP, 1.5)
}
