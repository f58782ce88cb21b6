//! What each Java thread has used. Reading the clock is a system call, so turns are metered only once someone has asked.

use std::time::Duration;

use super::Thread;
use crate::Vm;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub processor_time: Duration,
    pub allocated_bytes: u64,
}

impl Vm {
    /// All that was used before the first call counts as the first caller's. Differences between calls are exact.
    pub fn usage_of(&self, thread: &Thread) -> Usage {
        self.scheduler.metered.set(self.scheduler.metered.get().or(Some(Usage::default())));
        self.charge(self.thread());
        thread.usage.get()
    }

    /// Adds what has been used since the last charge to `thread`'s account.
    pub(super) fn charge(&self, thread: &Thread) {
        let Some(before) = self.scheduler.metered.get() else { return };
        let allocated_bytes = self.inspect_heap(|heap, buffer| heap.statistics(buffer).allocated_bytes);
        let (now, own) = (Usage { processor_time: processor_time(), allocated_bytes }, thread.usage.get());
        thread.usage.set(Usage {
            processor_time: own.processor_time + now.processor_time.saturating_sub(before.processor_time),
            allocated_bytes: own.allocated_bytes + now.allocated_bytes.saturating_sub(before.allocated_bytes),
        });
        self.scheduler.metered.set(Some(now));
    }
}

fn processor_time() -> Duration {
    let mut used = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only to `used`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut used) };
    Duration::new(used.tv_sec as u64, used.tv_nsec as u32)
}
