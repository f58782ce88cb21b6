//! Big-endian reads that fail instead of running off the end.

use crate::error::FormatError;

/// The bytes ran out. It has no size, which keeps the reader's hot results small.
#[derive(Debug)]
pub(crate) struct Truncated;

impl From<Truncated> for FormatError {
    fn from(_: Truncated) -> Self {
        Self::Truncated
    }
}

impl From<Truncated> for crate::error::CodeProblem {
    fn from(_: Truncated) -> Self {
        Self::CutShort
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(rest: &'a [u8]) -> Self {
        Self { rest }
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Truncated> {
        self.rest.split_off(..length).ok_or(Truncated)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Truncated> {
        let (first, rest) = self.rest.split_first_chunk().ok_or(Truncated)?;
        self.rest = rest;
        Ok(*first)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8, Truncated> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16, Truncated> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32, Truncated> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Result<u64, Truncated> {
        self.array().map(u64::from_be_bytes)
    }

    /// A count, then that many rows of `N` 16-bit columns.
    #[inline]
    pub fn table<const N: usize>(
        &mut self,
    ) -> Result<impl ExactSizeIterator<Item = [u16; N]> + Clone + use<'a, N>, Truncated> {
        let count = usize::from(self.u16()?);
        Ok(rows(self.take(count * N * 2)?))
    }
}

#[inline]
pub(super) fn rows<const N: usize>(bytes: &[u8]) -> impl ExactSizeIterator<Item = [u16; N]> + Clone {
    bytes.as_chunks::<2>().0.as_chunks::<N>().0.iter().map(|row| row.map(u16::from_be_bytes))
}
