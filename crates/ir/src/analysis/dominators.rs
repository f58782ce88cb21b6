//! The dominator tree, by iterating over reverse postorder. Reducible graphs settle in one round.

use cranelift_entity::SecondaryMap;

use super::cfg::Cfg;
use crate::graph::Block;

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    parent: Option<Block>,
    depth: u32,
    /// The node's index in `preorder`, and the number of nodes in its subtree.
    index: u32,
    size: u32,
}

#[derive(Clone, Debug)]
pub struct Dominators {
    /// The reachable blocks in a depth-first order of the tree. It is also a reverse postorder of the graph's forward edges.
    pub preorder: Vec<Block>,
    nodes: SecondaryMap<Block, Node>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let parents = immediate_dominators(cfg);
        let mut sizes = vec![1; parents.len()];
        for rank in (1..parents.len()).rev() {
            sizes[parents[rank]] += sizes[rank];
        }
        let entry = cfg.order[0];
        let mut nodes = SecondaryMap::<Block, Node>::with_capacity(parents.len());
        let mut preorder = vec![entry; parents.len()];
        let mut next_child = vec![1; parents.len()];
        nodes[entry].size = sizes[0];
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            let parent = cfg.order[parents[rank]];
            let index = next_child[parents[rank]];
            next_child[parents[rank]] += sizes[rank];
            next_child[rank] = index + 1;
            nodes[block] = Node { parent: Some(parent), depth: nodes[parent].depth + 1, index, size: sizes[rank] };
            preorder[index as usize] = block;
        }
        Dominators { preorder, nodes }
    }

    /// The immediate dominator. The entry has none.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes[block].parent
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// Whether every path to `block` passes through `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (outer, inner) = (self.nodes[dominator], self.nodes[block]);
        inner.size > 0 && inner.index.wrapping_sub(outer.index) < outer.size
    }

    /// The block, then its dominators, up to the entry.
    pub fn ancestors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        std::iter::successors(Some(block), |&block| self.parent(block))
    }

    /// The nearest block that dominates both.
    pub fn common(&self, a: Block, b: Block) -> Block {
        self.ancestors(a).find(|&ancestor| self.dominates(ancestor, b)).unwrap_or(self.preorder[0])
    }
}

/// The rank of each block's immediate dominator, by the block's rank.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; cfg.order.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            // Latest first, so that a long ladder of branches to one block is climbed once and not once for each rung.
            let sources = cfg.predecessors(block).iter().rev().map(|edge| cfg.rank(edge.block) as usize);
            let parent = sources.filter(|&source| parents[source] != UNKNOWN).reduce(|mut a, mut b| {
                while a != b {
                    let later = if a > b { &mut a } else { &mut b };
                    *later = parents[*later];
                }
                a
            });
            let parent = parent.unwrap_or(UNKNOWN);
            changed |= std::mem::replace(&mut parents[rank], parent) != parent;
        }
    }
    parents
}
