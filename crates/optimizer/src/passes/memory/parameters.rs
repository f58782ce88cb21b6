//! Adds block parameters, unless the blocks already have some that carry the same values.

use cortado_ir::{Block, Cfg, Graph, Value, Values};
use smallvec::{SmallVec, smallvec};

/// How many of a block's parameters, from the last, are tried as twins.
const CANDIDATES: usize = 16;

pub struct NewParam {
    pub block: Block,
    pub param: Value,
    /// One for each edge into the block. They may be other new parameters.
    pub args: Values,
}

pub fn add_params(graph: &mut Graph, cfg: &Cfg, params: &[NewParam]) {
    for new in params {
        if graph.resolve(new.param) != new.param {
            continue;
        }
        let mut candidates = graph[new.block].params.iter().rev().take(CANDIDATES);
        match candidates.find_map(|&old| twins(graph, cfg, params, new.param, old)) {
            Some(pairs) => pairs.into_iter().for_each(|(new, old)| graph.replace(new, old)),
            None => {
                graph[new.block].params.push(new.param);
                for (edge, &arg) in cfg.predecessors(new.block).iter().zip(&new.args) {
                    edge.edge_mut(graph).args.push(arg);
                }
            }
        }
    }
}

/// Supposes that a new parameter equals an old one. If that holds up, returns all the pairs that it takes.
fn twins(
    graph: &Graph,
    cfg: &Cfg,
    params: &[NewParam],
    new: Value,
    old: Value,
) -> Option<SmallVec<[(Value, Value); 4]>> {
    let mut pairs: SmallVec<[(Value, Value); 4]> = smallvec![(new, old)];
    let mut checked = 0;
    while let Some(&(new, old)) = pairs.get(checked) {
        checked += 1;
        let NewParam { block, args, .. } = params.iter().find(|other| other.param == new)?;
        let existing = &graph[*block].params;
        let mut recent = (0..existing.len()).rev().take(CANDIDATES);
        let index = recent.clone().find(|&at| existing[at] == old).filter(|_| recent.all(|at| existing[at] != new))?;
        for (edge, &arg) in cfg.predecessors(*block).iter().zip(args) {
            let pair = (graph.resolve(arg), graph.resolve(edge.edge(graph).args[index]));
            if pair.0 != pair.1 && !pairs.contains(&pair) {
                pairs.iter().all(|other| other.0 != pair.0).then(|| pairs.push(pair))?;
            }
        }
    }
    Some(pairs)
}
