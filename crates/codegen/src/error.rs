//! Why the back end gave a method up.

/// A frame is made before the stack is checked, so the runtime keeps at least this much beyond its limit.
pub const MAX_FRAME_SIZE: u32 = 32 << 10;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CompileError {
    #[error("there is no back end for this machine: {0}")]
    UnsupportedHost(String),
    #[error("its frame of {0} bytes is over the limit of {MAX_FRAME_SIZE}")]
    FrameTooLarge(u32),
    #[error("Cranelift refused it: {0}")]
    Cranelift(String),
}
