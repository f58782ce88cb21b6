//! What a stub asks of the runtime, and what it is told.

use super::frame::FramePointer;

/// Why compiled code called the runtime. The stub's return address tells where.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// A Java call whose target is not linked or not compiled.
    Call,
    /// A slow path or a trap. All registers are kept if the stub's own frame is returned from.
    SlowPath,
    /// A call came back into invalidated code, with its result in the [`Context`](super::Context)'s exchange words:
    /// `rax` in the first and `xmm0` in the second.
    Invalidated,
    /// The handler asked to be called again, with [`Resume::pop_to`].
    Popped,
}

/// Takes [`Context::runtime`](super::Context::runtime), the reason and the stub's frame.
pub type Handler = unsafe extern "sysv64" fn(usize, Exit, FramePointer) -> Resume;

/// How a stub goes on after the handler.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Resume {
    pub(super) frame: FramePointer,
    pub(super) value: u64,
}
