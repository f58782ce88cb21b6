//! Writing to the standard streams.

use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;

use cortado_runtime::{JavaResult, Obj, Vm};

use crate::natives::table::{natives, no};

natives! {
    "java/io/FileDescriptor" {
        "getHandle" => |_: &Vm| -1_i64,
        "getAppend" => no,
    }
    "java/io/FileOutputStream" {
        "writeBytes" => write_bytes,
    }
}

fn write_bytes(vm: &Vm, stream: Obj, bytes: Obj, offset: i32, length: i32) -> JavaResult<()> {
    let descriptor: i32 = vm.get(&vm.get(&stream, "fd")?, "fd")?;
    if descriptor < 0 {
        return Err(vm.throw("java/io/IOException", "Stream Closed"));
    }
    // SAFETY: the stream owns the descriptor, and this `File` never closes it.
    let mut file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
    let written = bytes.with_elements(|bytes: &mut [u8]| {
        Some(file.write_all(bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)?))
    });
    let written = written.ok_or_else(|| vm.throw_with("java/lang/IndexOutOfBoundsException", "()V", &[]))?;
    written.map_err(|error| vm.throw("java/io/IOException", error.to_string()))
}
