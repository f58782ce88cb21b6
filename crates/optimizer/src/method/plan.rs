//! The order in which a method's basic blocks are parsed, and its loops.
//!
//! An OSR entry starts in the middle of a nest of loops. So that each loop still has one way in, the rest of the
//! iteration under way is parsed as a copy of its own, once for each enclosing loop.

use cortado_classfile::flow::ControlFlow;
use cortado_classfile::{Bci, Code, CodeError, Instruction};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// How many enclosing loops an OSR entry is peeled out of.
const MOST_COPIES: usize = 3;

type Indices = SmallVec<[usize; 2]>;

/// One copy of a basic block.
pub struct Node {
    /// Its index among the method's blocks.
    pub block: usize,
    copy: usize,
    /// The loop that it is the header of.
    pub heads: Option<Loop>,
}

pub struct Loop {
    /// The nodes, the header among them.
    body: FxHashSet<usize>,
    /// The locals that the loop assigns.
    assigned: FxHashSet<usize>,
}

impl Loop {
    pub fn contains(&self, node: usize) -> bool {
        self.body.contains(&node)
    }

    pub fn assigns(&self, local: usize) -> bool {
        self.assigned.contains(&local)
    }
}

pub struct Plan {
    /// In reverse postorder.
    pub nodes: Vec<Node>,
    /// Whether every cycle is entered only at its header.
    pub is_reducible: bool,
    /// For each block, the lowest copy of it that exists.
    first_copies: Vec<usize>,
    /// For each block, the node of each copy.
    ranks: Vec<[u32; MOST_COPIES + 1]>,
}

/// What planning needs to know of a basic block.
struct Summary {
    successors: Indices,
    assigned: Indices,
}

impl Plan {
    pub fn new(code: &Code<'_>, flow: &ControlFlow, osr_bci: Option<Bci>) -> Result<Plan, CodeError> {
        let blocks = summarise(code, flow)?;
        let whole = Plan::starting_at(0, &blocks, vec![0; blocks.len()]);
        Ok(match osr_bci.and_then(|bci| flow.block_index(bci)) {
            Some(start) => Plan::starting_at(start, &blocks, whole.copies_for_entry_at(start)),
            None => whole,
        })
    }

    /// Where control arrives when it goes from a node to a block.
    pub fn follow(&self, from: usize, block: usize) -> usize {
        self.ranks[block][self.nodes[from].copy.max(self.first_copies[block])] as usize
    }

    fn copies_for_entry_at(&self, start: usize) -> Vec<usize> {
        let entry = self.ranks[start][0] as usize;
        let headers = self.nodes[..entry].iter().rev().filter_map(|node| Some((node.block, node.heads.as_ref()?)));
        let nest: Vec<_> = headers.filter(|(_, found)| found.contains(entry)).take(MOST_COPIES).collect();
        let mut first_copies = vec![nest.len(); self.ranks.len()];
        for &node in nest.last().iter().flat_map(|(_, outermost)| &outermost.body) {
            first_copies[self.nodes[node].block] = 0;
        }
        for (copy, (header, _)) in (1..).zip(&nest) {
            first_copies[*header] = copy;
        }
        first_copies
    }

    fn starting_at(start: usize, blocks: &[Summary], first_copies: Vec<usize>) -> Plan {
        const UNSEEN: u32 = u32::MAX;
        let mut ranks = vec![[UNSEEN; MOST_COPIES + 1]; blocks.len()];
        let mut nodes = Vec::with_capacity(blocks.len());
        let visit = |block: usize, copy| (block, copy, blocks[block].successors.iter().rev());
        let mut stack = vec![visit(start, first_copies[start])];
        ranks[start][first_copies[start]] = 0;
        while let Some((block, copy, successors)) = stack.last_mut() {
            let Some(&next) = successors.next() else {
                nodes.push(Node { block: *block, copy: *copy, heads: None });
                stack.pop();
                continue;
            };
            let copy = first_copies[next].max(*copy);
            if std::mem::replace(&mut ranks[next][copy], 0) == UNSEEN {
                stack.push(visit(next, copy));
            }
        }
        nodes.reverse();
        (0..).zip(&nodes).for_each(|(rank, node)| ranks[node.block][node.copy] = rank);
        let mut plan = Plan { nodes, is_reducible: true, first_copies, ranks };
        plan.find_loops(blocks);
        plan
    }

    fn find_loops(&mut self, blocks: &[Summary]) {
        let mut predecessors = vec![Indices::new(); self.nodes.len()];
        for (rank, node) in self.nodes.iter().enumerate() {
            blocks[node.block].successors.iter().for_each(|&block| predecessors[self.follow(rank, block)].push(rank));
        }
        for header in 0..self.nodes.len() {
            let mut pending: Vec<usize> = predecessors[header].iter().copied().filter(|&from| from >= header).collect();
            if pending.is_empty() {
                continue;
            }
            let mut body = FxHashSet::from_iter([header]);
            while let Some(node) = pending.pop() {
                self.is_reducible &= node >= header;
                if node > header && body.insert(node) {
                    pending.extend(&predecessors[node]);
                }
            }
            let assigned = body.iter().flat_map(|&node| &blocks[self.nodes[node].block].assigned).copied().collect();
            self.nodes[header].heads = Some(Loop { body, assigned });
        }
    }
}

fn summarise(code: &Code<'_>, flow: &ControlFlow) -> Result<Vec<Summary>, CodeError> {
    let has_loops = flow.blocks().iter().any(|block| flow.is_loop_header(block.start));
    let summaries = flow.blocks().iter().map(|block| {
        let mut assigned = Indices::new();
        for decoded in code.instructions_in(block.range()).take_while(|_| has_loops) {
            if let Instruction::Store(_, local) | Instruction::Increment { local, .. } = decoded?.instruction {
                assigned.push(local.into());
            }
        }
        let handlers = code.handlers().filter(|handler| handler.covers(block.start)).map(|handler| handler.target);
        let last = code.decode(block.last)?;
        let successors = last.successors().chain(handlers).filter_map(|bci| flow.block_index(bci)).collect();
        Ok(Summary { successors, assigned })
    });
    summaries.collect()
}
