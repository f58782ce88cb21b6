//! The forest of natural loops. A cycle with several entries is not a loop here, and is left alone.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use super::cfg::{Cfg, Incoming};
use super::dominators::Dominators;
use crate::graph::{Block, Graph};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// One for an outermost loop.
    pub depth: u32,
    /// In reverse postorder, the header first, with the blocks of inner loops.
    pub blocks: Vec<Block>,
    /// The edges into the header from outside.
    pub entries: SmallVec<[Incoming; 1]>,
    pub back_edges: SmallVec<[Incoming; 1]>,
    pub is_innermost: bool,
}

#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: SecondaryMap<Block, Option<LoopId>>,
    /// Whether the graph also has a cycle that is no natural loop.
    pub has_irreducible: bool,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut forest = Loops { loops: PrimaryMap::new(), innermost: SecondaryMap::new(), has_irreducible: false };
        for &header in cfg.order.iter().rev() {
            let incoming = cfg.predecessors(header);
            if !cfg.is_header(header) {
                continue;
            }
            let (back_edges, entries): (SmallVec<_>, SmallVec<_>) =
                incoming.iter().copied().partition(|edge| dominators.dominates(header, edge.block));
            forest.has_irreducible |= entries.iter().any(|edge: &Incoming| cfg.is_retreating(edge.block, header));
            if !back_edges.is_empty() {
                let blocks = Vec::new();
                let found = Loop { header, parent: None, depth: 1, blocks, entries, back_edges, is_innermost: true };
                let id = forest.loops.push(found);
                forest.claim_body(cfg, id);
            }
        }
        for id in forest.loops.keys().rev() {
            forest.loops[id].depth = forest[id].parent.map_or(1, |parent| forest[parent].depth + 1);
        }
        for &block in &cfg.order {
            let mut enclosing = forest.innermost[block];
            while let Some(id) = enclosing {
                forest.loops[id].blocks.push(block);
                enclosing = forest[id].parent;
            }
        }
        forest
    }

    /// Walks back from the back edges to the header, stepping over the inner loops, which are already known.
    fn claim_body(&mut self, cfg: &Cfg, id: LoopId) {
        self.innermost[self.loops[id].header] = Some(id);
        let mut pending: Vec<Block> = self[id].back_edges.iter().map(|edge| edge.block).collect();
        while let Some(block) = pending.pop() {
            match self.enclosing(block).last() {
                None => {
                    self.innermost[block] = Some(id);
                    pending.extend(cfg.predecessors(block).iter().map(|edge| edge.block));
                }
                Some(inner) if inner != id => {
                    self.loops[inner].parent = Some(id);
                    self.loops[id].is_innermost = false;
                    pending.extend(self[inner].entries.iter().map(|edge| edge.block));
                }
                Some(_) => {}
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// Every loop, each before those that enclose it.
    pub fn inner_first(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        self.loops.keys()
    }

    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loops around a block, outwards.
    pub fn enclosing(&self, block: Block) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.innermost[block], |&id| self[id].parent)
    }

    /// The loop that the block is the header of.
    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self[id].header == block)
    }

    /// How many loops are around the block.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost[block].map_or(0, |id| self[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.enclosing(block).any(|enclosing| enclosing == id)
    }

    /// The edges that leave the loop.
    pub fn exits<'a>(&'a self, graph: &'a Graph, id: LoopId) -> impl Iterator<Item = Incoming> + 'a {
        self[id].blocks.iter().flat_map(move |&block| {
            let leaving = (0..).zip(graph.successors(block)).filter(move |&(_, target)| !self.contains(id, target));
            leaving.map(move |(index, _)| Incoming { block, index })
        })
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
