//! Whether a value is still needed at the start of a block. Few values are asked about, so each is traced on demand.

use cortado_ir::{Block, Cfg, Graph, Placement, User, Uses, Value};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

pub struct Liveness<'a> {
    cfg: &'a Cfg,
    uses: Uses,
    placement: Placement,
    traced: EntitySet<Value>,
    live_in: FxHashSet<(Value, Block)>,
}

impl<'a> Liveness<'a> {
    pub fn new(graph: &Graph, cfg: &'a Cfg) -> Liveness<'a> {
        let (uses, placement) = (Uses::new(graph, &cfg.order), Placement::new(graph, &cfg.order));
        Liveness { cfg, uses, placement, traced: EntitySet::new(), live_in: FxHashSet::default() }
    }

    pub fn is_live_in(&mut self, value: Value, block: Block) -> bool {
        if self.traced.insert(value) {
            self.trace(value);
        }
        self.live_in.contains(&(value, block))
    }

    fn trace(&mut self, value: Value) {
        let block_of = |user: &User| match *user {
            User::Inst(inst) | User::State(inst) => self.placement.block(inst),
            User::Edge(incoming, _) => Some(incoming.block),
            User::Header(block) => Some(block),
        };
        let mut pending: Vec<Block> = self.uses.of(value).iter().filter_map(block_of).collect();
        while let Some(block) = pending.pop() {
            if Some(block) != self.placement.block(value) && self.live_in.insert((value, block)) {
                pending.extend(self.cfg.predecessors(block).iter().map(|incoming| incoming.block));
            }
        }
    }
}
