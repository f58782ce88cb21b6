//! The JDK's image, mapped into memory.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use memmap2::{Mmap, UncheckedAdvice};

/// The pages are let go each time that entries of this many bytes have been read.
const RELEASE_INTERVAL: usize = 1 << 20;

struct Mapping {
    pages: Mmap,
    bytes_read: AtomicUsize,
}

#[derive(Clone)]
struct Shared(Arc<Mapping>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0.pages
    }
}

/// Clones, and slices of the bytes, share one mapping, which ends with the last of them.
#[derive(Clone)]
pub(crate) struct MappedFile {
    pub bytes: Bytes,
    shared: Shared,
}

impl MappedFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        // SAFETY: the mapping is read-only. As on HotSpot, the image must not be rewritten in place while a program
        // runs from it. An upgrade replaces the file, which is harmless.
        let pages = unsafe { Mmap::map(&File::open(path)?) }?;
        let shared = Shared(Arc::new(Mapping { pages, bytes_read: AtomicUsize::new(0) }));
        Ok(Self { bytes: Bytes::from_owner(shared.clone()), shared })
    }

    /// Counts an entry that is about to be used. The kernel maps many pages around each one that is touched, and most of a
    /// class is read only once, so without this the process would hold several times the pages that it needs.
    pub fn note_read(&self, size: usize) {
        let Mapping { pages, bytes_read } = &*self.shared.0;
        if bytes_read.fetch_add(size, Ordering::Relaxed) % RELEASE_INTERVAL + size >= RELEASE_INTERVAL {
            // SAFETY: the pages of a shared mapping of a file come back with the same contents.
            _ = unsafe { pages.unchecked_advise(UncheckedAdvice::DontNeed) };
        }
    }
}
