//! `@file`: arguments kept in a file, in the syntax that `java` gives such files.

use std::ffi::OsString;
use std::path::Path;

use cortado_library::sources::read_text;

use crate::error::{Error, Result};

pub fn read(path: &Path) -> Result<Vec<OsString>> {
    let text = read_text(path).map_err(|cause| Error::ArgumentFile { path: path.to_owned(), cause })?;
    Ok(split(text.trim_start_matches('\u{feff}')).into_iter().map(OsString::from).collect())
}

/// White space separates, and `#` starts a comment. Quotes keep both, up to the end of the line; between them a
/// backslash escapes a character, or continues on the next line.
fn split(text: &str) -> Vec<String> {
    let ends_line = |character: &char| matches!(character, '\n' | '\r');
    let mut characters = text.chars().peekable();
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\n' | '\r', _) | (' ' | '\t' | '\x0c', None) => {
                words.extend(word.take());
                quote = None;
            }
            ('#', None) => {
                word = None;
                while characters.next_if(|next| !ends_line(next)).is_some() {}
            }
            ('"' | '\'', None) => {
                word.get_or_insert_default();
                quote = Some(character);
            }
            (_, Some(open)) if character == open => quote = None,
            ('\\', Some(_)) => match characters.next() {
                Some('\n' | '\r') | None => while characters.next_if(char::is_ascii_whitespace).is_some() {},
                Some(escaped) => word.get_or_insert_default().push(unescape(escaped)),
            },
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

fn unescape(character: char) -> char {
    match character {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'f' => '\x0c',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn splits_as_java_does() {
        assert_eq!(split("-cp\tlib # the jars\r\nMain ''"), ["-cp", "lib", "Main", ""]);
        assert_eq!(split(r#"-Da="b #c"d 'it"s' "\t\\" e\f"#), ["-Da=b #cd", "it\"s", "\t\\", "e\\f"]);
        assert_eq!(split("\"a:\\\r\n   b\" \"open\nnext"), ["a:b", "open", "next"]);
    }
}
