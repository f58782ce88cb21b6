//! The loops of a graph, each given one way in and one way round.

use cortado_ir::{Block, Cfg, Dominators, Edge, Graph, Incoming, LoopId, Loops, Op, Placement, Values};

/// Every loop has a *preheader*, which only jumps to the header, and a *latch*, its one back edge.
pub struct Nest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub placement: Placement,
}

impl Nest {
    /// None if the graph has no loop. The empty blocks that this may add cost nothing, and do not count as a change.
    pub fn new(graph: &mut Graph) -> Option<Nest> {
        let cfg = Cfg::new(graph);
        let goes_back = |&block: &Block| graph.successors(block).any(|target| cfg.is_retreating(block, target));
        if !cfg.order.iter().any(goes_back) {
            return None;
        }
        let nest = Nest::analyse(graph, cfg);
        let mut reshaped = false;
        for found in nest.loops.inner_first().map(|id| &nest.loops[id]) {
            if !matches!(found.entries[..], [only] if graph[graph.terminator(only.block)].op == Op::Jump) {
                funnel(graph, found.header, &found.entries);
                reshaped = true;
            }
            // An edge straight out of an inner loop gets a block too, so that each latch belongs to its own loop.
            let is_own = |edge: Incoming| nest.loops.innermost(edge.block) == nest.loops.innermost(found.header);
            if !matches!(found.back_edges[..], [only] if is_own(only)) {
                funnel(graph, found.header, &found.back_edges);
                reshaped = true;
            }
        }
        Some(if reshaped { Nest::analyse(graph, Cfg::new(graph)) } else { nest })
    }

    fn analyse(graph: &Graph, cfg: Cfg) -> Nest {
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        Nest { placement: Placement::new(graph, &cfg.order), cfg, dominators, loops }
    }

    pub fn preheader(&self, id: LoopId) -> Block {
        self.loops[id].entries[0].block
    }

    pub fn latch(&self, id: LoopId) -> Incoming {
        self.loops[id].back_edges[0]
    }

    /// Whether every iteration that goes round again passes through the block.
    pub fn always_runs(&self, id: LoopId, block: Block) -> bool {
        self.dominators.dominates(block, self.latch(id).block)
    }
}

/// Sends the edges through one new block, which has a parameter wherever their arguments differ.
fn funnel(graph: &mut Graph, header: Block, edges: &[Incoming]) {
    let block = graph.add_block(edges.iter().map(|edge| edge.frequency(graph)).sum());
    let mut onward = edges[0].edge(graph).args.clone();
    let differs = |&index: &usize| edges.iter().any(|edge| edge.edge(graph).args[index] != onward[index]);
    let differing: Vec<usize> = (0..onward.len()).filter(differs).collect();
    for &index in &differing {
        let param = &graph[graph[header].params[index]];
        onward[index] = graph.add_param(block, param.ty, param.position);
    }
    for incoming in edges {
        let edge = incoming.edge_mut(graph);
        let args: Values = differing.iter().map(|&index| edge.args[index]).collect();
        *edge = Edge::new(block, &args, edge.probability);
    }
    graph.jump(block, header, &onward, graph[graph.terminator(edges[0].block)].position);
}
