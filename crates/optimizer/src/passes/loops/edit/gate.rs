//! The way into a loop, held open so that code can be added to it.

use cortado_ir::{BinaryOp, Block, Condition, Edge, Graph, Inst, Kind, Op, State, TrapReason, Type, Value, Values};

use crate::context::Context;
use crate::emit::Emitter;
use crate::passes::loops::analysis::{Body, INT_MAX, INT_MIN, Linear};

pub struct Gate<'a, 'vm> {
    pub emit: Emitter<'a, 'vm>,
    pub body: &'a Body<'a>,
    /// What the header's parameters would be if the loop were entered from here. A new loop's own variables may follow.
    pub values: Values,
}

impl<'a, 'vm> Gate<'a, 'vm> {
    pub fn open(graph: &'a mut Graph, cx: &'a mut Context<'vm>, body: &'a Body<'a>) -> Self {
        let (block, values) = (body.preheader(), body.first_values(graph).into());
        graph[block].insts.pop();
        Gate { emit: Emitter::new(graph, cx, block, body.position), body, values }
    }

    /// Enters the loop.
    pub fn close(mut self) {
        self.jump(self.body.header);
    }

    pub fn jump(&mut self, target: Block) {
        self.emit.graph.jump(self.emit.block, target, &self.values, self.body.position);
    }

    /// A new block with a parameter for each of the values.
    pub fn new_join(&mut self) -> Block {
        let join = self.emit.new_block();
        for (index, &value) in self.values.iter().enumerate() {
            let like = self.emit.graph[self.body.header].params.get(index).copied().unwrap_or(value);
            self.emit.graph.add_param(join, self.emit.graph[like].ty, self.body.position);
        }
        join
    }

    /// Jumps to a join, and goes on from there.
    pub fn join(&mut self, join: Block) {
        self.jump(join);
        (self.emit.block, self.values) = (join, self.emit.graph[join].params[..].into());
    }

    /// Starts a new loop, and returns its header.
    pub fn start_loop(&mut self) -> Block {
        let header = self.new_join();
        self.join(header);
        header
    }

    /// Adds code that every iteration of the loop starts with, under a new header.
    pub fn within_header(&mut self, fill: impl FnOnce(&mut Self)) {
        let header = self.start_loop();
        self.emit.graph[header].state = self.state();
        fill(self);
        self.body.nest.latch(self.body.id).edge_mut(self.emit.graph).target = header;
        self.emit.graph[self.body.header].state = None;
    }

    /// Takes `edge` if the condition comes out as `outcome`, and otherwise goes on.
    pub fn leave_if(&mut self, condition: Value, outcome: bool, edge: Edge) {
        let next = self.emit.new_block();
        let onward = Edge::new(next, &[], 1.0 - edge.probability);
        let edges = if outcome { [edge, onward] } else { [onward, edge] };
        self.emit.graph.terminate(
            self.emit.block,
            Inst::new(Op::Branch, &[condition], Type::VOID, self.body.position),
            edges,
        );
        self.emit.block = next;
    }

    /// The state from which the interpreter would run the loop on from here.
    pub fn state(&mut self) -> Option<State> {
        let (body, values) = (self.body, &self.values);
        let state = self.emit.graph[body.header].state?;
        Some(self.emit.graph.map_state(state, &mut |value| body.index_of(value).map_or(value, |index| values[index])))
    }

    /// Leaves the loop to the interpreter unless all the conditions hold.
    pub fn bet_on(&mut self, conditions: &[Value]) {
        let state = self.state();
        for &condition in conditions {
            let guard =
                self.emit.inst(Op::Guard { expect: true, reason: TrapReason::LoopLimit }, &[condition], Type::VOID);
            self.emit.emit(guard.with_state(state));
        }
    }

    pub fn plus(&mut self, x: Value, constant: i64) -> Value {
        if constant == 0 { x } else { self.emit.binary_with(BinaryOp::Add, x, constant) }
    }

    /// What a progression comes to here.
    pub fn current(&self, progression: &Linear) -> Linear {
        self.body.given(self.emit.graph, progression, &self.values)
    }

    /// Computes the sum, wrapping to an `int` or a `long`.
    pub fn sum(&mut self, sum: &Linear, kind: Kind) -> Value {
        let (added, subtracted): (Vec<_>, Vec<_>) = sum.terms.iter().partition(|term| term.1 > 0);
        let mut total = added.is_empty().then(|| self.emit.graph.integer(kind, sum.constant));
        let constant = if total.is_some() { 0 } else { sum.constant };
        for &(value, factor) in added.into_iter().chain(subtracted) {
            let mut term = self.emit.convert(value, kind);
            if factor.abs() != 1 {
                term = self.emit.binary_with(BinaryOp::Mul, term, factor.abs());
            }
            let op = if factor > 0 { BinaryOp::Add } else { BinaryOp::Sub };
            total = Some(total.map_or(term, |total| self.emit.binary(op, total, term)));
        }
        self.plus(total.expect("a sum has a term or a constant"), constant)
    }

    /// The sum as an `int`, or the nearer end of `low..=high` if it lies outside.
    pub fn clamped(&mut self, sum: &Linear, low: i64, high: i64) -> Value {
        let (least, greatest) = sum.range(self.emit.graph);
        let mut value = self.sum(sum, if sum.fits_int(self.emit.graph) { Kind::Int } else { Kind::Long });
        if least < low {
            value = self.emit.binary_with(BinaryOp::Max, value, low);
        }
        if greatest > high {
            value = self.emit.binary_with(BinaryOp::Min, value, high);
        }
        self.emit.convert(value, Kind::Int)
    }

    /// A condition that is true if the sum is not negative. It compares `int`s where that is exact.
    pub fn not_negative(&mut self, sum: &Linear) -> Value {
        let side = |sign: i64| {
            let terms = sum.terms.iter().map(|&(value, factor)| (value, factor * sign));
            Linear { terms: terms.filter(|term| term.1 > 0).collect(), constant: 0 }
        };
        let (above, below, constant) = (side(1), side(-1), sum.constant);
        let ways = [
            (Condition::Ge, above.clone(), below.clone() - constant),
            (Condition::Gt, above.clone(), below.clone() - (constant + 1)),
            (Condition::Ge, above + constant, below),
        ];
        let fitting = ways.iter().filter(|(_, x, y)| x.fits_int(self.emit.graph) && y.fits_int(self.emit.graph));
        let additions = |side: &Linear| usize::from(side.constant != 0 && !side.terms.is_empty());
        let best = fitting.min_by_key(|(_, x, y)| additions(x) + additions(y));
        let ((condition, x, y), kind) = best.map_or((&ways[0], Kind::Long), |way| (way, Kind::Int));
        let (x, y) = (self.sum(x, kind), self.sum(y, kind));
        self.emit.compare(*condition, x, y)
    }

    /// How many steps of `rate` close the gap. It is not positive if the gap is not.
    pub fn steps_across(&mut self, gap: &Linear, rate: i64) -> Linear {
        if rate == 1 {
            return gap.clone();
        }
        let padded = gap.clone() + (rate - 1);
        if let Some(constant) = padded.as_constant() {
            return Linear::constant(constant / rate);
        }
        let padded = self.sum(&padded, Kind::Long);
        Linear::term(match rate.count_ones() {
            1 => self.emit.binary_with(BinaryOp::Shr, padded, rate.ilog2().into()),
            _ => self.emit.binary_with(BinaryOp::Div, padded, rate),
        })
    }

    /// Moves each induction variable on by some iterations from what it was in `start`.
    pub fn advance(&mut self, start: &[Value], iterations: i64) {
        for (index, &first) in start.iter().enumerate().take(self.emit.graph[self.body.header].params.len()) {
            if let Some(step) = self.body.step(self.emit.graph[self.body.header].params[index]) {
                self.values[index] = self.plus(first, step * iterations);
            }
        }
    }

    /// The bounds within which a counter can take a step of this size and not wrap, for a test that excludes its bound.
    pub fn safe_bounds(step: i64) -> (i64, i64) {
        if step > 0 { (INT_MIN, INT_MAX - step + 1) } else { (INT_MIN - step - 1, INT_MAX) }
    }
}
