//! The ways in which a heap can fail.

use thiserror::Error;

#[derive(Debug, Error)]
pub enum CreateError {
    #[error("a maximum heap size of {requested} bytes is too small: the least is {minimum}")]
    TooSmall { requested: usize, minimum: usize },
    #[error("no room for another heap in the low 4 GiB of the address space")]
    NoAddressSpace,
    #[error("cannot reserve memory for the heap: {0}")]
    Reserve(#[from] std::io::Error),
}

/// What ran out. The text is the message of the `OutOfMemoryError`.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub enum OutOfMemory {
    #[error("Java heap space")]
    Heap,
    #[error("Requested array size exceeds VM limit")]
    ArrayLength,
    /// Hubs, root slots or static slots.
    #[error("Metaspace")]
    Metadata,
}

/// A broken invariant that the heap checker found. It always means a bug in the VM.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("corrupt heap: {0}")]
pub struct Corruption(pub(crate) String);
