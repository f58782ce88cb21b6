//! Replaces a short loop with a constant count by that many copies of its body.
//!
//! ```text
//! before                                  after
//! for (i = 0; i < 3; i++) s += a[i]       s += a[0]; s += a[1]; s += a[2]
//! ```
//!
//! The copies keep every check and early exit, and the original stays to run the test that fails. The indices become
//! constants, which is what lets escape analysis keep a small array in registers.

use cortado_ir::{Detail, Graph, Reason};

use super::analysis::{Body, Counted, Refusal, Verdict};
use super::edit::{Changes, Gate, decide, transform_innermost};
use crate::context::Context;

const MOST_TRIPS: i64 = 16;
/// The most that all the copies together may take.
const LARGEST_RESULT: u32 = 240;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    transform_innermost(graph, cx, plan, apply)
}

fn plan(graph: &Graph, _: &Context<'_>, body: &Body<'_>) -> Verdict<(Counted, i64)> {
    let is_fixed = |counted: &Counted| counted.gap.as_constant().is_some();
    let counted = Counted::of(graph, body).ok().filter(is_fixed).ok_or(Refusal::NothingToDo)?;
    let trips = counted.most_trips(graph).ok_or(Refusal::NothingToDo)?;
    if trips > MOST_TRIPS {
        return Err(Refusal::Naming(Reason::ManyIterations, Detail::Number(trips)));
    }
    if trips > 0 {
        body.worth_copying(graph, LARGEST_RESULT / trips as u32, 0.0)?;
    }
    Ok((counted, trips))
}

fn apply(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, (counted, trips): (Counted, i64)) {
    let changes = Changes { outcomes: [(counted.test, counted.stay)].into_iter().collect(), ..Changes::default() };
    let mut gate = Gate::open(graph, cx, body);
    (0..trips).for_each(|_| gate.copy_iteration(&changes));
    gate.close();
    decide(graph, counted.block, counted.test, !counted.stay);
    body.drop_polls(graph);
    cx.remark(graph, body.position, Reason::UnrolledFully, &[Detail::Number(trips)]);
}
