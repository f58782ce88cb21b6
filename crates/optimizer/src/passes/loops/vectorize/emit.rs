//! Builds a vector loop from a recipe.
//!
//! Lanes and parts are in the order of memory, so in a loop that walks down its arrays the last lane is the first
//! iteration. A turn makes several copies of the recipe, each with partial results of its own, so that none waits.

use cortado_ir::{BinaryOp, Block, Edge, Element, Kind, Op, Value, Values};
use rustc_hash::FxHashMap;

use super::recipe::{Action, Recipe, Reduction, Step, StepId};
use crate::emit::RARE;
use crate::passes::loops::analysis::Linear;
use crate::passes::loops::edit::{Gate, Stretch};

pub fn vector_loop(gate: &mut Gate<'_, '_>, stretch: &Stretch, recipe: &Recipe, copies: i64, turns: f32) {
    let group = copies * recipe.width;
    let front = gate.approach(stretch, group);
    let scalars = gate.values.len();
    let mut turn = Turn { gate, recipe, copies, end: front.end, setups: Vec::new(), bases: FxHashMap::default() };
    for step in &recipe.steps {
        let setup = turn.set_up(step);
        turn.setups.push(setup);
    }

    let header = turn.gate.start_loop();
    turn.gate.emit.graph[header].is_settled = true;
    let start = turn.gate.values.clone();
    (0..copies).for_each(|copy| turn.copy(copy, &start));
    turn.gate.advance(&start, group);
    turn.gate.repeat(&front, header, turns);

    for (id, step) in recipe.steps.iter().enumerate() {
        if let Action::Partial(reduction) = step.action {
            turn.combine(&recipe.reductions[reduction], turn.setups[id].variable);
        }
    }
    gate.values.truncate(scalars);
    gate.join(front.end);
}

/// What a step has made ahead of the loop.
struct Setup {
    /// Where its variables, if it has any, start among the gate's values.
    variable: usize,
    constants: Values,
}

struct Turn<'a, 'g, 'vm> {
    gate: &'a mut Gate<'g, 'vm>,
    recipe: &'a Recipe,
    copies: i64,
    /// Where the loop leads.
    end: Block,
    setups: Vec<Setup>,
    /// The indices that a turn has computed, less their constants.
    bases: FxHashMap<Linear, Value>,
}

impl Turn<'_, '_, '_> {
    fn splat(&mut self, scalar: Value, lane: Element) -> Value {
        self.gate.emit.op(Op::Splat, &[scalar], Kind::Vector(lane))
    }

    fn splat_integer(&mut self, integer: i64, lane: Element) -> Value {
        let scalar = self.gate.emit.graph.integer(lane.kind(), integer);
        self.splat(scalar, lane)
    }

    fn integers(&mut self, lane: Element, integer: impl Fn(i64) -> i64) -> Value {
        let lanes: Vec<Value> =
            (0..lane.lanes().into()).map(|at| self.gate.emit.graph.integer(lane.kind(), integer(at))).collect();
        self.gate.emit.op(Op::Lanes, &lanes, Kind::Vector(lane))
    }

    /// How many vectors of a value a turn has.
    fn vectors(&self, lane: Element) -> i64 {
        self.copies * self.recipe.parts(lane)
    }

    /// Which iteration of the turn the first lane of one of those belongs to.
    fn iteration(&self, vector: i64, lane: Element) -> i64 {
        let (parts, width) = (self.recipe.parts(lane), self.recipe.width);
        let position = vector % parts * i64::from(lane.lanes());
        vector / parts * width + if self.recipe.direction > 0 { position } else { width - 1 - position }
    }

    fn set_up(&mut self, step: &Step) -> Setup {
        let (lane, group) = (step.lane, self.copies * self.recipe.width);
        let mut setup = Setup { variable: self.gate.values.len(), constants: Values::new() };
        match &step.action {
            &Action::Invariant(scalar) => setup.constants.push(self.splat(scalar, lane)),
            &Action::Constant(integer) => setup.constants.push(self.splat_integer(integer, lane)),
            &Action::FixedElement(load) => {
                let scalar = self.gate.emit.graph.append(self.gate.emit.block, self.gate.emit.graph[load].clone());
                setup.constants.push(self.splat(scalar, lane));
            }
            // The variable is the turn's first vector. The constants lead from it to the others, and to the next turn's.
            Action::Progression(progression) => {
                let (stride, first, direction) =
                    (self.gate.body.stride(progression), self.iteration(0, lane), self.recipe.direction);
                let start = self.gate.sum(&self.gate.current(progression), Kind::Int);
                let (start, offsets) =
                    (self.splat(start, lane), self.integers(lane, |at| (first + direction * at) * stride));
                let variable = self.gate.emit.binary(BinaryOp::Add, start, offsets);
                self.gate.values.push(variable);
                for vector in 1..self.vectors(lane) {
                    setup.constants.push(self.splat_integer((self.iteration(vector, lane) - first) * stride, lane));
                }
                setup.constants.push(self.splat_integer(group * stride, lane));
            }
            // The total so far goes in the lane of the last iteration, where a hash weighs it by one.
            &Action::Partial(reduction) => {
                let Reduction { variable, op, factor, .. } = self.recipe.reductions[reduction];
                let identity = self.gate.emit.graph.integer(lane.kind(), identity(op, lane));
                let mut lanes = vec![identity; lane.lanes() as usize - 1];
                lanes.push(self.gate.values[variable]);
                let (empty, last) =
                    (self.splat(identity, lane), self.gate.emit.op(Op::Lanes, &lanes, Kind::Vector(lane)));
                self.gate.values.extend((1..self.vectors(lane)).map(|_| empty).chain([last]));
                setup
                    .constants
                    .extend((factor != 1).then(|| self.splat_integer(factor.wrapping_pow(group as u32), lane)));
            }
            Action::Load(_) | Action::Store(_) | Action::Apply(..) | Action::Widen | Action::Exit(_) => {}
        }
        setup
    }

    fn copy(&mut self, copy: i64, start: &[Value]) {
        let recipe = self.recipe;
        let mut results: Vec<Values> = Vec::new();
        for (id, step) in recipe.steps.iter().enumerate() {
            let parts = recipe.parts(step.lane);
            let result =
                (0..parts).map(|part| self.part(id, copy * parts + part, part as usize, start, &results)).collect();
            results.push(result);
        }
        for (step, setup) in recipe.steps.iter().zip(&self.setups) {
            match step.action {
                Action::Partial(reduction) => {
                    let partials = &results[recipe.reductions[reduction].result];
                    let first = setup.variable + copy as usize * partials.len();
                    self.gate.values[first..][..partials.len()].copy_from_slice(partials);
                }
                Action::Progression(_) if copy + 1 == self.copies => {
                    let onward = setup.constants[setup.constants.len() - 1];
                    self.gate.values[setup.variable] =
                        self.gate.emit.binary(BinaryOp::Add, start[setup.variable], onward);
                }
                _ => {}
            }
        }
    }

    /// One part of a step's result, which is the turn's `vector`th.
    fn part(&mut self, id: StepId, vector: i64, part: usize, start: &[Value], results: &[Values]) -> Value {
        let (step, setup) = (&self.recipe.steps[id], &self.setups[id]);
        let kind = Kind::Vector(step.lane);
        let operands = || step.operands.iter().map(|&operand| results[operand][part]);
        match step.action {
            Action::Invariant(_) | Action::Constant(_) | Action::FixedElement(_) => setup.constants[0],
            Action::Progression(_) if vector == 0 => start[setup.variable],
            Action::Progression(_) => {
                self.gate.emit.binary(BinaryOp::Add, start[setup.variable], setup.constants[vector as usize - 1])
            }
            Action::Partial(_) => {
                let partial = start[setup.variable + vector as usize];
                setup.constants.first().map_or(partial, |&factor| self.gate.emit.binary(BinaryOp::Mul, partial, factor))
            }
            Action::Exit(condition) => {
                let leaves = self.gate.emit.op(Op::AnyLane(condition), &operands().collect::<Values>(), Kind::Int);
                let scalars = &start[..self.gate.emit.graph[self.end].params.len()];
                self.gate.leave_if(leaves, true, Edge::new(self.end, scalars, RARE));
                leaves
            }
            Action::Load(access) => {
                let address = self.address(access, vector, step.lane, start);
                self.gate.emit.op(Op::LoadVector(step.lane), &address, kind)
            }
            Action::Store(access) => {
                let args: Values =
                    self.address(access, vector, step.lane, start).into_iter().chain(operands()).collect();
                self.gate.emit.op(Op::StoreVector(step.lane), &args, Kind::Void)
            }
            Action::Apply(op, count) => self.gate.emit.op(op, &operands().chain(count).collect::<Values>(), kind),
            Action::Widen => {
                self.gate.emit.op(Op::Widen { high: part % 2 == 1 }, &[results[step.operands[0]][part / 2]], kind)
            }
        }
    }

    /// The array and the index.
    fn address(&mut self, access: usize, vector: i64, lane: Element, start: &[Value]) -> [Value; 2] {
        let access = &self.recipe.accesses[access];
        let offset = access.index.constant + self.recipe.direction * self.iteration(vector, lane);
        let variable = Linear { constant: 0, ..self.gate.body.given(self.gate.emit.graph, &access.index, start) };
        let base = *self.bases.entry(variable).or_insert_with_key(|variable| self.gate.sum(variable, Kind::Int));
        [self.gate.emit.graph[access.inst].args[0], self.gate.plus(base, offset)]
    }

    /// Gives the scalar variable the total of its partial results, which start at `first` among the gate's values.
    fn combine(&mut self, reduction: &Reduction, first: usize) {
        let Reduction { op, factor, lane, .. } = *reduction;
        let group = self.copies * self.recipe.width;
        let mut partials = self.gate.values[first..][..self.vectors(lane) as usize].to_vec();
        for (vector, partial) in (0..).zip(&mut partials).filter(|_| factor != 1) {
            let later = group - 1 - self.iteration(vector, lane);
            let weights = self.integers(lane, |at| factor.wrapping_pow((later - at) as u32));
            *partial = self.gate.emit.binary(BinaryOp::Mul, *partial, weights);
        }
        while partials.len() > 1 {
            partials = partials.chunks(2).map(|pair| self.gate.emit.binary(op, pair[0], pair[1])).collect();
        }
        self.gate.values[reduction.variable] = self.gate.emit.op(Op::Reduce(op), &partials, lane.kind());
    }
}

/// What the operator leaves any other operand unchanged by.
fn identity(op: BinaryOp, lane: Element) -> i64 {
    let greatest = if lane == Element::Long { i64::MAX } else { i32::MAX.into() };
    match op {
        BinaryOp::Mul => 1,
        BinaryOp::And => -1,
        BinaryOp::Min => greatest,
        BinaryOp::Max => !greatest,
        _ => 0,
    }
}
