//! One loop, and how its values change from one iteration to the next.

use cortado_ir::{
    BinaryOp, Block, Detail, Graph, Kind, LoopId, Op, Position, Reason, State, TrapReason, UnaryOp, Value,
};
use rustc_hash::FxHashMap;

use super::linear::Linear;
use super::nest::Nest;
use super::refusal::{Refusal, Verdict};
use crate::context::Context;

/// How many operations deep a value is searched for induction variables.
const FORM_DEPTH: u32 = 6;
/// A loop that turns less often than this for each call of the method is not worth more code.
const LEAST_FREQUENCY: f32 = 1.0;
/// What a call or an allocation weighs, in simple instructions.
const HEAVY: u32 = 12;

pub struct Body<'a> {
    pub nest: &'a Nest,
    pub id: LoopId,
    pub header: Block,
    /// In reverse postorder, with those of inner loops.
    pub blocks: &'a [Block],
    pub position: Position,
    /// How often the header runs each time the loop is entered, by the profile.
    pub trips: f32,
    /// The index of each of the header's parameters.
    indices: FxHashMap<Value, usize>,
    /// The induction variables: `int` parameters of the header to which each iteration adds a constant.
    steps: FxHashMap<Value, i64>,
}

impl<'a> Body<'a> {
    pub fn new(graph: &Graph, nest: &'a Nest, id: LoopId) -> Body<'a> {
        let (header, blocks) = (nest.loops[id].header, &nest.loops[id].blocks[..]);
        let data = &graph[header];
        let position = data.state.map_or(graph[data.insts[0]].position, |state| graph[state].position);
        let trips = data.frequency / graph[nest.preheader(id)].frequency.max(f32::MIN_POSITIVE);
        let indices = data.params.iter().copied().zip(0..).collect();
        let mut body = Body { nest, id, header, blocks, position, trips, indices, steps: FxHashMap::default() };
        for (&param, &next) in data.params.iter().zip(body.next_values(graph)) {
            if graph.kind(param) == Kind::Int
                && let Some(step) = (body.form(graph, next) - &Linear::term(param)).as_constant()
                && Linear::is_modest_factor(step)
            {
                body.steps.insert(param, step);
            }
        }
        body
    }

    pub fn preheader(&self) -> Block {
        self.nest.preheader(self.id)
    }

    /// What the header's parameters are in the first iteration.
    pub fn first_values<'g>(&self, graph: &'g Graph) -> &'g [Value] {
        &graph[self.preheader()].edges[0].args
    }

    /// What an iteration passes to the next.
    pub fn next_values<'g>(&self, graph: &'g Graph) -> &'g [Value] {
        &self.nest.latch(self.id).edge(graph).args
    }

    /// The value's place among the header's parameters, if it is one.
    pub fn index_of(&self, value: Value) -> Option<usize> {
        self.indices.get(&value).copied()
    }

    pub fn contains(&self, block: Block) -> bool {
        self.nest.loops.contains(self.id, block)
    }

    pub fn always_runs(&self, block: Block) -> bool {
        self.nest.always_runs(self.id, block)
    }

    /// How often the block runs for each iteration.
    pub fn share(&self, graph: &Graph, block: Block) -> f32 {
        graph[block].frequency / graph[self.header].frequency.max(f32::MIN_POSITIVE)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.nest.placement.block(value).is_none_or(|block| !self.contains(block))
    }

    /// The instructions that are in no inner loop, in order, each with its block.
    pub fn insts<'g>(&'g self, graph: &'g Graph) -> impl Iterator<Item = (Block, Value)> + 'g {
        let own = self.blocks.iter().filter(|&&block| self.nest.loops.innermost(block) == Some(self.id));
        own.flat_map(|&block| graph[block].insts.iter().map(move |&inst| (block, inst)))
    }

    /// Whether it is a branch with an edge that leaves the loop, and if so the outcome that stays.
    pub fn staying_outcome(&self, graph: &Graph, block: Block, inst: Value) -> Option<bool> {
        let (Op::Branch, [yes, no]) = (graph[inst].op, &graph[block].edges[..]) else { return None };
        (self.contains(yes.target) != self.contains(no.target)).then(|| self.contains(yes.target))
    }

    /// The branches that every iteration makes and that may leave the loop, each with the outcome that stays.
    pub fn exit_tests<'g>(&'g self, graph: &'g Graph) -> impl Iterator<Item = (Block, Value, bool)> + 'g {
        let made = self.insts(graph).filter(|&(block, _)| self.always_runs(block));
        made.filter_map(|(block, inst)| Some((block, inst, self.staying_outcome(graph, block, inst)?)))
    }

    /// If each iteration adds a value from outside the loop to a parameter of the header, or subtracts one, which and what.
    pub fn invariant_step(&self, graph: &Graph, param: Value) -> Option<(BinaryOp, Value)> {
        let next = &graph[self.next_values(graph)[self.index_of(param)?]];
        let (op, step) = match (next.op, &next.args[..]) {
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[x, y]) if x == param => (op, y),
            (Op::Binary(BinaryOp::Add), &[x, y]) if y == param => (BinaryOp::Add, x),
            _ => return None,
        };
        (graph.kind(param).is_integer() && self.is_invariant(step)).then_some((op, step))
    }

    /// Whether no cycle of any sort lies within an iteration.
    pub fn is_innermost(&self, graph: &Graph) -> bool {
        let repeats = |from, to| to != self.header && self.contains(to) && self.nest.cfg.is_retreating(from, to);
        self.nest.loops[self.id].is_innermost
            && !self.blocks.iter().any(|&block| graph.successors(block).any(|target| repeats(block, target)))
    }

    pub fn drop_polls(&self, graph: &mut Graph) {
        self.blocks.iter().for_each(|&block| graph.retain_insts(block, |graph, inst| graph[inst].op != Op::Poll));
    }

    /// Roughly how many machine instructions it takes.
    pub fn size(&self, graph: &Graph) -> u32 {
        self.blocks.iter().map(|&block| Body::block_size(graph, block)).sum()
    }

    pub fn block_size(graph: &Graph, block: Block) -> u32 {
        let weight = |&inst: &Value| match graph[inst].op {
            Op::Anchor | Op::Narrow | Op::Jump | Op::Compare(_) => 0,
            Op::Poll => 1,
            Op::Switch => graph[block].edges.len() as u32,
            _ if graph.effects(inst).may_collect() => HEAVY,
            _ => 1,
        };
        graph[block].insts.iter().map(weight).sum()
    }

    pub fn turns_at_least(&self, least_trips: f32) -> Verdict<()> {
        match self.trips >= least_trips {
            true => Ok(()),
            false => Err(Refusal::Naming(Reason::FewIterations, Detail::Number(self.trips.round() as i64))),
        }
    }

    /// Refuses a loop that is larger than `limit`, or does not turn `least_trips` times once it is entered.
    pub fn worth_copying(&self, graph: &Graph, limit: u32, least_trips: f32) -> Verdict<()> {
        if graph[self.header].frequency < LEAST_FREQUENCY {
            return Err(Refusal::Because(Reason::ColdLoop));
        }
        self.turns_at_least(least_trips)?;
        if self.size(graph) > limit {
            return Err(Refusal::Naming(Reason::LargeLoop, Detail::Number(limit.into())));
        }
        Ok(())
    }

    /// The header's state, from which the interpreter can run the whole loop, if this bet has never failed here.
    pub fn state_for_bet(&self, graph: &Graph, cx: &Context<'_>, bet: TrapReason) -> Verdict<State> {
        let state = graph[self.header].state.filter(|_| cx.is_enabled("speculate")).ok_or(Refusal::NothingToDo)?;
        match cx.has_trapped(graph, graph[state].position, bet) {
            true => Err(Refusal::Because(Reason::LoopBetFailed)),
            false => Ok(state),
        }
    }

    /// What each iteration adds to a parameter of the header, if it is an induction variable.
    pub fn step(&self, param: Value) -> Option<i64> {
        self.steps.get(&param).copied()
    }

    /// A sum that, wrapped to 32 bits, equals the `int`.
    pub fn form(&self, graph: &Graph, value: Value) -> Linear {
        self.form_within(graph, value, FORM_DEPTH)
    }

    fn form_within(&self, graph: &Graph, value: Value, depth: u32) -> Linear {
        if self.is_invariant(value) {
            return Linear::of(graph, value);
        }
        let args = &graph[value].args;
        let operand = |index: usize| self.form_within(graph, args[index], depth - 1);
        let times = |factor: Option<i64>| factor.filter(|&by| Linear::is_modest_factor(by)).map(|by| operand(0) * by);
        let form = match graph[value].op {
            _ if depth == 0 => None,
            Op::Binary(BinaryOp::Add) => Some(operand(0) + &operand(1)),
            Op::Binary(BinaryOp::Sub) => Some(operand(0) - &operand(1)),
            Op::Binary(BinaryOp::Mul) => times(graph.as_integer(args[1])),
            Op::Binary(BinaryOp::Shl) => times(graph.as_integer(args[1]).map(|count| 1 << (count & 31))),
            Op::Unary(UnaryOp::Neg) => times(Some(-1)),
            _ => None,
        };
        form.filter(Linear::is_modest).unwrap_or_else(|| Linear::term(value))
    }

    /// The form of a value that is made of induction variables and invariants alone, and so moves at a steady pace.
    pub fn progression(&self, graph: &Graph, value: Value) -> Option<Linear> {
        let form = (graph.kind(value) == Kind::Int).then(|| self.form(graph, value))?;
        let is_steady = form.terms.iter().all(|&(term, _)| self.step(term).is_some() || self.is_invariant(term));
        (is_steady && Linear::is_modest_factor(self.stride(&form))).then_some(form)
    }

    /// What each iteration adds to a progression.
    pub fn stride(&self, progression: &Linear) -> i64 {
        progression.terms.iter().map(|&(term, factor)| factor * self.step(term).unwrap_or(0)).sum()
    }

    /// The progression in an iteration that starts with these values for the header's parameters.
    pub fn given(&self, graph: &Graph, progression: &Linear, values: &[Value]) -> Linear {
        progression
            .substitute(|term| self.index_of(term).map_or(Linear::term(term), |at| Linear::of(graph, values[at])))
    }

    pub fn at_first(&self, graph: &Graph, progression: &Linear) -> Linear {
        self.given(graph, progression, self.first_values(graph))
    }
}
