//! Which held values are live where. Frame states count as uses.
//!
//! Instructions are numbered in the order of lowering, and such a number is called a time.

use cortado_ir::{Block, Graph, Value};
use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashSet;

use super::forms::Forms;
use super::regions::Regions;

#[derive(Default)]
pub(crate) struct Liveness {
    blocks: SecondaryMap<Block, BlockLiveness>,
    ends: SecondaryMap<Value, u32>,
    state_uses: SecondaryMap<Value, u32>,
    /// The operands of the frequent instructions of each tight loop, which goes by its header.
    loop_operands: FxHashSet<(Block, Value)>,
}

#[derive(Clone, Default)]
pub(crate) struct BlockLiveness {
    /// The time of its parameters. Its instructions follow.
    pub start: u32,
    /// Parameters are not included.
    pub live_in: Vec<Value>,
    /// Each value that it uses, with the time of the last use.
    pub last_uses: Vec<(Value, u32)>,
}

impl Liveness {
    pub fn new(graph: &Graph, regions: &Regions, forms: &Forms) -> Self {
        let mut liveness = Self::default();
        let mut defined_in = SecondaryMap::<Value, PackedOption<Block>>::with_capacity(graph.values.len());
        let mut last_used_in = defined_in.clone();
        let mut exposed = Vec::new();
        let mut start = 0;
        for &block in regions.order() {
            let data = &graph[block];
            for &value in data.params.iter().chain(&data.insts) {
                defined_in[value] = block.into();
            }
            let last_uses = liveness.scan_block(graph, regions, forms, block, start, &mut last_used_in);
            for &(value, time) in &last_uses {
                liveness.ends[value] = time;
                if defined_in[value] != block.into() {
                    exposed.push((value, block));
                }
            }
            liveness.blocks[block] = BlockLiveness { start, live_in: Vec::new(), last_uses };
            start += data.insts.len() as u32 + 2;
        }

        // From each use, walk back to the definition. A constant has none, so it is live from the entry.
        exposed.sort_unstable();
        let mut pending = Vec::new();
        for (value, block) in exposed {
            pending.push(block);
            while let Some(block) = pending.pop() {
                if liveness.blocks[block].live_in.last() == Some(&value) {
                    continue;
                }
                liveness.blocks[block].live_in.push(value);
                for predecessor in regions.predecessors(block) {
                    let end = liveness.blocks[predecessor].start + graph[predecessor].insts.len() as u32 + 1;
                    liveness.ends[value] = liveness.ends[value].max(end);
                    if defined_in[value] != predecessor.into() {
                        pending.push(predecessor);
                    }
                }
            }
        }
        liveness
    }

    fn scan_block(
        &mut self,
        graph: &Graph,
        regions: &Regions,
        forms: &Forms,
        block: Block,
        start: u32,
        last_used_in: &mut SecondaryMap<Value, PackedOption<Block>>,
    ) -> Vec<(Value, u32)> {
        let tight_loop = regions.tight_loop(block);
        let mut last_uses = Vec::new();
        for (index, &inst) in graph[block].insts.iter().enumerate().rev() {
            if forms.is_deferred(inst) {
                continue;
            }
            let mut note = |value: Value| {
                if std::mem::replace(&mut last_used_in[value], block.into()) != block.into() {
                    last_uses.push((value, start + 1 + index as u32));
                }
            };
            let edges = if graph[inst].op.is_terminator() { &graph[block].edges[..] } else { &[] };
            for &operand in graph[inst].args.iter().chain(edges.iter().flat_map(|edge| &edge.args)) {
                forms.held_parts(graph, operand, &mut |value| {
                    note(value);
                    self.loop_operands.extend(tight_loop.map(|header| (header, value)));
                });
            }
            for value in graph[inst].state.into_iter().flat_map(|state| graph.state_values(state)) {
                if !graph[value].op.is_floating() {
                    forms.held_parts(graph, value, &mut |value| {
                        note(value);
                        self.state_uses[value] += 1;
                    });
                }
            }
        }
        last_uses
    }

    pub fn block(&self, block: Block) -> &BlockLiveness {
        &self.blocks[block]
    }

    /// The last time at which the value is live.
    pub fn end(&self, value: Value) -> u32 {
        self.ends[value]
    }

    /// How many times frame states mention the value.
    pub fn state_uses(&self, value: Value) -> u32 {
        self.state_uses[value]
    }

    /// Whether the tight loop with this header computes with the value.
    pub fn is_loop_operand(&self, header: Block, value: Value) -> bool {
        self.loop_operands.contains(&(header, value))
    }
}
