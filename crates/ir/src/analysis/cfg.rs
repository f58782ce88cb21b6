//! The reachable blocks, in order, and their predecessors.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::graph::{Block, Edge, Graph};

/// An edge, named by where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Incoming {
    pub block: Block,
    /// Its index among that block's edges.
    pub index: u32,
}

impl Incoming {
    pub fn edge(self, graph: &Graph) -> &Edge {
        &graph[self.block].edges[self.index as usize]
    }

    pub fn edge_mut(self, graph: &mut Graph) -> &mut Edge {
        &mut graph[self.block].edges[self.index as usize]
    }

    /// How often it is taken for each entry to the method.
    pub fn frequency(self, graph: &Graph) -> f32 {
        graph[self.block].frequency * self.edge(graph).probability
    }
}

#[derive(Clone, Debug)]
pub struct Cfg {
    /// The reachable blocks in reverse postorder.
    pub order: Vec<Block>,
    ranks: SecondaryMap<Block, u32>,
    predecessors: SecondaryMap<Block, SmallVec<[Incoming; 2]>>,
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        let order = graph.reverse_postorder();
        let mut ranks = SecondaryMap::with_default(u32::MAX);
        ranks.resize(graph.blocks.len());
        let mut predecessors = SecondaryMap::<Block, SmallVec<[Incoming; 2]>>::new();
        predecessors.resize(graph.blocks.len());
        for (rank, &block) in (0..).zip(&order) {
            ranks[block] = rank;
            for (index, target) in (0..).zip(graph.successors(block)) {
                predecessors[target].push(Incoming { block, index });
            }
        }
        Cfg { order, ranks, predecessors }
    }

    /// The block's index in `order`.
    pub fn rank(&self, block: Block) -> u32 {
        self.ranks[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.ranks[block] != u32::MAX
    }

    /// The edges into the block from reachable blocks, in the order of those blocks.
    pub fn predecessors(&self, block: Block) -> &[Incoming] {
        &self.predecessors[block]
    }

    /// Whether a retreating edge leads to the block.
    pub fn is_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|incoming| self.is_retreating(incoming.block, block))
    }

    /// Whether an edge goes against `order`, as one that closes a loop does.
    pub fn is_retreating(&self, from: Block, to: Block) -> bool {
        self.rank(to) <= self.rank(from)
    }
}
