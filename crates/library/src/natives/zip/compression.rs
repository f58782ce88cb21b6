//! `Inflater` and `Deflater`. Each has a native for every pairing of an array or a direct buffer as input and output.

use cortado_classfile::Kind;
use cortado_runtime::{FromJava, JavaResult, MethodRef, Obj, Thrown, Vm};
use libz_sys::{Z_BUF_ERROR, Z_DATA_ERROR, Z_MEM_ERROR, Z_NEED_DICT, Z_OK, Z_STREAM_END};

use super::zlib::{Action, Progress, Stream};
use crate::natives::os::{Address, Boxed, byte_range};
use crate::natives::table::natives;

natives! {
    "java/util/zip/Inflater" {
        "init" => |vm: &Vm, bare: bool| hand_over(vm, Stream::inflater(bare)),
        raw "inflateBytesBytes" | "inflateBytesBuffer" | "inflateBufferBytes" | "inflateBufferBuffer" => inflate,
    }
    "java/util/zip/Deflater" {
        "init" => |vm: &Vm, level: i32, strategy: i32, bare: bool| {
            hand_over(vm, Stream::deflater(level, strategy, bare))
        },
        raw "deflateBytesBytes" | "deflateBytesBuffer" | "deflateBufferBytes" | "deflateBufferBuffer" => deflate,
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
    let code = array.with_elements(|bytes: &mut [u8]| stream.set_dictionary(&bytes[range]));
    if code == Z_OK { Ok(()) } else { Err(failure(vm, code, stream.message())) }
}

fn set_dictionary_from_buffer(vm: &Vm, mut stream: Boxed<Stream>, buffer: Address, length: i32) -> JavaResult<()> {
    let code = stream.set_dictionary(buffer.bytes(length));
    if code == Z_OK { Ok(()) } else { Err(failure(vm, code, stream.message())) }
}

/// The arguments of a native, read one after another.
struct Arguments<'a, Kinds: Iterator> {
    vm: &'a Vm,
    kinds: std::iter::Peekable<Kinds>,
    words: &'a [u64],
}

impl<Kinds: Iterator<Item = Kind>> Arguments<'_, Kinds> {
    fn next<T: FromJava>(&mut self) -> JavaResult<T> {
        let kind = self.kinds.next();
        assert_eq!(kind, T::KIND);
        let (word, rest) = self.words.split_at(kind.map_or(0, Kind::words).into());
        self.words = rest;
        T::from_word(self.vm, word[0])
    }

    /// An array, an offset and a length, or an address and a length. Good until something is allocated.
    fn next_bytes(&mut self) -> JavaResult<*mut [u8]> {
        if self.kinds.peek() == Some(&Kind::Long) {
            return Ok(self.next::<Address>()?.bytes(self.next()?));
        }
        let array: Obj = self.next()?;
        let range = byte_range(self.vm, &array, self.next()?, self.next()?)?;
        Ok(array.with_elements(|bytes: &mut [u8]| &raw mut bytes[range]))
    }
}

/// The two counts and the two flags that the class library unpacks.
fn pack(progress: &Progress, flag: bool) -> u64 {
    let finished = progress.code == Z_STREAM_END;
    progress.read as u64 | (progress.written as u64) << 31 | u64::from(finished) << 62 | u64::from(flag) << 63
}

fn inflate(vm: &Vm, method: MethodRef, words: &[u64]) -> JavaResult<u64> {
    let mut arguments = Arguments { vm, kinds: method.argument_kinds().peekable(), words };
    let (inflater, mut stream): (Obj, Boxed<Stream>) = (arguments.next()?, arguments.next()?);
    // SAFETY: both were just checked, and nothing has been allocated since.
    let progress = unsafe { stream.process(arguments.next_bytes()?, arguments.next_bytes()?, Action::Inflate) };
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

fn deflate(vm: &Vm, method: MethodRef, words: &[u64]) -> JavaResult<u64> {
    let mut arguments = Arguments { vm, kinds: method.argument_kinds().peekable(), words };
    let (_, mut stream): (Obj, Boxed<Stream>) = (arguments.next()?, arguments.next()?);
    let (input, output) = (arguments.next_bytes()?, arguments.next_bytes()?);
    let (flush, settings): (i32, i32) = (arguments.next()?, arguments.next()?);
    let configures = settings & 1 == 1;
    let action = if configures {
        Action::Configure { level: settings >> 3, strategy: settings >> 1 & 3 }
    } else {
        Action::Deflate { flush }
    };
    // SAFETY: both were just checked, and nothing has been allocated since.
    let progress = unsafe { stream.process(input, output, action) };
    match progress.code {
        // With no room for what was pending, the settings have not changed yet.
        Z_OK | Z_STREAM_END | Z_BUF_ERROR => Ok(pack(&progress, configures && progress.code == Z_BUF_ERROR)),
        _ => {
            Err(vm.throw("java/lang/InternalError", stream.message().unwrap_or_else(|| "zlib cannot compress".into())))
        }
    }
}
