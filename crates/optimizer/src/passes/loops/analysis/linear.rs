//! Sums of multiples of values, in exact arithmetic that never wraps.

use std::ops::{Add, Mul, Sub};

use cortado_ir::{BinaryOp, Graph, Op, Value};
use smallvec::{SmallVec, smallvec};

use crate::range::Range;

pub const INT_MIN: i64 = i32::MIN as i64;
pub const INT_MAX: i64 = i32::MAX as i64;

/// Sums within these limits can be combined a few times over, and still be computed in a `long`.
const MOST_TERMS: usize = 4;
const LARGEST_FACTOR: i64 = 1 << 12;
const LARGEST_CONSTANT: i64 = 1 << 33;
/// The only `long` terms are counts of iterations.
const LARGEST_COUNT: i64 = 1 << 48;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// In order of value. No factor is zero.
    pub terms: SmallVec<[(Value, i64); 2]>,
    pub constant: i64,
}

impl Linear {
    pub fn constant(constant: i64) -> Linear {
        Linear { terms: SmallVec::new(), constant }
    }

    pub fn term(value: Value) -> Linear {
        Linear { terms: smallvec![(value, 1)], constant: 0 }
    }

    /// Exactly the `int`'s value. The addition of a constant is seen through if it cannot wrap.
    pub fn of(graph: &Graph, value: Value) -> Linear {
        if let Some(constant) = graph.as_integer(value) {
            return Linear::constant(constant);
        }
        let sum = match (graph[value].op, &graph[value].args[..]) {
            (Op::Binary(BinaryOp::Add), &[x, y]) => graph.as_integer(y).map(|y| Linear::term(x) + y),
            (Op::Binary(BinaryOp::Sub), &[x, y]) => graph.as_integer(y).map(|y| Linear::term(x) - y),
            _ => None,
        };
        sum.filter(|sum| sum.fits_int(graph)).unwrap_or_else(|| Linear::term(value))
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn is_modest(&self) -> bool {
        self.terms.len() <= MOST_TERMS
            && self.terms.iter().all(|term| term.1.abs() <= LARGEST_FACTOR)
            && self.constant.abs() <= LARGEST_CONSTANT
    }

    pub fn is_modest_factor(factor: i64) -> bool {
        (-LARGEST_FACTOR..=LARGEST_FACTOR).contains(&factor)
    }

    /// The sum with another in the place of each value.
    pub fn substitute(&self, mut replacement: impl FnMut(Value) -> Linear) -> Linear {
        self.terms
            .iter()
            .fold(Linear::constant(self.constant), |sum, &(value, factor)| sum + &(replacement(value) * factor))
    }

    /// The least and the greatest that it can be, whatever the program does.
    pub fn range(&self, graph: &Graph) -> (i64, i64) {
        self.terms.iter().fold((self.constant, self.constant), |(low, high), &(value, factor)| {
            let range = Range::of(graph, value).intersection(Range::new(-LARGEST_COUNT, LARGEST_COUNT));
            let (a, b) = (range.low.saturating_mul(factor), range.high.saturating_mul(factor));
            (low.saturating_add(a.min(b)), high.saturating_add(a.max(b)))
        })
    }

    pub fn is_never_negative(&self, graph: &Graph) -> bool {
        self.range(graph).0 >= 0
    }

    pub fn fits_int(&self, graph: &Graph) -> bool {
        let (low, high) = self.range(graph);
        INT_MIN <= low && high <= INT_MAX
    }

    /// Adds a sum to a list of which only the least matters, unless one differs from it by a constant alone.
    pub fn keep_least(self, sums: &mut Vec<Linear>) {
        /// Looking no further back keeps a long list linear, at the price of some repeats.
        const RECENT: usize = 32;
        match sums.iter_mut().rev().take(RECENT).find(|sum| sum.terms == self.terms) {
            Some(sum) => sum.constant = sum.constant.min(self.constant),
            None => sums.push(self),
        }
    }
}

impl Add<&Linear> for Linear {
    type Output = Linear;

    fn add(mut self, other: &Linear) -> Linear {
        for &(value, factor) in &other.terms {
            match self.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(index) => self.terms[index].1 += factor,
                Err(index) => self.terms.insert(index, (value, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self + other.constant
    }
}

impl Sub<&Linear> for Linear {
    type Output = Linear;

    fn sub(self, other: &Linear) -> Linear {
        self + &(other.clone() * -1)
    }
}

impl Add<i64> for Linear {
    type Output = Linear;

    fn add(self, constant: i64) -> Linear {
        Linear { constant: self.constant + constant, ..self }
    }
}

impl Sub<i64> for Linear {
    type Output = Linear;

    fn sub(self, constant: i64) -> Linear {
        Linear { constant: self.constant - constant, ..self }
    }
}

impl Mul<i64> for Linear {
    type Output = Linear;

    fn mul(self, by: i64) -> Linear {
        let terms = self.terms.iter().filter(|_| by != 0).map(|&(value, factor)| (value, factor * by)).collect();
        Linear { terms, constant: self.constant * by }
    }
}
