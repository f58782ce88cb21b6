//! Runs several iterations of a small counted loop for each test.
//!
//! ```text
//! before                                  after
//! for (; i < n; i++) A(i)                 for (; i < n - 3; i += 4) { A(i); A(i + 1); A(i + 2); A(i + 3) }
//!                                         for (; i < n; i++) A(i)
//! ```
//!
//! The copies form a front loop, with one poll between them all if the loop has one. Each index is a constant away from
//! that of the first copy, which the back end folds into the address. A remainder like `i % 2` is a constant in each copy
//! if the loop starts from a constant, so a branch on it goes. Likewise `i & 63` is masked once for all the copies.

use cortado_ir::{BinaryOp, Detail, Graph, Kind, Op, Reason, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Body, Counted, Linear, Refusal, Verdict};
use super::edit::{Changes, Gate, Stretch, leave_remainder, transform_innermost};
use crate::context::Context;

const MOST_COPIES: u32 = 8;
/// The most that all the copies together may take.
const LARGEST_RESULT: u32 = 72;
/// The front loop should turn at least this often, or the remainder would do much of the work.
const LEAST_TURNS: f32 = 4.0;

struct Plan {
    counted: Counted,
    copies: i64,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    transform_innermost(graph, cx, plan, apply)
}

fn plan(graph: &Graph, _: &Context<'_>, body: &Body<'_>) -> Verdict<Plan> {
    let counted = Counted::of(graph, body)?;
    body.worth_copying(graph, LARGEST_RESULT / 2, 2.0 * LEAST_TURNS)?;
    if let Some((_, call)) =
        body.insts(graph).find(|&(block, inst)| graph[inst].op.callee().is_some() && body.always_runs(block))
    {
        return Err(Refusal::Naming(Reason::LoopCalls, Detail::Position(graph[call].position)));
    }
    let copies = MOST_COPIES
        .min(LARGEST_RESULT / (body.size(graph) - unused(graph, body)).max(1))
        .min((body.trips / LEAST_TURNS) as u32);
    Ok(Plan { counted, copies: 1 << copies.ilog2() })
}

fn apply(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, Plan { counted, copies }: Plan) {
    let stretch = Stretch::of_all_tests(graph, body, &counted);
    let indices = indices(graph, body);
    let cycles: Vec<Cycle> =
        body.insts(graph).filter_map(|(_, inst)| Cycle::of(graph, body, &counted, inst, copies)).collect();

    let mut gate = Gate::open(graph, cx, body);
    let header = gate.front_loop(&stretch, copies, body.trips, |gate| {
        let start = gate.values.clone();
        let mut bases = FxHashMap::<Linear, Value>::default();
        let mut masked = FxHashMap::<(Value, i64), Value>::default();
        let mut changes = Changes { outcomes: stretch.outcomes.clone(), ..Changes::default() };
        for copy in 0..copies {
            for (index, form) in &indices {
                let variable = Linear { constant: 0, ..body.given(gate.emit.graph, form, &start) };
                let base = *bases.entry(variable).or_insert_with_key(|variable| gate.sum(variable, Kind::Int));
                changes.values.insert(*index, gate.plus(base, form.constant + copy * body.stride(form)));
            }
            for cycle in &cycles {
                let (turns, low) = cycle.split(copy);
                let high = *masked.entry((cycle.inst, turns)).or_insert_with(|| {
                    let whole = body.given(gate.emit.graph, &cycle.form, &start) + turns - cycle.phase;
                    let whole = gate.sum(&whole, Kind::Int);
                    gate.emit.binary_with(BinaryOp::And, whole, cycle.mask & -cycle.period)
                });
                changes.values.insert(cycle.inst, gate.plus(high, low));
            }
            changes.keeps_polls = copy == 0;
            gate.copy_iteration(&changes);
            gate.advance(&start, copy + 1);
        }
    });
    gate.close();
    graph[header].is_settled = true;
    leave_remainder(graph, body, counted.test, copies as f32 / 2.0);
    cx.remark(graph, body.position, Reason::Unrolled, &[Detail::Number(copies)]);
}

/// How much arithmetic is there for frame states alone, and so takes no time.
fn unused(graph: &Graph, body: &Body<'_>) -> u32 {
    let mut used = FxHashSet::default();
    let mut count = 0;
    for &block in body.blocks.iter().rev() {
        used.extend(graph[block].edges.iter().flat_map(|edge| edge.args.iter().copied()));
        for &inst in graph[block].insts.iter().rev() {
            match graph[inst].op {
                Op::Binary(_) if !used.contains(&inst) => count += 1,
                _ => used.extend(graph[inst].inputs()),
            }
        }
    }
    count
}

/// The indices that the loop computes from its induction variables.
fn indices(graph: &Graph, body: &Body<'_>) -> Vec<(Value, Linear)> {
    let accesses =
        body.insts(graph).filter(|&(_, inst)| matches!(graph[inst].op, Op::LoadElement(_) | Op::StoreElement { .. }));
    let computed = accesses.map(|(_, inst)| graph[inst].args[1]).filter(|&index| body.index_of(index).is_none());
    let steady = computed.filter_map(|index| Some((index, body.progression(graph, index)?)));
    steady.filter(|(_, form)| body.stride(form) != 0).collect()
}

/// A masked progression whose low bits repeat with each turn of the front loop.
struct Cycle {
    inst: Value,
    form: Linear,
    stride: i64,
    mask: i64,
    /// The largest power of two that divides what a turn adds to the progression.
    period: i64,
    /// The progression's remainder by the period, at the start of every turn.
    phase: i64,
}

impl Cycle {
    fn of(graph: &Graph, body: &Body<'_>, counted: &Counted, inst: Value, copies: i64) -> Option<Cycle> {
        let (Op::Binary(op @ (BinaryOp::And | BinaryOp::Rem)), &[x, y]) = (graph[inst].op, &graph[inst].args[..])
        else {
            return None;
        };
        let (form, operand) = (body.progression(graph, x)?, graph.as_integer(y).filter(|&operand| operand > 0)?);
        let (first, stride) = (body.at_first(graph, &form).as_constant()?, body.stride(&form));
        // The front loop's counter never wraps, so if it starts from zero or more its remainder is its low bits.
        let is_mask = x == counted.counter && first >= 0 && stride > 0 && operand.count_ones() == 1;
        let mask = if op == BinaryOp::And { operand } else { is_mask.then_some(operand - 1)? };
        let period = (stride != 0).then(|| 1 << (stride * copies).trailing_zeros())?;
        Some(Cycle { inst, form, stride, mask, period, phase: first & (period - 1) })
    }

    /// How far a copy is past the last multiple of the period before its turn: in whole periods, and the rest, masked.
    fn split(&self, copy: i64) -> (i64, i64) {
        let distance = self.phase + copy * self.stride;
        (distance & -self.period, distance & (self.period - 1) & self.mask)
    }
}
