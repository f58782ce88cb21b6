//! Replaces a branch that may go either way with a conditional move, when both sides are cheap.
//!
//! ```text
//! before                                after
//!     branch v2 -> b1 50%, b2(v0) 50%       v3: int = add v0, 1
//! b1: v3: int = add v0, 1                   v4: int = select v2, v3, v0
//!     jump -> b2(v3)                        jump -> b2(v4)
//! ```
//!
//! A mispredicted branch costs as much as dozens of instructions. Both sides then always run, so they must have no
//! effects and depend on no check of their own. A lopsided branch stays, because the processor predicts it and need not
//! wait for its condition. So does a choice between floats, for which x86-64 has no conditional move.

use cortado_ir::{BinaryOp, Block, Cfg, Condition, Edge, Graph, Kind, Memory, Op, Position, Reason, Value, Values};
use cranelift_entity::SecondaryMap;

use crate::context::Context;
use crate::emit::Emitter;

/// A branch whose rarer side is taken less often than this is predicted well enough.
const LEAST_PROBABILITY: f32 = 0.12;
/// The most instructions, conditional moves among them, that may take a branch's place.
const MOST_INSTRUCTIONS: usize = 7;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    let mut predecessors = SecondaryMap::new();
    cfg.order.iter().for_each(|&block| predecessors[block] = cfg.predecessors(block).len());
    let mut emit = Emitter::new(graph, cx, cfg.order[0], Position::START);
    let mut changed = false;
    // Inner choices first, so that each can become a side of the next.
    for &block in cfg.order.iter().rev() {
        let branch = emit.graph.terminator(block);
        if emit.graph[branch].op != Op::Branch {
            continue;
        }
        let sides = [0, 1].map(|index| Side::along(emit.graph, &emit.graph[block].edges[index], &predecessors));
        emit.position = emit.graph[branch].position;
        let join = sides[0].edge.target;
        if join != sides[1].edge.target {
            continue;
        }
        match judge(emit.graph, block, &sides) {
            Err(reason) => emit.remark("selects", reason, &[]),
            Ok(()) => {
                emit.block = block;
                convert(&mut emit, branch, &sides);
                predecessors[join] -= 1;
                changed = true;
            }
        }
    }
    changed
}

/// One way from a branch to where the ways meet.
struct Side {
    insts: Values,
    edge: Edge,
}

impl Side {
    fn along(graph: &Graph, edge: &Edge, predecessors: &SecondaryMap<Block, usize>) -> Side {
        let data = &graph[edge.target];
        let is_private = predecessors[edge.target] == 1 && data.params.is_empty();
        match (&data.insts[..], &data.edges[..]) {
            ([insts @ .., jump], [onward]) if is_private && graph[*jump].op == Op::Jump => {
                let is_harmless =
                    insts.len() <= MOST_INSTRUCTIONS && insts.iter().all(|&inst| may_always_run(graph, inst));
                if is_harmless {
                    return Side { insts: insts.into(), edge: onward.clone() };
                }
            }
            _ => {}
        }
        Side { insts: Values::new(), edge: edge.clone() }
    }
}

fn may_always_run(graph: &Graph, inst: Value) -> bool {
    let effects = graph.effects(inst);
    let is_slow =
        matches!(graph[inst].op, Op::Binary(BinaryOp::Div | BinaryOp::Rem) | Op::Leaf(_) | Op::InstanceOf { .. });
    // What an instruction depends on is either above the branch, or an anchor or guard of this side, which has flags.
    effects.flags.is_empty() && effects.writes == Memory::None && !is_slow && !graph.kind(inst).is_float()
}

fn judge(graph: &Graph, block: Block, [first, second]: &[Side; 2]) -> Result<(), Reason> {
    let choices = || first.edge.args.iter().zip(&second.edge.args).filter(|(a, b)| a != b);
    let is_truth =
        |(&a, &b)| matches!((graph.as_integer(a), graph.as_integer(b)), (Some(0), Some(1)) | (Some(1), Some(0)));
    let cost = first.insts.len() + second.insts.len() + choices().count();
    let test = &graph[graph[graph.terminator(block)].args[0]];
    let is_extreme = |(&a, &b)| {
        let is_ordering = matches!(test.op, Op::Compare(Condition::Lt | Condition::Le | Condition::Gt | Condition::Ge));
        is_ordering && graph.kind(a).is_integer() && (test.args[..] == [a, b] || test.args[..] == [b, a])
    };
    // A truth value, a minimum and a maximum are single operations, which other passes can work with.
    if cost <= 1 && choices().all(|choice| is_truth(choice) || is_extreme(choice)) {
        Ok(())
    } else if graph[block].edges.iter().any(|edge| edge.probability < LEAST_PROBABILITY) {
        Err(Reason::PredictableBranch)
    } else if cost > MOST_INSTRUCTIONS
        || choices().any(|(&a, _)| !matches!(graph.kind(a), Kind::Int | Kind::Long | Kind::Ref))
    {
        Err(Reason::CostlySides)
    } else {
        Ok(())
    }
}

fn convert(emit: &mut Emitter<'_, '_>, branch: Value, [first, second]: &[Side; 2]) {
    let (block, condition) = (emit.block, emit.graph[branch].args[0]);
    emit.graph[block].insts.pop();
    emit.graph[block].insts.extend(first.insts.iter().chain(&second.insts));
    let pairs = first.edge.args.iter().zip(&second.edge.args);
    let args: Values = pairs.map(|(&a, &b)| choose(emit, condition, [a, b], [first, second])).collect();
    emit.graph.jump(block, first.edge.target, &args, emit.position);
    emit.remark("selects", Reason::ConditionalMove, &[]);
}

/// Adding to a variable on one side becomes always adding, a term or zero, so the variable does not wait for the choice.
fn choose(emit: &mut Emitter<'_, '_>, condition: Value, values: [Value; 2], sides: [&Side; 2]) -> Value {
    if values[0] == values[1] {
        return values[0];
    }
    for side in 0..2 {
        let (sum, variable) = (values[side], values[1 - side]);
        if let Some((x, term)) = emit.operands_of(sum, BinaryOp::Add)
            && x == variable
            && emit.graph[variable].op == Op::Param
            && sides[side].insts.contains(&sum)
        {
            let mut terms = [emit.graph.integer(emit.graph.kind(sum), 0); 2];
            terms[side] = term;
            let term = emit.select(condition, terms[0], terms[1]);
            return emit.binary(BinaryOp::Add, variable, term);
        }
    }
    emit.select(condition, values[0], values[1])
}
