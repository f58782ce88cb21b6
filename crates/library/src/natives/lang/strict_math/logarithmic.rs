//! Logarithms and the hyperbolic functions.

use std::f64::consts::LOG10_E;

use super::{high_word, polynomial};

/// Each is split so that the product of its first part with an exponent is exact.
const LN_2: (f64, f64) = (0.6931471803691238, 1.9082149292705877e-10);
const LOG10_2: (f64, f64) = (0.30102999566361177, 3.694239077158931e-13);
/// The coefficients of s², s⁴ and so on in ln((1 + s) / (1 − s)) / s.
const TERMS: [f64; 7] = [
    0.6666666666666735,
    0.3999999999940942,
    0.2857142874366239,
    0.22222198432149784,
    0.1818357216161805,
    0.15313837699209373,
    0.14798198605116586,
];

/// From here on, e⁻ˣ is lost beside eˣ.
const ONE_SIDED: f64 = 22.0;
/// The high word from which eˣ may overflow although its half does not.
const NEAR_OVERFLOW: u32 = 0x4086_2e42;

/// A positive finite number as a significand from 1 up to 2, and a power of two.
fn split(x: f64) -> (f64, i32) {
    let (fraction, power) = libm::frexp(x);
    (2.0 * fraction, power - 1)
}

pub fn log(x: f64) -> f64 {
    if !(x > 0.0 && x.is_finite()) {
        return x.ln();
    }
    let (significand, power) = split(x);
    let leading_bits = high_word(significand) & 0xf_ffff;
    let exceeds_root_two = leading_bits >= 0x6_a09c;
    let excess = if exceeds_root_two { significand / 2.0 } else { significand } - 1.0;
    let power = f64::from(power + i32::from(exceeds_root_two));
    let power_tail = power * LN_2.1;

    let ratio = excess / (2.0 + excess);
    let square = ratio * ratio;
    let fourth = square * square;
    let (odd, even) = ([0, 2, 4, 6].map(|index| TERMS[index]), [1, 3, 5].map(|index| TERMS[index]));
    let series = square * polynomial(fourth, odd) + fourth * polynomial(fourth, even);
    let shortfall = match leading_bits {
        0 | 0xf_fffe.. => excess * excess * (0.5 - (1.0 / 3.0) * excess) - power_tail,
        0x6_147a..=0x6_b851 => {
            let half_square = 0.5 * excess * excess;
            half_square - (ratio * (half_square + series) + power_tail)
        }
        _ => ratio * (excess - series) - power_tail,
    };
    power * LN_2.0 - (shortfall - excess)
}

pub fn log10(x: f64) -> f64 {
    if !(x > 0.0 && x.is_finite()) {
        return x.ln();
    }
    let (significand, power) = match split(x) {
        (significand, power @ ..0) => (significand / 2.0, f64::from(power + 1)),
        (significand, power) => (significand, f64::from(power)),
    };
    (power * LOG10_2.1 + LOG10_E * log(significand)) + power * LOG10_2.0
}

pub fn log1p(x: f64) -> f64 {
    if !(x > -1.0 && x.is_finite()) {
        return x.ln_1p();
    }
    let series = |excess: f64| {
        let ratio = excess / (2.0 + excess);
        ratio * (0.5 * excess * excess + ratio * ratio * polynomial(ratio * ratio, TERMS))
    };
    // While 1 + x is within a factor of √2 of 1, the series applies to x itself.
    match high_word(x) {
        ..0x3c90_0000 => return x,
        0x3c90_0000..0x3e20_0000 => return x - x * x * 0.5,
        high if high < if x > 0.0 { 0x3fda_827a } else { 0x3fd2_bec4 } => return x - (0.5 * x * x - series(x)),
        _ => {}
    }
    let (sum, rounding) = match 1.0 + x {
        _ if high_word(x) >= 0x4340_0000 => (x, 0.0),
        sum if sum >= 2.0 => (sum, 1.0 - (sum - x)),
        sum => (sum, x - (sum - 1.0)),
    };
    let (significand, power) = split(sum);
    let leading_bits = high_word(significand) & 0xf_ffff;
    let exceeds_root_two = leading_bits >= 0x6_a09e;
    let excess = if exceeds_root_two { significand / 2.0 } else { significand } - 1.0;
    let power = f64::from(power + i32::from(exceeds_root_two));
    let tail = if power == 0.0 { 0.0 } else { power * LN_2.1 + rounding / sum };
    let half_square = 0.5 * excess * excess;
    let shortfall = match leading_bits {
        0 | 0xf_fffd.. => half_square * (1.0 - (2.0 / 3.0) * excess) - tail,
        _ => half_square - (series(excess) + tail),
    };
    power * LN_2.0 - (shortfall - excess)
}

pub fn sinh(x: f64) -> f64 {
    let size = x.abs();
    let value = if high_word(size) < 0x3e30_0000 {
        size
    } else if size < ONE_SIDED {
        let growth = libm::expm1(size);
        0.5 * if size < 1.0 {
            2.0 * growth - growth * growth / (growth + 1.0)
        } else {
            growth + growth / (growth + 1.0)
        }
    } else {
        half_exp(size)
    };
    value.copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    let size = x.abs();
    if high_word(size) < 0x3fd6_2e43 {
        let growth = libm::expm1(size);
        1.0 + growth * growth / (2.0 * (1.0 + growth))
    } else if size < ONE_SIDED {
        let power = libm::exp(size);
        0.5 * power + 0.5 / power
    } else {
        half_exp(size)
    }
}

pub fn tanh(x: f64) -> f64 {
    let size = x.abs();
    let value = if high_word(size) < 0x3c80_0000 {
        size
    } else if size < 1.0 {
        let decay = libm::expm1(-2.0 * size);
        -decay / (decay + 2.0)
    } else {
        1.0 - 2.0 / (libm::expm1(2.0 * size) + 2.0)
    };
    value.copysign(x)
}

fn half_exp(x: f64) -> f64 {
    if high_word(x) < NEAR_OVERFLOW {
        return 0.5 * libm::exp(x);
    }
    let root = libm::exp(0.5 * x);
    0.5 * root * root
}
