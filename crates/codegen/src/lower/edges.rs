//! Control flow between blocks, and agreeing on where values are when paths meet.
//!
//! An edge into a merge gets an empty Cranelift block, which is filled in once the merge has chosen
//! its places: with the stores and reloads that this path needs to conform, and the jump. The most
//! frequent path needs none. A loop header chooses before it has seen its back edges.

use cortado_ir::{Block, Edge, Value};
use cranelift_codegen::ir::{self as clif, InstBuilder, JumpTableData};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::places::{Place, Snapshot};
use super::{Lowering, Role};

/// A path that is taken this often, next to the most frequent one, is not made to reload what it has saved.
const FREQUENT_SHARE: f32 = 0.1;
/// With more values than this in registers, Cranelift would spill some to slots of its own.
const MOST_PASSED: usize = 8;

/// An edge that has been taken, as far as its own Cranelift block.
#[derive(Clone)]
struct Arrival {
    block: clif::Block,
    places: Snapshot,
    args: cortado_ir::Values,
    frequency: f32,
}

/// How to enter a block that has several predecessors.
#[derive(Clone)]
struct Entrance {
    block: clif::Block,
    /// The values that follow the block's own parameters.
    passed: Vec<Value>,
    saved: Vec<Value>,
}

#[derive(Clone, Default)]
pub(super) struct Join {
    arrivals: Vec<Arrival>,
    entrance: Option<Entrance>,
}

impl Lowering<'_> {
    pub(super) fn enter_block(&mut self, block: Block) {
        let graph = self.graph;
        self.start_liveness(block);
        let arrivals = std::mem::take(&mut self.joins[block].arrivals);
        let params: SmallVec<[clif::Value; 8]> = match &arrivals[..] {
            [] => {
                for &constant in &self.plan.liveness.block(block).live_in {
                    self.places.set(constant, Place { register: None, saved: true });
                }
                (0..graph[block].params.len()).map(|index| self.function_parameter(index)).collect()
            }
            [only] if !self.plan.regions.has_back_edge(block) => {
                self.builder.switch_to_block(only.block);
                self.places.restore(&only.places);
                only.args.iter().map(|&arg| self.held(arg)).collect()
            }
            _ => self.merge(block, &arrivals),
        };
        for (&param, value) in graph[block].params.iter().zip(params) {
            self.define(param, value);
        }
    }

    /// Starts a block with several predecessors, and returns its parameters.
    fn merge(&mut self, block: Block, arrivals: &[Arrival]) -> SmallVec<[clif::Value; 8]> {
        let live_in = &self.plan.liveness.block(block).live_in;
        let usual = arrivals.iter().max_by(|a, b| a.frequency.total_cmp(&b.frequency)).expect("a block is reachable");
        self.places.restore(&usual.places);
        let mut places: Vec<Place> = live_in.iter().map(|&value| self.places.get(value)).collect();
        let is_header = self.plan.regions.has_back_edge(block);
        let mut differs = vec![is_header; live_in.len()];
        let mut is_often_in_slot = vec![is_header; live_in.len()];
        for arrival in arrivals {
            self.places.restore(&arrival.places);
            let is_frequent = arrival.frequency >= FREQUENT_SHARE * usual.frequency;
            for (index, &value) in live_in.iter().enumerate() {
                let register = self.places.get(value).register;
                differs[index] |= register != places[index].register;
                is_often_in_slot[index] |= is_frequent && register.is_none();
            }
        }

        let mut entrance = Entrance { block: self.block_for(block), passed: Vec::new(), saved: Vec::new() };
        let add_param = |this: &mut Self, value| this.builder.append_block_param(entrance.block, this.held_type(value));
        let params = self.graph[block].params.iter().map(|&param| add_param(self, param)).collect();
        for (index, (&value, place)) in live_in.iter().zip(&mut places).enumerate() {
            if differs[index] {
                // A loop keeps in registers only what it computes with.
                let is_needed = self.is_pinned(value) && (is_header || place.register.is_some());
                let spares_a_store = !place.saved && !is_often_in_slot[index] && entrance.passed.len() < MOST_PASSED;
                if is_needed || spares_a_store || !self.can_save(value) {
                    place.register = Some(add_param(self, value));
                    entrance.passed.push(value);
                } else {
                    *place = Place { register: None, saved: true };
                }
            }
            if place.saved {
                entrance.saved.push(value);
            }
        }

        for arrival in arrivals {
            self.conform(arrival, block, &entrance);
        }
        for (&value, place) in live_in.iter().zip(places) {
            self.places.set(value, place);
        }
        self.builder.switch_to_block(entrance.block);
        self.joins[block].entrance = Some(entrance);
        params
    }

    fn conform(&mut self, arrival: &Arrival, target: Block, entrance: &Entrance) {
        self.builder.switch_to_block(arrival.block);
        self.places.restore(&arrival.places);
        // Reloads come first, because a store may take over the slot of a value that dies on this edge.
        let mut args = SmallVec::<[clif::Value; 8]>::new();
        for (&arg, &param) in arrival.args.iter().zip(&self.graph[target].params) {
            args.push(if self.plan.forms.is_wide(param) { self.wide_operand(arg) } else { self.operand(arg) });
        }
        args.extend(entrance.passed.iter().map(|&value| self.held(value)));
        for &value in &entrance.saved {
            self.save(value);
        }
        self.go_to(entrance.block, &args);
    }

    fn block_for(&mut self, block: Block) -> clif::Block {
        if self.plan.regions.is_cold(block) { self.cold_block() } else { self.builder.create_block() }
    }

    /// The block for a branch to name. Pass it to [`Self::take_edges`] once the branch is emitted.
    pub(super) fn edge_block(&mut self, edge: &Edge) -> clif::Block {
        let regions = &self.plan.regions;
        let is_merge = regions.predecessors(edge.target).nth(1).is_some();
        if is_merge && regions.is_cold(self.block) { self.cold_block() } else { self.block_for(edge.target) }
    }

    pub(super) fn take_edges<'e>(&mut self, edges: impl IntoIterator<Item = (&'e Edge, clif::Block)>) {
        let places = self.places.snapshot();
        for (edge, block) in edges {
            let frequency = self.graph[self.block].frequency * edge.probability;
            let arrival = Arrival { block, places: places.clone(), args: edge.args.clone(), frequency };
            match self.joins[edge.target].entrance.take() {
                Some(entrance) => {
                    self.conform(&arrival, edge.target, &entrance);
                    self.joins[edge.target].entrance = Some(entrance);
                }
                None => self.joins[edge.target].arrivals.push(arrival),
            }
        }
    }

    pub(super) fn jump(&mut self) {
        let edge = &self.graph[self.block].edges[0];
        let block = self.edge_block(edge);
        self.go_to(block, &[]);
        self.take_edges([(edge, block)]);
    }

    pub(super) fn branch(&mut self, inst: Value) {
        let edges = &self.graph[self.block].edges;
        let blocks = [self.edge_block(&edges[0]), self.edge_block(&edges[1])];
        let stays_in_loop = |edge: &Edge| !self.plan.regions.leaves_loop(self.block, edge.target);
        let rank = |edge: &Edge| (stays_in_loop(edge), edge.probability);
        let true_falls_through = rank(&edges[0]) > rank(&edges[1]);
        self.branch_on(self.graph[inst].args[0], blocks[0], blocks[1], true_falls_through);
        self.take_edges(edges.iter().zip(blocks));
    }

    pub(super) fn switch(&mut self, inst: Value) {
        let [index] = self.operands(inst);
        let mut shared = FxHashMap::default();
        let mut distinct = Vec::new();
        let mut targets = Vec::new();
        for edge in &self.graph[self.block].edges {
            let block = *shared.entry((edge.target, &edge.args)).or_insert_with(|| {
                let block = self.edge_block(edge);
                distinct.push((edge, block));
                block
            });
            targets.push(self.builder.func.dfg.block_call(block, []));
        }
        let (&default, cases) = targets.split_last().expect("a switch has a default");
        let table = self.builder.create_jump_table(JumpTableData::new(default, cases));
        self.mark(Role::JumpTable);
        self.builder.ins().br_table(index, table);
        self.mark(Role::Ordinary);
        self.take_edges(distinct);
    }
}
