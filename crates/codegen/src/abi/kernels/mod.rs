//! The bodies of the IR's [`Kernel`]s, as System V functions.
//!
//! # Safety
//! For every function here, the items counted lie in Java arrays, and [`Kernel::is_supported`] holds.

mod base64;
mod big_numbers;
mod digests;
mod text;

use cortado_ir::Kernel;

pub(super) fn function(kernel: Kernel) -> *const () {
    match kernel {
        Kernel::CompressChars | Kernel::CompressUtf16 => text::compress as *const (),
        Kernel::InflateToChars | Kernel::InflateToUtf16 => text::inflate as *const (),
        Kernel::CountAscii => text::count_ascii as *const (),
        Kernel::FindByte => text::find_byte as *const (),
        Kernel::FindBytes => text::find_bytes as *const (),
        Kernel::HashLatin1 => text::hash_latin1 as *const (),
        Kernel::MismatchBytes => text::mismatch::<u8> as *const (),
        Kernel::MismatchChars => text::mismatch::<u16> as *const (),
        Kernel::MismatchInts => text::mismatch::<u32> as *const (),
        Kernel::MismatchLongs => text::mismatch::<u64> as *const (),
        Kernel::EncodeBase64 => base64::encode as *const (),
        Kernel::DecodeBase64 => base64::decode as *const (),
        Kernel::Crc32c => digests::crc32c as *const (),
        Kernel::Md5 => digests::md5 as *const (),
        Kernel::Sha1 => digests::sha1 as *const (),
        Kernel::Sha256 => digests::sha256 as *const (),
        Kernel::Sha512 => digests::sha512 as *const (),
        Kernel::Multiply => big_numbers::multiply as *const (),
        Kernel::MontgomeryMultiply => big_numbers::montgomery_multiply as *const (),
    }
}
