//! The library's inner loops over text and primitive arrays, each of which becomes one [`Kernel`].

use cortado_ir::{BinaryOp, Condition, Element, Kernel, Op, Type, Value};

use super::{Expanded, Expansion, Intrinsic, Stop};

const LAST_ASCII: i32 = 0x7f;
const LAST_LATIN1: i32 = 0xff;
/// How often text is taken to fit in Latin-1.
const FITS: f32 = 0.95;

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    let class = class.strip_prefix("java/lang/String").unwrap_or(class);
    Some(match (class, name, descriptor) {
        ("UTF16", "compress", "([CI[BII)I") => |call| compress(call, Kernel::CompressChars),
        ("UTF16", "compress", "([BI[BII)I") => |call| compress(call, Kernel::CompressUtf16),
        ("Coding", "implEncodeAsciiArray", "([CI[BII)I") => {
            |call| encode(call, Kernel::CompressChars, LAST_ASCII).map(Some)
        }
        ("Coding", "implEncodeISOArray", "([BI[BII)I") => {
            |call| encode(call, Kernel::CompressUtf16, LAST_LATIN1).map(Some)
        }
        ("sun/nio/cs/ISO_8859_1$Encoder", "implEncodeISOArray", "([CI[BII)I") => {
            |call| encode(call, Kernel::CompressChars, LAST_LATIN1).map(Some)
        }
        ("Latin1", "inflate", "([BI[CII)V") => |call| inflate(call, Kernel::InflateToChars),
        ("Latin1", "inflate", "([BI[BII)V") => |call| inflate(call, Kernel::InflateToUtf16),
        ("Coding", "countPositives", "([BII)I") => |call| count_ascii(call).map(Some),
        ("Coding", "hasNegatives", "([BII)Z") => |call| {
            let (positives, count) = (count_ascii(call)?, call.arg(2));
            Ok(Some(call.compare(Condition::Ne, positives, count)))
        },
        ("Latin1", "charAt", "([BI)C") => char_at,
        ("Latin1", "equals", "([B[B)Z") => equals,
        ("Latin1", "compareTo", "([B[BII)I") => compare,
        ("Latin1", "hashCode", "([B)I") => hash_code,
        ("Latin1", "indexOfChar", "([BIII)I") => index_of_char,
        ("Latin1", "indexOf", "([BI[BII)I") => index_of_text,
        ("jdk/internal/util/ArraysSupport", "mismatch", _) => match descriptor.get(..3)? {
            "([B" => |call| mismatch(call, Kernel::MismatchBytes),
            "([C" => |call| mismatch(call, Kernel::MismatchChars),
            "([I" => |call| mismatch(call, Kernel::MismatchInts),
            "([J" => |call| mismatch(call, Kernel::MismatchLongs),
            _ => return None,
        },
        _ => return None,
    })
}

impl Expansion<'_, '_, '_> {
    fn latin1_char(&mut self, bytes: Value, index: Value, proof: Option<Value>) -> Value {
        let load = self.inst(Op::LoadElement(Element::Byte), &[bytes, index], Type::INT).depending_on(proof);
        let byte = self.emit.emit(load);
        self.binary_with(BinaryOp::And, byte, LAST_LATIN1.into())
    }

    /// `start + skipped`, or -1 if all `count` items were skipped.
    fn index_or_none(&mut self, start: Value, skipped: Value, count: Value) -> Expanded {
        let (is_found, none) = (self.compare(Condition::Ne, skipped, count), self.graph.int(-1));
        let index = self.binary(BinaryOp::Add, start, skipped);
        Ok(Some(self.select(is_found, index, none)))
    }

    /// Gives `result` at once unless the condition holds.
    fn return_unless(&mut self, condition: Value, result: Value) {
        let [onward, leaving] = self.fork(condition, 0.5);
        self.block = leaving;
        self.exits.returns.push(self.emit.exit(Some(result)));
        self.block = onward;
    }
}

fn encode(call: &mut Expansion<'_, '_, '_>, kernel: Kernel, limit: i32) -> Result<Value, Stop> {
    let (count, limit) = (call.arg(4), call.graph.int(limit));
    let places = [call.place_arg(0, count, kernel == Kernel::CompressUtf16)?, call.place_arg(2, count, false)?];
    Ok(call.kernel(kernel, &places, &[count, limit]))
}

/// Releases differ in how they report a character that does not fit, so the library does that case over.
fn compress(call: &mut Expansion<'_, '_, '_>, kernel: Kernel) -> Expanded {
    let (copied, count) = (encode(call, kernel, LAST_LATIN1)?, call.arg(4));
    let all_fit = call.compare(Condition::Eq, copied, count);
    call.call_unless(all_fit, FITS);
    Ok(Some(count))
}

fn inflate(call: &mut Expansion<'_, '_, '_>, kernel: Kernel) -> Expanded {
    let count = call.arg(4);
    let places = [call.place_arg(0, count, false)?, call.place_arg(2, count, kernel == Kernel::InflateToUtf16)?];
    call.kernel(kernel, &places, &[count]);
    Ok(None)
}

fn count_ascii(call: &mut Expansion<'_, '_, '_>) -> Result<Value, Stop> {
    let count = call.arg(2);
    let bytes = call.place_arg(0, count, false)?;
    Ok(call.kernel(Kernel::CountAscii, &[bytes], &[count]))
}

/// One comparison, where some releases make two.
fn char_at(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (bytes, index) = (call.array_arg(0)?, call.arg(1));
    let length = call.length(bytes);
    let is_inside = call.compare(Condition::ULt, index, length);
    let proof = call.require(is_inside)?;
    Ok(Some(call.latin1_char(bytes, index, proof)))
}

fn equals(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (first, second, zero) = (call.array_arg(0)?, call.array_arg(1)?, call.graph.int(0));
    let (length, other_length) = (call.length(first), call.length(second));
    let is_as_long = call.compare(Condition::Eq, length, other_length);
    call.return_unless(is_as_long, zero);
    let matching = call.kernel(Kernel::MismatchBytes, &[[first, zero], [second, zero]], &[length]);
    Ok(Some(call.compare(Condition::Eq, matching, length)))
}

fn compare(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (length, other_length) = (call.arg(2), call.arg(3));
    let count = call.binary(BinaryOp::Min, length, other_length);
    let places = [call.prefix_arg(0, count)?, call.prefix_arg(1, count)?];
    let matching = call.kernel(Kernel::MismatchBytes, &places, &[count]);
    let (differs, longer_by) =
        (call.compare(Condition::Ne, matching, count), call.binary(BinaryOp::Sub, length, other_length));
    call.return_unless(differs, longer_by);
    let proof = call.anchor();
    let [first, second] = places.map(|[array, _]| call.latin1_char(array, matching, Some(proof)));
    Ok(Some(call.binary(BinaryOp::Sub, first, second)))
}

fn hash_code(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (bytes, zero) = (call.array_arg(0)?, call.graph.int(0));
    let length = call.length(bytes);
    Ok(Some(call.kernel(Kernel::HashLatin1, &[[bytes, zero]], &[length])))
}

/// The start and the count for a search up to `end`. One that starts later than that is empty.
fn search_range(call: &mut Expansion<'_, '_, '_>, start: Value, end: Value) -> (Value, Value) {
    let start = call.binary(BinaryOp::Min, start, end);
    (start, call.binary(BinaryOp::Sub, end, start))
}

fn index_of_char(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (bytes, wanted) = (call.array_arg(0)?, call.arg(1));
    let (start, count) = search_range(call, call.arg(2), call.arg(3));
    let place = call.checked_place(bytes, start, count, false)?;
    // Some releases pass any code point, and leave it to this method to find that it cannot occur.
    let (is_latin1, none) = (call.compare_with(Condition::ULe, wanted, LAST_LATIN1.into()), call.graph.int(-1));
    call.return_unless(is_latin1, none);
    let skipped = call.kernel(Kernel::FindByte, &[place], &[count, wanted]);
    call.index_or_none(start, skipped, count)
}

fn index_of_text(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (text, length) = (call.array_arg(0)?, call.arg(3));
    let (start, count) = search_range(call, call.arg(4), call.arg(1));
    let places = [call.checked_place(text, start, count, false)?, call.prefix_arg(2, length)?];
    let is_not_empty = call.compare_with(Condition::Gt, length, 0);
    call.require(is_not_empty)?;
    let skipped = call.kernel(Kernel::FindBytes, &places, &[count, length]);
    call.index_or_none(start, skipped, count)
}

fn mismatch(call: &mut Expansion<'_, '_, '_>, kernel: Kernel) -> Expanded {
    let (places, count) = match call.site.args[..] {
        [_, _, count] => ([call.prefix_arg(0, count)?, call.prefix_arg(1, count)?], count),
        [_, _, _, _, count] => ([call.place_arg(0, count, false)?, call.place_arg(2, count, false)?], count),
        _ => return Err(Stop::Declined),
    };
    let (matching, zero) = (call.kernel(kernel, &places, &[count]), call.graph.int(0));
    call.index_or_none(zero, matching, count)
}
