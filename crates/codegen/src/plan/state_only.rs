//! Finds the arithmetic that only frame states need, so that it is done on the way out of compiled code, if ever.
//!
//! In `cell.value = costly(x); cell.value = 0;` the first store goes, but its null check still has the value on the
//! operand stack.

use cortado_ir::{BinaryOp, Block, Graph, Op, UnaryOp, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

/// The most instructions that all the exits together may spend on one value. Each exit computes it afresh, as a tree.
const MOST_WORK: u32 = 32;

pub(super) fn state_only_values(graph: &Graph, order: &[Block]) -> EntitySet<Value> {
    let insts = || order.iter().flat_map(|&block| &graph[block].insts).copied();
    let mut needed = EntitySet::new();
    needed.extend(order.iter().flat_map(|&block| &graph[block].edges).flat_map(|edge| edge.args.iter().copied()));
    let mut candidates = Vec::new();
    for inst in insts().rev() {
        if is_plain_arithmetic(graph, inst) && !needed.contains(inst) {
            candidates.push(inst);
        } else {
            needed.extend(graph[inst].args.iter().copied());
        }
    }
    let mut chosen = EntitySet::new();
    if candidates.is_empty() {
        return chosen;
    }

    // How often each would be computed. A call stores its state on the hot path, so that counts as too often.
    let mut repeats = SecondaryMap::<Value, u32>::with_capacity(graph.values.len());
    for inst in insts() {
        let weight = if graph[inst].op.callee().is_some() { MOST_WORK } else { 1 };
        for value in graph[inst].state.into_iter().flat_map(|state| graph.state_values(state)) {
            repeats[value] = repeats[value].saturating_add(weight);
        }
    }
    let mut sizes = SecondaryMap::<Value, u32>::new();
    for &value in candidates.iter().rev() {
        sizes[value] = graph[value].args.iter().fold(1, |size: u32, &arg| size.saturating_add(sizes[arg]));
    }
    for &value in &candidates {
        let is_chosen = repeats[value].saturating_mul(sizes[value]) < MOST_WORK;
        chosen.extend(is_chosen.then_some(value));
        let passed_on = if is_chosen { repeats[value] } else { MOST_WORK };
        graph[value].args.iter().for_each(|&arg| repeats[arg] = repeats[arg].saturating_add(passed_on));
    }
    chosen
}

/// Integer arithmetic that is lowered with no branch.
fn is_plain_arithmetic(graph: &Graph, inst: Value) -> bool {
    let is_plain = match graph[inst].op {
        Op::Binary(op) => !matches!(op, BinaryOp::Div | BinaryOp::Rem),
        Op::Unary(op) => {
            matches!(op, UnaryOp::Neg | UnaryOp::Convert | UnaryOp::ToByte | UnaryOp::ToChar | UnaryOp::ToShort)
        }
        _ => false,
    };
    is_plain && graph[inst].args.iter().chain([&inst]).all(|&value| graph.kind(value).is_integer())
}
