//! Replaces division and multiplication by constants with cheaper instructions.
//!
//! ```text
//! before                       after
//!   v1: int = div v0, 10         v2: long = convert v0
//!                                v3: long = mul v2, 3435973837L
//!                                v4: long = shr v3, 35
//!                                v5: int = convert v4
//!                                v6: int = shr v0, 31
//!                                v1: int = sub v5, v6
//! ```
//!
//! A quotient is a product with a reciprocal that is rounded up, and kept to so many bits that the error never reaches
//! the integer part (the method of Granlund and Montgomery). It runs last, because the loop passes read a product or a
//! quotient more easily than what they become. A float is divided by multiplying only if the reciprocal is exact.

use cortado_ir::BinaryOp::{self, Add, And, Div, Mul, MulHigh, Rem, Shl, Shr, Sub, UnsignedShr};
use cortado_ir::{Constant, Detail, Graph, Kind, Op, Reason, UnaryOp, Value};

use crate::context::Context;
use crate::emit::Emitter;
use crate::range::Range;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    Emitter::rewrite_all(graph, cx, |emit, inst| {
        let (Op::Binary(op), &[x, y]) = (emit.graph[inst].op, &emit.graph[inst].args[..]) else { return None };
        let Some(constant) = emit.graph.as_integer(y) else { return divide_float(emit, op, x, y) };
        let (result, reason) = match op {
            _ if !emit.graph.kind(x).is_integer() => return None,
            Mul => (multiply_by_shifting(emit, x, constant)?, Reason::CheaperProduct),
            Div if constant != 0 => (divide(emit, x, constant), Reason::CheaperQuotient),
            Rem if constant != 0 => (remainder(emit, x, constant), Reason::CheaperQuotient),
            _ => return None,
        };
        emit.remark("strength", reason, &[Detail::Number(constant)]);
        Some(result)
    })
}

fn width(emit: &Emitter<'_, '_>, x: Value) -> i64 {
    if emit.graph.kind(x) == Kind::Int { 32 } else { 64 }
}

/// A shift and an addition take two cycles, where a multiplication takes three.
fn multiply_by_shifting(emit: &mut Emitter<'_, '_>, x: Value, factor: i64) -> Option<Value> {
    let exponent = |power: i64| (power > 1 && power.count_ones() == 1).then(|| i64::from(power.trailing_zeros()));
    if let Some(exponent) = exponent(factor) {
        return Some(emit.binary_with(Shl, x, exponent));
    }
    let nearby = [(Add, factor.checked_sub(1)?), (Sub, factor.checked_add(1)?)];
    let (op, exponent) = nearby.into_iter().find_map(|(op, power)| Some((op, exponent(power)?)))?;
    let shifted = emit.binary_with(Shl, x, exponent);
    Some(emit.binary(op, shifted, x))
}

fn divide(emit: &mut Emitter<'_, '_>, x: Value, divisor: i64) -> Value {
    let quotient = divide_by_magnitude(emit, x, divisor.unsigned_abs());
    if divisor < 0 { emit.unary(UnaryOp::Neg, quotient) } else { quotient }
}

/// The remainder takes the dividend's sign, so the divisor's does not matter.
fn remainder(emit: &mut Emitter<'_, '_>, x: Value, divisor: i64) -> Value {
    let magnitude = divisor.unsigned_abs();
    if magnitude.is_power_of_two() && Range::of(emit.graph, x).is_non_negative() {
        return emit.binary_with(And, x, (magnitude - 1) as i64);
    }
    let (quotient, factor) = (divide_by_magnitude(emit, x, magnitude), magnitude as i64);
    let product =
        multiply_by_shifting(emit, quotient, factor).unwrap_or_else(|| emit.binary_with(Mul, quotient, factor));
    emit.binary(Sub, x, product)
}

fn divide_by_magnitude(emit: &mut Emitter<'_, '_>, x: Value, divisor: u64) -> Value {
    if divisor == 1 {
        return x;
    }
    let bits = width(emit, x);
    let exponent = i64::from((divisor - 1).ilog2() + 1);
    // -1 for a negative dividend, whose quotient a shift would round the wrong way.
    let sign = (!Range::of(emit.graph, x).is_non_negative()).then(|| emit.binary_with(Shr, x, bits - 1));
    if divisor.is_power_of_two() {
        let biased = sign.map_or(x, |sign| {
            let bias = emit.binary_with(UnsignedShr, if exponent == 1 { x } else { sign }, bits - exponent);
            emit.binary(Add, x, bias)
        });
        return emit.binary_with(Shr, biased, exponent);
    }
    let reciprocal = ((1_u128 << (bits - 1 + exponent)) / u128::from(divisor) + 1) as i64;
    let rounded_down = if bits == 32 {
        let wide = emit.convert(x, Kind::Long);
        let product = emit.binary_with(Mul, wide, reciprocal);
        let quotient = emit.binary_with(Shr, product, bits - 1 + exponent);
        emit.convert(quotient, Kind::Int)
    } else {
        // The reciprocal has its top bit set, so as a signed number it is short by 2^64.
        let high = emit.binary_with(MulHigh, x, reciprocal);
        let product = emit.binary(Add, high, x);
        emit.binary_with(Shr, product, exponent - 1)
    };
    sign.map_or(rounded_down, |sign| emit.binary(Sub, rounded_down, sign))
}

fn divide_float(emit: &mut Emitter<'_, '_>, op: BinaryOp, x: Value, divisor: Value) -> Option<Value> {
    let reciprocal = match emit.graph.as_constant(divisor).filter(|_| op == Div)? {
        Constant::Float(bits) if bits.trailing_zeros() >= f32::MANTISSA_DIGITS - 1 => {
            Some(f32::from_bits(bits).recip()).filter(|exact| exact.is_normal()).map(Constant::float)?
        }
        Constant::Double(bits) if bits.trailing_zeros() >= f64::MANTISSA_DIGITS - 1 => {
            Some(f64::from_bits(bits).recip()).filter(|exact| exact.is_normal()).map(Constant::double)?
        }
        _ => return None,
    };
    emit.remark("strength", Reason::ExactReciprocal, &[]);
    let reciprocal = emit.graph.constant(reciprocal);
    Some(emit.binary(Mul, x, reciprocal))
}
