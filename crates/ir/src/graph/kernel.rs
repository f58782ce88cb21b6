//! Loops over primitive arrays that the back end supplies ready made, in vector instructions.

use super::named::named_enum;
use super::types::{Element, Kind};

named_enum! {
    /// A kernel's operands are each of its [`Kernel::arrays`] with the index to start at, then a count of items, then
    /// perhaps one more `int`. The result is an `int`. UTF-16 text in a `byte[]` has two elements to an item.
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
    }
}

impl Kernel {
    /// It reads the first. It reads or writes the second, if there is one.
    pub const fn arrays(self) -> &'static [Element] {
        use Element::{Byte, Char, Int, Long};
        use Kernel::*;
        match self {
            CountAscii | FindByte | HashLatin1 => &[Byte],
            CompressUtf16 | InflateToUtf16 | FindBytes | MismatchBytes => &[Byte, Byte],
            CompressChars => &[Char, Byte],
            InflateToChars => &[Byte, Char],
            MismatchChars => &[Char, Char],
            MismatchInts => &[Int, Int],
            MismatchLongs => &[Long, Long],
        }
    }

    pub const fn writes(self) -> bool {
        matches!(self, Self::CompressChars | Self::CompressUtf16 | Self::InflateToChars | Self::InflateToUtf16)
    }

    pub fn operands(self) -> Vec<Kind> {
        let has_extra = matches!(self, Self::CompressChars | Self::CompressUtf16 | Self::FindByte | Self::FindBytes);
        let ranges = self.arrays().iter().flat_map(|_| [Kind::Ref, Kind::Int]);
        ranges.chain([Kind::Int]).chain(has_extra.then_some(Kind::Int)).collect()
    }
}
