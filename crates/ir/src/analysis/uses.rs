//! Where each value is defined, and where it is used.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::cfg::Incoming;
use crate::graph::{Block, Graph, Value};

/// The block of each instruction and parameter.
#[derive(Clone, Debug)]
pub struct Placement(SecondaryMap<Value, PackedOption<Block>>);

impl Placement {
    pub fn new(graph: &Graph, blocks: &[Block]) -> Placement {
        let mut placement = Placement(SecondaryMap::new());
        placement.0.resize(graph.values.len());
        for &block in blocks {
            graph[block].params.iter().chain(&graph[block].insts).for_each(|&value| placement.set(value, block));
        }
        placement
    }

    /// None for a constant, and for anything outside the blocks that were given.
    pub fn block(&self, value: Value) -> Option<Block> {
        self.0[value].expand()
    }

    pub fn set(&mut self, value: Value, block: Block) {
        self.0[value] = block.into();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    /// An operand or the dependency of this instruction.
    Inst(Value),
    /// The frame state of this instruction.
    State(Value),
    /// The argument of an edge for the target's parameter with this index.
    Edge(Incoming, u32),
    /// The frame state of this loop header.
    Header(Block),
}

/// The users of each value, once for each use.
#[derive(Clone, Debug)]
pub struct Uses {
    starts: Vec<u32>,
    users: Vec<User>,
}

impl Uses {
    pub fn new(graph: &Graph, blocks: &[Block]) -> Uses {
        Uses::collect(graph, blocks, true)
    }

    /// Much cheaper than [`Uses::new`], because frame states are large.
    pub fn ignoring_states(graph: &Graph, blocks: &[Block]) -> Uses {
        Uses::collect(graph, blocks, false)
    }

    fn collect(graph: &Graph, blocks: &[Block], states: bool) -> Uses {
        let mut starts = vec![0; graph.values.len() + 1];
        each_use(graph, blocks, states, |value, _| starts[value.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut users = vec![User::Header(graph.entry); total as usize];
        each_use(graph, blocks, states, |value, user| {
            starts[value.index()] -= 1;
            users[starts[value.index()] as usize] = user;
        });
        Uses { starts, users }
    }

    /// The latest first. A value made since the analysis has none.
    pub fn of(&self, value: Value) -> &[User] {
        match self.starts.get(value.index()..value.index() + 2) {
            Some(&[start, end]) => &self.users[start as usize..end as usize],
            _ => &[],
        }
    }
}

fn each_use(graph: &Graph, blocks: &[Block], states: bool, mut visit: impl FnMut(Value, User)) {
    for &block in blocks {
        if let Some(state) = graph[block].state.filter(|_| states) {
            graph.state_values(state).for_each(|value| visit(value, User::Header(block)));
        }
        for &inst in &graph[block].insts {
            graph[inst].inputs().for_each(|value| visit(value, User::Inst(inst)));
            if let Some(state) = graph[inst].state.filter(|_| states) {
                graph.state_values(state).for_each(|value| visit(value, User::State(inst)));
            }
        }
        for (index, edge) in (0..).zip(&graph[block].edges) {
            (0..)
                .zip(&edge.args)
                .for_each(|(param, &value)| visit(value, User::Edge(Incoming { block, index }, param)));
        }
    }
}
