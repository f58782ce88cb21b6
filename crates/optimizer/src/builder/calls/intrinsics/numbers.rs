//! Arithmetic that the processor has an instruction for.

use cortado_ir::{BinaryOp, Condition, LeafRoutine, Op, UnaryOp};

use super::{Expanded, Expansion, Intrinsic, Stop};

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    Some(match (class.strip_prefix("java/lang/")?, name) {
        ("Math" | "StrictMath", "abs") => |call| unary(call, UnaryOp::Abs),
        ("Math" | "StrictMath", "sqrt") => |call| unary(call, UnaryOp::Sqrt),
        ("Math" | "StrictMath", "floor") => |call| unary(call, UnaryOp::Floor),
        ("Math" | "StrictMath", "ceil") => |call| unary(call, UnaryOp::Ceil),
        ("Math" | "StrictMath", "rint") => |call| unary(call, UnaryOp::Rint),
        ("Math" | "StrictMath", "min") => |call| binary(call, BinaryOp::Min),
        ("Math" | "StrictMath", "max") => |call| binary(call, BinaryOp::Max),
        ("Math", "multiplyHigh") => |call| binary(call, BinaryOp::MulHigh),
        ("Math", "unsignedMultiplyHigh") => |call| binary(call, BinaryOp::UnsignedMulHigh),
        ("Math", "fma") => |call| Ok(Some(call.emit.op(Op::Fma, &call.site.args, call.site.result))),
        ("Math", "sin" | "cos" | "tan" | "exp" | "log" | "log10" | "pow") => leaf,
        ("Integer" | "Long", "bitCount") => |call| unary(call, UnaryOp::BitCount),
        ("Integer" | "Long", "numberOfLeadingZeros") => |call| unary(call, UnaryOp::LeadingZeros),
        ("Integer" | "Long", "numberOfTrailingZeros") => |call| unary(call, UnaryOp::TrailingZeros),
        ("Integer" | "Long", "reverseBytes") => |call| unary(call, UnaryOp::ReverseBytes),
        ("Integer" | "Long", "compare") => |call| binary(call, BinaryOp::Order),
        ("Integer" | "Long", "rotateLeft") => |call| binary(call, BinaryOp::RotateLeft),
        ("Integer" | "Long", "rotateRight") => rotate_right,
        ("Float", "floatToRawIntBits" | "intBitsToFloat") | ("Double", "doubleToRawLongBits" | "longBitsToDouble") => {
            |call| unary(call, UnaryOp::Reinterpret)
        }
        ("String", "checkIndex") if descriptor == "(II)V" => |call| check_index(call).map(|_| None),
        _ => return None,
    })
}

fn unary(call: &mut Expansion<'_, '_, '_>, op: UnaryOp) -> Expanded {
    Ok(Some(call.emit.op(Op::Unary(op), &call.site.args, call.site.result)))
}

fn binary(call: &mut Expansion<'_, '_, '_>, op: BinaryOp) -> Expanded {
    Ok(Some(call.emit.op(Op::Binary(op), &call.site.args, call.site.result)))
}

fn rotate_right(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (x, count) = (call.arg(0), call.arg(1));
    let count = call.unary(UnaryOp::Neg, count);
    Ok(Some(call.binary(BinaryOp::RotateLeft, x, count)))
}

fn leaf(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let routine = LeafRoutine::from_name(&call.graph.symbols[call.target].name).ok_or(Stop::Declined)?;
    Ok(Some(call.emit.op(Op::Leaf(routine), &call.site.args, call.site.result)))
}

/// `(index, length, ...)`: the same one comparison as an array's bounds check, so that the same passes remove it.
pub fn check_index(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (index, length) = (call.arg(0), call.arg(1));
    call.may_guard()?;
    let is_length = call.compare_with(Condition::Ge, length, 0);
    call.require(is_length)?;
    let is_inside = call.compare(Condition::ULt, index, length);
    call.require(is_inside)?;
    Ok(Some(index))
}
