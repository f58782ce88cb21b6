//! Moves work into the branch that uses it, or out of a loop if only what follows uses it.
//!
//! ```text
//! before                                  after
//!   v2 = mul v1, v1                         branch c -> b1, b2
//!   branch c -> b1, b2                    b1: v2 = mul v1, v1
//! b1: return v2                             return v2
//! ```
//!
//! A pure instruction may go to any block that dominates all its uses, frame states included, and it goes to the one
//! that runs least often. It never enters a loop. A load moves only into the very next block, and past no write that it
//! could see. Users move first, so a whole expression follows its result.

use cortado_ir::{Block, Cfg, Detail, Dominators, Graph, Loops, Memory, Op, Placement, Reason, State, Value};
use cranelift_entity::{SecondaryMap, packed_option::PackedOption};

use crate::context::Context;

/// Moving must save at least this share of the runs, because it keeps the operands alive for longer.
const LEAST_SAVING: f32 = 0.1;
/// How many dominators of a use are considered, which keeps the pass linear.
const MOST_CANDIDATES: usize = 16;

struct Sinker {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    placement: Placement,
    /// The nearest block that dominates all the uses seen so far.
    uses: SecondaryMap<Value, PackedOption<Block>>,
    /// The last block in which each frame was seen.
    frames: SecondaryMap<State, PackedOption<Block>>,
    /// What goes at the start of each block, the last first.
    arrivals: SecondaryMap<Block, Vec<Value>>,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let mut cfg = Cfg::new(graph);
    if cfg.order.len() == 1 {
        return false;
    }
    if open_edges(graph, &cfg) {
        cfg = Cfg::new(graph);
    }
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    if loops.has_irreducible {
        return false;
    }
    let (uses, frames, arrivals) = Default::default();
    let mut sinker =
        Sinker { placement: Placement::new(graph, &cfg.order), cfg, dominators, loops, uses, frames, arrivals };
    for rank in (0..sinker.cfg.order.len()).rev() {
        sinker.visit(graph, cx, sinker.cfg.order[rank]);
    }
    let mut changed = false;
    for (block, arrivals) in sinker.arrivals.iter().filter(|(_, arrivals)| !arrivals.is_empty()) {
        let start = graph.first_insertion_point(block);
        graph[block].insts.splice(start..start, arrivals.iter().rev().copied());
        changed = true;
    }
    changed
}

/// Gives a block to each forward edge of a branch that alone passes on something computed before it, as `c ? x : y` does.
fn open_edges(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut opened = false;
    for &block in &cfg.order {
        if graph[graph.terminator(block)].op != Op::Branch {
            continue;
        }
        for index in 0..2 {
            let (edge, other) = (&graph[block].edges[index], &graph[block].edges[1 - index]);
            let may_sink = |&arg: &Value| {
                !graph[arg].op.is_floating() && graph.effects(arg).is_pure() && !other.args.contains(&arg)
            };
            if !cfg.is_retreating(block, edge.target) && edge.args.iter().any(may_sink) {
                graph.split_edge(block, index);
                opened = true;
            }
        }
    }
    opened
}

impl Sinker {
    fn visit(&mut self, graph: &mut Graph, cx: &Context<'_>, block: Block) {
        graph[block].edges.iter().flat_map(|edge| &edge.args).for_each(|&arg| self.note_use(arg, block));
        let mut insts = std::mem::take(&mut graph[block].insts);
        let mut written_later = Memory::None;
        insts.reverse();
        insts.retain(|&inst| {
            let target = self.target(graph, cx, block, inst, written_later);
            written_later = match (written_later, graph.effects(inst).writes) {
                (Memory::None, only) | (only, Memory::None) => only,
                (one, other) => {
                    if one == other {
                        one
                    } else {
                        Memory::Any
                    }
                }
            };
            graph[inst].inputs().for_each(|input| self.note_use(input, target.unwrap_or(block)));
            self.note_state(graph, graph[inst].state, block);
            target.inspect(|&target| self.arrivals[target].push(inst)).is_none()
        });
        insts.reverse();
        graph[block].insts = insts;
        // A header's state is used on the way in.
        self.note_state(graph, graph[block].state, self.dominators.parent(block).unwrap_or(block));
    }

    fn note_use(&mut self, value: Value, block: Block) {
        let Some(home) = self.placement.block(value) else { return };
        let others = self.uses[value].expand().unwrap_or(block);
        let mut climb = self.dominators.ancestors(others).take(MOST_CANDIDATES);
        self.uses[value] = climb.find(|&common| self.dominators.dominates(common, block)).unwrap_or(home).into();
    }

    fn note_state(&mut self, graph: &Graph, mut state: Option<State>, block: Block) {
        while let Some(unseen) = state.filter(|&state| self.frames[state] != block.into()) {
            self.frames[unseen] = block.into();
            graph[unseen].values().for_each(|value| self.note_use(value, block));
            state = graph[unseen].caller;
        }
    }

    fn target(
        &self,
        graph: &mut Graph,
        cx: &Context<'_>,
        home: Block,
        inst: Value,
        written_later: Memory,
    ) -> Option<Block> {
        let (op, effects) = (graph[inst].op, graph.effects(inst));
        let latest = self.uses[inst].expand().filter(|&latest| latest != home)?;
        if !effects.flags.is_empty() {
            return None;
        }
        let enters_no_loop =
            |&block: &Block| self.loops.innermost(block).is_none_or(|id| self.loops.contains(id, home));
        let is_next = |block| matches!(self.cfg.predecessors(block), [only] if only.block == home);
        let candidates = self.dominators.ancestors(latest).take_while(|&block| block != home).take(MOST_CANDIDATES);
        let best = candidates
            .filter(|block| enters_no_loop(block) && (effects.is_pure() || is_next(*block)))
            .min_by(|&a, &b| graph[a].frequency.total_cmp(&graph[b].frequency))
            .filter(|&best| graph[best].frequency <= (1.0 - LEAST_SAVING) * graph[home].frequency)?;
        let is_overwritten = effects.reads.overlaps(written_later);
        if !matches!(op, Op::Narrow | Op::Compare(_)) {
            let reason = if is_overwritten { Reason::WrittenBeforeUse } else { Reason::Sunk };
            cx.remark(graph, graph[inst].position, reason, &[Detail::Text(op.mnemonic())]);
        }
        (!is_overwritten).then_some(best)
    }
}
