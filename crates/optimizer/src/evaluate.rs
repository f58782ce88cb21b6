//! Java's arithmetic on constants, at compile time.

use std::cmp::Ordering;

use cortado_ir::Constant::{self, Double, Float, Int, Long};
use cortado_ir::{BinaryOp, Condition, Graph, Kind, Op, UnaryOp, Value};

pub fn unary(op: UnaryOp, x: Constant, result: Kind) -> Option<Constant> {
    use UnaryOp::*;
    macro_rules! on_integer {
        ($x:ident, $make:ident) => {
            match op {
                Neg => $make($x.wrapping_neg()),
                Abs => $make($x.wrapping_abs()),
                BitCount => Int($x.count_ones() as i32),
                LeadingZeros => Int($x.leading_zeros() as i32),
                TrailingZeros => Int($x.trailing_zeros() as i32),
                ReverseBytes => $make($x.swap_bytes()),
                _ => convert!($x),
            }
        };
    }
    macro_rules! on_float {
        ($x:expr, $make:path) => {
            match op {
                Neg => $make(-$x),
                Abs => $make($x.abs()),
                Sqrt => $make($x.sqrt()),
                Floor => $make($x.floor()),
                Ceil => $make($x.ceil()),
                Rint => $make($x.round_ties_even()),
                _ => convert!($x),
            }
        };
    }
    // Rust's casts saturate and round just as Java's do.
    macro_rules! convert {
        ($x:expr) => {
            match (op, result) {
                (Convert, Kind::Int) => Int($x as i32),
                (Convert, Kind::Long) => Long($x as i64),
                (Convert, Kind::Float) => Constant::float($x as f32),
                (Convert, Kind::Double) => Constant::double($x as f64),
                _ => return None,
            }
        };
    }
    Some(match (op, x) {
        (ToByte, Int(x)) => Int((x as i8).into()),
        (ToChar, Int(x)) => Int((x as u16).into()),
        (ToShort, Int(x)) => Int((x as i16).into()),
        (ZeroExtend, Int(x)) => Long((x as u32).into()),
        (Reinterpret, Int(x)) => Float(x as u32),
        (Reinterpret, Long(x)) => Double(x as u64),
        (Reinterpret, Float(bits)) => Int(bits as i32),
        (Reinterpret, Double(bits)) => Long(bits as i64),
        (_, Int(x)) => on_integer!(x, Int),
        (_, Long(x)) => on_integer!(x, Long),
        (_, Float(bits)) => on_float!(f32::from_bits(bits), Constant::float),
        (_, Double(bits)) => on_float!(f64::from_bits(bits), Constant::double),
        _ => return None,
    })
}

/// None for a division by zero, which its guard makes unreachable.
pub fn binary(op: BinaryOp, x: Constant, y: Constant) -> Option<Constant> {
    use BinaryOp::*;
    macro_rules! on_integers {
        ($x:ident, $y:expr, $signed:ty, $unsigned:ty) => {
            match op {
                Add => $x.wrapping_add($y),
                Sub => $x.wrapping_sub($y),
                Mul => $x.wrapping_mul($y),
                Div if $y != 0 => $x.wrapping_div($y),
                Rem if $y != 0 => $x.wrapping_rem($y),
                MulHigh => ((i128::from($x) * i128::from($y)) >> <$signed>::BITS) as $signed,
                UnsignedMulHigh => {
                    ((u128::from($x as $unsigned) * u128::from($y as $unsigned)) >> <$signed>::BITS) as $signed
                }
                And => $x & $y,
                Or => $x | $y,
                Xor => $x ^ $y,
                Shl => $x.wrapping_shl($y as u32),
                Shr => $x.wrapping_shr($y as u32),
                UnsignedShr => ($x as $unsigned).wrapping_shr($y as u32) as $signed,
                RotateLeft => $x.rotate_left($y as u32),
                Min => $x.min($y),
                Max => $x.max($y),
                _ => return None,
            }
        };
    }
    macro_rules! on_floats {
        ($x:expr, $y:expr) => {
            match op {
                Add => $x + $y,
                Sub => $x - $y,
                Mul => $x * $y,
                Div => $x / $y,
                Min | Max if $x.is_nan() || $y.is_nan() => return None,
                Min => std::cmp::min_by($x, $y, |x, y| x.total_cmp(y)),
                Max => std::cmp::max_by($x, $y, |x, y| x.total_cmp(y)),
                _ => return None,
            }
        };
    }
    Some(match (op, x, y) {
        (Order, ..) => Int(order(x, y, false).map_or(-1, |order| order as i32)),
        (OrderNanGreater, ..) => Int(order(x, y, false).map_or(1, |order| order as i32)),
        (_, Int(x), Int(y)) => Int(on_integers!(x, y, i32, u32)),
        (_, Long(x), Long(y)) => Long(on_integers!(x, y, i64, u64)),
        (_, Long(x), Int(count)) => return binary(op, Long(x), Long(count.into())),
        (_, Float(x), Float(y)) => Constant::float(on_floats!(f32::from_bits(x), f32::from_bits(y))),
        (_, Double(x), Double(y)) => Constant::double(on_floats!(f64::from_bits(x), f64::from_bits(y))),
        _ => return None,
    })
}

/// None for NaN, and for references and hubs that differ.
fn order(x: Constant, y: Constant, unsigned: bool) -> Option<Ordering> {
    match (x, y) {
        (Int(x), Int(y)) => order(Long(x.into()), Long(y.into()), unsigned),
        (Long(x), Long(y)) => Some(if unsigned { (x as u64).cmp(&(y as u64)) } else { x.cmp(&y) }),
        (Float(x), Float(y)) => f32::from_bits(x).partial_cmp(&f32::from_bits(y)),
        (Double(x), Double(y)) => f64::from_bits(x).partial_cmp(&f64::from_bits(y)),
        _ => (x == y).then_some(Ordering::Equal),
    }
}

pub fn compare(condition: Condition, x: Constant, y: Constant) -> bool {
    use Condition::*;
    let Some(order) = order(x, y, condition.is_unsigned()) else { return condition == Ne || condition.is_unsigned() };
    match condition {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Lt | ULt => order.is_lt(),
        Le | ULe => order.is_le(),
        Gt | UGt => order.is_gt(),
        Ge | UGe => order.is_ge(),
    }
}

/// The outcome of comparing two values, if they are constants or their types and origins settle it.
pub fn decide(graph: &Graph, condition: Condition, x: Value, y: Value) -> Option<bool> {
    if let (Some(x), Some(y)) = (graph.as_constant(x), graph.as_constant(y)) {
        return Some(compare(condition, x, y));
    }
    if graph.unnarrowed(x) == graph.unnarrowed(y) {
        return (!graph.kind(x).is_float()).then(|| compare(condition, Int(0), Int(0)));
    }
    (surely_differ(graph, x, y) || surely_differ(graph, y, x)).then_some(condition == Condition::Ne)
}

fn surely_differ(graph: &Graph, x: Value, y: Value) -> bool {
    let symbols = &graph.symbols;
    match (graph[x].op, graph[y].op) {
        (Op::LoadHub, Op::Const(Constant::Hub(class))) => {
            graph[graph[x].args[0]].ty.class.is_some_and(|known| !symbols.is_subtype(class, known))
        }
        _ if !graph[x].ty.non_null => false,
        (_, Op::Const(Constant::Null)) => true,
        (_, Op::Const(_)) if graph.effects(x).allocates() => true,
        _ if graph.effects(x).allocates() && graph.effects(y).allocates() => true,
        _ => graph[x].ty.class.zip(graph[y].ty.class).is_some_and(|(x, y)| symbols.are_disjoint(x, y)),
    }
}
