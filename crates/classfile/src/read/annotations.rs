//! Finds which annotations a member has. Their values are stepped over: reflection parses those in Java.

use super::Cursor;

/// Deeper values than this are taken for malformed, so that stepping over one needs little stack.
const DEEPEST_VALUE: u32 = 64;

/// The pool index of the type of each annotation in a `RuntimeVisibleAnnotations` attribute, up to the first fault.
pub(super) fn type_indices(attribute: &[u8]) -> impl Iterator<Item = u16> {
    let mut cursor = Cursor::new(attribute);
    (0..cursor.u16().unwrap_or(0)).map_while(move |_| annotation(&mut cursor, 0))
}

fn annotation(cursor: &mut Cursor<'_>, depth: u32) -> Option<u16> {
    let type_index = cursor.u16().ok()?;
    for _ in 0..cursor.u16().ok()? {
        cursor.u16().ok()?;
        skip_value(cursor, depth)?;
    }
    Some(type_index)
}

fn skip_value(cursor: &mut Cursor<'_>, depth: u32) -> Option<()> {
    match cursor.u8().ok().filter(|_| depth < DEEPEST_VALUE)? {
        b'@' => annotation(cursor, depth + 1).map(drop),
        b'[' => (0..cursor.u16().ok()?).try_for_each(|_| skip_value(cursor, depth + 1)),
        b'e' => cursor.u32().ok().map(drop),
        _ => cursor.u16().ok().map(drop),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_of_every_shape_are_stepped_over() {
        let first = [0, 7, 0, 1, 0, 1, b'[', 0, 3, b'I', 0, 2, b'e', 0, 3, 0, 4, b'@', 0, 5, 0, 0];
        let attribute = [&[0, 2][..], &first, &[0, 9, 0, 0]].concat();
        assert_eq!(super::type_indices(&attribute).collect::<Vec<_>>(), [7, 9]);
        assert_eq!(super::type_indices(&attribute[..attribute.len() - 1]).collect::<Vec<_>>(), [7]);
    }
}
