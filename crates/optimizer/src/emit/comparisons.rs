//! Simplifies comparisons and selections.

use cortado_ir::{BinaryOp, Condition, Constant, Kind, Op, Value};

use super::Emitter;
use super::control::plain_condition;
use crate::evaluate;
use crate::range::Range;

impl Emitter<'_, '_> {
    pub(super) fn simplify_comparison(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        if let Some(holds) = evaluate::decide(self.graph, condition, x, y) {
            return Some(self.boolean(holds));
        }
        if self.graph.as_constant(x).is_some() {
            return Some(self.compare(condition.swapped(), y, x));
        }
        match self.graph.kind(x) {
            Kind::Int | Kind::Long => self.simplify_integer_comparison(condition, x, y),
            Kind::Ref => {
                let (x, y) = (self.mirrored_hub(x)?, self.mirrored_hub(y)?);
                Some(self.compare(condition, x, y))
            }
            _ => None,
        }
    }

    /// The hub of the class that a `java.lang.Class` stands for, where that is at hand.
    pub fn mirrored_hub(&mut self, mirror: Value) -> Option<Value> {
        let source = &self.graph[self.graph.unnarrowed(mirror)];
        match source.op {
            Op::Mirror if self.graph[mirror].ty.non_null => Some(source.args[0]),
            Op::Const(Constant::Object(object)) => self.graph.symbols[object].mirror_of.map(|class| self.hub(class)),
            _ => None,
        }
    }

    fn simplify_integer_comparison(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        let (left, right) = (Range::of(self.graph, x), Range::of(self.graph, y));
        if let Some(holds) = left.decide(condition, right) {
            return Some(self.boolean(holds));
        }
        let constant = self.graph.as_integer(y);
        if let Some(int) = self.converted_from(x, Kind::Int) {
            let small = constant.and_then(|constant| i32::try_from(constant).ok());
            let other = small.map(|small| self.graph.int(small)).or_else(|| self.converted_from(y, Kind::Int))?;
            return Some(self.compare(condition, int, other));
        }
        let constant = constant?;
        let outcome = |value: i64| Range::new(value, value).decide(condition, right);
        match (self.graph[x].op, &self.graph[x].args[..]) {
            (Op::Binary(op @ (BinaryOp::Order | BinaryOp::OrderNanGreater)), &[a, b]) if constant == 0 => {
                let holds_for_nan = outcome(if op == BinaryOp::Order { -1 } else { 1 })?;
                let is_float = self.graph.kind(a).is_float();
                // The negation of an ordered comparison of floats is true for NaN.
                let fused = if is_float && holds_for_nan { condition.negated(false).negated(true) } else { condition };
                (!condition.is_unsigned()).then(|| self.compare(fused, a, b))
            }
            (Op::Compare(inner), &[a, b]) => match (outcome(0)?, outcome(1)?) {
                (false, true) => Some(x),
                _ => Some(self.compare(inner.negated(self.graph.kind(a).is_float()), a, b)),
            },
            (Op::InstanceOf { .. }, _) if outcome(1)? => Some(x),
            (Op::Select, &[test, a, b]) => {
                let (a, b) = (outcome(self.graph.as_integer(a)?)?, outcome(self.graph.as_integer(b)?)?);
                let (a, b) = (self.boolean(a), self.boolean(b));
                Some(self.select(test, a, b))
            }
            _ if matches!(condition, Condition::Eq | Condition::Ne) && constant == 0 => {
                self.simplify_zero_test(condition, x)
            }
            _ => None,
        }
    }

    fn simplify_zero_test(&mut self, condition: Condition, x: Value) -> Option<Value> {
        if let Some((a, b)) = self.operands_of(x, BinaryOp::Sub).or_else(|| self.operands_of(x, BinaryOp::Xor)) {
            return Some(self.compare(condition, a, b));
        }
        let (dividend, divisor) = self.constant_operand_of(x, BinaryOp::Rem)?;
        (divisor > 0 && divisor.count_ones() == 1).then(|| {
            let low_bits = self.binary_with(BinaryOp::And, dividend, divisor - 1);
            self.compare_with(condition, low_bits, 0)
        })
    }

    pub(super) fn simplify_select(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        if let Some(truth) = self.truth(condition) {
            return Some(if truth { x } else { y });
        }
        match (self.graph.as_constant(x), self.graph.as_constant(y)) {
            _ if x == y => return Some(x),
            (Some(Constant::Int(1)), Some(Constant::Int(0))) => {
                return Some(self.compare_with(Condition::Ne, condition, 0));
            }
            (Some(Constant::Int(0)), Some(Constant::Int(1))) => {
                return Some(self.compare_with(Condition::Eq, condition, 0));
            }
            _ => {}
        }
        if let (test, false) = plain_condition(self.graph, condition) {
            return Some(self.select(test, y, x));
        }
        let (Op::Compare(code), &[a, b]) = (self.graph[condition].op, &self.graph[condition].args[..]) else {
            return None;
        };
        let code = if (a, b) == (y, x) { code.swapped() } else { ((a, b) == (x, y)).then_some(code)? };
        match code {
            _ if !self.graph.kind(x).is_integer() => None,
            Condition::Lt | Condition::Le => Some(self.binary(BinaryOp::Min, x, y)),
            Condition::Gt | Condition::Ge => Some(self.binary(BinaryOp::Max, x, y)),
            _ => None,
        }
    }
}
