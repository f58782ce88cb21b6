//! Makes values leave a region only as the arguments of edges, so that the region can be copied.
//!
//! A region is a set of blocks with one entry. Call a block outside it whose immediate dominator is inside it a *door*.
//! Every outside use of one of its values lies under exactly one door, and no path from that door to the use goes back
//! through the region. So a parameter of the door can stand for the value, and a copy's edges supply their own.

use cortado_ir::{Block, Cfg, Dominators, Graph, Inst, Op, Placement, State, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// The regions must not overlap, nor have an edge from one into another.
pub fn close_regions(
    graph: &mut Graph,
    cfg: &Cfg,
    dominators: &Dominators,
    placement: &Placement,
    regions: &[&[Block]],
) {
    if regions.is_empty() {
        return;
    }
    let mut closer = Closer::new(dominators, placement, regions);
    let mut states = FxHashMap::<State, State>::default();
    for &block in &cfg.order {
        states.clear();
        let mut rename = |graph: &mut Graph, value| closer.rename(graph, value, block);
        graph[block].state =
            graph[block].state.map(|state| super::copy::map_state(graph, state, &mut states, &mut rename));
        for inst in graph[block].insts.clone() {
            super::copy::map_uses(graph, inst, &mut states, &mut rename);
        }
        for edge in 0..graph[block].edges.len() {
            for index in 0..graph[block].edges[edge].args.len() {
                graph[block].edges[edge].args[index] = rename(graph, graph[block].edges[edge].args[index]);
            }
        }
    }
    // Passing an argument may need a parameter of another door. The queue keeps arguments in the order of parameters.
    let mut next = 0;
    while let Some(&(door, value)) = closer.parameters.get(next) {
        for incoming in cfg.predecessors(door) {
            let argument = closer.rename(graph, value, incoming.block);
            incoming.edge_mut(graph).args.push(argument);
        }
        next += 1;
    }
}

struct Closer<'a> {
    placement: &'a Placement,
    region_of: SecondaryMap<Block, Option<usize>>,
    /// Each block's place in the preorder of the dominator tree.
    ranks: SecondaryMap<Block, usize>,
    /// The doors of each region, in that order.
    doors: Vec<Vec<Block>>,
    stand_ins: FxHashMap<(Block, Value), Value>,
    /// Each parameter that was added, as its door and the value that it stands for.
    parameters: Vec<(Block, Value)>,
}

impl<'a> Closer<'a> {
    fn new(dominators: &Dominators, placement: &'a Placement, regions: &[&[Block]]) -> Closer<'a> {
        let mut region_of = SecondaryMap::new();
        for (index, region) in regions.iter().enumerate() {
            region.iter().for_each(|&block| region_of[block] = Some(index));
        }
        let (mut ranks, mut doors) = (SecondaryMap::new(), vec![Vec::new(); regions.len()]);
        for (rank, &block) in dominators.preorder.iter().enumerate() {
            ranks[block] = rank;
            let above = dominators.parent(block).and_then(|parent| region_of[parent]);
            if let Some(region) = above.filter(|_| above != region_of[block]) {
                doors[region].push(block);
            }
        }
        Closer { placement, region_of, ranks, doors, stand_ins: FxHashMap::default(), parameters: Vec::new() }
    }

    /// What a use of the value in this block must name.
    fn rename(&mut self, graph: &mut Graph, value: Value, user: Block) -> Value {
        let home = self.placement.block(value).and_then(|block| self.region_of[block]);
        let Some(region) = home.filter(|_| home != self.region_of[user]) else { return value };
        let doors = &self.doors[region];
        let door = doors[doors.partition_point(|&door| self.ranks[door] <= self.ranks[user]) - 1];
        *self.stand_ins.entry((door, value)).or_insert_with(|| {
            let Inst { ty, position, .. } = graph[value];
            if ty != Type::VOID {
                self.parameters.push((door, value));
                return graph.add_param(door, ty, position);
            }
            let anchor = graph.add(Inst::new(Op::Anchor, &[], Type::VOID, position));
            graph[door].insts.insert(0, anchor);
            anchor
        })
    }
}
