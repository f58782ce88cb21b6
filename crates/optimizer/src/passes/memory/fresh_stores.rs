//! Drops the write barrier of a store into an object that has only just been allocated.
//!
//! ```text
//! before                                          after
//!   v1 = clone Node v0                              v1 = clone Node v0
//!   store_field Node.next barrier v1, v2            store_field Node.next v1, v2
//! ```
//!
//! The barrier records references from old objects to young ones. An object is young until the next safepoint, and one that
//! the runtime had to put in the old space comes with its cards dirty. Most stores into new objects never get here, because
//! `escape` makes them the object's first values.

use cortado_ir::{Block, Cfg, Element, Graph, Op, Reason, Value};
use cranelift_entity::SecondaryMap;

use super::location::{Location, original};
use crate::context::Context;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    // Each allocation is a safepoint, so only the latest object is fresh. A back edge has not been visited, and has none.
    let mut at_exit = SecondaryMap::<Block, Option<Value>>::new();
    let mut changed = false;
    for &block in &cfg.order {
        let arriving = cfg.predecessors(block).iter().map(|edge| at_exit[edge.block]);
        let mut fresh = arriving.reduce(|a, b| a.filter(|_| a == b)).flatten();
        for index in 0..graph[block].insts.len() {
            let inst = graph[block].insts[index];
            let effects = graph.effects(inst);
            if effects.may_collect() {
                fresh = effects.allocates().then_some(inst);
            }
            let is_into_fresh = |location: &Location| {
                location.element == Element::Ref && location.object.map(|object| outermost(graph, object)) == fresh
            };
            if let Some(location) = fresh.and_then(|_| Location::of(graph, inst)).filter(is_into_fresh)
                && let Op::StoreField { barrier: barrier @ true, .. } | Op::StoreElement { barrier: barrier @ true, .. } =
                    &mut graph[inst].op
            {
                *barrier = false;
                cx.remark(graph, graph[inst].position, Reason::NoBarrier, &[location.detail()]);
                changed = true;
            }
        }
        at_exit[block] = fresh;
    }
    changed
}

/// An inlined child is as new as its container.
fn outermost(graph: &Graph, object: Value) -> Value {
    if let Op::Child(_) = graph[object].op { outermost(graph, original(graph, graph[object].args[0])) } else { object }
}
