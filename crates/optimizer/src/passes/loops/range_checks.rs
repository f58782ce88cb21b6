//! Checks an index once for a whole counted loop, and not in every iteration.
//!
//! ```text
//! before                                  after
//!   jump -> b1(0)                           guard loop-limit (le n, length), resume at the loop's header
//! b1(i): branch (lt i, n) -> b2, b3         jump -> b1(0)
//! b2: guard bounds-check (ult i, length)  b1(i): branch (lt i, n) -> b2, b3
//!   v1 = load_element a, i                b2: v1 = load_element a, i
//! ```
//!
//! An index that moves steadily is in range throughout if it is in range at both ends, reckoned without wrapping. What
//! cannot be proven of the ends is checked ahead of the loop. If that check fails nothing has happened yet: the
//! interpreter runs the loop, and throws in the right iteration if at all. The next compilation leaves the loop's
//! checks to `split-range`. Any guard that compares such values is treated alike, and a branch if no check is needed.

use cortado_ir::{BinaryOp, Block, Condition, Graph, Op, Reason, TrapReason, Value};

use super::analysis::{Body, Comparison, Counted, INT_MAX, Linear, Nest, Refusal, Verdict};
use super::edit::{Gate, decide};
use crate::context::Context;

/// A loop that turns less often than this would spend more on the checks ahead of it than it saved.
const LEAST_TRIPS: f32 = 2.5;

/// A guard that the ends of the loop's range can answer for.
struct Check {
    guard: Value,
    slacks: [Linear; 3],
    follows_test: bool,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let Some(mut nest) = Nest::new(graph) else { return false };
    let mut decided = Vec::new();
    let mut changed = false;
    for id in nest.loops.inner_first() {
        changed |= treat_loop(graph, cx, &Body::new(graph, &nest, id), &mut decided);
        // The new guards may in turn be checked ahead of the enclosing loop.
        let preheader = nest.preheader(id);
        graph[preheader].insts.iter().for_each(|&inst| nest.placement.set(inst, preheader));
    }
    for &(block, test, outcome) in &decided {
        decide(graph, block, test, outcome);
    }
    changed || !decided.is_empty()
}

fn treat_loop(
    graph: &mut Graph,
    cx: &mut Context<'_>,
    body: &Body<'_>,
    decided: &mut Vec<(Block, Value, bool)>,
) -> bool {
    let counted = Counted::of(graph, body);
    let is_test = |&(_, inst): &(Block, Value)| matches!(graph[inst].op, Op::Branch | Op::Guard { .. });
    let mut checks = Vec::new();
    for (block, inst) in body.insts(graph).filter(is_test).collect::<Vec<_>>() {
        let position = graph[inst].position;
        if let Ok(counted) = &counted
            && let Some(outcome) = counted.outcome(graph, body, block, inst, 0)
            && !matches!(graph[inst].op, Op::Guard { expect, .. } if expect != outcome)
        {
            decided.push((block, inst, outcome));
            cx.remark(graph, position, Reason::ProvenByLoop, &[]);
            continue;
        }
        match counted
            .as_ref()
            .map_err(|&refusal| refusal)
            .and_then(|counted| plan(graph, cx, body, counted, block, inst))
        {
            Ok(check) => checks.push(check),
            Err(refusal) if matches!(graph[inst].op, Op::Guard { reason: TrapReason::BoundsCheck, .. }) => {
                refusal.report(graph, cx, position);
            }
            Err(_) => {}
        }
    }
    let (Ok(counted), false) = (&counted, checks.is_empty()) else { return false };
    check_ahead(Gate::open(graph, cx, body), counted, &checks);
    for check in checks {
        cx.remark(graph, graph[check.guard].position, Reason::CheckedAhead, &[]);
        graph.demote_to_anchor(check.guard);
    }
    true
}

fn plan(
    graph: &Graph,
    cx: &Context<'_>,
    body: &Body<'_>,
    counted: &Counted,
    block: Block,
    guard: Value,
) -> Verdict<Check> {
    let Op::Guard { expect, .. } = graph[guard].op else { return Err(Refusal::NothingToDo) };
    let slacks = Comparison::of(graph, body, guard, expect).and_then(|comparison| comparison.slacks());
    let slacks = slacks.or_else(|| masked_index_slacks(graph, body, guard));
    let slacks = slacks.ok_or(Refusal::Because(Reason::UnsteadyIndex))?;
    if !body.always_runs(block) {
        return Err(Refusal::Because(Reason::ConditionalCheck));
    }
    body.turns_at_least(LEAST_TRIPS)?;
    body.state_for_bet(graph, cx, TrapReason::LoopLimit)?;
    Ok(Check { guard, slacks, follows_test: counted.precedes(body, block) })
}

/// An index like `x & 63` goes anywhere up to its mask, so the bet is on an array that is longer than that.
fn masked_index_slacks(graph: &Graph, body: &Body<'_>, guard: Value) -> Option<[Linear; 3]> {
    let Op::Guard { expect: true, reason: TrapReason::BoundsCheck } = graph[guard].op else { return None };
    let test = &graph[graph[guard].args[0]];
    let (Op::Compare(Condition::ULt), &[index, length]) = (test.op, &test.args[..]) else { return None };
    let (Op::Binary(BinaryOp::And), &[_, mask]) = (graph[index].op, &graph[index].args[..]) else { return None };
    let mask = graph.as_integer(mask).filter(|mask| (0..INT_MAX).contains(mask))?;
    let length = body.progression(graph, length).filter(|length| body.stride(length) == 0)?;
    // Nor may the length wrap, if it is a sum.
    Some([length.clone() - (mask + 1), Linear::constant(INT_MAX) - &length, Linear::default()])
}

fn check_ahead(mut gate: Gate<'_, '_>, counted: &Counted, checks: &[Check]) {
    let body = gate.body;
    let mut required = counted.provisos.clone();
    let mut trips = None;
    for check in checks {
        for slack in &check.slacks {
            let (first, stride) = (gate.current(slack), body.stride(slack));
            if stride < 0 && !(check.follows_test && counted.keeps(gate.emit.graph, body, slack, 0)) {
                // A guard ahead of the test also runs in the iteration that fails it.
                let trips = trips.get_or_insert_with(|| gate.steps_across(&counted.gap, counted.rate));
                let last = trips.clone() - i64::from(check.follows_test);
                (last * stride + &first).keep_least(&mut required);
            }
            if stride >= 0 || !check.follows_test {
                first.keep_least(&mut required);
            }
        }
    }
    required.retain(|sum| !sum.is_never_negative(gate.emit.graph));
    let conditions: Vec<Value> = required.iter().map(|sum| gate.not_negative(sum)).collect();
    gate.bet_on(&conditions);
    gate.close();
}
