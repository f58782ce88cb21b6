//! The shape of a graph as lowering sees it: its order, its rare blocks and its tight loops.

use cortado_ir::{Block, Cfg, Dominators, Graph, LoopId, Loops, Op};
use cranelift_entity::{EntitySet, SecondaryMap};

/// A block that runs less often than this, for each turn of its loop or call of its method, goes out of line.
const COLD_SHARE: f32 = 0.01;
/// It must also be reached only by edges that are less likely than this.
const UNLIKELY: f32 = 0.04;
/// A loop that makes more calls than this in a turn gains nothing from keeping values in registers.
const TIGHT_CALLS: f32 = 0.4;

pub(crate) struct Regions {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    cold: EntitySet<Block>,
    tight_loops: SecondaryMap<Block, Option<Block>>,
}

impl Regions {
    pub fn new(graph: &Graph) -> Self {
        let cfg = Cfg::new(graph);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut regions = Self { cfg, dominators, loops, cold: EntitySet::new(), tight_loops: SecondaryMap::new() };
        for &block in &regions.cfg.order[1..] {
            if regions.runs_rarely(graph, block) {
                regions.cold.insert(block);
            }
        }
        for id in regions.loops.inner_first() {
            if regions.is_tight(graph, id) {
                let found = &regions.loops[id];
                for &block in found.blocks.iter().filter(|&&block| !regions.cold.contains(block)) {
                    regions.tight_loops[block] = Some(found.header);
                }
            }
        }
        regions
    }

    /// The block's forward predecessors must have been judged already.
    fn runs_rarely(&self, graph: &Graph, block: Block) -> bool {
        let header = self.loops.enclosing(block).map(|id| self.loops[id].header).find(|&header| header != block);
        let forward = || self.predecessors(block).filter(|&from| !self.cfg.is_retreating(from, block));
        // Many even choices in a row also make a small frequency, but some such block is sure to run.
        let is_unlikely = |from: Block| {
            let mut edges = graph[from].edges.iter().filter(|edge| edge.target == block);
            self.is_cold(from) || edges.all(|edge| edge.probability < UNLIKELY)
        };
        matches!(graph[graph.terminator(block)].op, Op::Trap(_) | Op::Unreachable)
            || graph[graph[block].insts[0]].op == Op::Caught
            || forward().all(|from| self.is_cold(from))
            || graph[block].frequency < COLD_SHARE * graph[header.unwrap_or(graph.entry)].frequency
                && forward().all(is_unlikely)
    }

    fn is_tight(&self, graph: &Graph, id: LoopId) -> bool {
        let found = &self.loops[id];
        let has_call = |block: &&Block| graph[**block].insts.iter().any(|&inst| graph[inst].op.callee().is_some());
        let calls: f32 = found.blocks.iter().filter(has_call).map(|&block| graph[block].frequency).sum();
        let is_inner_loop = |block: &&Block| **block != found.header && self.loops.headed_by(**block).is_some();
        let inner_turns: f32 = found.blocks.iter().filter(is_inner_loop).map(|&block| graph[block].frequency).sum();
        // An inner loop that seldom runs is no worse than a call.
        let is_own = |block: &Block| self.loops.innermost(*block) == Some(id) || self.is_cold(*block);
        calls + inner_turns <= TIGHT_CALLS * graph[found.header].frequency && found.blocks.iter().all(is_own)
    }

    /// The reachable blocks in reverse postorder.
    pub fn order(&self) -> &[Block] {
        &self.cfg.order
    }

    /// One for each edge into the block.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.cfg.predecessors(block).iter().map(|edge| edge.block)
    }

    /// Whether an edge into the block comes from one that is lowered later.
    pub fn has_back_edge(&self, block: Block) -> bool {
        self.predecessors(block).any(|from| self.cfg.is_retreating(from, block))
    }

    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        self.dominators.dominates(dominator, block)
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.cold.contains(block)
    }

    /// The header of the innermost loop with few calls that the block is a frequent part of.
    pub fn tight_loop(&self, block: Block) -> Option<Block> {
        self.tight_loops[block]
    }

    pub fn leaves_loop(&self, from: Block, to: Block) -> bool {
        self.loops.innermost(from).is_some_and(|id| !self.loops.contains(id, to))
    }
}
