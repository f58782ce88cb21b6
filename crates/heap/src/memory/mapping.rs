//! Anonymous memory that reads as zero and costs nothing until it is written.

use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use super::PAGE;
use crate::object::Plain;

/// Pages that are unmapped on drop.
pub struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    /// Maps at `hint` if that much is free there, and otherwise wherever the kernel likes.
    pub fn new(hint: usize, size: usize) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: without MAP_FIXED, no existing mapping is affected.
        let start = unsafe { libc::mmap(hint as *mut _, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { start: start.expose_provenance(), size })
    }

    pub fn addresses(&self) -> Range<usize> {
        self.start..self.start + self.size
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: these are the pages that `new` mapped.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

/// Gives back the whole pages within `addresses`. They read as zero afterwards.
///
/// # Safety
/// The range lies in a [`Mapping`], and nothing needs its contents.
pub unsafe fn release(addresses: Range<usize>) {
    let pages = addresses.start.next_multiple_of(PAGE)..addresses.end / PAGE * PAGE;
    // SAFETY: the caller's promise.
    if !pages.is_empty() && unsafe { libc::madvise(pages.start as *mut _, pages.len(), libc::MADV_DONTNEED) } != 0 {
        // The kernel refuses for locked pages, and callers count on the zeros.
        // SAFETY: the caller's promise.
        unsafe { (pages.start as *mut u8).write_bytes(0, pages.len()) };
    }
}

/// Asks for transparent huge pages. A kernel without them refuses, which does no harm.
pub fn prefer_huge_pages(addresses: Range<usize>) {
    if !addresses.is_empty() {
        // SAFETY: this advice changes no contents.
        unsafe { libc::madvise(addresses.start as *mut _, addresses.len(), libc::MADV_HUGEPAGE) };
    }
}

/// A slice of zeros in a mapping of its own, for the tables that describe the heap.
pub struct Table<T> {
    mapping: Mapping,
    entries: PhantomData<T>,
}

impl<T: Plain> Table<T> {
    pub fn new(length: usize) -> io::Result<Self> {
        Ok(Self { mapping: Mapping::new(0, (length * size_of::<T>()).next_multiple_of(PAGE))?, entries: PhantomData })
    }

    /// The address of entry 0.
    pub fn address(&self) -> usize {
        self.mapping.start
    }

    /// Gives back the pages that hold only entries from `index` on.
    pub fn release_from(&mut self, index: usize) {
        // SAFETY: the range is part of this table, and zero is a valid `T`.
        unsafe { release(self.address() + index * size_of::<T>()..self.mapping.addresses().end) }
    }
}

impl<T: Plain> Deref for Table<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is page-aligned and ours, and any bits are a valid `T`.
        unsafe { std::slice::from_raw_parts(self.mapping.start as *const T, self.mapping.size / size_of::<T>()) }
    }
}

impl<T: Plain> DerefMut for Table<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.mapping.start as *mut T, self.mapping.size / size_of::<T>()) }
    }
}
