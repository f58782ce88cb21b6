//! Gives a virtual object its own copy of the code after a join, so that it need not be allocated to meet a real one.
//!
//! ```text
//! before                                   after
//! b1: jump -> b3(new Point)                b1: v2 = ...uses of the new Point...
//! b2: jump -> b3(null)                         jump -> b4(v2)
//! b3(v1): v2 = ...uses of v1...            b2: v3 = ...uses of null...
//!         ...the rest...                       jump -> b4(v3)
//!                                          b4(v4): ...the rest...
//! ```
//!
//! The same helps an object that escapes on a rare path and is used after that path has come back. What is copied runs from
//! the join to the object's last uses, and must be short and have no loop.

use std::collections::BTreeMap;

use cortado_ir::{Block, BlockData, Cfg, Detail, Dominators, Graph, Op, Placement, Reason};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::fate::Clash;
use super::liveness::Liveness;
use super::walk::Facts;
use crate::context::Context;
use crate::passes::loops::{close_regions, map_uses};

pub const PASS: &str = "split-joins";
/// The most instructions that are copied for one join.
const LONGEST_TAIL: usize = 80;
const TOO_LONG: &str = "too much code uses the object afterwards";
/// The object must be virtual on this share of the paths into the join, and escape on no more than this share after it.
const WORTHWHILE_SHARE: f32 = 0.3;

/// The code to copy: blocks in reverse postorder, each with the number of its instructions that belong, if not all do.
type Tail = Vec<(Block, Option<usize>)>;

/// The clashes that copying would settle, with what to copy. No two tails touch.
pub fn plan(graph: &mut Graph, cx: &Context<'_>, facts: &mut Facts<'_>, clashes: Vec<Clash>) -> Vec<(Clash, Tail)> {
    let mut taken = EntitySet::<Block>::new();
    let mut plans = Vec::new();
    for clash in clashes {
        let others: f32 = clash.others.iter().map(|edge| edge.frequency(graph)).sum();
        if others > (1.0 - WORTHWHILE_SHARE) * graph[clash.block].frequency {
            continue;
        }
        let position = graph[graph[clash.block].insts[0]].position;
        match find_tail(graph, facts.cfg, facts.dominators, &mut facts.liveness, &clash) {
            Ok(tail) => {
                let whole = tail.iter().filter(|part| part.1.is_none()).map(|part| part.0);
                let onward: Vec<Block> = whole.flat_map(|block| graph.successors(block)).collect();
                let blocks: Vec<Block> = tail.iter().map(|part| part.0).chain(onward).collect();
                if blocks.iter().all(|&block| !taken.contains(block)) {
                    blocks.into_iter().for_each(|block| _ = taken.insert(block));
                    cx.remark_as(PASS, graph, position, Reason::SplitJoin, &[]);
                    plans.push((clash, tail));
                }
            }
            Err(why) => cx.remark_as(PASS, graph, position, Reason::JoinKept, &[Detail::Text(why)]),
        }
    }
    plans
}

fn find_tail(
    graph: &Graph,
    cfg: &Cfg,
    dominators: &Dominators,
    liveness: &mut Liveness<'_>,
    clash: &Clash,
) -> Result<Tail, &'static str> {
    let mut references = clash.references.clone();
    let (mut pending, mut tail) = (BTreeMap::from([(0, clash.block)]), Tail::new());
    let (mut length, mut unread, mut escapes) = (0, 5 * LONGEST_TAIL, 0.0);
    while let Some((_, block)) = pending.pop_first() {
        let mut used = 0;
        unread = unread.checked_sub(graph[block].insts.len()).ok_or(TOO_LONG)?;
        for (index, &inst) in graph[block].insts.iter().enumerate() {
            let operands = graph[inst].args.iter().enumerate();
            let operand =
                operands.filter(|operand| references.contains(operand.1)).map(|operand| operand.0).next_back();
            match (graph[inst].op, operand) {
                (Op::Narrow, Some(_)) => references.push(inst),
                (op, Some(operand)) if lets_escape(op, operand) => escapes += graph[block].frequency,
                _ => {}
            }
            if graph.uses_of(inst).any(|value| references.contains(&value)) {
                used = index + 1;
            }
        }
        let is_passed_on = graph[block].edges.iter().any(|edge| edge.args.iter().any(|arg| references.contains(arg)));
        let mut is_live_out = false;
        for next in graph.successors(block) {
            if references.iter().any(|&reference| liveness.is_live_in(reference, next)) {
                let is_header = cfg.predecessors(next).iter().any(|edge| cfg.is_retreating(edge.block, next));
                if is_header || !dominators.dominates(clash.block, next) {
                    return Err("the object lives on into a loop or a later join");
                }
                pending.insert(cfg.rank(next), next);
                is_live_out = true;
            }
        }
        let is_whole = is_live_out || is_passed_on || used == graph[block].insts.len();
        if is_whole && matches!(graph[graph.terminator(block)].op, Op::Invoke(_)) {
            return Err("a call with a handler comes before the object's last use");
        }
        if is_passed_on && graph.successors(block).any(|next| !dominators.dominates(clash.block, next)) {
            escapes += graph[block].frequency;
        }
        length += if is_whole { graph[block].insts.len() } else { used };
        if length > LONGEST_TAIL {
            return Err(TOO_LONG);
        }
        tail.push((block, (!is_whole).then_some(used)));
    }
    if escapes > WORTHWHILE_SHARE * graph[clash.block].frequency {
        Err("the object escapes afterwards")
    } else {
        Ok(tail)
    }
}

fn lets_escape(op: Op, operand: usize) -> bool {
    match op {
        Op::StoreField { .. } | Op::StoreElement { .. } => operand > 0,
        _ => op.callee().is_some() || matches!(op, Op::StoreStatic { .. } | Op::Return | Op::Throw),
    }
}

pub fn split(graph: &mut Graph, mut plans: Vec<(Clash, Tail)>) {
    let mut moved = FxHashMap::default();
    for &(block, used) in plans.iter().flat_map(|plan| &plan.1) {
        if let Some(used) = used {
            let position = graph[graph[block].insts[used]].position;
            let rest = graph.split_block(block, used.max(graph.first_insertion_point(block)));
            graph.jump(block, rest, &[], position);
            moved.insert(block, rest);
        }
    }
    let regions: Vec<Vec<Block>> = plans.iter().map(|plan| plan.1.iter().map(|part| part.0).collect()).collect();
    let cfg = Cfg::new(graph);
    let (dominators, placement) = (Dominators::new(&cfg), Placement::new(graph, &cfg.order));
    close_regions(graph, &cfg, &dominators, &placement, &regions.iter().map(Vec::as_slice).collect::<Vec<_>>());
    for ((clash, _), region) in plans.iter_mut().zip(&regions) {
        let entry = copy(graph, region);
        for edge in &mut clash.others {
            edge.block = moved.get(&edge.block).copied().unwrap_or(edge.block);
            edge.edge_mut(graph).target = entry;
        }
    }
}

/// Copies a closed region, and returns the copy of its first block.
fn copy(graph: &mut Graph, region: &[Block]) -> Block {
    let copies: FxHashMap<Block, Block> = region.iter().map(|&block| (block, graph.add_block(0.0))).collect();
    let (mut values, mut states) = (FxHashMap::default(), FxHashMap::default());
    for &block in region {
        // No copy heads a loop, so a state left from a loop that has gone would only name the original's values.
        let mut data = BlockData { state: None, ..graph[block].clone() };
        for value in data.params.iter_mut().chain(&mut data.insts) {
            let new = graph.add(graph[*value].clone());
            map_uses(graph, new, &mut states, &mut |_, used| *values.get(&used).unwrap_or(&used));
            values.insert(std::mem::replace(value, new), new);
        }
        for edge in &mut data.edges {
            edge.target = *copies.get(&edge.target).unwrap_or(&edge.target);
            edge.args.iter_mut().for_each(|arg| *arg = *values.get(arg).unwrap_or(arg));
        }
        graph[copies[&block]] = data;
    }
    copies[&region[0]]
}
