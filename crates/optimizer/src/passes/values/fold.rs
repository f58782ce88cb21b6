//! Computes at compile time what can be, and applies algebra to the rest.
//!
//! ```text
//! before                                 after
//!   v2: int = add v1, 3                    v3: int = add v1, 7
//!   v3: int = add v2, 4                    jump -> b1
//!   v4: int = lt 1, 2
//!   branch v4 -> b1, b2
//! ```
//!
//! The rules are in `emit`, and the builder has applied them once. This pass applies them again to what inlining and
//! the other passes have exposed. Floats are never reassociated, because that would change how they round.

use cortado_ir::{Constant, Element, Graph, Inst, Op, Reason, Type, Value};

use crate::context::Context;
use crate::emit::{Emitter, plain_condition};

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let mut changed = false;
    let mut failing_guards = Vec::new();
    let rewrote = Emitter::rewrite_all(graph, cx, |emit, value| {
        match emit.graph[value].op {
            Op::Guard { .. } | Op::Branch | Op::Switch => changed |= fold_test(emit, value, &mut failing_guards),
            _ => {
                changed |= update(emit.graph, value);
                return emit.simplify(&emit.graph[value].clone());
            }
        }
        None
    });
    for (block, guard) in failing_guards {
        let index = graph[block].insts.iter().position(|&inst| inst == guard);
        if let (Some(index), Op::Guard { reason, .. }) = (index, graph[guard].op) {
            graph.split_block(block, index + 1);
            graph[guard] =
                Inst::new(Op::Trap(reason), &[], Type::VOID, graph[guard].position).with_state(graph[guard].state);
        }
    }
    changed || rewrote
}

/// Brings what an instruction says of itself up to date with its operands.
fn update(graph: &mut Graph, value: Value) -> bool {
    let Inst { op, ty, ref args, .. } = graph[value];
    let stores_null = args.last().is_some_and(|&stored| graph.as_constant(stored) == Some(Constant::Null));
    let implied = match op {
        Op::LoadField(_) | Op::Length => return drop_needless_proofs(graph, value),
        Op::Narrow => graph[args[0]].ty,
        Op::LoadElement(Element::Ref) => graph.symbols.element_type(graph[args[0]].ty, Element::Ref),
        _ => {
            let (Op::StoreField { barrier, .. } | Op::StoreElement { barrier, .. }) = &mut graph[value].op else {
                return false;
            };
            return stores_null && std::mem::take(barrier);
        }
    };
    graph[value].ty = graph.symbols.intersection(implied, ty);
    graph[value].ty != ty
}

/// Loads from the object as it was before any narrowing that the load has no need of, which leaves it free to move.
fn drop_needless_proofs(graph: &mut Graph, load: Value) -> bool {
    let suffices = |ty: Type| {
        let has_member = match (graph[load].op, ty.class) {
            (Op::LoadField(field), Some(class)) => graph.symbols.is_subtype(class, graph.symbols[field].holder),
            (Op::Length, Some(class)) => graph.symbols[class].element.is_some(),
            _ => false,
        };
        ty.non_null && has_member
    };
    let mut object = graph[load].args[0];
    while graph[object].op == Op::Narrow && suffices(graph[graph[object].args[0]].ty) {
        object = graph[object].args[0];
    }
    std::mem::replace(&mut graph[load].args[0], object) != object
}

fn fold_test(emit: &mut Emitter<'_, '_>, test: Value, failing_guards: &mut Vec<(cortado_ir::Block, Value)>) -> bool {
    let (block, graph) = (emit.block, &mut *emit.graph);
    let (op, condition) = (graph[test].op, graph[test].args[0]);
    match (op, graph.as_integer(condition)) {
        (Op::Guard { expect, .. }, Some(constant)) if expect == (constant != 0) => graph.demote_to_anchor(test),
        (Op::Guard { .. }, Some(_)) => failing_guards.push((block, test)),
        (_, Some(constant)) => {
            let last = graph[block].edges.len() - 1;
            let index = if op == Op::Branch { usize::from(constant == 0) } else { last.min(constant as u32 as usize) };
            graph[block].insts.push(test);
            graph.keep_only_edge(block, index);
            graph[block].insts.pop();
            emit.remark("fold", Reason::FoldedBranch, &[]);
        }
        (Op::Switch, None) => return false,
        (_, None) => {
            let (plain, same_sense) = plain_condition(graph, condition);
            graph[test].args[0] = plain;
            match &mut graph[test].op {
                _ if same_sense => return plain != condition,
                Op::Guard { expect, .. } => *expect = !*expect,
                _ => graph[block].edges.swap(0, 1),
            }
        }
    }
    true
}
