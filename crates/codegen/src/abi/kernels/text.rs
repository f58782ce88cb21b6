//! Searches, comparisons and conversions of text, 16 bytes at a time.
//!
//! Most strings are short, and a byte loop for the remainder would cost more than all the rest. So a search loads whole
//! vectors and ignores what it finds past the end. That is safe because the heap is one mapping, with slack after its
//! last space. Stores stay within their range.

use std::arch::x86_64::*;

const VECTOR: usize = size_of::<__m128i>();

#[inline(always)]
unsafe fn load<T>(items: *const T, index: usize) -> __m128i {
    // SAFETY: the caller's promise.
    unsafe { _mm_loadu_si128(items.add(index).cast()) }
}

/// The first offset below `size` whose bit is set in `hits`, which looks at the vector at an offset. Otherwise `size`.
#[inline(always)]
fn search(size: usize, hits: impl Fn(usize) -> i32) -> usize {
    let mut offset = 0;
    loop {
        let found = offset + (hits(offset) | 1 << VECTOR).trailing_zeros() as usize;
        offset += VECTOR;
        if found.min(size) < offset {
            return found.min(size);
        }
    }
}

pub(super) unsafe extern "sysv64" fn count_ascii(bytes: *const u8, count: u32) -> u32 {
    // SAFETY: the vector starts within the array or at its end.
    search(count as usize, |offset| unsafe { _mm_movemask_epi8(load(bytes, offset)) }) as u32
}

pub(super) unsafe extern "sysv64" fn find_byte(bytes: *const u8, count: u32, wanted: u32) -> u32 {
    // SAFETY: as above.
    let hits = |offset| unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(load(bytes, offset), _mm_set1_epi8(wanted as i8))) };
    search(count as usize, hits) as u32
}

#[inline]
pub(super) unsafe extern "sysv64" fn mismatch<T>(first: *const T, second: *const T, count: u32) -> u32 {
    let (first, second) = (first.cast::<u8>(), second.cast::<u8>());
    // SAFETY: as above.
    let hits = |offset| !unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(load(first, offset), load(second, offset))) };
    (search(count as usize * size_of::<T>(), hits) / size_of::<T>()) as u32
}

/// Compares in full only where the first and the last byte both match. `length` is not zero.
pub(super) unsafe extern "sysv64" fn find_bytes(text: *const u8, wanted: *const u8, count: u32, length: u32) -> u32 {
    let Some(last_start) = count.checked_sub(length) else { return count };
    let (last_start, last) = (last_start as usize, length as usize - 1);
    for offset in (0..=last_start).step_by(VECTOR) {
        // SAFETY: `wanted` fits in the text from `offset`, and from each `start` that is tried.
        unsafe {
            let matches = |index| _mm_cmpeq_epi8(load(text, offset + index), _mm_set1_epi8(*wanted.add(index) as i8));
            let mut candidates = _mm_movemask_epi8(_mm_and_si128(matches(0), matches(last)));
            while candidates != 0 {
                let start = offset + candidates.trailing_zeros() as usize;
                if start <= last_start && mismatch(text.add(start), wanted, length) == length {
                    return start as u32;
                }
                candidates &= candidates - 1;
            }
        }
    }
    count
}

/// Takes eight bytes a step, so that only one multiplication in each waits for the step before.
pub(super) unsafe extern "sysv64" fn hash_latin1(bytes: *const u8, count: u32) -> u32 {
    const POWERS: [u32; 9] = {
        let (mut powers, mut exponent) = ([1_u32; 9], 1);
        while exponent < powers.len() {
            powers[exponent] = powers[exponent - 1].wrapping_mul(31);
            exponent += 1;
        }
        powers
    };
    let hash_of_eight = |word: u64| {
        const ALTERNATE: u64 = 0x00ff_00ff_00ff_00ff;
        let pairs = (word & ALTERNATE) * 31 + (word >> 8 & ALTERNATE);
        let fours = (pairs & 0xffff_0000_ffff) * u64::from(POWERS[2]) + (pairs >> 16 & 0xffff_0000_ffff);
        (fours as u32).wrapping_mul(POWERS[4]).wrapping_add((fours >> 32) as u32)
    };
    // SAFETY: each word starts within the array or at its end.
    let word = |offset: usize| unsafe { bytes.add(offset).cast::<u64>().read_unaligned() };
    let (whole, rest) = (count as usize / 8, count as usize % 8);
    let hash =
        (0..whole).fold(0_u32, |hash, index| hash.wrapping_mul(POWERS[8]).wrapping_add(hash_of_eight(word(8 * index))));
    // Leading zeros add nothing.
    hash.wrapping_mul(POWERS[rest]).wrapping_add(hash_of_eight(word(8 * whole) << 8 << (56 - 8 * rest)))
}

/// Calls `step` at offsets whose `WIDTH` items cover all `count`, of which there are at least that many. If it refuses
/// one, returns that offset.
#[inline(always)]
fn in_steps<const WIDTH: usize>(count: usize, step: impl Fn(usize) -> bool) -> usize {
    let (mut offset, last) = (0, count - WIDTH);
    while offset < last {
        if !step(offset) {
            return offset;
        }
        offset += WIDTH;
    }
    if step(last) { count } else { last }
}

/// `limit` is one less than a power of two.
pub(super) unsafe extern "sysv64" fn compress(chars: *const u16, bytes: *mut u8, count: u32, limit: u32) -> u32 {
    let count = count as usize;
    // SAFETY: every load and store lies within the first `count` items.
    unsafe {
        let fits = |vector| {
            let excess = _mm_andnot_si128(_mm_set1_epi16(limit as i16), vector);
            _mm_movemask_epi8(_mm_cmpeq_epi8(excess, _mm_setzero_si128())) == 0xffff
        };
        let mut done = match count {
            ..8 => 0,
            8..16 => in_steps::<8>(count, |offset| {
                let vector = load(chars, offset);
                fits(vector)
                    .then(|| _mm_storel_epi64(bytes.add(offset).cast(), _mm_packus_epi16(vector, vector)))
                    .is_some()
            }),
            _ => in_steps::<16>(count, |offset| {
                let (low, high) = (load(chars, offset), load(chars, offset + 8));
                let store = || _mm_storeu_si128(bytes.add(offset).cast(), _mm_packus_epi16(low, high));
                fits(_mm_or_si128(low, high)).then(store).is_some()
            }),
        };
        while done < count && u32::from(chars.add(done).read_unaligned()) <= limit {
            *bytes.add(done) = chars.add(done).read_unaligned() as u8;
            done += 1;
        }
        done as u32
    }
}

pub(super) unsafe extern "sysv64" fn inflate(bytes: *const u8, chars: *mut u16, count: u32) -> u32 {
    // SAFETY: every store lies within the first `count` items, and every load starts there.
    unsafe {
        let widened = |offset| _mm_unpacklo_epi8(load(bytes, offset), _mm_setzero_si128());
        match count as usize {
            count @ ..4 => (0..count).for_each(|index| chars.add(index).write_unaligned((*bytes.add(index)).into())),
            count @ 4..8 => [0, count - 4]
                .into_iter()
                .for_each(|offset| _mm_storel_epi64(chars.add(offset).cast(), widened(offset))),
            count => {
                _ = in_steps::<8>(count, |offset| {
                    _mm_storeu_si128(chars.add(offset).cast(), widened(offset));
                    true
                })
            }
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: usize = 50 + VECTOR;

    /// Every count, with a special item at every place before, at and after its end.
    fn cases() -> impl Iterator<Item = (usize, usize)> {
        (0..50).flat_map(|count| (0..count + 3).map(move |place| (count, place)))
    }

    fn letters<T: From<u8>>() -> [T; ROOM] {
        std::array::from_fn(|index| T::from(b'a' + index as u8 % 26))
    }

    #[test]
    fn searches_stop_at_the_first_hit_or_the_end() {
        for (count, place) in cases() {
            let (mut bytes, mut longs) = (letters::<u8>(), letters::<u64>());
            bytes[place..place + 2].copy_from_slice(&[0xe9, b'!']);
            longs[place] += 1 << 60;
            let (text, size) = (bytes.as_ptr(), count as u32);
            // SAFETY: the arrays have a vector to spare.
            let (singles, pair) = unsafe {
                let differing =
                    [mismatch(text, letters().as_ptr(), size), mismatch(longs.as_ptr(), letters().as_ptr(), size)];
                (
                    [[count_ascii(text, size), find_byte(text, size, 0xe9)], differing],
                    find_bytes(text, [0xe9, b'!'].repeat(8).as_ptr(), size, 2),
                )
            };
            assert_eq!(singles, [[count.min(place) as u32; 2]; 2], "{place} of {count}");
            assert_eq!(pair as usize, if place + 2 <= count { place } else { count }, "{place} of {count}");
        }
    }

    #[test]
    fn conversions_write_exactly_what_they_report() {
        for ((count, place), limit) in cases().flat_map(|case| [(case, 0x7f), (case, 0xff)]) {
            let (mut chars, mut bytes, mut inflated) = (letters::<u16>(), [0_u8; ROOM], [0_u16; ROOM]);
            (chars[0], chars[place]) = (limit, limit + 1);
            let fitting = count.min(place);
            // SAFETY: the arrays have a vector to spare.
            let done = unsafe {
                let done = compress(chars.as_ptr(), bytes.as_mut_ptr(), count as u32, limit.into());
                inflate(bytes.as_ptr(), inflated.as_mut_ptr(), done)
            };
            chars[fitting..].fill(0);
            assert_eq!((done as usize, bytes.map(u16::from), inflated), (fitting, chars, chars));
        }
    }

    #[test]
    fn hashes_are_those_of_strings() {
        let bytes = letters::<u8>().map(|letter| 0xff - letter % 3);
        for count in 0..50 {
            let expected =
                bytes[..count].iter().fold(0_u32, |hash, &byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
            // SAFETY: the array has a vector to spare.
            assert_eq!(unsafe { hash_latin1(bytes.as_ptr(), count as u32) }, expected);
        }
    }
}
