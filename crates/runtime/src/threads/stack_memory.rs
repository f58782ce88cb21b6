//! The memory of threads' stacks. Each thread has one block, which the next takes over when it ends.
//!
//! ```text
//! | guard page | machine stack, growing down | slots, growing up |
//! ```
//!
//! So a thread that calls little touches just two pages, which share a page table.

use std::io;

use corosensei::stack::{Stack, StackPointer};
use memmap2::{Advice, MmapMut, MmapOptions, UncheckedAdvice};
use rustc_hash::FxHashMap;

const PAGE: usize = 4096;
/// Linux gives a process about 65,000 mappings. A block with a guard page takes two, and blocks without merge into one.
const GUARDED_BLOCKS: usize = 8192;

pub(super) struct Block {
    pages: MmapMut,
    machine_size: usize,
}

#[derive(Default)]
pub(super) struct Blocks {
    /// By the sizes of the two stacks. None is unmapped, since a hole among merged blocks would cost a mapping.
    spare: FxHashMap<(usize, usize), Vec<Block>>,
    count: usize,
}

impl Blocks {
    /// Both sizes are whole pages.
    pub fn take(&mut self, machine_size: usize, slots_size: usize) -> io::Result<Block> {
        if let Some(block) = self.spare.get_mut(&(machine_size, slots_size)).and_then(Vec::pop) {
            return Ok(block);
        }
        let mut pages = MmapOptions::new().len(machine_size + slots_size).stack().no_reserve_swap().map_anon()?;
        // A kernel without huge pages refuses, which does no harm.
        _ = pages.advise(Advice::NoHugePage);
        // SAFETY: the page is ours, and no stack may reach it.
        let mut guard = || unsafe { libc::mprotect(pages.as_mut_ptr().cast(), PAGE, libc::PROT_NONE) };
        if self.count < GUARDED_BLOCKS && guard() != 0 {
            return Err(io::Error::last_os_error());
        }
        self.count += 1;
        Ok(Block { pages, machine_size })
    }

    pub fn give_back(&mut self, block: Block) {
        // SAFETY: nothing else has the block, so nothing needs its contents.
        _ = unsafe { block.pages.unchecked_advise(UncheckedAdvice::DontNeed) };
        self.spare.entry((block.machine_size, block.pages.len() - block.machine_size)).or_default().push(block);
    }
}

// SAFETY: the addresses are page-aligned. It is the limits in `stacks` that stop an overflow, megabytes short of the end;
// the guard page only catches a bug in checking them.
unsafe impl Stack for Block {
    fn base(&self) -> StackPointer {
        self.limit().saturating_add(self.machine_size)
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.pages.as_ptr().expose_provenance()).expect("nothing is mapped at zero")
    }
}
