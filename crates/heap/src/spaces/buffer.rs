//! Bump allocation in the nursery.

use crate::object::{Hub, Ref};

/// Code may read and write this many bytes past [`AllocationBuffer::end`].
pub const ALLOCATION_SLACK: usize = 512;

/// The free part of the nursery. The VM keeps the only one where compiled code can reach it, and lends it to the heap.
///
/// The memory is not zeroed: whoever advances `top` writes every word of the object before the next collection.
#[derive(Debug, Default)]
#[repr(C)]
pub struct AllocationBuffer {
    pub top: usize,
    pub end: usize,
}

impl AllocationBuffer {
    /// Allocates a zeroed object if it fits, and never collects. `length` counts only for an array.
    #[inline(always)]
    pub fn allocate(&mut self, hub: &Hub, length: u32) -> Option<Ref> {
        const SMALL: usize = 64;

        let size = hub.shape.size(length);
        if self.top + size > self.end {
            return None;
        }
        let object = Ref::from_raw(self.top as u32);
        self.top += size;
        // SAFETY: the object was free nursery, as is what follows it, at least as far as the slack.
        unsafe {
            // A few wide stores beat a call, even though they overshoot.
            object.pointer::<[u8; SMALL]>(0).write([0; SMALL]);
            if size > SMALL {
                object.pointer::<u8>(SMALL as u32).write_bytes(0, size - SMALL);
            }
        }
        object.write_header(hub, length);
        Some(object)
    }
}
