//! Turns a touch of a mapped file that has been cut short into an `InternalError`, as HotSpot does.
//!
//! The touch raises `SIGBUS`. It cannot throw from there, so the handler puts zeros in the mapping's place and lets it
//! finish. The next safepoint puts the file back, and the thread throws at its next native or compiled poll.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::OnceLock;

use crate::{JavaResult, Thrown, Vm};

#[derive(Clone, Copy)]
struct Mapping {
    start: usize,
    length: usize,
    vm: *const Vm,
}

thread_local! {
    /// By start. A signal handler has no other way to find them.
    static MAPPINGS: RefCell<BTreeMap<usize, Mapping>> = const { RefCell::new(BTreeMap::new()) };
}

/// What deals with the faults that are not ours.
static EARLIER_ACTION: OnceLock<libc::sigaction> = OnceLock::new();

impl Vm {
    /// # Safety
    /// The range is a whole mapping, which only this VM's Java threads use, until [`Vm::forget_mapped_file`].
    pub unsafe fn guard_mapped_file(&self, start: usize, length: usize) {
        MAPPINGS.with_borrow_mut(|mappings| mappings.insert(start, Mapping { start, length, vm: self }));
        // SAFETY: zeroes are a valid `sigaction`, and the pointers are to locals.
        EARLIER_ACTION.get_or_init(|| unsafe {
            let [mut action, mut earlier]: [libc::sigaction; 2] = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (on_fault as *const () as usize, libc::SA_SIGINFO);
            libc::sigaction(libc::SIGBUS, &action, &mut earlier);
            earlier
        });
    }

    pub fn forget_mapped_file(&self, start: usize) {
        MAPPINGS.with_borrow_mut(|mappings| mappings.remove(&start));
    }

    #[inline(always)]
    pub(crate) fn has_faulted(&self) -> bool {
        self.thread().has_faulted.get()
    }

    /// Throws if the current thread has touched a part of a file that was not there.
    #[inline(always)]
    pub(crate) fn check_mapped_files(&self) -> JavaResult<()> {
        if self.has_faulted() { Err(self.fault()) } else { Ok(()) }
    }

    #[cold]
    fn fault(&self) -> Thrown {
        self.thread().has_faulted.set(false);
        self.safepoint();
        self.throw("java/lang/InternalError", "a fault occurred in an unsafe memory access operation")
    }
}

/// A fault in a mapping comes from a plain load or store, with no lock held, so this may allocate and post.
extern "C" fn on_fault(_: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: under `SA_SIGINFO`, the second argument describes the fault.
    let address = unsafe { (*info).si_addr() }.addr();
    let nearest = MAPPINGS.try_with(|mappings| Some(*mappings.try_borrow().ok()?.range(..=address).next_back()?.1));
    let touched = nearest.ok().flatten().filter(|mapping| address < mapping.start + mapping.length);
    if touched.and_then(Mapping::set_aside).is_none() {
        // SAFETY: this was the action before ours. The instruction runs again, and faults to it.
        unsafe { libc::sigaction(libc::SIGBUS, EARLIER_ACTION.wait(), ptr::null_mut()) };
    }
}

impl Mapping {
    fn set_aside(self) -> Option<()> {
        let Self { start, length, vm } = self;
        let place = ptr::with_exposed_provenance_mut::<c_void>;
        let mapped = |outcome: *mut c_void| (outcome != libc::MAP_FAILED).then(|| outcome.expose_provenance());
        let zeros = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED;
        // SAFETY: only the VM's threads use the range, so it is running, and the range is never left free for others.
        let (vm, aside) = unsafe {
            let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_DONTUNMAP;
            let aside = mapped(libc::mremap(place(start), length, length, flags, ptr::null_mut::<c_void>()))?;
            mapped(libc::mmap(place(start), length, libc::PROT_READ | libc::PROT_WRITE, zeros, -1, 0))?;
            (&*vm, aside)
        };
        vm.thread().has_faulted.set(true);
        vm.remote().post(move |_| {
            let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
            // SAFETY: the zeros are still there. It takes a native to unmap them, and this thread's next one throws.
            let outcome = unsafe { libc::mremap(place(aside), length, length, flags, place(start)) };
            mapped(outcome).expect("a mapping can go back where it was");
        });
        Some(())
    }
}
