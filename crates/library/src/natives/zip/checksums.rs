//! `CRC32` and `Adler32`.

use cortado_runtime::{JavaResult, Obj, Vm};
use zlib_rs::adler32::adler32;
use zlib_rs::crc32::crc32;

use crate::natives::os::{Address, byte_range};
use crate::natives::table::natives;

natives! {
    "java/util/zip/CRC32" {
        "update" => of_byte::<Crc32>,
        "updateBytes0" => of_array::<Crc32>,
        "updateByteBuffer0" => of_buffer::<Crc32>,
    }
    "java/util/zip/Adler32" {
        "update" => of_byte::<Adler32>,
        "updateBytes" => of_array::<Adler32>,
        "updateByteBuffer" => of_buffer::<Adler32>,
    }
}

trait Checksum {
    const UPDATE: fn(u32, &[u8]) -> u32;
}

struct Crc32;
struct Adler32;

impl Checksum for Crc32 {
    const UPDATE: fn(u32, &[u8]) -> u32 = crc32;
}

impl Checksum for Adler32 {
    const UPDATE: fn(u32, &[u8]) -> u32 = adler32;
}

fn of_byte<C: Checksum>(_: &Vm, sum: i32, byte: i32) -> i32 {
    C::UPDATE(sum as u32, &[byte as u8]) as i32
}

fn of_array<C: Checksum>(vm: &Vm, sum: i32, array: Obj, offset: i32, length: i32) -> JavaResult<i32> {
    let range = byte_range(vm, &array, offset, length)?;
    Ok(array.with_elements(|bytes: &mut [u8]| C::UPDATE(sum as u32, &bytes[range])) as i32)
}

fn of_buffer<C: Checksum>(_: &Vm, sum: i32, buffer: Address, offset: i32, length: i32) -> i32 {
    C::UPDATE(sum as u32, buffer.plus(offset).bytes(length)) as i32
}
