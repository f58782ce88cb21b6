//! Loops that end when two progressions meet, as in `i < n`, `i >= 0`, `i != n` or `i < j`.

use cortado_ir::{Block, Condition, Graph, Reason, Value};

use super::body::Body;
use super::comparison::Comparison;
use super::linear::{INT_MAX, Linear};
use super::refusal::{Refusal, Verdict};

pub struct Counted {
    /// A branch that every iteration makes.
    pub test: Value,
    pub block: Block,
    /// The outcome of the test that stays in the loop.
    pub stay: bool,
    /// An induction variable that the test reads.
    pub counter: Value,
    pub comparison: Comparison,
    /// Iteration `t`, counting from zero, passes the test if `t * rate < gap`. The gap is that of the first iteration.
    pub gap: Linear,
    pub rate: i64,
    /// If none of these is negative on entry, nothing wraps, and the iteration that closes the gap fails the test.
    pub provisos: Vec<Linear>,
}

impl Counted {
    pub fn of(graph: &Graph, body: &Body<'_>) -> Verdict<Counted> {
        let counted =
            body.exit_tests(graph).find_map(|(block, test, stay)| Counted::by(graph, body, block, test, stay));
        counted.ok_or(Refusal::Because(Reason::NotCounted))
    }

    fn by(graph: &Graph, body: &Body<'_>, block: Block, test: Value, stay: bool) -> Option<Counted> {
        let written = Comparison::of(graph, body, test, stay)?;
        let is_inequality = written.condition == Condition::Ne;
        let comparison =
            written.alternatives().find(|way| body.stride(&way.low) >= 0 && body.stride(&way.high) <= 0)?;
        let (rise, fall) = (body.stride(&comparison.low), -body.stride(&comparison.high));
        let rate = rise + fall;
        if is_inequality && rate != 1 {
            return None;
        }
        let moves = |&&(term, _): &&(Value, i64)| body.step(term).is_some_and(|step| step != 0);
        let counter = comparison.low.terms.iter().chain(&comparison.high.terms).find(moves)?.0;

        let (low, high) = (body.at_first(graph, &comparison.low), body.at_first(graph, &comparison.high));
        let (margin, floor) = (comparison.margin()?, comparison.floor());
        let gap = high.clone() - &low - margin + 1;
        let (highest_low, lowest_high) = (high.clone() - margin + rise, low.clone() + margin - fall);
        let mut provisos = Vec::new();
        for above_floor in [&low, &high].into_iter().chain((fall > 0).then_some(&lowest_high)) {
            (above_floor.clone() - floor).keep_least(&mut provisos);
        }
        for below_ceiling in [&low, &high].into_iter().chain((rise > 0).then_some(&highest_low)) {
            (Linear::constant(INT_MAX) - below_ceiling).keep_least(&mut provisos);
        }
        provisos.extend(is_inequality.then(|| gap.clone()));
        provisos.retain(|proviso| !proviso.is_never_negative(graph));
        Some(Counted { test, block, stay, counter, comparison, gap, rate, provisos })
    }

    /// The most iterations that can pass the test. None if the counter might wrap.
    pub fn most_trips(&self, graph: &Graph) -> Option<i64> {
        self.provisos.is_empty().then(|| (self.gap.range(graph).1.max(0) + self.rate - 1) / self.rate)
    }

    /// Whether an iteration reaches the block only after passing the test.
    pub fn precedes(&self, body: &Body<'_>, block: Block) -> bool {
        block != self.block && body.nest.dominators.dominates(self.block, block)
    }

    /// At most what a falling slack comes to in the last iteration that passes the test, and exactly that if the rate
    /// is one. None if the slack's stride is no multiple of the rate.
    pub fn at_last(&self, graph: &Graph, body: &Body<'_>, slack: &Linear) -> Option<Linear> {
        let stride = body.stride(slack);
        (stride % self.rate == 0)
            .then(|| body.at_first(graph, slack) + &((self.gap.clone() - 1) * (stride / self.rate)))
    }

    /// Whether, given the provisos, the slack is never negative in the iterations from `first` on that pass the test.
    pub fn keeps(&self, graph: &Graph, body: &Body<'_>, slack: &Linear, first: i64) -> bool {
        match body.stride(slack) {
            stride @ 0.. => (body.at_first(graph, slack) + first * stride).is_never_negative(graph),
            _ => self.at_last(graph, body, slack).is_some_and(|least| least.is_never_negative(graph)),
        }
    }

    /// How a branch or a guard comes out in every iteration from `first` on, if that needs no check at run time.
    pub fn outcome(&self, graph: &Graph, body: &Body<'_>, block: Block, inst: Value, first: i64) -> Option<bool> {
        let holds = |way: Comparison| {
            way.slacks().is_some_and(|slacks| slacks.iter().all(|slack| self.keeps(graph, body, slack, first)))
        };
        let is_certain = |&outcome: &bool| {
            Comparison::of(graph, body, inst, outcome).is_some_and(|comparison| comparison.alternatives().any(holds))
        };
        let outcome = [true, false].into_iter().find(is_certain)?;
        (self.provisos.is_empty() && self.precedes(body, block)).then_some(outcome)
    }
}
