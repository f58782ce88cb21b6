//! The inner loops of message digests, checksums and Base64, each of which becomes one [`Kernel`].

use cortado_ir::{BinaryOp, Condition, Kernel};

use super::{Expanded, Expansion, Intrinsic};

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    let class = class.strip_prefix("sun/security/provider/").unwrap_or(class);
    let (kernel, intrinsic): (_, Intrinsic) = match (class, name, descriptor) {
        ("MD5", "implCompress0", "([BI)V") => (Kernel::Md5, |call| digest(call, Kernel::Md5, 64, 4)),
        ("SHA", "implCompress0", "([BI)V") => (Kernel::Sha1, |call| digest(call, Kernel::Sha1, 64, 5)),
        ("SHA2", "implCompress0", "([BI)V") => (Kernel::Sha256, |call| digest(call, Kernel::Sha256, 64, 8)),
        ("SHA5", "implCompress0", "([BI)V") => (Kernel::Sha512, |call| digest(call, Kernel::Sha512, 128, 8)),
        ("java/util/zip/CRC32C", "updateBytes", "(I[BII)I") => (Kernel::Crc32c, crc32c),
        ("java/util/Base64$Encoder", "encodeBlock", "([BII[BIZ)V") => (Kernel::EncodeBase64, encode_base64),
        ("java/util/Base64$Decoder", "decodeBlock", "([BII[BIZZ)I") => (Kernel::DecodeBase64, decode_base64),
        _ => return None,
    };
    kernel.is_supported().then_some(intrinsic)
}

/// `(this, bytes, start)`: mixes one block into the words of `this.state`.
fn digest(call: &mut Expansion<'_, '_, '_>, kernel: Kernel, block_size: i32, words: i32) -> Expanded {
    let (receiver, field) = (call.arg(0), call.receiver_field("state")?);
    let [block_size, words, zero, one] = [block_size, words, 0, 1].map(|number| call.graph.int(number));
    let block = call.place_arg(1, block_size, false)?;
    let state = call.load_field(receiver, field);
    let state = call.require_not_null(state)?;
    let state = call.checked_place(state, zero, words, false)?;
    call.kernel(kernel, &[block, state], &[one]);
    Ok(None)
}

/// `(sum, bytes, start, end)`
fn crc32c(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (sum, start, end) = (call.arg(0), call.arg(2), call.arg(3));
    let count = call.binary(BinaryOp::Sub, end, start);
    let bytes = call.place_arg(1, count, false)?;
    Ok(Some(call.kernel(Kernel::Crc32c, &[bytes], &[count, sum])))
}

/// `(this, bytes, start, end, digits, start, is_url)`
fn encode_base64(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (start, end, is_url) = (call.arg(2), call.arg(3), call.arg(6));
    let count = call.binary(BinaryOp::Sub, end, start);
    let (bytes, groups) = (call.place_arg(1, count, false)?, call.binary_with(BinaryOp::Div, count, 3));
    let [whole, written] = [3, 4].map(|size| call.binary_with(BinaryOp::Mul, groups, size));
    let digits = call.place_arg(4, written, false)?;
    for (condition, x, y) in [(Condition::Eq, whole, count), (Condition::Ne, bytes[0], digits[0])] {
        let holds = call.compare(condition, x, y);
        call.require(holds)?;
    }
    call.kernel(Kernel::EncodeBase64, &[bytes, digits], &[groups, is_url]);
    Ok(None)
}

/// `(this, digits, start, end, bytes, start, is_url, _)`. The library decodes whatever this leaves.
fn decode_base64(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (start, end, is_url, zero) = (call.arg(2), call.arg(3), call.arg(6), call.graph.int(0));
    let count = call.binary(BinaryOp::Sub, end, start);
    let (digits, bytes) = (call.place_arg(1, count, false)?, call.place_arg(4, zero, false)?);
    let length = call.length(bytes[0]);
    let room = call.binary(BinaryOp::Sub, length, bytes[1]);
    let (given, fitting) = (call.binary_with(BinaryOp::Shr, count, 2), call.binary_with(BinaryOp::Div, room, 3));
    let groups = call.binary(BinaryOp::Min, given, fitting);
    let decoded = call.kernel(Kernel::DecodeBase64, &[digits, bytes], &[groups, is_url]);
    Ok(Some(call.binary_with(BinaryOp::Mul, decoded, 3)))
}
