//! One reservation of address space for all of a VM's code, so that every call in it is a near call.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use memmap2::{MmapMut, MmapOptions};

const PAGE: usize = 4096;

/// Hands out ranges of the reservation, lowest first, and takes them back.
pub(super) struct Arena {
    reservation: MmapMut,
    /// The end of each free range, by its start. No two of them touch.
    free: BTreeMap<usize, usize>,
}

impl Arena {
    pub fn new(capacity: usize) -> io::Result<Self> {
        let reservation = MmapOptions::new().len(capacity).no_reserve_swap().map_anon()?;
        let start = reservation.as_ptr() as usize;
        Ok(Self { reservation, free: BTreeMap::from([(start, start + capacity)]) })
    }

    pub fn base(&self) -> usize {
        self.reservation.as_ptr() as usize
    }

    pub fn allocate(&mut self, size: usize) -> Option<Range<usize>> {
        let (&start, &end) = self.free.iter().find(|&(start, end)| end - start >= size)?;
        self.free.remove(&start);
        if start + size < end {
            self.free.insert(start + size, end);
        }
        Some(start..start + size)
    }

    pub fn release(&mut self, range: Range<usize>) {
        let end = self.free.remove(&range.end).unwrap_or(range.end);
        match self.free.range_mut(..range.start).next_back() {
            Some((_, previous_end)) if *previous_end == range.start => *previous_end = end,
            _ => drop(self.free.insert(range.start, end)),
        }
    }
}

/// Pages of the arena that are writable, and not executable, until this is dropped.
pub(super) struct Writable(Range<usize>);

impl Writable {
    /// # Safety
    /// `range` must lie in a live [`Arena`] whose code does not run until the result is dropped.
    pub unsafe fn open(range: Range<usize>) -> io::Result<Self> {
        let pages = Self(range.start / PAGE * PAGE..range.end.next_multiple_of(PAGE));
        pages.protect(libc::PROT_READ | libc::PROT_WRITE)?;
        Ok(pages)
    }

    pub fn write(&mut self, address: usize, bytes: &[u8]) {
        assert!(self.0.start <= address && address + bytes.len() <= self.0.end);
        // SAFETY: the bytes lie in the pages that `open` made writable.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len()) }
    }

    fn protect(&self, protection: i32) -> io::Result<()> {
        // SAFETY: the pages belong to the arena, which holds no Rust values.
        match unsafe { libc::mprotect(self.0.start as *mut libc::c_void, self.0.len(), protection) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

impl Drop for Writable {
    fn drop(&mut self) {
        // This merges the mappings that `open` split, so the kernel has no reason to refuse.
        self.protect(libc::PROT_READ | libc::PROT_EXEC).expect("code pages become executable again");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_neighbours_merge() {
        let mut arena = Arena::new(PAGE).unwrap();
        let [first, second, third, _fourth] = [(); 4].map(|()| arena.allocate(PAGE / 4).unwrap());
        assert_eq!(arena.allocate(1), None);

        arena.release(first.clone());
        arena.release(third.clone());
        assert_eq!(arena.allocate(PAGE / 2), None);
        arena.release(second);
        assert_eq!(arena.allocate(PAGE / 4 * 3), Some(first.start..third.end));
    }
}
