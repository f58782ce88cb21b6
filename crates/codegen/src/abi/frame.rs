//! The chain of machine frames.

/// The `rbp` of a frame that is on a stack: the caller's `rbp` is stored there, and the return address above it.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FramePointer(*mut u64);

impl FramePointer {
    pub(super) const NONE: Self = Self(std::ptr::null_mut());

    /// The address of the word `offset` bytes above the frame pointer.
    #[inline]
    pub fn slot(self, offset: i32) -> *mut u64 {
        self.0.wrapping_byte_offset(offset as isize)
    }

    /// # Safety
    /// The frame must still be on its stack.
    #[inline]
    pub unsafe fn caller(self) -> Self {
        // SAFETY: every compiled frame and every stub starts with `push rbp; mov rbp, rsp`.
        Self(unsafe { self.slot(0).read() } as *mut u64)
    }

    /// # Safety
    /// The frame must still be on its stack.
    #[inline]
    pub unsafe fn return_address(self) -> usize {
        // SAFETY: the call that made the frame pushed this word.
        unsafe { self.slot(8).read() as usize }
    }

    /// # Safety
    /// The frame must still be on its stack, and its caller must be able to go on at `address`.
    pub unsafe fn set_return_address(self, address: usize) {
        // SAFETY: the call that made the frame pushed this word.
        unsafe { self.slot(8).write(address as u64) }
    }
}
