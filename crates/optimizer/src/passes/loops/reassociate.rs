//! Regroups a running total, so that one iteration need not wait for all the additions of the last.
//!
//! ```text
//! before                                  after
//! sum = ((sum + a) + b) + c               sum = sum + ((a + b) + c)
//! ```
//!
//! Unrolling leaves such chains, and a chain runs no faster than one link in a cycle. Integer operators wrap, so
//! regrouping is exact. Each total on the way is still there for frame states, as `sum` plus the terms so far, and the
//! back end computes it only on deoptimising. The chain ends at a total that anything else uses.

use cortado_ir::{BinaryOp, Detail, Graph, Inst, Op, Reason, User, Uses, Value};
use rustc_hash::FxHashMap;

use super::analysis::Nest;
use crate::context::Context;

const SHORTEST_CHAIN: usize = 3;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let Some(nest) = Nest::new(graph) else { return false };
    let uses = Uses::ignoring_states(graph, &nest.cfg.order);
    // For each link that has been rewritten, what must now come just before it.
    let mut groups = FxHashMap::<Value, Option<Value>>::default();
    for id in nest.loops.inner_first().filter(|&id| nest.loops[id].is_innermost) {
        let is_free = |groups: &FxHashMap<_, _>, link| {
            !groups.contains_key(&link)
                && nest.placement.block(link).is_some_and(|block| nest.loops.contains(id, block))
        };
        for total in graph[nest.loops[id].header].params.clone() {
            let mut links = chain(graph, &uses, total);
            links.truncate(links.iter().take_while(|&&link| is_free(&groups, link)).count());
            if links.len() >= SHORTEST_CHAIN {
                regroup(graph, total, &links, &mut groups);
                cx.remark(graph, graph[links[0]].position, Reason::Regrouped, &[Detail::Number(links.len() as i64)]);
            }
        }
    }
    for &block in nest.cfg.order.iter().filter(|_| !groups.is_empty()) {
        let with_group = |&inst: &Value| groups.get(&inst).copied().flatten().into_iter().chain([inst]);
        graph[block].insts = graph[block].insts.iter().flat_map(with_group).collect();
    }
    !groups.is_empty()
}

/// The instructions that each combine the last total with one more term, by one associative operator.
fn chain(graph: &Graph, uses: &Uses, total: Value) -> Vec<Value> {
    use BinaryOp::*;
    let mut operands =
        uses.of(total).iter().filter_map(|user| if let User::Inst(inst) = *user { Some(inst) } else { None });
    let starts_chain = |&inst: &Value| {
        matches!(graph[inst].op, Op::Binary(Add | Mul | And | Or | Xor | Min | Max)) && graph.kind(inst).is_integer()
    };
    let Some(first) = operands.find(starts_chain) else { return Vec::new() };
    let next = |&link: &Value| {
        let &[User::Inst(user)] = uses.of(link) else { return None };
        let subtracts =
            (graph[first].op, graph[user].op) == (Op::Binary(Add), Op::Binary(Sub)) && graph[user].args[0] == link;
        (graph[user].op == graph[first].op || subtracts).then_some(user)
    };
    std::iter::successors(Some(first), next).collect()
}

fn regroup(graph: &mut Graph, total: Value, links: &[Value], groups: &mut FxHashMap<Value, Option<Value>>) {
    let term = |graph: &Graph, link: Value, previous| graph[link].args[usize::from(graph[link].args[0] == previous)];
    let mut terms = term(graph, links[0], total);
    groups.insert(links[0], None);
    for pair in links.windows(2) {
        let Inst { op, ty, position, .. } = graph[pair[1]];
        terms = graph.add(Inst::new(op, &[terms, term(graph, pair[1], pair[0])], ty, position));
        graph[pair[1]] = Inst::new(graph[links[0]].op, &[total, terms], ty, position);
        groups.insert(pair[1], Some(terms));
    }
}
