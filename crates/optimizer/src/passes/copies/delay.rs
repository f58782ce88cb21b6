//! Moves an allocation down past instructions that have no effect. A guard among them then resumes at the allocation, and
//! the interpreter runs that stretch again.

use cortado_ir::{Graph, Memory, Op, Value};

use crate::context::Context;

pub fn can_pass(graph: &Graph, cx: &Context<'_>, allocation: Value, inst: Value) -> bool {
    let effects = graph.effects(inst);
    let is_harmless = match (graph[inst].op, graph[allocation].state) {
        (Op::Guard { reason, .. }, Some(state)) => !cx.has_trapped(graph, graph[state].position, reason),
        _ => effects.writes == Memory::None && !effects.may_trap(),
    };
    is_harmless && !graph[inst].args.contains(&allocation)
}

pub fn resume_at_allocation(graph: &mut Graph, passed: &[Value], allocation: Value) {
    for &inst in passed {
        graph[inst].state = graph[inst].state.and(graph[allocation].state);
    }
}
