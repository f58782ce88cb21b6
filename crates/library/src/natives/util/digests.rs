//! The steps of message digests, so that they are quick before anything is compiled. Compiled code has kernels for them.

use cortado_heap::Plain;
use cortado_runtime::{JavaResult, Obj, Vm};

use crate::natives::os::byte_range;
use crate::natives::table::natives;

natives! {
    "sun/security/provider/MD5" {
        replace "implCompress0([BI)" => |vm: &Vm, this, bytes, at| step(vm, this, bytes, at, md5::block_api::compress),
    }
    "sun/security/provider/SHA" {
        replace "implCompress0([BI)" => |vm: &Vm, this, bytes, at| step(vm, this, bytes, at, sha1::block_api::compress),
    }
    "sun/security/provider/SHA2" {
        replace "implCompress0([BI)" => |vm: &Vm, this, bytes, at| step(vm, this, bytes, at, sha2::block_api::compress256),
    }
    "sun/security/provider/SHA5" {
        replace "implCompress0([BI)" => |vm: &Vm, this, bytes, at| step(vm, this, bytes, at, sha2::block_api::compress512),
    }
}

/// Mixes the block at `start` into the digest's state.
fn step<T: Plain, const WORDS: usize, const BLOCK: usize>(
    vm: &Vm,
    digest: Obj,
    bytes: Obj,
    start: i32,
    compress: fn(&mut [T; WORDS], &[[u8; BLOCK]]),
) -> JavaResult<()> {
    let (range, mut block) = (byte_range(vm, &bytes, start, BLOCK as i32)?, [0; BLOCK]);
    bytes.with_elements(|bytes: &mut [u8]| block.copy_from_slice(&bytes[range]));
    let state: Obj = vm.get(&digest, "state")?;
    state.with_elements(|words| compress(words.try_into().expect("the constructor chose the length"), &[block]));
    Ok(())
}
