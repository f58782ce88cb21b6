//! Moves arithmetic, loads and guards that give the same answer in every iteration ahead of their loop.
//!
//! ```text
//! before                                  after
//! b1(i):                                    g = guard hoisted-check (ne p, null), resume at the loop's header
//!   g = guard null-check (ne p, null)       v1 = load_field P.scale p after g
//!   v1 = load_field P.scale p after g     b1(i):
//!   v2 = mul v1, i                          v2 = mul v1, i
//! ```
//!
//! An instruction moves once its operands and its dependency have, so a chain of getters goes link by link. A load also
//! needs a loop that writes nothing it could read; calls, locks and volatiles write everything, except a field
//! that is written once. That is set while its object is constructed, which for an invariant object is before the loop.
//!
//! Moving a guard is a bet, because the loop might never have reached it. If it fails nothing has happened yet: the
//! interpreter runs the loop from its header, and throws in the right place if at all. The next compilation leaves that
//! loop's guards where they are. Guards that only some iterations reach are a separate bet, so that losing it costs less.

use cortado_ir::{Block, Detail, Graph, LoopId, Memory, Op, Reason, State, TrapReason, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::passes::loops::analysis::{Body, Nest, Refusal, Verdict};

/// How many times a guard that not every iteration reaches must run, for each entry to the loop, to be worth a bet.
const LEAST_CONDITIONAL_RUNS: f32 = 4.0;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let Some(nest) = Nest::new(graph) else { return false };
    let mut hoister = Hoister { writes: writes(graph, &nest), changed: false, nest, states: FxHashMap::default() };
    for rank in 0..hoister.nest.cfg.order.len() {
        let block = hoister.nest.cfg.order[rank];
        if hoister.nest.loops.innermost(block).is_some() {
            let mut insts = graph[block].insts.clone();
            insts.retain(|&inst| !hoister.hoist(graph, cx, block, inst));
            graph[block].insts = insts;
        }
    }
    hoister.changed
}

/// For each loop, what it writes, with one instruction that does.
fn writes(graph: &Graph, nest: &Nest) -> SecondaryMap<LoopId, FxHashMap<Memory, Value>> {
    let mut writes = SecondaryMap::<LoopId, FxHashMap<Memory, Value>>::new();
    for &block in nest.cfg.order.iter().filter(|&&block| nest.loops.innermost(block).is_some()) {
        for &inst in &graph[block].insts {
            let memory = graph.effects(inst).writes;
            for id in nest.loops.enclosing(block).filter(|_| memory != Memory::None) {
                writes[id].entry(memory).or_insert(inst);
            }
        }
    }
    writes
}

struct Hoister {
    nest: Nest,
    writes: SecondaryMap<LoopId, FxHashMap<Memory, Value>>,
    /// The state on entry to each loop, for each bet that has been asked about.
    states: FxHashMap<(LoopId, TrapReason), Verdict<State>>,
    changed: bool,
}

impl Hoister {
    /// Moves the instruction out of as many loops as it can leave, and says whether that was any.
    fn hoist(&mut self, graph: &mut Graph, cx: &Context<'_>, home: Block, inst: Value) -> bool {
        let (op, position, effects) = (graph[inst].op, graph[inst].position, graph.effects(inst));
        if effects.is_pinned() || (effects.is_required() && !matches!(op, Op::Guard { .. })) {
            return false;
        }
        let mut block = home;
        while let Some(id) = self.nest.loops.innermost(block) {
            match self.leave(graph, cx, id, block, inst) {
                Ok(()) => block = self.nest.preheader(id),
                Err(refusal) => {
                    if block == home {
                        refusal.report(graph, cx, position);
                    }
                    break;
                }
            }
        }
        if block == home {
            return false;
        }
        let insts = &mut graph[block].insts;
        insts.insert(insts.len() - 1, inst);
        self.nest.placement.set(inst, block);
        self.changed = true;
        match op {
            Op::Guard { reason, .. } => cx.remark(graph, position, Reason::HoistedGuard, &[Detail::Trap(reason)]),
            Op::Narrow | Op::Compare(_) => {}
            _ => cx.remark(graph, position, Reason::Hoisted, &[Detail::Text(op.mnemonic())]),
        }
        true
    }

    /// Readies an instruction that is now in `block` for the loop's preheader, if it may go there.
    fn leave(&mut self, graph: &mut Graph, cx: &Context<'_>, id: LoopId, block: Block, inst: Value) -> Verdict<()> {
        let nest = &self.nest;
        let varies = |input| nest.placement.block(input).is_some_and(|home| nest.loops.contains(id, home));
        let runs = graph[block].frequency / graph[nest.preheader(id)].frequency.max(f32::MIN_POSITIVE);
        if graph[inst].inputs().any(varies) || runs < 1.0 {
            return Err(Refusal::NothingToDo);
        }
        let reads = graph.effects(inst).reads;
        if let Some(writer) = self.writer(id, reads)
            && (self.writes[id].contains_key(&reads) || !cx.bet_unchanged(graph, inst))
        {
            return Err(Refusal::Naming(Reason::LoopWrites, Detail::Position(graph[writer].position)));
        }
        if let Op::Guard { expect, reason } = graph[inst].op {
            let reason = match nest.always_runs(id, block) {
                true if reason == TrapReason::HoistedBranchCheck => reason,
                true => TrapReason::HoistedCheck,
                false if runs >= LEAST_CONDITIONAL_RUNS => TrapReason::HoistedBranchCheck,
                false => return Err(Refusal::Because(Reason::ConditionalCheck)),
            };
            let state = *self.states.entry((id, reason)).or_insert_with(|| entry_state(graph, cx, nest, id, reason));
            graph[inst].state = Some(state?);
            graph[inst].op = Op::Guard { expect, reason };
        }
        Ok(())
    }

    fn writer(&self, id: LoopId, reads: Memory) -> Option<Value> {
        let writes = &self.writes[id];
        match reads {
            Memory::None => None,
            Memory::Any => writes.values().min().copied(),
            _ => writes.get(&reads).or(writes.get(&Memory::Any)).copied(),
        }
    }
}

fn entry_state(graph: &mut Graph, cx: &Context<'_>, nest: &Nest, id: LoopId, bet: TrapReason) -> Verdict<State> {
    let body = Body::new(graph, nest, id);
    let state = body.state_for_bet(graph, cx, bet)?;
    let first = body.first_values(graph).to_vec();
    Ok(graph.map_state(state, &mut |value| body.index_of(value).map_or(value, |index| first[index])))
}
