//! Variables that fold one value from each iteration into a total, such as a sum.
//!
//! Each lane keeps a partial result, and they are combined after the loop. That is exact if the variable is only ever
//! updated by one associative and commutative operator, and nothing else in the loop reads it.

use cortado_ir::{BinaryOp, Condition, Element, Op, Reason, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::recipe::{Action, Choice, Reduction, StepId, Writer, whole_lane};
use crate::passes::loops::analysis::{Refusal, Verdict};

/// The path from a variable to its next value.
struct Chain {
    lane: Element,
    /// The values that depend on the variable.
    members: FxHashSet<Value>,
    steps: FxHashMap<Value, StepId>,
    op: Option<BinaryOp>,
}

impl Writer<'_> {
    pub(super) fn reduction(&mut self, variable: usize) -> Verdict<()> {
        let (graph, body) = (self.graph, self.body);
        let (param, next) = (graph[body.header].params[variable], body.next_values(graph)[variable]);
        let lane = whole_lane(graph.kind(param)).ok_or(self.unsupported(param))?;
        let members = self.dependents(param);
        if lane.kind().is_float() && members.contains(&next) {
            return Err(Refusal::Because(Reason::FloatReduction));
        }
        let partial = self.push(Action::Partial(self.recipe.reductions.len()), &[], lane);
        let (start, factor) = self.scaling(param, &members).unwrap_or((param, 1));
        let op = (start != param).then_some(BinaryOp::Add);
        let mut chain = Chain { lane, members, steps: [(start, partial)].into_iter().collect(), op };
        let result = self.follow(&mut chain, next)?;
        let op = chain.op.ok_or(self.unsupported(param))?;
        self.recipe.reductions.push(Reduction { variable, op, factor, lane, result });
        Ok(())
    }

    fn dependents(&self, param: Value) -> FxHashSet<Value> {
        let graph = self.graph;
        let mut members: FxHashSet<Value> = [param].into_iter().collect();
        for &value in self.body.blocks.iter().flat_map(|&block| graph[block].params.iter().chain(&graph[block].insts)) {
            let sides = self.choice(value).into_iter().flat_map(|choice| [choice.yes, choice.no]);
            if graph[value].args.iter().copied().chain(sides).any(|operand| members.contains(&operand)) {
                members.insert(value);
            }
        }
        members
    }

    /// The variable's product with a constant. If the chain starts there, every iteration scales the sum once.
    fn scaling(&self, param: Value, members: &FxHashSet<Value>) -> Option<(Value, i64)> {
        let graph = self.graph;
        let mut insts = self.body.insts(graph).map(|(_, inst)| inst);
        let product =
            insts.find(|&inst| graph[inst].op == Op::Binary(BinaryOp::Mul) && graph[inst].args[0] == param)?;
        let is_summed = members.iter().any(|&member| graph[member].op == Op::Binary(BinaryOp::Add));
        let factor = graph.as_integer(graph[product].args[1])?;
        (is_summed && self.recipe.direction == 1).then_some((product, factor))
    }

    /// The step for a value on the chain. What joins the chain goes through `vector`, which refuses the variable.
    fn follow(&mut self, chain: &mut Chain, value: Value) -> Verdict<StepId> {
        use BinaryOp::*;
        if let Some(&step) = chain.steps.get(&value) {
            return Ok(step);
        }
        let carried = Refusal::Because(Reason::CarriedValue);
        let is_member = |value| chain.members.contains(&value);
        let choice = self.choice(value);
        let (op, x, y) = match (self.graph[value].op, &self.graph[value].args[..], &choice) {
            _ if !is_member(value) => return Err(carried),
            (_, _, Some(choice)) if is_member(choice.yes) && is_member(choice.no) => {
                let sides = [self.follow(chain, choice.yes)?, self.follow(chain, choice.no)?];
                let step = self.blend(value, choice.condition, choice.compared, sides, chain.lane)?;
                chain.steps.insert(value, step);
                return Ok(step);
            }
            (_, _, Some(choice)) => (extremum(choice).ok_or(carried)?, choice.yes, choice.no),
            (Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor | Min | Max)), &[x, y], _) => (op, x, y),
            _ => return Err(carried),
        };
        let (so_far, term) = if is_member(x) || op == Sub { (x, y) } else { (y, x) };
        let class = if op == Sub { Add } else { op };
        if *chain.op.get_or_insert(class) != class {
            return Err(carried);
        }
        let operands = [self.follow(chain, so_far)?, self.vector(term, chain.lane)?];
        let step = self.push(Action::Apply(Op::Binary(op), None), &operands, chain.lane);
        chain.steps.insert(value, step);
        Ok(step)
    }
}

/// `min` or `max`, if that is what choosing one of the two compared values comes to.
fn extremum(choice: &Choice) -> Option<BinaryOp> {
    let condition = match choice.compared {
        compared if compared == [choice.yes, choice.no] => choice.condition,
        compared if compared == [choice.no, choice.yes] => choice.condition.swapped(),
        _ => return None,
    };
    match condition {
        Condition::Lt | Condition::Le => Some(BinaryOp::Min),
        Condition::Gt | Condition::Ge => Some(BinaryOp::Max),
        _ => None,
    }
}
