//! Simplifies induction variables: those to which every iteration adds the same amount.
//!
//! ```text
//! before                                  after
//! for (i = 0, j = 1; ..; i++, j++) A(j)   for (i = 0; ..; i++) A(i + 1)
//! for (i = 0; i < n; i++) s += k          i = max(n, 0); s += k * i
//! ```
//!
//! Two variables that move in step differ by a constant, even if they wrap, so one serves for both. A counted loop that
//! does nothing but move such variables is replaced by their final values, unless its counter might wrap and so never end.

use cortado_ir::{BinaryOp, Graph, Inst, Kind, Op, Reason, Value};
use rustc_hash::FxHashMap;

use super::analysis::{Body, Counted, Linear, Nest, Refusal, Verdict};
use super::edit::{Gate, decide};
use crate::context::Context;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let Some(nest) = Nest::new(graph) else { return false };
    let mut changed = false;
    // Outer loops come first, so that none sees the instructions that are added for an inner one.
    for id in nest.loops.inner_first().rev() {
        let body = Body::new(graph, &nest, id);
        match plan_removal(graph, &body) {
            Ok((counted, steps)) => {
                remove(graph, cx, &body, &counted, &steps);
                cx.remark(graph, body.position, Reason::ClosedForm, &[]);
                changed = true;
            }
            Err(refusal) => {
                refusal.report(graph, cx, body.position);
                changed |= merge_variables(graph, cx, &body);
            }
        }
    }
    changed
}

fn merge_variables(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>) -> bool {
    let mut leaders = FxHashMap::<(i64, Linear), (Value, i64)>::default();
    let mut sums = Vec::new();
    for param in graph[body.header].params.clone() {
        let Some(step) = body.step(param) else { continue };
        let first = body.at_first(graph, &Linear::term(param));
        let (leader, start) = *leaders.entry((step, first.clone() - first.constant)).or_insert((param, first.constant));
        if leader != param {
            let distance = graph.integer(Kind::Int, first.constant - start);
            sums.push((
                param,
                graph.add(Inst::new(Op::Binary(BinaryOp::Add), &[leader, distance], Kind::Int, body.position)),
            ));
        }
    }
    if sums.is_empty() {
        return false;
    }
    // The header's state can name only parameters, so it keeps the old variable until the state itself is dropped.
    graph[body.header].insts.splice(..0, sums.iter().map(|sum| sum.1));
    let sums: FxHashMap<Value, Value> = sums.into_iter().collect();
    let next = body.next_values(graph).to_vec();
    for &block in body.blocks {
        for inst in graph[block].insts.clone().into_iter().filter(|inst| !next.contains(inst)) {
            graph.map_uses(inst, &mut |value| *sums.get(&value).unwrap_or(&value));
        }
    }
    cx.remark(graph, body.position, Reason::MergedCounters, &[]);
    true
}

/// What each iteration adds to a variable, or subtracts from it.
type Step = (BinaryOp, Value);

fn plan_removal(graph: &Graph, body: &Body<'_>) -> Verdict<(Counted, Vec<Step>)> {
    let counted = Counted::of(graph, body).map_err(|_| Refusal::NothingToDo)?;
    let is_idle = |(_, inst): (_, Value)| {
        inst == counted.test || matches!(graph[inst].op, Op::Poll | Op::Jump) || !graph.effects(inst).is_required()
    };
    if !body.is_innermost(graph) || !body.insts(graph).all(is_idle) {
        return Err(Refusal::NothingToDo);
    }
    let steps = graph[body.header].params.iter().map(|&param| body.invariant_step(graph, param));
    let steps = steps.collect::<Option<_>>().ok_or(Refusal::NothingToDo)?;
    if counted.provisos.is_empty() { Ok((counted, steps)) } else { Err(Refusal::Because(Reason::CounterMayWrap)) }
}

/// Skips to the iteration that fails the test.
fn remove(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, counted: &Counted, steps: &[Step]) {
    let mut gate = Gate::open(graph, cx, body);
    let trips = gate.steps_across(&counted.gap, counted.rate);
    let trips = gate.sum(&trips, Kind::Long);
    let trips = gate.emit.binary_with(BinaryOp::Max, trips, 0);
    for (index, &(op, step)) in steps.iter().enumerate() {
        let trips = gate.emit.convert(trips, gate.emit.graph.kind(gate.values[index]));
        let total = gate.emit.binary(BinaryOp::Mul, trips, step);
        gate.values[index] = gate.emit.binary(op, gate.values[index], total);
    }
    gate.close();
    decide(graph, counted.block, counted.test, !counted.stay);
}
