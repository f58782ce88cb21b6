//! Reads the package declaration of a Java source, which says where the root of its source tree is.

/// Such as `a/b`; empty for the unnamed package.
pub(super) fn declared_in(source: &str) -> String {
    let mut tokens = tokens(source.trim_start_matches('\u{feff}'));
    if tokens.next() != Some("package") {
        return String::new();
    }
    tokens.take_while(|&token| token != ";").map(|token| if token == "." { "/" } else { token }).collect()
}

/// Words and single marks, without the comments and spaces between them.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            match (rest.strip_prefix("//"), rest.strip_prefix("/*")) {
                (Some(comment), _) => rest = comment.split_once(['\n', '\r'])?.1,
                (_, Some(comment)) => rest = comment.split_once("*/")?.1,
                _ => break,
            }
        }
        let word_length = rest.find(|c: char| !is_identifier_part(c)).unwrap_or(rest.len());
        let (token, tail) = rest.split_at(word_length.max(rest.chars().next()?.len_utf8()));
        rest = tail;
        Some(token)
    })
}

pub(super) fn is_identifier_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_past_comments() {
        assert_eq!(
            declared_in("\u{feff}// package no;\r\n/* package\nno; */ package a /**/ . café;class C {}"),
            "a/café"
        );
        assert_eq!(declared_in("import java.util.*; // package no;"), "");
        assert_eq!(declared_in("/* never closed"), "");
    }
}
