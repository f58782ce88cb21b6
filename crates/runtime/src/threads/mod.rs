//! Java threads. Each has its own stack, and they take turns on the OS thread that owns the VM.

mod activations;
mod lock_stack;
mod mapped_files;
mod monitors;
mod remote;
mod scheduler;
mod stack_memory;
mod stacks;
mod thread;
mod usage;

pub(crate) use activations::Activation;
pub(crate) use monitors::Monitors;
pub use remote::Remote;
pub(crate) use scheduler::Scheduler;
pub use scheduler::Stopped;
pub use thread::{Thread, ThreadRef};
pub use usage::Usage;
