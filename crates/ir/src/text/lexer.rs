//! Splits a line of IR text into words, quoted strings and punctuation.

use std::borrow::Cow;
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    pub line: usize,
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

const PUNCTUATION: &str = "()[]{},:|=";

fn ends_word(c: char) -> bool {
    c.is_whitespace() || c == ';' || c == '"' || PUNCTUATION.contains(c)
}

/// The text in quotes, with escapes.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r"))
}

/// A name as one token: as it is if possible, else quoted.
pub(super) fn token_for(name: &str) -> String {
    let word = name.trim_end_matches("[]");
    if word.is_empty() || word.contains(ends_word) { quoted(name) } else { name.to_owned() }
}

/// What is left of one line.
pub(super) struct Line<'a> {
    number: usize,
    rest: &'a str,
}

impl<'a> Line<'a> {
    pub fn new(number: usize, text: &'a str) -> Line<'a> {
        Line { number, rest: text.trim_start() }
    }

    pub fn error<T>(&self, message: String) -> Parsed<T> {
        Err(ParseError { line: self.number, message })
    }

    /// The next token as it is written, or "" at the end of the line.
    pub fn peek(&self) -> &'a str {
        let length = match self.rest.chars().next() {
            None | Some(';') => 0,
            Some('"') => {
                let mut escaped = true;
                let closing = self.rest.find(|c| {
                    !std::mem::replace(&mut escaped, false) && {
                        escaped = c == '\\';
                        c == '"'
                    }
                });
                closing.map_or(self.rest.len(), |at| at + 1)
            }
            Some(c) if PUNCTUATION.contains(c) => 1,
            Some(_) => {
                let end = self.rest.find(ends_word).unwrap_or(self.rest.len());
                self.rest.len() - self.rest[end..].trim_start_matches("[]").len()
            }
        };
        &self.rest[..length]
    }

    pub fn is_done(&self) -> bool {
        self.peek().is_empty()
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = self.rest[token.len()..].trim_start();
        token
    }

    /// The token after the next.
    pub fn peek_second(&self) -> &'a str {
        Line::new(self.number, &self.rest[self.peek().len()..]).peek()
    }

    pub fn starts_block(&self) -> bool {
        let mut ahead = Line { ..*self };
        ahead.next();
        ahead.peek() == "(" || (ahead.next() == ":" && (ahead.is_done() || ahead.peek() == "before"))
    }

    pub fn accept(&mut self, token: &str) -> bool {
        self.peek() == token && !self.next().is_empty()
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.accept(token) { Ok(()) } else { self.unexpected(&format!("`{token}`")) }
    }

    pub fn finish(&self) -> Parsed<()> {
        if self.is_done() { Ok(()) } else { self.unexpected("the end of the line") }
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        match self.peek() {
            "" => self.error(format!("expected {wanted}, but the line ends")),
            found => self.error(format!("expected {wanted}, found `{found}`")),
        }
    }

    /// The next token, if `read` understands it.
    pub fn read<T>(&mut self, wanted: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let Some(item) = read(self.peek()) else { return self.unexpected(wanted) };
        self.next();
        Ok(item)
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.read("a number", |token| token.parse().ok())
    }

    /// A word, or the text of a quoted string.
    pub fn name(&mut self) -> Parsed<Cow<'a, str>> {
        self.read("a name", |token| match token.strip_prefix('"') {
            Some(inside) => Some(unescape(inside.strip_suffix('"')?).into()),
            None => (!token.is_empty() && !token.starts_with(ends_word)).then_some(token.into()),
        })
    }

    pub fn optional_string(&mut self) -> Parsed<Option<Cow<'a, str>>> {
        self.peek().starts_with('"').then(|| self.name()).transpose()
    }

    /// Items with commas between them, up to and including the closing token.
    pub fn list<T>(&mut self, closing: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(closing) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }
}

fn unescape(text: &str) -> String {
    let mut chars = text.chars();
    let unescaped = std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next().map(|c| match c {
            'n' => '\n',
            'r' => '\r',
            other => other,
        }),
        c => Some(c),
    });
    unescaped.collect()
}
