//! Front loops: copies that run ahead of a loop for as long as some of its tests have known outcomes.
//!
//! ```text
//! if (every rising slack >= 0 && i < bound) {     // bound: where the first falling slack runs out
//!     do { iterations, without the tests } while (i < bound);
//! }
//! the original loop, from the same i
//! ```
//!
//! Stopping early is always safe, so a bound that would not fit an `int` is simply clamped.

use cortado_ir::{BinaryOp, Block, Condition, Edge, Graph, Kind, Op, UnaryOp, Value};
use rustc_hash::FxHashMap;

use super::gate::Gate;
use crate::passes::loops::analysis::{Body, Comparison, Counted, Linear};

/// The chance of passing by a front loop that the profile says is worth having.
const BYPASS_CHANCE: f32 = 0.02;
/// Each test costs a few instructions ahead of the loop.
const MOST_TESTS: usize = 16;

/// A run of iterations in which some tests have known outcomes.
#[derive(Clone)]
pub struct Stretch {
    pub outcomes: FxHashMap<Value, bool>,
    counter: Value,
    /// Progressions that must not be negative.
    slacks: Vec<Linear>,
    /// Progressions that must not be zero, when wrapped to 32 bits.
    differences: Vec<Linear>,
}

impl Stretch {
    /// The iterations that pass the loop's own test.
    pub fn of_test(counted: &Counted) -> Stretch {
        let outcomes = [(counted.test, counted.stay)].into_iter().collect();
        let slacks = counted.comparison.slacks().into_iter().flatten().collect();
        Stretch { outcomes, counter: counted.counter, slacks, differences: Vec::new() }
    }

    /// The iterations that also pass every guard and exit that they all make, where those test progressions.
    pub fn of_all_tests(graph: &Graph, body: &Body<'_>, counted: &Counted) -> Stretch {
        let mut stretch = Stretch::of_test(counted);
        for (block, inst) in body.insts(graph).filter(|&(block, inst)| inst != counted.test && body.always_runs(block))
        {
            let stay = match graph[inst].op {
                Op::Guard { expect, .. } => Some(expect),
                _ => body.staying_outcome(graph, block, inst),
            };
            if let Some(stay) = stay {
                stretch.narrow(graph, body, inst, stay);
            }
        }
        stretch
    }

    /// Keeps to the iterations in which a branch or a guard has this outcome. Says whether it could.
    pub fn narrow(&mut self, graph: &Graph, body: &Body<'_>, test: Value, outcome: bool) -> bool {
        let Some(comparison) = Comparison::of(graph, body, test, outcome) else { return false };
        match comparison.slacks() {
            _ if self.outcomes.len() == MOST_TESTS => return false,
            Some(slacks) => slacks.into_iter().for_each(|slack| slack.keep_least(&mut self.slacks)),
            None if comparison.condition == Condition::Ne => self.differences.push(comparison.high - &comparison.low),
            None => return false,
        }
        self.outcomes.insert(test, outcome);
        true
    }
}

/// A front loop that is being built.
pub struct Front {
    /// The join that the loop leads to, and that is entered directly if the loop cannot run.
    pub end: Block,
    /// The counter's place among the gate's values.
    counter: usize,
    condition: Condition,
    bound: Value,
}

impl Gate<'_, '_> {
    /// Adds a front loop whose every turn is `group` iterations, which `fill` adds, and that runs about `trips` of them.
    pub fn front_loop(&mut self, stretch: &Stretch, group: i64, trips: f32, fill: impl FnOnce(&mut Self)) -> Block {
        let front = self.approach(stretch, group);
        let header = self.start_loop();
        self.emit.graph[header].state = self.state();
        fill(self);
        self.repeat(&front, header, trips / group as f32);
        self.join(front.end);
        header
    }

    /// Goes on only if the next `group` iterations lie in the stretch.
    pub fn approach(&mut self, stretch: &Stretch, group: i64) -> Front {
        let end = self.new_join();
        let step = self.body.stride(&Linear::term(stretch.counter));
        let mut gaps = Vec::new();
        for slack in &stretch.slacks {
            let (now, stride) = (self.current(slack), self.body.stride(slack));
            if stride < 0 {
                gaps.push((now + 1, -stride));
            } else if !now.is_never_negative(self.emit.graph) {
                let holds = self.not_negative(&now);
                self.bypass_unless(holds, end);
            }
        }
        for difference in &stretch.differences {
            // As an unsigned number, it must fall all the way to zero before the two sides can be equal.
            let stride = self.body.stride(difference);
            let falling = self.sum(&(self.current(difference) * -stride.signum()), Kind::Int);
            let gap = self.emit.op(Op::Unary(UnaryOp::ZeroExtend), &[falling], Kind::Long);
            gaps.push((Linear::term(gap), stride.abs()));
        }

        // The distances that the counter may go, in its own direction.
        let mut distances = Vec::new();
        for (gap, rate) in gaps {
            let distance = match step % rate {
                0 => gap * (step.abs() / rate),
                _ => self.steps_across(&gap, rate) * step.abs(),
            };
            distance.keep_least(&mut distances);
        }
        let (start, (low, high)) = (self.current(&Linear::term(stretch.counter)), Gate::safe_bounds(step * group));
        let (nearer, condition) =
            if step > 0 { (BinaryOp::Min, Condition::Lt) } else { (BinaryOp::Max, Condition::Gt) };
        let mut bound = None;
        for distance in distances {
            let limit = self.clamped(&(distance * step.signum() + &start - (group - 1) * step), low, high);
            bound = Some(bound.map_or(limit, |bound| self.emit.binary(nearer, bound, limit)));
        }
        let bound = bound.expect("the loop's own test has a falling slack");
        let counter = self.body.index_of(stretch.counter).expect("a counter is a parameter of the header");
        let has_room = self.emit.compare(condition, self.values[counter], bound);
        self.bypass_unless(has_room, end);
        Front { end, counter, condition, bound }
    }

    pub fn bypass_unless(&mut self, condition: Value, end: Block) {
        self.leave_if(condition, false, Edge::new(end, &self.values, BYPASS_CHANCE));
    }

    /// Ends a turn of the front loop, and goes on from after the last.
    pub fn repeat(&mut self, front: &Front, header: Block, turns: f32) {
        let has_room = self.emit.compare(front.condition, self.values[front.counter], front.bound);
        self.leave_if(has_room, true, Edge::new(header, &self.values, 1.0 - 1.0 / turns.max(2.0)));
    }
}

/// Notes that front loops leave the loop only about `trips` iterations, so that no pass spends more code on it.
pub fn leave_remainder(graph: &mut Graph, body: &Body<'_>, test: Value, trips: f32) {
    graph[body.header].is_settled = true;
    if let Some(block) = body.nest.placement.block(test) {
        // The back edge may by now lead to a new header, so it is the exit that is recognised.
        let leaves = |target| body.nest.cfg.is_reachable(target) && !body.contains(target);
        for edge in &mut graph[block].edges {
            edge.probability = if leaves(edge.target) { 1.0 } else { trips } / (1.0 + trips);
        }
    }
}
