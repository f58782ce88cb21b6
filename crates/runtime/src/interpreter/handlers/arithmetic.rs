//! Arithmetic and conversions. Rust's `as` and `%` already have Java's semantics for floats.

use std::cmp::Ordering;

use cortado_classfile::{BinaryOp, Kind, NanOrder, Primitive};

use super::slow_path;
use crate::Vm;
use crate::classes::Implicit;
use crate::interpreter::cursor::Cursor;
use crate::interpreter::op::Handler;
use crate::values::Word;

/// The two handlers of a binary operation.
pub struct Forms {
    /// `r0 = r1 op r2`
    pub registers: Handler,
    /// `r0 = r1 op data`
    pub constant: Handler,
}

/// A result of `None` is a division by zero.
macro_rules! checked {
    ($name:ident, |$a:ident: $left:ty, $b:ident: $right:ty| $result:expr) => {{
        fn $name<const CONSTANT: bool>(at: Cursor, vm: &Vm) -> Cursor {
            let $a: $left = at.get(1);
            let $b: $right = if CONSTANT { Word::from_word(at.op().data) } else { at.get(2) };
            match $result {
                Some(result) => at.produce(result).run(vm),
                None => division_by_zero(at, vm),
            }
        }
        Forms { registers: $name::<false>, constant: $name::<true> }
    }};
}

macro_rules! binary {
    ($name:ident, |$a:ident: $left:ty, $b:ident: $right:ty| $result:expr) => {
        checked!($name, |$a: $left, $b: $right| Some($result))
    };
}

macro_rules! unary {
    ($name:ident, |$a:ident: $type:ty| $result:expr) => {{
        fn $name(at: Cursor, vm: &Vm) -> Cursor {
            let $a: $type = at.get(1);
            at.produce($result).run(vm)
        }
        $name
    }};
}

macro_rules! integer_operations {
    ($function:ident, $type:ty) => {
        fn $function(op: BinaryOp) -> Forms {
            match op {
                BinaryOp::Add => binary!(add, |a: $type, b: $type| a.wrapping_add(b)),
                BinaryOp::Sub => binary!(sub, |a: $type, b: $type| a.wrapping_sub(b)),
                BinaryOp::Mul => binary!(mul, |a: $type, b: $type| a.wrapping_mul(b)),
                BinaryOp::Div => checked!(div, |a: $type, b: $type| (b != 0).then(|| a.wrapping_div(b))),
                BinaryOp::Rem => checked!(rem, |a: $type, b: $type| (b != 0).then(|| a.wrapping_rem(b))),
                BinaryOp::Shl => binary!(shl, |a: $type, b: i32| a.wrapping_shl(b as u32)),
                BinaryOp::Shr => binary!(shr, |a: $type, b: i32| a.wrapping_shr(b as u32)),
                BinaryOp::Ushr => {
                    binary!(ushr, |a: $type, b: i32| a.cast_unsigned().wrapping_shr(b as u32).cast_signed())
                }
                BinaryOp::And => binary!(and, |a: $type, b: $type| a & b),
                BinaryOp::Or => binary!(or, |a: $type, b: $type| a | b),
                BinaryOp::Xor => binary!(xor, |a: $type, b: $type| a ^ b),
            }
        }
    };
}

macro_rules! float_operations {
    ($function:ident, $type:ty) => {
        fn $function(op: BinaryOp) -> Forms {
            match op {
                BinaryOp::Add => binary!(add, |a: $type, b: $type| a + b),
                BinaryOp::Sub => binary!(sub, |a: $type, b: $type| a - b),
                BinaryOp::Mul => binary!(mul, |a: $type, b: $type| a * b),
                BinaryOp::Div => binary!(div, |a: $type, b: $type| a / b),
                BinaryOp::Rem => binary!(rem, |a: $type, b: $type| a % b),
                _ => unreachable!("no opcode applies {op:?} to floats"),
            }
        }
    };
}

integer_operations!(int, i32);
integer_operations!(long, i64);
float_operations!(float, f32);
float_operations!(double, f64);

pub fn binary(op: BinaryOp, kind: Kind) -> Forms {
    match kind {
        Kind::Int => int(op),
        Kind::Long => long(op),
        Kind::Float => float(op),
        Kind::Double => double(op),
        Kind::Reference => unreachable!("no opcode does arithmetic on references"),
    }
}

/// `lcmp` and its kin, where no branch follows to fuse with.
pub fn compare(kind: Kind, nan: NanOrder) -> Forms {
    #[inline(always)]
    fn sign(order: Option<Ordering>, unordered: i32) -> i32 {
        order.map_or(unordered, |order| order as i32)
    }
    match (kind, nan) {
        (Kind::Float, NanOrder::Less) => binary!(fcmpl, |a: f32, b: f32| sign(a.partial_cmp(&b), -1)),
        (Kind::Float, NanOrder::Greater) => binary!(fcmpg, |a: f32, b: f32| sign(a.partial_cmp(&b), 1)),
        (Kind::Double, NanOrder::Less) => binary!(dcmpl, |a: f64, b: f64| sign(a.partial_cmp(&b), -1)),
        (Kind::Double, NanOrder::Greater) => binary!(dcmpg, |a: f64, b: f64| sign(a.partial_cmp(&b), 1)),
        _ => binary!(lcmp, |a: i64, b: i64| i32::from(a > b) - i32::from(a < b)),
    }
}

/// `r0 = -r1`
pub fn negate(kind: Kind) -> Handler {
    match kind {
        Kind::Long => unary!(lneg, |a: i64| a.wrapping_neg()),
        Kind::Float => unary!(fneg, |a: f32| -a),
        Kind::Double => unary!(dneg, |a: f64| -a),
        _ => unary!(ineg, |a: i32| a.wrapping_neg()),
    }
}

/// `r0 = (to) r1`
pub fn convert(from: Kind, to: Kind) -> Handler {
    match (from, to) {
        (Kind::Int, Kind::Long) => unary!(i2l, |a: i32| i64::from(a)),
        (Kind::Int, Kind::Float) => unary!(i2f, |a: i32| a as f32),
        (Kind::Int, Kind::Double) => unary!(i2d, |a: i32| f64::from(a)),
        (Kind::Long, Kind::Int) => unary!(l2i, |a: i64| a as i32),
        (Kind::Long, Kind::Float) => unary!(l2f, |a: i64| a as f32),
        (Kind::Long, Kind::Double) => unary!(l2d, |a: i64| a as f64),
        (Kind::Float, Kind::Int) => unary!(f2i, |a: f32| a as i32),
        (Kind::Float, Kind::Long) => unary!(f2l, |a: f32| a as i64),
        (Kind::Float, Kind::Double) => unary!(f2d, |a: f32| f64::from(a)),
        (Kind::Double, Kind::Int) => unary!(d2i, |a: f64| a as i32),
        (Kind::Double, Kind::Long) => unary!(d2l, |a: f64| a as i64),
        (Kind::Double, Kind::Float) => unary!(d2f, |a: f64| a as f32),
        _ => unreachable!("no opcode converts {from:?} to {to:?}"),
    }
}

/// `r0 = (to) r1`, as an int
pub fn narrow(to: Primitive) -> Handler {
    match to {
        Primitive::Byte => unary!(i2b, |a: i8| a),
        Primitive::Char => unary!(i2c, |a: u16| a),
        _ => unary!(i2s, |a: i16| a),
    }
}

slow_path! {
    #[cold]
    fn division_by_zero(at, vm) {
        Err(vm.throw_implicit(Implicit::DivisionByZero))
    }
}
