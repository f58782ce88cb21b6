//! Computes each pure expression once.
//!
//! ```text
//! before                         after
//!   v2: int = mul v0, v1           v2: int = mul v0, v1
//!   v3: int = mul v1, v0           v4: int = add v2, v2
//!   v4: int = add v2, v3
//! ```
//!
//! An instruction gives way only to an equal one that dominates it, which has therefore been computed already, and
//! safely, whatever either depends on. Loads from memory that can change are left to load elimination.

use cortado_ir::{Block, Cfg, Dominators, Graph, Op, Reason, Type, Value, Values};
use rustc_hash::FxHashMap;

use crate::context::Context;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let dominators = Dominators::new(&Cfg::new(graph));
    let mut known = FxHashMap::<(Op, Type, Values), (Value, Block)>::default();
    let mut changed = false;
    for &block in &dominators.preorder {
        let mut insts = std::mem::take(&mut graph[block].insts);
        insts.retain(|&inst| {
            if !graph.effects(inst).is_pure() {
                return true;
            }
            graph.resolve_inputs(inst);
            let (op, ty) = (graph[inst].op, graph[inst].ty);
            let mut operands: Values = graph[inst].args.iter().map(|&arg| graph.unnarrowed(arg)).collect();
            if matches!(op, Op::Binary(op) if op.is_commutative()) {
                operands.sort_unstable();
            }
            let earlier = known.entry((op, ty, operands)).or_insert((inst, block));
            // In preorder, a block that does not dominate this one will dominate no later one.
            if !dominators.dominates(earlier.1, block) {
                *earlier = (inst, block);
            }
            if earlier.0 == inst {
                return true;
            }
            if matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Leaf(_)) {
                cx.remark(graph, graph[inst].position, Reason::ReusedValue, &[]);
            }
            graph.replace(inst, earlier.0);
            changed = true;
            false
        });
        graph[block].insts = insts;
    }
    changed
}
