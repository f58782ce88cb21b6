//! The sizes of this machine's memories.

use super::{GIB, MIB, PAGE};

pub fn physical_memory() -> usize {
    system_value(libc::_SC_PHYS_PAGES).map_or(GIB, |pages| pages * PAGE)
}

pub fn level2_cache_size() -> usize {
    #[cfg(target_env = "gnu")]
    if let Some(size) = system_value(libc::_SC_LEVEL2_CACHE_SIZE) {
        return size;
    }
    MIB
}

fn system_value(name: libc::c_int) -> Option<usize> {
    // SAFETY: `sysconf` has no preconditions.
    usize::try_from(unsafe { libc::sysconf(name) }).ok().filter(|&value| value > 0)
}
