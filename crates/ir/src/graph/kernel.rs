//! Loops over primitive arrays that the back end supplies ready made.

use super::named::named_enum;
use super::types::{Element, Kind};

named_enum! {
    /// A kernel's operands are each of its [`Kernel::arrays`] with the index to start at, then a count of items, then
    /// perhaps one more number. The result is an `int`. UTF-16 text in a `byte[]` has two elements to an item.
    Kernel {
        /// Copies characters to bytes, up to the first that exceeds the last operand. Gives the number copied.
        CompressChars = "compress_chars",
        CompressUtf16 = "compress_utf16",
        /// Copies bytes to characters. Gives the count.
        InflateToChars = "inflate_to_chars",
        InflateToUtf16 = "inflate_to_utf16",
        /// The number of bytes before the first negative one.
        CountAscii = "count_ascii",
        /// The number of bytes before the first that equals the last operand.
        FindByte = "find_byte",
        /// The number of bytes before the second array's occur. The last operand says how many those are, at least one.
        FindBytes = "find_bytes",
        /// `String.hashCode` of Latin-1 text.
        HashLatin1 = "hash_latin1",
        /// The number of elements before the first that differs between the arrays.
        MismatchBytes = "mismatch_bytes",
        MismatchChars = "mismatch_chars",
        MismatchInts = "mismatch_ints",
        MismatchLongs = "mismatch_longs",
        /// Turns each three bytes into four digits, which are those for URLs if the last operand says so.
        EncodeBase64 = "encode_base64",
        /// The reverse, up to the first group with a byte that is no digit. Gives the number of groups done.
        DecodeBase64 = "decode_base64",
        /// Continues the checksum that is the last operand.
        Crc32c = "crc32c",
        /// This and the next three mix blocks of bytes into a digest's state.
        Md5 = "md5",
        Sha1 = "sha1",
        Sha256 = "sha256",
        Sha512 = "sha512",
        /// The product of two magnitudes of `BigInteger`s. The last operand counts the second one's digits.
        Multiply = "multiply",
        /// Their product divided by `2 ^ (32 * count)`, modulo a third. The last operand is minus its inverse, a `long`.
        MontgomeryMultiply = "montgomery_multiply",
    }
}

impl Kernel {
    /// If it [`Kernel::writes`], that is to the last.
    pub const fn arrays(self) -> &'static [Element] {
        use Element::{Byte, Char, Int, Long};
        use Kernel::*;
        match self {
            CountAscii | FindByte | HashLatin1 | Crc32c => &[Byte],
            CompressUtf16 | InflateToUtf16 | FindBytes | MismatchBytes | EncodeBase64 | DecodeBase64 => &[Byte, Byte],
            CompressChars => &[Char, Byte],
            InflateToChars => &[Byte, Char],
            MismatchChars => &[Char, Char],
            MismatchInts => &[Int, Int],
            MismatchLongs => &[Long, Long],
            Md5 | Sha1 | Sha256 => &[Byte, Int],
            Sha512 => &[Byte, Long],
            Multiply => &[Int; 3],
            MontgomeryMultiply => &[Int; 4],
        }
    }

    pub const fn writes(self) -> bool {
        use Kernel::*;
        let compares = matches!(self, FindBytes | MismatchBytes | MismatchChars | MismatchInts | MismatchLongs);
        self.arrays().len() > 1 && !compares
    }

    /// Whether it reads the array that it writes.
    pub const fn updates(self) -> bool {
        matches!(self, Self::Md5 | Self::Sha1 | Self::Sha256 | Self::Sha512)
    }

    /// Whether this processor can run it.
    pub fn is_supported(self) -> bool {
        !matches!(self, Self::EncodeBase64 | Self::DecodeBase64 | Self::Crc32c) || is_x86_feature_detected!("sse4.2")
    }

    pub fn operands(self) -> Vec<Kind> {
        use Kernel::*;
        let extra = match self {
            CompressChars | CompressUtf16 | FindByte | FindBytes => Some(Kind::Int),
            EncodeBase64 | DecodeBase64 | Crc32c | Multiply => Some(Kind::Int),
            MontgomeryMultiply => Some(Kind::Long),
            _ => None,
        };
        let ranges = self.arrays().iter().flat_map(|_| [Kind::Ref, Kind::Int]);
        ranges.chain([Kind::Int]).chain(extra).collect()
    }
}
