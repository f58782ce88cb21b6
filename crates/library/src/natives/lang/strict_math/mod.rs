//! `StrictMath` on JDK 17, where it is native. Later releases have it in Java.
//!
//! Its specification demands the very bits that fdlibm 5.3 gives. The `libm` crate descends from that library and still
//! agrees with it on some functions. For the others, the order of operations here is part of the result.

mod circular;
mod logarithmic;
mod reduction;

use cortado_runtime::Still;

use crate::natives::table::natives;

natives! {
    "java/lang/StrictMath" {
        leaf "sin" => |_: Still<'_>, x: f64| circular::sin(x),
        leaf "cos" => |_: Still<'_>, x: f64| circular::cos(x),
        leaf "tan" => |_: Still<'_>, x: f64| circular::tan(x),
        leaf "asin" => |_: Still<'_>, x: f64| libm::asin(x),
        leaf "acos" => |_: Still<'_>, x: f64| libm::acos(x),
        leaf "atan" => |_: Still<'_>, x: f64| libm::atan(x),
        leaf "atan2" => |_: Still<'_>, y: f64, x: f64| atan2(y, x),
        leaf "log" => |_: Still<'_>, x: f64| logarithmic::log(x),
        leaf "log10" => |_: Still<'_>, x: f64| logarithmic::log10(x),
        leaf "log1p" => |_: Still<'_>, x: f64| logarithmic::log1p(x),
        leaf "expm1" => |_: Still<'_>, x: f64| libm::expm1(x),
        leaf "sinh" => |_: Still<'_>, x: f64| logarithmic::sinh(x),
        leaf "cosh" => |_: Still<'_>, x: f64| logarithmic::cosh(x),
        leaf "tanh" => |_: Still<'_>, x: f64| logarithmic::tanh(x),
        leaf "sqrt" => |_: Still<'_>, x: f64| x.sqrt(),
        leaf "IEEEremainder" => |_: Still<'_>, x: f64, y: f64| libm::remainder(x, y),
    }
}

fn atan2(y: f64, x: f64) -> f64 {
    // Near the negative half of the vertical axis the two libraries round differently.
    if x < 0.0 && y != 0.0 && y.is_finite() && (high_word(y) as i32 - high_word(x) as i32) >> 20 > 60 {
        return std::f64::consts::FRAC_PI_2.next_up().copysign(y);
    }
    libm::atan2(y, x)
}

/// The upper 32 bits without the sign. fdlibm compares these to choose a method.
fn high_word(x: f64) -> u32 {
    (x.abs().to_bits() >> 32) as u32
}

fn from_high_word(high: u32) -> f64 {
    f64::from_bits(u64::from(high) << 32)
}

fn exponent(x: f64) -> i32 {
    (high_word(x) >> 20) as i32 - 1023
}

/// By Horner's rule. The constant term comes first.
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    coefficients.into_iter().rev().reduce(|higher, coefficient| coefficient + x * higher).unwrap_or_default()
}
