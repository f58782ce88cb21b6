//! The edits that a walk has decided on. A walk that learns something throws them away.

use cortado_ir::{Block, Graph, Incoming, State, Value, Values};

use crate::passes::cleanup::merge_twins;

#[derive(Default)]
pub struct Rewrite {
    pub blocks: Vec<BlockEdit>,
    pub edges: Vec<EdgeEdit>,
    /// New operands and state for an instruction that stays.
    pub insts: Vec<(Value, Values, Option<State>)>,
    pub replacements: Vec<(Value, Value)>,
}

pub struct BlockEdit {
    pub block: Block,
    pub params: Vec<Value>,
    pub state: Option<State>,
    pub insts: Vec<Value>,
}

pub struct EdgeEdit {
    pub incoming: Incoming,
    pub args: Values,
    /// What to run on the edge.
    pub insts: Vec<Value>,
}

impl Rewrite {
    pub fn apply(self, graph: &mut Graph) -> bool {
        for BlockEdit { block, params, state, insts } in self.blocks {
            (graph[block].params, graph[block].state, graph[block].insts) = (params, state, insts);
        }
        for (inst, args, state) in self.insts {
            (graph[inst].args, graph[inst].state) = (args, state);
        }
        for EdgeEdit { incoming, args, insts } in self.edges {
            incoming.edge_mut(graph).args = args;
            if !insts.is_empty() {
                graph.insert_on_edge(incoming.block, incoming.index as usize, insts);
            }
        }
        self.replacements.into_iter().for_each(|(old, new)| graph.replace(old, new));
        merge_twins(graph);
        true
    }
}
