//! The table of mounted file systems, from which the class library makes its `FileStore`s.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use cortado_runtime::{JavaResult, Obj, Vm};

use crate::natives::os::{Boxed, NativePath, OrThrow, byte_array};
use crate::natives::table::natives;

natives! {
    "sun/nio/fs/LinuxNativeDispatcher" {
        "setmntent0" => open,
        "getmntent0" => next_entry,
        "endmntent" => |_: &Vm, table: Boxed<Table>| table.free(),
    }
    "sun/nio/fs/UnixNativeDispatcher" {
        "getlinelen" => |_: &Vm, mut table: Boxed<Table>| table.next_line().map_or(END, |line| line.len() as i32),
        "rewind" => |_: &Vm, mut table: Boxed<Table>| table.position = 0,
    }
}

const END: i32 = -1;
/// The fields of `UnixMountEntry`, in the order of a line.
const COLUMNS: [&str; 4] = ["name", "dir", "fstype", "opts"];

struct Table {
    text: Vec<u8>,
    position: usize,
}

impl Table {
    fn next_line(&mut self) -> Option<&[u8]> {
        let line = self.text[self.position..].split_inclusive(|&byte| byte == b'\n').next()?;
        self.position += line.len();
        Some(line)
    }
}

fn open(vm: &Vm, path: NativePath) -> JavaResult<i64> {
    let text = std::fs::read(OsStr::from_bytes(path.to_bytes())).or_unix(vm)?;
    Ok(Boxed::hand_over(Box::new(Table { text, position: 0 })))
}

fn next_entry(vm: &Vm, mut table: Boxed<Table>, entry: Obj) -> JavaResult<i32> {
    while let Some(line) = table.next_line() {
        let words = Vec::from_iter(line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()));
        if words.len() >= COLUMNS.len() && !words[0].starts_with(b"#") {
            let mut columns = COLUMNS.into_iter().zip(words);
            columns.try_for_each(|(column, word)| vm.set(&entry, column, byte_array(vm, &unescape(word))?))?;
            return Ok(0);
        }
    }
    Ok(END)
}

/// The table writes a space in a name as `\040`.
fn unescape(mut word: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    loop {
        let (byte, rest) = match word {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, rest)
            }
            [byte, rest @ ..] => (*byte, rest),
            [] => return bytes,
        };
        bytes.push(byte);
        word = rest;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn unescapes_octal_bytes_only() {
        assert_eq!(super::unescape(br"/media/my\040disk\134\9"), br"/media/my disk\\9");
    }
}
