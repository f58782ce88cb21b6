//! Merges parameters of one block that always hold the same value.
//!
//! A field that `loads` has carried round a loop gets a second parameter when `escape` removes its object, and the two would
//! take two registers. Twins may feed each other through other blocks, so all of a block's parameters are first taken to be
//! equal, and are then told apart by their arguments.

use cortado_ir::{Cfg, Graph, Value, Values};
use rustc_hash::FxHashMap;

use super::parameters::retain_parameters;

/// Each round follows differences one loop deeper. If these are not enough, nothing is merged.
const MOST_ROUNDS: usize = 8;

pub fn merge_twins(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let blocks: Vec<_> = cfg.order[1..].iter().copied().filter(|&block| graph[block].params.len() > 1).collect();
    // Each parameter, and the first of those that it may still be equal to.
    let mut leaders = FxHashMap::<Value, Value>::default();
    for params in blocks.iter().map(|&block| &graph[block].params) {
        leaders.extend(params.iter().map(|&param| (param, params[0])));
    }
    let mut groups = FxHashMap::<(Value, Values), Value>::default();
    let mut refine = |_| {
        let (graph, mut changed) = (&*graph, false);
        for &block in &blocks {
            let leader_of = |value| leaders.get(&graph.resolve(value)).copied().unwrap_or(graph.resolve(value));
            let args = |index| cfg.predecessors(block).iter().map(move |edge| edge.edge(graph).args[index]);
            let params = graph[block].params.iter().enumerate();
            let refined: Vec<(Value, Value)> = params
                .map(|(index, &param)| {
                    let key = (leaders[&param], args(index).map(leader_of).collect());
                    (param, *groups.entry(key).or_insert(param))
                })
                .collect();
            groups.clear();
            refined.into_iter().for_each(|(param, leader)| changed |= leaders.insert(param, leader) != Some(leader));
        }
        changed
    };
    if (0..MOST_ROUNDS).all(&mut refine) {
        return;
    }
    for block in blocks {
        for param in graph[block].params.clone() {
            let leader = leaders[&param];
            graph[leader].ty = graph.symbols.intersection(graph[leader].ty, graph[param].ty);
            graph.replace(param, leader);
        }
        retain_parameters(graph, &cfg, block, |_, param| leaders[&param] == param);
    }
}
