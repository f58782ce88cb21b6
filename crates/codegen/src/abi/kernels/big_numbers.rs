//! `BigInteger`'s products. It keeps 32-bit digits, the highest first; with 64-bit limbs a quarter as many are multiplied.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use smallvec::{SmallVec, smallvec};

/// The lowest first.
type Limbs = SmallVec<[u64; 64]>;

#[inline(always)]
unsafe fn read(digits: *const u32, count: u32, limbs: &mut Limbs) {
    // SAFETY: the caller's promise.
    let (highest, pairs) = unsafe { from_raw_parts(digits, count as usize) }.as_rchunks();
    limbs.extend(pairs.iter().rev().map(|&[high, low]| u64::from(high) << 32 | u64::from(low)));
    limbs.extend(highest.iter().map(|&digit| u64::from(digit)));
}

#[inline(always)]
unsafe fn write(limbs: &[u64], digits: *mut u32, count: u32) {
    // SAFETY: the caller's promise, and the operands have been copied.
    let (highest, pairs) = unsafe { from_raw_parts_mut(digits, count as usize) }.as_rchunks_mut();
    pairs.iter_mut().rev().zip(limbs).for_each(|(pair, &limb)| *pair = [(limb >> 32) as u32, limb as u32]);
    highest.iter_mut().for_each(|digit| *digit = limbs[pairs.len()] as u32);
}

/// Adds `limbs * factor` to as many limbs of `total`, and returns the carry.
#[inline(always)]
fn add_multiple(total: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (sum, limb) in total.iter_mut().zip(limbs) {
        (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
    }
    carry
}

/// Only a limb's products with higher ones are needed, twice over, and its own square.
#[inline(always)]
fn square_into(total: &mut [u64], x: &[u64]) {
    for (place, &factor) in x.iter().enumerate() {
        total[place + x.len()] = add_multiple(&mut total[2 * place + 1..], &x[place + 1..], factor);
    }
    let (mut shifted_out, mut carry) = (0, false);
    for ([low, high], &limb) in total.as_chunks_mut().0.iter_mut().zip(x) {
        let doubled = u128::from(*high) << 65 | u128::from(*low) << 1 | shifted_out;
        let sum;
        (sum, carry) = doubled.carrying_add(u128::from(limb) * u128::from(limb), carry);
        (shifted_out, *low, *high) = ((*high >> 63).into(), sum as u64, (sum >> 64) as u64);
    }
}

/// Lends the product, which has all the limbs of both factors.
#[inline(always)]
unsafe fn with_product(x: (*const u32, u32), y: (*const u32, u32), take: impl FnOnce(&mut [u64])) {
    let (longer, shorter) = if x.1 < y.1 { (y, x) } else { (x, y) };
    let (mut limbs, mut factors) = (Limbs::new(), Limbs::new());
    let mut total: SmallVec<[u64; 128]> = smallvec![0; (x.1.div_ceil(2) + y.1.div_ceil(2)) as usize];
    // SAFETY: the caller's promise.
    unsafe { read(longer.0, longer.1, &mut limbs) };
    if x == y {
        square_into(&mut total, &limbs);
    } else {
        // SAFETY: likewise.
        unsafe { read(shorter.0, shorter.1, &mut factors) };
        let (total, limbs) = (&mut total[..], &limbs[..]);
        for (place, &factor) in factors.iter().enumerate() {
            total[place + limbs.len()] = add_multiple(&mut total[place..], limbs, factor);
        }
    }
    take(&mut total);
}

pub(super) unsafe extern "sysv64" fn multiply(
    x: *const u32,
    y: *const u32,
    product: *mut u32,
    x_count: u32,
    y_count: u32,
) -> u32 {
    // SAFETY: the digits counted lie in their arrays.
    unsafe { with_product((x, x_count), (y, y_count), |limbs| write(limbs, product, x_count + y_count)) };
    x_count
}

/// Adds the multiple of the modulus that clears the lower half of `total`, and leaves the upper half reduced.
#[inline(always)]
fn reduce<'a>(total: &'a mut [u64], modulus: &[u64], inverse: u64) -> &'a [u64] {
    let mut overflows = false;
    for place in 0..modulus.len() {
        let factor = total[place].wrapping_mul(inverse);
        let carry = add_multiple(&mut total[place..], modulus, factor);
        let next = &mut total[place + modulus.len()];
        (*next, overflows) = next.carrying_add(carry, overflows);
    }
    let result = &mut total[modulus.len()..];
    while overflows || result.iter().rev().ge(modulus.iter().rev()) {
        let mut borrows = false;
        for (limb, &subtracted) in result.iter_mut().zip(modulus) {
            (*limb, borrows) = limb.borrowing_sub(subtracted, borrows);
        }
        overflows &= !borrows;
    }
    result
}

pub(super) unsafe extern "sysv64" fn montgomery_multiply(
    x: *const u32,
    y: *const u32,
    modulus: *const u32,
    product: *mut u32,
    count: u32,
    inverse: u64,
) -> u32 {
    let mut limbs = Limbs::new();
    // SAFETY: the digits counted lie in their arrays.
    unsafe {
        read(modulus, count, &mut limbs);
        with_product((x, count), (y, count), |total| write(reduce(total, &limbs, inverse), product, count));
    }
    count
}
