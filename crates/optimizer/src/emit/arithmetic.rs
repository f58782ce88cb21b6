//! Algebra. Constants go to the right of an operator, and integer subtraction of one becomes addition.

use cortado_ir::{BinaryOp, Condition, Constant, Element, Kind, LeafRoutine, Op, UnaryOp, Value};

use super::Emitter;
use crate::evaluate;
use crate::range::Range;

impl Emitter<'_, '_> {
    pub(super) fn simplify_unary(&mut self, op: UnaryOp, x: Value, result: Kind) -> Option<Value> {
        use UnaryOp::*;
        if let Some(constant) = self.graph.as_constant(x) {
            return evaluate::unary(op, constant, result).map(|constant| self.graph.constant(constant));
        }
        let kind = self.graph.kind(x);
        let fits = |element| Range::of(self.graph, x).is_within(Range::of_element(element)).then_some(x);
        let inner = match self.graph[x].op {
            Op::Unary(inner) => Some((inner, self.graph[x].args[0])),
            _ => None,
        };
        match (op, inner) {
            (ToByte, _) => fits(Element::Byte),
            (ToChar, _) => fits(Element::Char),
            (ToShort, _) => fits(Element::Short),
            (Abs, _) if kind.is_integer() => Range::of(self.graph, x).is_non_negative().then_some(x),
            (Neg, Some((Neg, original))) | (Reinterpret, Some((Reinterpret, original))) => Some(original),
            (Convert, Some((Convert | ZeroExtend, original))) => {
                let is_lossless = matches!((result, kind), (Kind::Int, Kind::Long | Kind::Double));
                (is_lossless && self.graph.kind(original) == result).then_some(original)
            }
            // A `double` has so many more bits that rounding twice does no harm.
            (Convert, Some((Sqrt, wide))) if result == Kind::Float => {
                let single = self.converted_from(wide, Kind::Float)?;
                Some(self.unary(Sqrt, single))
            }
            _ => None,
        }
    }

    /// The operand of `value`, if that is a conversion from this kind.
    pub(super) fn converted_from(&self, value: Value, kind: Kind) -> Option<Value> {
        let inst = &self.graph[value];
        (inst.op == Op::Unary(UnaryOp::Convert) && self.graph.kind(inst.args[0]) == kind).then(|| inst.args[0])
    }

    pub(super) fn simplify_binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let kind = self.graph.kind(x);
        match (self.graph.as_constant(x), self.graph.as_constant(y)) {
            (Some(x), Some(y)) => evaluate::binary(op, x, y).map(|constant| self.graph.constant(constant)),
            (Some(_), None) if op.is_commutative() => Some(self.binary(op, y, x)),
            (_, Some(y)) if kind.is_float() => {
                let is_one = y == Constant::float(1.0) || y == Constant::double(1.0);
                (is_one && matches!(op, BinaryOp::Mul | BinaryOp::Div)).then_some(x)
            }
            _ if !kind.is_integer() => None,
            _ => match self.graph.as_integer(y) {
                Some(y) => self.simplify_with_constant(op, x, y),
                None => self.simplify_integers(op, x, y),
            },
        }
    }

    fn simplify_with_constant(&mut self, op: BinaryOp, x: Value, y: i64) -> Option<Value> {
        use BinaryOp::*;
        let kind = self.graph.kind(x);
        let bits = if kind == Kind::Int { 32 } else { 64 };
        Some(match (op, y) {
            _ if op.is_shift() && !(0..bits).contains(&y) => self.binary_with(op, x, y & (bits - 1)),
            (Add | Or | Xor | Shl | Shr | UnsignedShr | RotateLeft, 0) | (Mul | Div, 1) | (And, -1) => x,
            (Mul | And, 0) | (Rem, 1 | -1) => self.graph.integer(kind, 0),
            (Or, -1) => self.graph.integer(kind, -1),
            (Mul | Div, -1) => self.unary(UnaryOp::Neg, x),
            (Sub, _) => self.binary_with(Add, x, y.wrapping_neg()),
            (Xor, 1) if matches!(self.graph[x].op, Op::Compare(_)) => self.compare_with(Condition::Eq, x, 0),
            (Add | Mul | And | Or | Xor, _)
                if let Some((inner, earlier)) = self.operands_of(x, op)
                    && self.graph.as_constant(earlier).is_some() =>
            {
                let y = self.graph.integer(kind, y);
                let both = self.binary(op, earlier, y);
                self.binary(op, inner, both)
            }
            (Shl | Shr | UnsignedShr, _)
                if let Some((inner, earlier)) = self.constant_operand_of(x, op)
                    && (0..bits - y).contains(&earlier) =>
            {
                self.binary_with(op, inner, earlier + y)
            }
            (And, 0xffff_ffff) if let Some(int) = self.converted_from(x, Kind::Int) => {
                self.op(Op::Unary(UnaryOp::ZeroExtend), &[int], Kind::Long)
            }
            (And, 1..) if y & y.wrapping_add(1) == 0 && Range::of(self.graph, x).is_within(Range::new(0, y)) => x,
            (Rem, 1..) if Range::of(self.graph, x).is_within(Range::new(0, y - 1)) => x,
            (Min | Max, _) => {
                let is_less = Range::of(self.graph, x).decide(Condition::Lt, Range::new(y, y))?;
                if is_less == (op == Min) { x } else { self.graph.integer(kind, y) }
            }
            _ => return None,
        })
    }

    fn simplify_integers(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        use BinaryOp::*;
        let kind = self.graph.kind(x);
        Some(match op {
            Sub | Xor if x == y => self.graph.integer(kind, 0),
            And | Or | Min | Max if x == y => x,
            Sub if self.graph.as_integer(x) == Some(0) => self.unary(UnaryOp::Neg, y),
            Sub if let Some((a, b)) = self.operands_of(x, Add)
                && (a == y || b == y) =>
            {
                if a == y {
                    b
                } else {
                    a
                }
            }
            Add if let Some((a, b)) = self.operands_of(x, Sub)
                && b == y =>
            {
                a
            }
            Add if let Some((a, b)) = self.operands_of(y, Sub)
                && b == x =>
            {
                a
            }
            Or | Xor | Add => return self.as_rotation(x, y).or_else(|| self.as_rotation(y, x)),
            _ => return None,
        })
    }

    /// `x << n` and `x >>> (width - n)` have no bits in common, and together are a rotation.
    fn as_rotation(&mut self, left: Value, right: Value) -> Option<Value> {
        let (x, up) = self.constant_operand_of(left, BinaryOp::Shl)?;
        let (same, down) = self.constant_operand_of(right, BinaryOp::UnsignedShr)?;
        let bits = if self.graph.kind(x) == Kind::Int { 32 } else { 64 };
        (x == same && up + down == bits && up % bits != 0).then(|| self.binary_with(BinaryOp::RotateLeft, x, up))
    }

    pub(super) fn simplify_leaf(&mut self, routine: LeafRoutine, operands: &[Value]) -> Option<Value> {
        let number = |operand: Option<&Value>| match self.graph.as_constant(*operand?)? {
            Constant::Double(bits) => Some(f64::from_bits(bits)),
            _ => None,
        };
        match (number(operands.first()), number(operands.last())?) {
            (Some(x), y) => Some(self.graph.constant(Constant::double(routine.function()(x, y)))),
            (None, 2.0) if routine == LeafRoutine::Pow => Some(self.binary(BinaryOp::Mul, operands[0], operands[0])),
            _ => None,
        }
    }

    /// What reading back gives once an `int` has been stored as `element`.
    pub fn truncate(&mut self, value: Value, element: Element) -> Value {
        match element {
            Element::Boolean => self.binary_with(BinaryOp::And, value, 1),
            Element::Byte => self.unary(UnaryOp::ToByte, value),
            Element::Char => self.unary(UnaryOp::ToChar, value),
            Element::Short => self.unary(UnaryOp::ToShort, value),
            _ => value,
        }
    }
}
