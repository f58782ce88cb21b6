//! Sine, cosine and tangent: an angle is reduced to within π/4 of zero, where a polynomial serves.

use std::f64::consts::FRAC_PI_4;

use super::reduction::{Reduced, reduce};
use super::{from_high_word, high_word, polynomial};

const SINE_CUBIC: f64 = -0.16666666666666632;
const SINE_HIGHER: [f64; 5] = [
    0.00833333333332249,
    -0.0001984126982985795,
    2.7557313707070068e-06,
    -2.5050760253406863e-08,
    1.58969099521155e-10,
];
const COSINE_HIGHER: [f64; 6] = [
    0.0416666666666666,
    -0.001388888888887411,
    2.480158728947673e-05,
    -2.7557314351390663e-07,
    2.087572321298175e-09,
    -1.1359647557788195e-11,
];
const TANGENT_CUBIC: f64 = 0.3333333333333341;
/// The coefficients of x⁵, x⁹ and so on, then those of x⁷, x¹¹ and so on.
const TANGENT_HIGHER: [[f64; 6]; 2] = [
    [
        0.13333333333320124,
        0.021869488294859542,
        0.0035920791075913124,
        0.0005880412408202641,
        7.817944429395571e-05,
        -1.8558637485527546e-05,
    ],
    [
        0.05396825397622605,
        0.0088632398235993,
        0.0014562094543252903,
        0.0002464631348184699,
        7.140724913826082e-05,
        2.590730518636337e-05,
    ],
];
/// What `FRAC_PI_4` lacks.
const FRAC_PI_4_TAIL: f64 = 3.061616997868383e-17;

pub fn sin(angle: f64) -> f64 {
    match high_word(angle) {
        ..0x3e40_0000 => angle,
        0x3e40_0000..=0x3fe9_21fb => {
            let square = angle * angle;
            angle + square * angle * (SINE_CUBIC + square * polynomial(square, SINE_HIGHER))
        }
        _ => with_reduced(angle, |reduced| sine_in_quadrant(reduced.quadrant, reduced.head, reduced.tail)),
    }
}

pub fn cos(angle: f64) -> f64 {
    match high_word(angle) {
        ..=0x3fe9_21fb => small_cosine(angle, 0.0),
        _ => with_reduced(angle, |reduced| sine_in_quadrant(reduced.quadrant + 1, reduced.head, reduced.tail)),
    }
}

pub fn tan(angle: f64) -> f64 {
    match high_word(angle) {
        ..=0x3fe9_21fb => small_tangent(angle, 0.0, false),
        _ => with_reduced(angle, |reduced| small_tangent(reduced.head, reduced.tail, reduced.quadrant & 1 == 1)),
    }
}

fn with_reduced(angle: f64, evaluate: impl FnOnce(Reduced) -> f64) -> f64 {
    if angle.is_finite() { evaluate(reduce(angle)) } else { f64::NAN }
}

fn sine_in_quadrant(quadrant: i32, head: f64, tail: f64) -> f64 {
    let value = if quadrant & 1 == 0 { small_sine(head, tail) } else { small_cosine(head, tail) };
    if quadrant & 2 == 0 { value } else { -value }
}

fn small_sine(head: f64, tail: f64) -> f64 {
    if high_word(head) < 0x3e40_0000 {
        return head;
    }
    let square = head * head;
    let cube = square * head;
    head - ((square * (0.5 * tail - cube * polynomial(square, SINE_HIGHER)) - tail) - cube * SINE_CUBIC)
}

fn small_cosine(head: f64, tail: f64) -> f64 {
    // Taken from both 1 and x²/2, so that their difference is exact.
    let offset = match high_word(head) {
        ..0x3e40_0000 => return 1.0,
        0x3e40_0000..0x3fd3_3333 => 0.0,
        high @ 0x3fd3_3333..=0x3fe9_0000 => from_high_word(high) / 4.0,
        _ => 0.28125,
    };
    let square = head * head;
    let higher = square * (square * polynomial(square, COSINE_HIGHER));
    (1.0 - offset) - ((0.5 * square - offset) - (higher - head * tail))
}

/// The tangent of `head + tail`, or with `turned` of a right angle more.
fn small_tangent(head: f64, tail: f64, turned: bool) -> f64 {
    match high_word(head) {
        ..0x3e30_0000 if turned => negative_reciprocal(head, tail),
        ..0x3e30_0000 => head,
        0x3e30_0000..0x3fe5_9428 if turned => negative_reciprocal(head, tangent_excess(head, tail)),
        0x3e30_0000..0x3fe5_9428 => head + tangent_excess(head, tail),
        // The series is slow near π/4, so it is applied to the distance from there.
        _ => {
            let sign = head.signum();
            let distance = (FRAC_PI_4 - sign * head) + (FRAC_PI_4_TAIL - sign * tail);
            let excess = tangent_excess(distance, 0.0);
            let (tangent, at_diagonal) = (distance + excess, if turned { -1.0 } else { 1.0 });
            sign * (at_diagonal - 2.0 * (distance - (tangent * tangent / (tangent + at_diagonal) - excess)))
        }
    }
}

/// tan(head + tail) − head
fn tangent_excess(head: f64, tail: f64) -> f64 {
    let square = head * head;
    let cube = square * head;
    let [first, second] = TANGENT_HIGHER.map(|coefficients| polynomial(square * square, coefficients));
    (tail + square * (cube * (first + square * second) + tail)) + TANGENT_CUBIC * cube
}

/// −1 / (head + tail), with one step of refinement on halves whose products are exact.
fn negative_reciprocal(head: f64, tail: f64) -> f64 {
    let upper_half = |value: f64| f64::from_bits(value.to_bits() >> 32 << 32);
    let estimate = -1.0 / (head + tail);
    let (divisor, quotient) = (upper_half(head + tail), upper_half(estimate));
    quotient + estimate * ((1.0 + quotient * divisor) + quotient * (tail - (divisor - head)))
}
