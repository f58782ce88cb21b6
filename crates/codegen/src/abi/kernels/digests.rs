//! The steps of message digests and checksums. The crates choose the processor's own instructions at run time.

use std::arch::x86_64::{_mm_crc32_u8, _mm_crc32_u64};
use std::slice::from_raw_parts;

macro_rules! digest_step {
    ($name:ident, $state:ty, $compress:path) => {
        pub(super) unsafe extern "sysv64" fn $name(bytes: *const u8, state: *mut $state, blocks: u32) -> u32 {
            // SAFETY: the blocks and the state lie in arrays of different types, whose elements are aligned.
            unsafe { $compress(&mut *state, from_raw_parts(bytes.cast(), blocks as usize)) };
            blocks
        }
    };
}

digest_step!(md5, [u32; 4], md5::block_api::compress);
digest_step!(sha1, [u32; 5], sha1::block_api::compress);
digest_step!(sha256, [u32; 8], sha2::block_api::compress256);
digest_step!(sha512, [u64; 8], sha2::block_api::compress512);

#[target_feature(enable = "sse4.2")]
pub(super) unsafe extern "sysv64" fn crc32c(bytes: *const u8, count: u32, sum: u32) -> u32 {
    // SAFETY: the bytes lie in an array.
    let (words, rest) = unsafe { from_raw_parts(bytes, count as usize) }.as_chunks();
    let sum = words.iter().fold(sum.into(), |sum, &word| _mm_crc32_u64(sum, u64::from_le_bytes(word)));
    rest.iter().fold(sum as u32, |sum, &byte| _mm_crc32_u8(sum, byte))
}
