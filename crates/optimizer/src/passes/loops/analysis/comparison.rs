//! Tests of induction variables, restated as sums that must not be negative.
//!
//! `i + 1 <u length` holds while `i + 1` and `length - i - 2` are both at least zero. Each such *slack* is exact, and
//! moves one way, so it need only be checked in the first iteration or in the last. The slacks also keep both sides
//! within an `int`, which is what makes the wrapping arithmetic of the program agree with them.

use cortado_ir::{Condition, Graph, Op, Value};

use super::body::Body;
use super::linear::{INT_MAX, INT_MIN, Linear};

/// `low condition high`, where the condition is never a form of "greater".
#[derive(Clone, Debug)]
pub struct Comparison {
    pub condition: Condition,
    pub low: Linear,
    pub high: Linear,
}

impl Comparison {
    /// What makes the condition of a branch or a guard come out as `outcome`, if it compares progressions that move.
    pub fn of(graph: &Graph, body: &Body<'_>, test: Value, outcome: bool) -> Option<Comparison> {
        let (Op::Branch | Op::Guard { .. }, &[tested]) = (graph[test].op, &graph[test].args[..]) else { return None };
        let (condition, x, y) = match (graph[tested].op, &graph[tested].args[..]) {
            (Op::Compare(condition), &[x, y]) => (condition, body.progression(graph, x)?, body.progression(graph, y)?),
            _ => (Condition::Ne, body.progression(graph, tested)?, Linear::default()),
        };
        if body.stride(&x) == body.stride(&y) {
            return None;
        }
        Some(match if outcome { condition } else { condition.negated(false) } {
            greater @ (Condition::Gt | Condition::Ge | Condition::UGt | Condition::UGe) => {
                Comparison { condition: greater.swapped(), low: y, high: x }
            }
            condition => Comparison { condition, low: x, high: y },
        })
    }

    /// The two ways for an inequality to hold. Any other comparison has only itself.
    pub fn alternatives(self) -> impl Iterator<Item = Comparison> {
        let Comparison { condition, low, high } = self;
        let is_inequality = condition == Condition::Ne;
        let above =
            is_inequality.then(|| Comparison { condition: Condition::Lt, low: high.clone(), high: low.clone() });
        let condition = if is_inequality { Condition::Lt } else { condition };
        [Comparison { condition, low, high }].into_iter().chain(above)
    }

    /// The least that `high - low` may be. None for `==` and `!=`.
    pub fn margin(&self) -> Option<i64> {
        match self.condition {
            Condition::Lt | Condition::ULt => Some(1),
            Condition::Le | Condition::ULe => Some(0),
            _ => None,
        }
    }

    /// The least that either side may be.
    pub fn floor(&self) -> i64 {
        if self.condition.is_unsigned() { 0 } else { INT_MIN }
    }

    /// The comparison holds if none of these is negative.
    pub fn slacks(&self) -> Option<[Linear; 3]> {
        let between = self.high.clone() - &self.low - self.margin()?;
        Some([between, self.low.clone() - self.floor(), Linear::constant(INT_MAX) - &self.high])
    }
}
