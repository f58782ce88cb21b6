//! Block frequencies from edge probabilities.

use cranelift_entity::SecondaryMap;

use super::cfg::Cfg;
use super::dominators::Dominators;
use super::loops::Loops;
use crate::graph::{Block, Graph};

/// What a loop that has never been seen to end is taken to run.
const MOST_ITERATIONS: f32 = 100_000.0;
/// Keeps deep nests of such loops finite.
const HIGHEST_FREQUENCY: f32 = 1e30;

/// Says whether the graph has a cycle.
pub fn update_frequencies(graph: &mut Graph) -> bool {
    let cfg = Cfg::new(graph);
    if !cfg.order.iter().any(|&block| cfg.is_header(block)) {
        propagate(graph, &cfg, &cfg.order, &SecondaryMap::with_default(1.0));
        return false;
    }
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut iterations = SecondaryMap::with_default(1.0);
    for id in loops.inner_first() {
        propagate(graph, &cfg, &loops[id].blocks, &iterations);
        let repeats: f32 = loops[id].back_edges.iter().map(|edge| edge.frequency(graph)).sum();
        iterations[loops[id].header] = 1.0 / (1.0 - repeats).max(1.0 / MOST_ITERATIONS);
    }
    propagate(graph, &cfg, &cfg.order, &iterations);
    true
}

/// Sets the frequencies of a region for one visit to its first block.
fn propagate(graph: &mut Graph, cfg: &Cfg, region: &[Block], iterations: &SecondaryMap<Block, f32>) {
    graph[region[0]].frequency = 1.0;
    for &block in &region[1..] {
        let forward = cfg.predecessors(block).iter().filter(|edge| !cfg.is_retreating(edge.block, block));
        let entries: f32 = forward.map(|edge| edge.frequency(graph)).sum();
        graph[block].frequency = (entries * iterations[block]).min(HIGHEST_FREQUENCY);
    }
}
