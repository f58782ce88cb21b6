//! The choices made when a heap is created.

use crate::memory::{GIB, machine};

#[derive(Clone, Debug)]
pub struct Config {
    /// `-Xmx` in bytes: the most that objects may take. [`Heap::max_size`](crate::Heap::max_size) is what was granted.
    pub max_size: usize,
    /// `-Xms` in bytes: growth alone causes no full collection below this size. No memory is touched in advance.
    pub initial_size: usize,
    /// Whether equal strings that survive come to share one array.
    pub deduplicate_strings: bool,
    /// With a seed, the heap collects often and at random, checks itself, and poisons the memory that it frees.
    pub stress_seed: Option<u64>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_size: (machine::physical_memory() / 4).min(2 * GIB),
            initial_size: 0,
            deduplicate_strings: true,
            stress_seed: None,
        }
    }
}
