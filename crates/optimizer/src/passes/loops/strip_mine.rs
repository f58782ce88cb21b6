//! Runs a loop with a `long` counter in strips that an `int` can count, so that the other loop passes apply.
//!
//! ```text
//! before                                  after
//! for (; i < n; i++) A(i)                 for (;; i++) {
//!                                           if (i < n) for (int t = 0, end = min(n - i, 8192); t < end; t++) A(i++)
//!                                           if (i >= n) break;
//!                                           A(i) }
//! ```
//!
//! The original runs one iteration between strips, with its test and its poll, so a strip needs neither. If `n - i`
//! wraps, the strip is empty. Within a strip `(int) i` is a progression, so an index made from it needs no check.

use cortado_ir::{BinaryOp, Block, Condition, Edge, Graph, Kind, Op, Reason, UnaryOp, Value};

use super::analysis::{Body, Linear, Refusal, Verdict};
use super::edit::{Changes, Gate, leave_remainder, transform_innermost};
use crate::context::Context;

const STRIP: i64 = 8192;
/// A larger loop would not be unrolled, and would hardly notice its poll.
const LARGEST_LOOP: u32 = 36;
const LEAST_TRIPS: f32 = 16.0;

struct Plan {
    test: Value,
    stay: bool,
    /// The counter's place among the header's parameters.
    counter: usize,
    step: i64,
    limit: Value,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    transform_innermost(graph, cx, plan, apply)
}

fn plan(graph: &Graph, _: &Context<'_>, body: &Body<'_>) -> Verdict<Plan> {
    let plan = body.exit_tests(graph).find_map(|(_, test, stay)| by_test(graph, body, test, stay));
    let plan = plan.ok_or(Refusal::NothingToDo)?;
    body.worth_copying(graph, LARGEST_LOOP, LEAST_TRIPS)?;
    Ok(plan)
}

fn by_test(graph: &Graph, body: &Body<'_>, test: Value, stay: bool) -> Option<Plan> {
    let tested = &graph[graph[test].args[0]];
    let (Op::Compare(condition), &[x, y]) = (tested.op, &tested.args[..]) else { return None };
    let condition = if stay { condition } else { condition.negated(false) };
    let (condition, param, limit) = if body.is_invariant(y) { (condition, x, y) } else { (condition.swapped(), y, x) };
    let counter = body.index_of(param).filter(|_| graph.kind(param) == Kind::Long && body.is_invariant(limit))?;
    let next = &graph[body.next_values(graph)[counter]];
    let step =
        (next.op == Op::Binary(BinaryOp::Add) && next.args[0] == param).then(|| graph.as_integer(next.args[1]))??;
    let nears_limit = match condition {
        Condition::Lt | Condition::Le => step > 0,
        Condition::Gt | Condition::Ge => step < 0,
        _ => false,
    };
    (nears_limit && Linear::is_modest_factor(step)).then_some(Plan { test, stay, counter, step, limit })
}

fn apply(graph: &mut Graph, cx: &mut Context<'_>, body: &Body<'_>, plan: Plan) {
    let param = graph[body.header].params[plan.counter];
    let is_cast = |inst: Value| graph[inst].op == Op::Unary(UnaryOp::Convert) && graph[inst].args[0] == param;
    let cast = body.insts(graph).map(|(_, inst)| inst).find(|&inst| is_cast(inst) && graph.kind(inst) == Kind::Int);

    let mut gate = Gate::open(graph, cx, body);
    gate.within_header(|gate| {
        let end = gate.new_join();
        let start = gate.values[plan.counter];
        let length = strip_length(gate, &plan, end);
        let first_cast = gate.emit.convert(start, Kind::Int);
        gate.values.push(gate.emit.graph.int(0));
        let header = gate.start_loop();
        gate.emit.graph[header].state = gate.state();

        let distance = gate.values.pop().expect("the strip's counter was pushed");
        let direction = if plan.step > 0 { BinaryOp::Add } else { BinaryOp::Sub };
        let values = cast.map(|cast| (cast, gate.emit.binary(direction, first_cast, distance))).into_iter().collect();
        gate.copy_iteration(&Changes {
            outcomes: [(plan.test, plan.stay)].into_iter().collect(),
            values,
            keeps_polls: false,
        });
        let distance = gate.plus(distance, plan.step.abs());
        let has_room = gate.emit.compare(Condition::Lt, distance, length);
        let mut again = Edge::new(header, &gate.values, 1.0 - 1.0 / body.trips.min(STRIP as f32));
        again.args.push(distance);
        gate.leave_if(has_room, true, again);
        gate.join(end);
    });
    gate.close();
    leave_remainder(graph, body, plan.test, 0.5);
    cx.remark(graph, body.position, Reason::StripMined, &[]);
}

/// How far the counter may go in this strip. If that is nowhere, control goes to `end`.
fn strip_length(gate: &mut Gate<'_, '_>, plan: &Plan, end: Block) -> Value {
    let ends = [gate.values[plan.counter], plan.limit];
    let [low, high] = if plan.step > 0 { ends } else { [ends[1], ends[0]] };
    let is_short_of_limit = gate.emit.compare(Condition::Lt, low, high);
    gate.bypass_unless(is_short_of_limit, end);
    let length = gate.emit.binary(BinaryOp::Sub, high, low);
    let length = gate.emit.binary_with(BinaryOp::Min, length, STRIP);
    let length = gate.emit.binary_with(BinaryOp::Max, length, 0);
    let length = gate.emit.convert(length, Kind::Int);
    let is_not_empty = gate.emit.compare_with(Condition::Gt, length, 0);
    gate.bypass_unless(is_not_empty, end);
    length
}
