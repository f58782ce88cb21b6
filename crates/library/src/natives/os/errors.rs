//! From the operating system's error numbers to Java's exceptions.

use std::ffi::CStr;
use std::io;

use cortado_runtime::{JavaResult, Thrown, Vm};
use rustix::io::Errno;

/// What `strerror` says, which is the message of most I/O exceptions.
pub fn error_text(errno: Errno) -> String {
    let mut buffer = [0_u8; 256];
    // SAFETY: the call writes no more than the length that it is given.
    unsafe { libc::strerror_r(errno.raw_os_error(), buffer.as_mut_ptr().cast(), buffer.len() - 1) };
    CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_string_lossy().into_owned()
}

/// The result of a C function that returns -1 and sets `errno` when it fails.
pub fn libc_result<T: PartialEq + From<i8>>(returned: T) -> Result<T, Errno> {
    if returned == T::from(-1) { Err(io::Error::last_os_error().errno()) } else { Ok(returned) }
}

pub fn io_exception(vm: &Vm, message: impl AsRef<str>) -> Thrown {
    vm.throw("java/io/IOException", message)
}

pub trait HasErrno {
    fn errno(&self) -> Errno;
}

impl HasErrno for Errno {
    fn errno(&self) -> Errno {
        *self
    }
}

impl HasErrno for io::Error {
    fn errno(&self) -> Errno {
        Errno::from_io_error(self).unwrap_or(Errno::INVAL)
    }
}

pub trait OrThrow<T> {
    /// Throws `IOException`.
    fn or_io(self, vm: &Vm) -> JavaResult<T>;

    /// Throws `sun.nio.fs.UnixException`, which the class library translates.
    fn or_unix(self, vm: &Vm) -> JavaResult<T>;
}

impl<T, E: HasErrno> OrThrow<T> for Result<T, E> {
    fn or_io(self, vm: &Vm) -> JavaResult<T> {
        self.map_err(|error| io_exception(vm, error_text(error.errno())))
    }

    fn or_unix(self, vm: &Vm) -> JavaResult<T> {
        self.map_err(|error| vm.throw_with("sun/nio/fs/UnixException", "(I)V", &[&error.errno().raw_os_error()]))
    }
}
