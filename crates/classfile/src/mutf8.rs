//! The class file's "modified UTF-8": UTF-16 units of one to three bytes each, with zero written as two bytes.

/// The UTF-16 units of `bytes`. A malformed sequence gives U+FFFD; [`is_valid`] tells whether there is one.
pub fn decode(mut bytes: &[u8]) -> impl Iterator<Item = u16> + Clone {
    std::iter::from_fn(move || {
        let (unit, length) = first_unit(bytes).unwrap_or((0xfffd, 1));
        bytes = bytes.get(length..)?;
        Some(unit)
    })
}

pub fn encode(units: impl IntoIterator<Item = u16>, out: &mut Vec<u8>) {
    for unit in units {
        let continuation = |shift: u32| 0x80 | (unit >> shift) as u8 & 0x3f;
        match encoded_length(unit) {
            1 => out.push(unit as u8),
            2 => out.extend([0xc0 | (unit >> 6) as u8, continuation(0)]),
            _ => out.extend([0xe0 | (unit >> 12) as u8, continuation(6), continuation(0)]),
        }
    }
}

/// Whether `bytes` is well formed. Old compilers wrote some units with more bytes than they need.
pub fn is_valid(mut bytes: &[u8], allow_overlong: bool) -> bool {
    while !bytes.is_empty() {
        match first_unit(bytes) {
            Some((unit, length)) if allow_overlong || length == encoded_length(unit) => bytes = &bytes[length..],
            _ => return false,
        }
    }
    true
}

fn encoded_length(unit: u16) -> usize {
    match unit {
        1..0x80 => 1,
        0 | 0x80..0x800 => 2,
        _ => 3,
    }
}

#[inline]
fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let low = |byte: u8| u16::from(byte & 0x3f);
    match *bytes {
        [a @ 1..0x80, ..] => Some((a.into(), 1)),
        [a @ 0xc0..0xe0, b @ 0x80..0xc0, ..] => Some((u16::from(a & 0x1f) << 6 | low(b), 2)),
        [a @ 0xe0..0xf0, b @ 0x80..0xc0, c @ 0x80..0xc0, ..] => Some((u16::from(a) << 12 | low(b) << 6 | low(c), 3)),
        _ => None,
    }
}
