//! `Inflater` and `Deflater`. Each has a native for every pairing of an array or a direct buffer as input and output.

use std::ops::Range;

use cortado_runtime::{JavaResult, MethodRef, Obj, Thrown, Value, Vm};
use libz_sys::{Z_BUF_ERROR, Z_DATA_ERROR, Z_MEM_ERROR, Z_NEED_DICT, Z_OK, Z_STREAM_END};

use super::zlib::{Action, Progress, Stream};
use crate::natives::os::{Address, Boxed, byte_range};
use crate::natives::table::natives;

natives! {
    "java/util/zip/Inflater" {
        "init" => |vm: &Vm, bare: bool| hand_over(vm, Stream::inflater(bare)),
        variadic "inflateBytesBytes" | "inflateBytesBuffer" | "inflateBufferBytes" | "inflateBufferBuffer" => inflate,
    }
    "java/util/zip/Deflater" {
        "init" => |vm: &Vm, level: i32, strategy: i32, bare: bool| {
            hand_over(vm, Stream::deflater(level, strategy, bare))
        },
        variadic "deflateBytesBytes" | "deflateBytesBuffer" | "deflateBufferBytes" | "deflateBufferBuffer" => deflate,
    }
    "java/util/zip/Inflater" | "java/util/zip/Deflater" {
        "setDictionary" => set_dictionary_from_array,
        "setDictionaryBuffer" => set_dictionary_from_buffer,
        "getAdler" => |_: &Vm, stream: Boxed<Stream>| stream.checksum() as i32,
        "reset" => |_: &Vm, mut stream: Boxed<Stream>| stream.reset(),
        "end" => |_: &Vm, stream: Boxed<Stream>| stream.free(),
    }
}

fn failure(vm: &Vm, code: i32, message: Option<String>) -> Thrown {
    let class = if code == Z_MEM_ERROR { "java/lang/OutOfMemoryError" } else { "java/lang/IllegalArgumentException" };
    vm.throw_with(class, "(Ljava/lang/String;)V", &[&message])
}

fn hand_over(vm: &Vm, made: Result<Box<Stream>, i32>) -> JavaResult<i64> {
    made.map(Boxed::hand_over).map_err(|code| failure(vm, code, None))
}

fn set_dictionary_from_array(
    vm: &Vm,
    mut stream: Boxed<Stream>,
    array: Obj,
    offset: i32,
    length: i32,
) -> JavaResult<()> {
    let range = byte_range(vm, &array, offset, length)?;
    let stream = &mut *stream;
    let code = array.with_elements(|bytes: &mut [u8]| stream.set_dictionary(&bytes[range]));
    if code == Z_OK { Ok(()) } else { Err(failure(vm, code, stream.message())) }
}

fn set_dictionary_from_buffer(vm: &Vm, mut stream: Boxed<Stream>, buffer: Address, length: i32) -> JavaResult<()> {
    let code = stream.set_dictionary(buffer.bytes(length));
    if code == Z_OK { Ok(()) } else { Err(failure(vm, code, stream.message())) }
}

/// The input or the output of a call.
enum Buffer {
    Array(Obj, Range<usize>),
    Direct(Address, i32),
}

impl Buffer {
    /// Reads an array, an offset and a length, or an address and a length. Returns the arguments after those.
    fn take<'a>(vm: &Vm, arguments: &'a [Value]) -> JavaResult<(Self, &'a [Value])> {
        if let [address @ Value::Long(_), length, rest @ ..] = arguments {
            return Ok((Self::Direct(address.to(vm)?, length.to(vm)?), rest));
        }
        let array = arguments[0].to(vm)?;
        let range = byte_range(vm, &array, arguments[1].to(vm)?, arguments[2].to(vm)?)?;
        Ok((Self::Array(array, range), &arguments[3..]))
    }

    /// Where the bytes are now. Input and output may overlap, so neither can be a slice.
    fn place(&self) -> *mut [u8] {
        match *self {
            Self::Array(ref array, ref range) => array.with_elements(|bytes: &mut [u8]| &raw mut bytes[range.clone()]),
            Self::Direct(address, length) => {
                std::ptr::slice_from_raw_parts_mut(address.pointer(), length.max(0) as usize)
            }
        }
    }
}

/// It has no VM, so no array moves while zlib has its address.
fn process(stream: &mut Stream, input: &Buffer, output: &Buffer, action: Action) -> Progress {
    // SAFETY: each is a checked range of an array, or a direct buffer that the class library keeps alive.
    unsafe { stream.process(input.place(), output.place(), action) }
}

/// The two counts and the two flags that the class library unpacks.
fn pack(progress: &Progress, flag: bool) -> Value {
    let finished = progress.code == Z_STREAM_END;
    Value::Long(
        progress.read as i64 | (progress.written as i64) << 31 | i64::from(finished) << 62 | i64::from(flag) << 63,
    )
}

fn inflate(vm: &Vm, _: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
    let (inflater, mut stream): (Obj, Boxed<Stream>) = (arguments[0].to(vm)?, arguments[1].to(vm)?);
    let (input, rest) = Buffer::take(vm, &arguments[2..])?;
    let progress = process(&mut stream, &input, &Buffer::take(vm, rest)?.0, Action::Inflate);
    match progress.code {
        Z_OK | Z_STREAM_END | Z_NEED_DICT | Z_BUF_ERROR => Ok(pack(&progress, progress.code == Z_NEED_DICT)),
        Z_DATA_ERROR => {
            vm.set(&inflater, "inputConsumed", progress.read as i32)?;
            vm.set(&inflater, "outputConsumed", progress.written as i32)?;
            Err(vm.throw_with("java/util/zip/DataFormatException", "(Ljava/lang/String;)V", &[&stream.message()]))
        }
        code => Err(failure(vm, code, stream.message())),
    }
}

fn deflate(vm: &Vm, _: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
    let mut stream: Boxed<Stream> = arguments[1].to(vm)?;
    let (input, rest) = Buffer::take(vm, &arguments[2..])?;
    let (output, rest) = Buffer::take(vm, rest)?;
    let (flush, settings): (i32, i32) = (rest[0].to(vm)?, rest[1].to(vm)?);
    let configures = settings & 1 == 1;
    let action = if configures {
        Action::Configure { level: settings >> 3, strategy: settings >> 1 & 3 }
    } else {
        Action::Deflate { flush }
    };
    let progress = process(&mut stream, &input, &output, action);
    match progress.code {
        // With no room for what was pending, the settings have not changed yet.
        Z_OK | Z_STREAM_END | Z_BUF_ERROR => Ok(pack(&progress, configures && progress.code == Z_BUF_ERROR)),
        _ => {
            Err(vm.throw("java/lang/InternalError", stream.message().unwrap_or_else(|| "zlib cannot compress".into())))
        }
    }
}
