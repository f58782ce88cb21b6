//! The bounds of an integer, as far as the instructions that compute it show.

use cortado_ir::{BinaryOp, Callee, Condition, Element, Graph, Kind, Op, UnaryOp, Value};

/// How many instructions deep the search for bounds goes.
const DEPTH: u32 = 4;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const BOOLEAN: Range = Range::new(0, 1);

    pub const fn new(low: i64, high: i64) -> Range {
        Range { low, high }
    }

    pub const fn of_kind(kind: Kind) -> Range {
        Range::of_element(if matches!(kind, Kind::Int) { Element::Int } else { Element::Long })
    }

    pub const fn of_element(element: Element) -> Range {
        match element {
            Element::Boolean => Range::BOOLEAN,
            Element::Byte => Range::new(i8::MIN as i64, i8::MAX as i64),
            Element::Char => Range::new(0, u16::MAX as i64),
            Element::Short => Range::new(i16::MIN as i64, i16::MAX as i64),
            Element::Int => Range::new(i32::MIN as i64, i32::MAX as i64),
            _ => Range::new(i64::MIN, i64::MAX),
        }
    }

    pub fn of(graph: &Graph, value: Value) -> Range {
        Range::given(graph, value, &|_| None)
    }

    /// Like [`Range::of`], where `known` has further bounds for some values.
    pub fn given(graph: &Graph, value: Value, known: &impl Fn(Value) -> Option<Range>) -> Range {
        search(graph, value, known, DEPTH)
    }

    pub const fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub const fn is_non_negative(self) -> bool {
        self.low >= 0
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// Ranges that do not meet belong to unreachable code, where either will do.
    pub fn intersection(self, other: Range) -> Range {
        let both = Range::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { self }
    }

    /// The outcome of comparing any member of this with any member of `other`, if it is always the same.
    pub fn decide(self, condition: Condition, other: Range) -> Option<bool> {
        use Condition::*;
        let settled = |always: bool, never: bool| (always || never).then_some(always);
        match condition {
            Eq => settled(self == other && self.low == self.high, self.high < other.low || other.high < self.low),
            Lt => settled(self.high < other.low, self.low >= other.high),
            ULt if self.is_non_negative() && other.is_non_negative() => self.decide(Lt, other),
            ULt => settled(false, other == Range::new(0, 0) || (self.high < 0 && other.is_non_negative())),
            Gt | UGt => other.decide(condition.swapped(), self),
            Ne | Le | Ge | ULe | UGe => self.decide(condition.negated(false), other).map(|holds| !holds),
        }
    }
}

/// How a method's result is stored, if it is narrower than an `int`.
pub fn narrow_result(descriptor: &str) -> Option<Element> {
    match descriptor.as_bytes() {
        [.., b')', b'Z'] => Some(Element::Boolean),
        [.., b')', b'B'] => Some(Element::Byte),
        [.., b')', b'C'] => Some(Element::Char),
        [.., b')', b'S'] => Some(Element::Short),
        _ => None,
    }
}

fn search(graph: &Graph, value: Value, known: &impl Fn(Value) -> Option<Range>, depth: u32) -> Range {
    if let Some(constant) = graph.as_integer(value) {
        return Range::new(constant, constant);
    }
    let whole = Range::of_kind(graph.kind(value));
    let range = derive(graph, value, known, depth).filter(|range| range.is_within(whole)).unwrap_or(whole);
    known(value).map_or(range, |known| range.intersection(known))
}

/// The result is outside the value's kind if the operation may overflow.
fn derive(graph: &Graph, value: Value, known: &impl Fn(Value) -> Option<Range>, depth: u32) -> Option<Range> {
    let inst = &graph[value];
    let operand = |index: usize| {
        let operand = inst.args[index];
        (depth > 0 && graph.kind(operand).is_integer()).then(|| search(graph, operand, known, depth - 1))
    };
    Some(match inst.op {
        Op::Compare(_) | Op::InstanceOf { .. } => Range::BOOLEAN,
        Op::Length | Op::IdentityHash => Range::new(0, i32::MAX.into()),
        Op::LoadField(field) | Op::LoadStatic(field) => Range::of_element(graph.symbols[field].element),
        Op::LoadRaw(access) if access.element != Element::Boolean => Range::of_element(access.element),
        Op::LoadElement(element) => Range::of_element(element),
        Op::Call(Callee::Direct(method) | Callee::Virtual(method)) => {
            Range::of_element(narrow_result(&graph.symbols[method].descriptor)?)
        }
        Op::Select => operand(1)?.union(operand(2)?),
        Op::Unary(UnaryOp::ToByte) => Range::of_element(Element::Byte),
        Op::Unary(UnaryOp::ToChar) => Range::of_element(Element::Char),
        Op::Unary(UnaryOp::ToShort) => Range::of_element(Element::Short),
        Op::Unary(UnaryOp::BitCount | UnaryOp::LeadingZeros | UnaryOp::TrailingZeros) => Range::new(0, 64),
        Op::Unary(UnaryOp::ZeroExtend) => Range::new(0, u32::MAX.into()),
        Op::Unary(UnaryOp::Convert) | Op::Narrow => operand(0)?,
        Op::Unary(UnaryOp::Abs) => operand(0).and_then(|x| Some(Range::new(0, x.low.checked_abs()?.max(x.high))))?,
        Op::Binary(BinaryOp::Order | BinaryOp::OrderNanGreater) => Range::new(-1, 1),
        Op::Binary(op) => combine(op, operand(0)?, operand(1)?, if inst.ty.kind == Kind::Int { 32 } else { 64 })?,
        _ => return None,
    })
}

fn combine(op: BinaryOp, x: Range, y: Range, bits: u32) -> Option<Range> {
    use BinaryOp::*;
    let count = (y.low == y.high).then_some(y.low as u32 % bits);
    Some(match op {
        Add => Range::new(x.low.checked_add(y.low)?, x.high.checked_add(y.high)?),
        Sub => Range::new(x.low.checked_sub(y.high)?, x.high.checked_sub(y.low)?),
        Mul if y.low == y.high && y.low > 0 => Range::new(x.low.checked_mul(y.low)?, x.high.checked_mul(y.low)?),
        Mul if x.is_non_negative() && y.is_non_negative() => Range::new(0, x.high.checked_mul(y.high)?),
        Div if y.low > 0 => Range::new((x.low / y.low).min(0), (x.high / y.low).max(0)),
        Rem => {
            let most = (y.low.checked_abs()?.max(y.high) - 1).max(0);
            Range::new(x.low.clamp(-most, 0), x.high.clamp(0, most))
        }
        And => Range::new(0, [x, y].iter().filter(|range| range.is_non_negative()).map(|range| range.high).min()?),
        Or | Xor if x.is_non_negative() && y.is_non_negative() => {
            Range::new(0, i64::MAX >> ((x.high | y.high).leading_zeros() - 1))
        }
        Shl => return combine(Mul, x, Some(1 << count?).map(|factor| Range::new(factor, factor))?, bits),
        Shr | UnsignedShr if op == Shr || x.is_non_negative() => match count {
            Some(count) => Range::new(x.low >> count, x.high >> count),
            None => x.union(Range::new(0, 0)),
        },
        UnsignedShr => Range::new(0, (u64::MAX >> (64 - bits + count.filter(|&count| count > 0)?)) as i64),
        Min => Range::new(x.low.min(y.low), x.high.min(y.high)),
        Max => Range::new(x.low.max(y.low), x.high.max(y.high)),
        _ => return None,
    })
}
