//! Arguments that stand for something outside the heap.
//!
//! These natives are private to the class library, which passes only addresses and descriptors that it owns and keeps
//! alive during the call. Each type here turns that trust into a safe Rust value.

use std::ffi::{CStr, CString, OsStr, OsString};
use std::ops::{Deref, DerefMut, Range};
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::ptr::NonNull;

use cortado_classfile::Primitive;
use cortado_runtime::{FromJava, JavaResult, Obj, ToJava, Value, Vm};
use rustix::io::Errno;

use super::libc_result;

/// A file descriptor, from an `int`. Java writes -1 for one that is closed, and calls on that fail.
#[derive(Clone, Copy)]
pub struct Fd(pub RawFd);

impl Fd {
    pub const CLOSED: Self = Self(-1);

    pub fn is_closed(self) -> bool {
        self.0 == Self::CLOSED.0
    }

    /// For a native by which Java gives the descriptor up.
    pub fn into_owned(self) -> Result<OwnedFd, Errno> {
        rustix::io::fcntl_getfd(self)?;
        // SAFETY: it is open, and Java no longer uses it.
        Ok(unsafe { OwnedFd::from_raw_fd(self.0) })
    }

    pub fn close(self) -> Result<(), Errno> {
        // SAFETY: Java gives the descriptor up.
        libc_result(unsafe { libc::close(self.0) }).map(drop)
    }

    /// Makes this number refer to the file of `other`.
    pub fn redirect_to(self, other: impl AsFd) -> Result<(), Errno> {
        use std::os::fd::AsRawFd;
        // SAFETY: the descriptor stays open, and stays Java's.
        libc_result(unsafe { libc::dup2(other.as_fd().as_raw_fd(), self.0) }).map(drop)
    }
}

impl AsFd for Fd {
    fn as_fd(&self) -> BorrowedFd<'_> {
        // SAFETY: Java owns the descriptor. Rust reserves -1, so a number that is never open stands in for it.
        unsafe { BorrowedFd::borrow_raw(if self.is_closed() { RawFd::MAX } else { self.0 }) }
    }
}

impl FromJava for Fd {
    type Held = i32;

    fn from_java(_: &Vm, number: i32) -> JavaResult<Self> {
        Ok(Self(number))
    }
}

/// A file descriptor, from a `java.io.FileDescriptor`.
#[derive(Clone, Copy)]
pub struct Descriptor(pub Fd);

impl FromJava for Descriptor {
    type Held = Option<Obj>;

    fn from_java(vm: &Vm, descriptor: Option<Obj>) -> JavaResult<Self> {
        vm.get(&Obj::from_java(vm, descriptor)?, "fd").map(Self)
    }
}

/// Memory outside the heap, from a `long`.
#[derive(Clone, Copy)]
pub struct Address(usize);

impl Address {
    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    /// `offset` is one that Java passed with the address.
    pub fn plus(self, offset: i32) -> Self {
        Self(self.0.wrapping_add_signed(offset as isize))
    }

    /// `length` is the one that Java passed with the address. The memory may be a read-only mapping.
    pub fn bytes(&self, length: i32) -> &[u8] {
        // SAFETY: an `Address` is made only from an argument, and the class library owns this much memory there.
        if length > 0 { unsafe { std::slice::from_raw_parts(self.pointer(), length as usize) } } else { &[] }
    }

    /// Like [`Address::bytes`], for a buffer that Java wants filled.
    pub fn room(&mut self, length: i32) -> &mut [u8] {
        // SAFETY: as for `bytes`, and no other Java thread runs during a system call on this one.
        if length > 0 { unsafe { std::slice::from_raw_parts_mut(self.pointer(), length as usize) } } else { &mut [] }
    }
}

impl FromJava for Address {
    type Held = i64;

    fn from_java(_: &Vm, address: i64) -> JavaResult<Self> {
        Ok(Self(address as usize))
    }
}

/// A copy of the C string at an address.
pub struct NativePath(CString);

impl Deref for NativePath {
    type Target = CStr;

    fn deref(&self) -> &CStr {
        &self.0
    }
}

impl FromJava for NativePath {
    type Held = i64;

    fn from_java(vm: &Vm, address: i64) -> JavaResult<Self> {
        // SAFETY: the class library has put a terminated string there.
        Ok(Self(unsafe { CStr::from_ptr(Address::from_java(vm, address)?.pointer()) }.to_owned()))
    }
}

/// A Rust value that Java holds as a `long`, from the native that makes it to the one that frees it.
pub struct Boxed<T>(NonNull<T>);

impl<T> Boxed<T> {
    pub fn hand_over(value: Box<T>) -> i64 {
        Box::into_raw(value).expose_provenance() as i64
    }

    pub fn free(self) {
        // SAFETY: it came from `hand_over`, and Java forgets it now.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: it came from `hand_over`, and Java locks it for the call.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Boxed<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { self.0.as_mut() }
    }
}

impl<T> FromJava for Boxed<T> {
    type Held = i64;

    fn from_java(vm: &Vm, address: i64) -> JavaResult<Self> {
        let pointer = NonNull::new(Address::from_java(vm, address)?.pointer());
        pointer.map(Self).ok_or_else(|| vm.throw("java/lang/NullPointerException", "the resource is closed"))
    }
}

/// A file name or the like, in the encoding that `java.nio.file` uses too.
pub struct PlatformString(pub OsString);

const ENCODER: &str = "sun/nio/fs/Util";

impl PlatformString {
    /// May run Java code.
    pub fn encode(vm: &Vm, string: &Obj) -> JavaResult<Self> {
        let text = vm.string_text(string);
        if text.is_ascii() {
            return Ok(Self(text.into()));
        }
        let bytes: Obj = vm.call_static(ENCODER, "toBytes", "(Ljava/lang/String;)[B", &[string])?;
        Ok(Self(OsString::from_vec(bytes.to_vec())))
    }

    pub fn path(&self) -> &Path {
        self.0.as_ref()
    }
}

impl<T: AsRef<OsStr>> From<T> for PlatformString {
    fn from(text: T) -> Self {
        Self(text.as_ref().to_owned())
    }
}

impl ToJava for PlatformString {
    fn to_value(&self, vm: &Vm) -> JavaResult<Value> {
        if let Some(text) = self.0.to_str().filter(|text| text.is_ascii()) {
            return text.to_value(vm);
        }
        let bytes = byte_array(vm, self.0.as_bytes())?;
        vm.call_static::<Obj>(ENCODER, "toString", "([B)Ljava/lang/String;", &[&bytes])?.to_value(vm)
    }
}

pub fn byte_array(vm: &Vm, bytes: &[u8]) -> JavaResult<Obj> {
    vm.new_primitive_array(Primitive::Byte, bytes)
}

/// The indices of `length` elements of `array`, from `offset`.
pub fn byte_range(vm: &Vm, array: &Obj, offset: i32, length: i32) -> JavaResult<Range<usize>> {
    match (usize::try_from(offset), usize::try_from(length)) {
        (Ok(start), Ok(length)) if start + length <= array.length() => Ok(start..start + length),
        _ => Err(vm.throw_with("java/lang/IndexOutOfBoundsException", "()V", &[])),
    }
}
