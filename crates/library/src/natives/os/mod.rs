//! What the natives for files, channels and processes share: the arguments in which the class library passes the
//! operating system's resources, the exceptions that it expects, and waiting without stopping other Java threads.

mod arguments;
mod errors;
pub mod waiting;

pub use arguments::{Address, Boxed, Descriptor, Fd, NativePath, PlatformString, byte_array, byte_range};
pub use errors::{HasErrno, OrThrow, error_text, io_exception, libc_result};
