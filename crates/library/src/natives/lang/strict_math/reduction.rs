//! Reduces an angle modulo π/2, keeping about twice a double's precision.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::{exponent, high_word};

/// An angle of `quadrant` right angles plus `head + tail`, which lies within π/4 of zero.
pub struct Reduced {
    pub quadrant: i32,
    pub head: f64,
    pub tail: f64,
}

/// π/2 in pieces of 33 bits, whose products with a small integer are exact, each with all that follows it.
const RIGHT_ANGLE_PIECES: [(f64, f64); 3] = [
    (1.5707963267341256, 6.077100506506192e-11),
    (6.077100506303966e-11, 2.0222662487959506e-21),
    (2.0222662487111665e-21, 8.4784276603689e-32),
];

const DIGIT_BITS: i32 = 24;
const RADIX: i64 = 1 << DIGIT_BITS;
/// The digits of the product with 2/π that are kept, unless the leading ones cancel.
const GUARD_DIGITS: usize = 4;
/// π/2, a digit at a time.
const RIGHT_ANGLE_DIGITS: [f64; GUARD_DIGITS + 1] =
    [1.570796251296997, 7.549789415861596e-08, 5.390302529957765e-15, 3.282003415807913e-22, 1.270655753080676e-29];
/// The digits of 2/π.
#[rustfmt::skip]
const TWO_OVER_PI: [i64; 66] = [
    0xA2F983, 0x6E4E44, 0x1529FC, 0x2757D1, 0xF534DD, 0xC0DB62, 0x95993C, 0x439041, 0xFE5163, 0xABDEBB, 0xC561B7,
    0x246E3A, 0x424DD2, 0xE00649, 0x2EEA09, 0xD1921C, 0xFE1DEB, 0x1CB129, 0xA73EE8, 0x8235F5, 0x2EBB44, 0x84E99C,
    0x7026B4, 0x5F7E41, 0x3991D6, 0x398353, 0x39F49C, 0x845F8B, 0xBDF928, 0x3B1FF8, 0x97FFDE, 0x05980F, 0xEF2F11,
    0x8B5A0A, 0x6D1F6D, 0x367ECF, 0x27CB09, 0xB74F46, 0x3F669E, 0x5FEA2D, 0x7527BA, 0xC7EBE5, 0xF17B3D, 0x0739F7,
    0x8A5292, 0xEA6BFB, 0x5FB11F, 0x8D5D08, 0x560330, 0x46FC7B, 0x6BABF0, 0xCFBC20, 0x9AF436, 0x1DA9E3, 0x91615E,
    0xE61B08, 0x659985, 0x5F14A0, 0x68408D, 0xFFD880, 0x4D7327, 0x310606, 0x1556CA, 0x73A8C9, 0x60E27B, 0xC08C6B,
];

/// For a finite angle beyond π/4.
pub fn reduce(angle: f64) -> Reduced {
    let size = angle.abs();
    let reduced = match high_word(size) {
        ..0x4002_d97c => reduce_one_quadrant(size),
        0x4002_d97c..=0x4139_21fb => reduce_moderate(size),
        _ => reduce_huge(size),
    };
    let Reduced { quadrant, head, tail } = reduced;
    if angle < 0.0 { Reduced { quadrant: -quadrant, head: -head, tail: -tail } } else { reduced }
}

fn difference(quadrant: i32, minuend: f64, subtrahend: f64) -> Reduced {
    let head = minuend - subtrahend;
    Reduced { quadrant, head, tail: (minuend - head) - subtrahend }
}

fn reduce_one_quadrant(angle: f64) -> Reduced {
    let [(first, after_first), (second, after_second), _] = RIGHT_ANGLE_PIECES;
    if high_word(angle) == high_word(FRAC_PI_2) {
        difference(1, (angle - first) - second, after_second)
    } else {
        difference(1, angle - first, after_first)
    }
}

/// Subtracts one piece of π/2 after another, for as long as too many bits cancel.
fn reduce_moderate(angle: f64) -> Reduced {
    let quadrant = (angle * FRAC_2_PI + 0.5) as i32;
    let turns = f64::from(quadrant);
    let [(first, after_first), later @ ..] = RIGHT_ANGLE_PIECES;
    let (mut rest, mut correction) = (angle - turns * first, turns * after_first);
    if quadrant >= 32 || high_word(angle) == high_word(turns * FRAC_PI_2) {
        for ((piece, after_piece), tolerated_loss) in later.into_iter().zip([16, 49]) {
            if exponent(angle) - exponent(rest - correction) <= tolerated_loss {
                break;
            }
            let before = rest;
            rest = before - turns * piece;
            correction = turns * after_piece - ((before - rest) - turns * piece);
        }
    }
    difference(quadrant, rest, correction)
}

/// Payne and Hanek's method: multiplies by just those digits of 2/π that affect the product modulo 8.
fn reduce_huge(angle: f64) -> Reduced {
    let scale = exponent(angle) - (DIGIT_BITS - 1);
    let significand = i128::from(angle.to_bits() & ((1 << 52) - 1) | 1 << 52) << (3 * DIGIT_BITS - 53);
    let angle_digits = [2, 1, 0].map(|place| (significand >> (place * DIGIT_BITS)) as i64 & (RADIX - 1));
    let skipped = ((scale - 3) / DIGIT_BITS).max(0) as usize;
    let column = |place: usize| -> i64 {
        let factors = TWO_OVER_PI[..=skipped + place].iter().rev();
        angle_digits.iter().zip(factors).map(|(digit, factor)| digit * factor).sum()
    };
    // Column 0 counts units of two to this power.
    let unit = scale - DIGIT_BITS * (skipped as i32 + 1);

    let mut last = GUARD_DIGITS;
    let fraction = loop {
        let fraction = Fraction::of((0..=last).map(column).collect(), unit);
        let zeros = fraction.digits.iter().take_while(|&&digit| digit == 0).count();
        if zeros <= last - GUARD_DIGITS {
            break fraction;
        }
        last = zeros + GUARD_DIGITS;
    };
    fraction.in_radians(unit)
}

/// The distance from a number of right angles to the nearest whole one.
struct Fraction {
    nearest: i32,
    is_negative: bool,
    /// The most significant first.
    digits: Vec<i64>,
}

impl Fraction {
    fn of(mut digits: Vec<i64>, unit: i32) -> Self {
        propagate_carries(&mut digits);
        // The binary point lies within the first two digits.
        let point = DIGIT_BITS - unit;
        let leading = (i128::from(digits[0]) << DIGIT_BITS) + i128::from(digits[1]);
        let nearest = (leading + (1 << (point - 1))) >> point;
        let rest = leading - (nearest << point);
        (digits[0], digits[1]) = ((rest >> DIGIT_BITS) as i64, rest as i64 & (RADIX - 1));
        if rest < 0 {
            digits.iter_mut().for_each(|digit| *digit = -*digit);
            propagate_carries(&mut digits);
        }
        Self { nearest: nearest as i32 & 7, is_negative: rest < 0, digits }
    }

    fn in_radians(mut self, mut unit: i32) -> Reduced {
        if self.digits[0] >= RADIX {
            self.digits.insert(0, 0);
            propagate_carries(&mut self.digits);
            unit += DIGIT_BITS;
        }
        let weigh = |(place, &digit): (usize, &i64)| libm::scalbn(digit as f64, unit - DIGIT_BITS * place as i32);
        let terms = Vec::from_iter(self.digits.iter().enumerate().skip_while(|&(_, &digit)| digit == 0).map(weigh));
        let column = |place: usize| -> f64 {
            RIGHT_ANGLE_DIGITS.iter().zip(terms[..=place].iter().rev()).map(|(digit, term)| digit * term).sum()
        };
        let columns = Vec::from_iter((0..terms.len()).map(column));
        let head: f64 = columns.iter().rev().sum();
        let tail = columns.iter().fold(-head, |sum, column| sum + column);
        let sign = if self.is_negative { -1.0 } else { 1.0 };
        Reduced { quadrant: self.nearest, head: sign * head, tail: sign * tail }
    }
}

/// Brings every digit but the first into range.
fn propagate_carries(digits: &mut [i64]) {
    for place in (1..digits.len()).rev() {
        digits[place - 1] += digits[place] >> DIGIT_BITS;
        digits[place] &= RADIX - 1;
    }
}
