//! Base64, four groups at a time. A group is three bytes, or four digits of six bits each.
//!
//! Loads take whole vectors, as in [`super::text`], and stores stay within their range.

use std::arch::x86_64::*;

const GROUPS: usize = 4;

/// The digits for 62 and 63.
fn last_digits(is_url: u32) -> [i8; 2] {
    if is_url != 0 { *b"-_" } else { *b"+/" }.map(u8::cast_signed)
}

#[inline(always)]
unsafe fn store_first(count: usize, vector: __m128i, to: *mut u8) {
    // SAFETY: the caller has room for so many bytes, and the vector has at least so many.
    unsafe { to.copy_from_nonoverlapping((&raw const vector).cast(), count) }
}

#[target_feature(enable = "sse4.2")]
pub(super) unsafe extern "sysv64" fn encode(bytes: *const u8, digits: *mut u8, groups: u32, is_url: u32) -> u32 {
    let [plus, slash] = last_digits(is_url);
    // What to add to a value: for a small letter, each decimal digit, the last two digits, and a capital.
    let offsets = _mm_setr_epi8(71, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, plus - 62, slash - 63, 65, 0, 0);
    for done in (0..groups as usize).step_by(GROUPS) {
        // SAFETY: the vector starts within the array.
        let input = unsafe { _mm_loadu_si128(bytes.add(3 * done).cast()) };
        let spread = _mm_shuffle_epi8(input, _mm_setr_epi8(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
        // The multiplications shift each six bits into a byte of their own.
        let even = _mm_mulhi_epu16(_mm_and_si128(spread, _mm_set1_epi32(0x0fc0_fc00)), _mm_set1_epi32(0x0400_0040));
        let odd = _mm_mullo_epi16(_mm_and_si128(spread, _mm_set1_epi32(0x003f_03f0)), _mm_set1_epi32(0x0100_0010));
        let values = _mm_or_si128(even, odd);
        let capitals = _mm_and_si128(_mm_cmplt_epi8(values, _mm_set1_epi8(26)), _mm_set1_epi8(13));
        let sorts = _mm_or_si128(_mm_subs_epu8(values, _mm_set1_epi8(51)), capitals);
        let output = _mm_add_epi8(values, _mm_shuffle_epi8(offsets, sorts));
        // SAFETY: these groups are among those counted.
        unsafe {
            match groups as usize - done {
                GROUPS.. => store_first(4 * GROUPS, output, digits.add(4 * done)),
                rest => store_first(4 * rest, output, digits.add(4 * done)),
            }
        }
    }
    groups
}

#[target_feature(enable = "sse4.2")]
pub(super) unsafe extern "sysv64" fn decode(digits: *const u8, bytes: *mut u8, groups: u32, is_url: u32) -> u32 {
    let [plus, slash] = last_digits(is_url);
    // The first and last digit of each range, and the first one's value.
    let ranges = [(65, 90, 0), (97, 122, 26), (48, 57, 52), (plus, plus, 62), (slash, slash, 63)];
    let mut done = 0;
    loop {
        // SAFETY: the vector starts within the array or at its end.
        let input = unsafe { _mm_loadu_si128(digits.add(4 * done).cast()) };
        let (mut values, mut are_digits) = (input, _mm_setzero_si128());
        for (first, last, value) in ranges {
            let from_first = _mm_cmpgt_epi8(input, _mm_set1_epi8(first - 1));
            let within = _mm_andnot_si128(_mm_cmpgt_epi8(input, _mm_set1_epi8(last)), from_first);
            values = _mm_add_epi8(values, _mm_and_si128(within, _mm_set1_epi8(value - first)));
            are_digits = _mm_or_si128(are_digits, within);
        }
        let joined = _mm_madd_epi16(_mm_maddubs_epi16(values, _mm_set1_epi16(0x0140)), _mm_set1_epi32(0x0001_1000));
        let output = _mm_shuffle_epi8(joined, _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, 0, 0, 0, 0));
        let valid = (groups as usize - done).min(_mm_movemask_epi8(are_digits).trailing_ones() as usize / 4);
        // SAFETY: the valid groups are among those counted.
        unsafe {
            if valid < GROUPS {
                store_first(3 * valid, output, bytes.add(3 * done));
                return (done + valid) as u32;
            }
            store_first(3 * GROUPS, output, bytes.add(3 * done));
        }
        done += GROUPS;
    }
}
