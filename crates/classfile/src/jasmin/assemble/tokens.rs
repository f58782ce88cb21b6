//! Splits the source into words, strings and line ends, with one token of look-ahead.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::error::{Problem, Result};
use crate::jasmin::vocabulary::ESCAPES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A directive, mnemonic, name or number, or a lone `:` or `=`.
    Word,
    /// Its text includes the quotes.
    Quoted,
    LineEnd,
    FileEnd,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub line: u32,
    /// Where it was written. A `$name` has the text of its value, so that may be of another length.
    span: (u32, u32),
}

impl<'s> Token<'s> {
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.span.0 as usize..self.span.1 as usize, message)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Problem {
        self.problem(match self.kind {
            TokenKind::LineEnd => format!("expected {what}, but the line ends"),
            TokenKind::FileEnd => format!("expected {what}, but the file ends"),
            _ => format!("expected {what}, found `{}`", self.excerpt()),
        })
    }

    /// A word for a part of this token. Errors point at the whole.
    pub fn part<'t>(&self, text: &'t str) -> Token<'t> {
        Token { kind: TokenKind::Word, text, line: self.line, span: self.span }
    }

    /// The text, cut to a length that suits a message.
    pub fn excerpt(&self) -> &'s str {
        &self.text[..self.text.floor_char_boundary(200)]
    }

    /// The text of a word, or of a string without its quotes and escapes.
    pub fn value(&self) -> Result<Cow<'s, str>> {
        Ok(match self.kind {
            TokenKind::Quoted if self.text.contains('\\') => String::from_utf16_lossy(&self.utf16()?).into(),
            TokenKind::Quoted => self.text[1..self.text.len() - 1].into(),
            _ => self.text.into(),
        })
    }

    /// The UTF-16 units of a string.
    pub fn utf16(&self) -> Result<Vec<u16>> {
        let mut units = Vec::with_capacity(self.text.len());
        let mut rest = &self.text[1..self.text.len() - 1];
        while let Some((plain, escape)) = rest.split_once('\\') {
            units.extend(plain.encode_utf16());
            let Some((unit, length)) = unescape(escape) else {
                let letter = escape.chars().next().unwrap_or_default();
                return Err(self.problem(format!("bad escape `\\{letter}`; write `\\\\` for a backslash")));
            };
            units.push(unit);
            rest = &escape[length..];
        }
        units.extend(rest.encode_utf16());
        Ok(units)
    }
}

/// The unit that the text after a backslash stands for, and how much of the text it takes.
fn unescape(text: &str) -> Option<(u16, usize)> {
    match text.chars().next()? {
        'u' => {
            let digits = text.get(1..5).filter(|digits| !digits.starts_with('+'))?;
            Some((u16::from_str_radix(digits, 16).ok()?, 5))
        }
        first @ '0'..='7' => {
            let most = if first <= '3' { 3 } else { 2 };
            let length = text.bytes().take(most).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
            Some((u16::from_str_radix(&text[..length], 8).ok()?, length))
        }
        '\'' => Some((b'\''.into(), 1)),
        letter => ESCAPES.iter().find(|escape| escape.0 == letter).map(|escape| (escape.1 as u16, 1)),
    }
}

pub(super) struct Tokens<'s> {
    source: &'s str,
    position: usize,
    line: u32,
    /// The token that [`next`](Self::next) will return.
    pub peek: Token<'s>,
    /// What `.set` has defined.
    pub definitions: FxHashMap<&'s str, Token<'s>>,
}

impl<'s> Tokens<'s> {
    pub fn new(source: &'s str) -> Result<Self> {
        let peek = Token { kind: TokenKind::LineEnd, text: "", line: 1, span: (0, 0) };
        let mut tokens = Self { source, position: 0, line: 1, peek, definitions: FxHashMap::default() };
        tokens.skip_lines().map(|()| tokens)
    }

    pub fn next(&mut self) -> Result<Token<'s>> {
        let following = self.scan()?;
        Ok(std::mem::replace(&mut self.peek, following))
    }

    pub fn at_end(&self) -> bool {
        self.peek.kind == TokenKind::FileEnd
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek.kind, TokenKind::LineEnd | TokenKind::FileEnd)
    }

    /// Takes the next token if it is `word`.
    pub fn eat(&mut self, word: &str) -> Result<bool> {
        if self.peek.text == word { self.next().map(|_| true) } else { Ok(false) }
    }

    pub fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word)? { Ok(()) } else { Err(self.peek.expected(&format!("`{word}`"))) }
    }

    /// A word or a string.
    pub fn operand(&mut self, what: &str) -> Result<Token<'s>> {
        if self.at_line_end() { Err(self.peek.expected(what)) } else { self.next() }
    }

    pub fn skip_lines(&mut self) -> Result<()> {
        while self.peek.kind == TokenKind::LineEnd {
            self.next()?;
        }
        Ok(())
    }

    /// Moves to the next statement. Nothing may be left of this one.
    pub fn end_line(&mut self) -> Result<()> {
        if self.at_line_end() { self.skip_lines() } else { Err(self.peek.expected("the end of the line")) }
    }

    /// The next token, on whatever line it is.
    pub fn next_anywhere(&mut self) -> Result<Token<'s>> {
        self.skip_lines()?;
        self.next()
    }

    /// Takes `.end` and `block` if they come next.
    pub fn eat_end(&mut self, block: &str) -> Result<bool> {
        self.skip_lines()?;
        if self.eat(".end")? { self.expect(block).map(|()| true) } else { Ok(false) }
    }

    fn scan(&mut self) -> Result<Token<'s>> {
        let mut rest = self.source[self.position..].trim_start_matches(|c: char| c.is_whitespace() && !is_newline(c));
        let mut start = self.source.len() - rest.len();
        // A semicolon starts a comment only between tokens, because descriptors contain them.
        if rest.starts_with(';') {
            rest = rest.trim_start_matches(|c| !is_newline(c));
            start = self.source.len() - rest.len();
        }
        let (kind, length) = match rest.as_bytes() {
            [] => (TokenKind::FileEnd, 0),
            [b'\r', b'\n', ..] => (TokenKind::LineEnd, 2),
            [b'\r' | b'\n', ..] => (TokenKind::LineEnd, 1),
            [b':' | b'=', ..] => (TokenKind::Word, 1),
            [b'"', ..] => match string_length(rest.as_bytes()) {
                Some(length) => (TokenKind::Quoted, length),
                None => return Err(Problem::new(start..start + 1, "this string has no closing quote on its line")),
            },
            _ => {
                (TokenKind::Word, rest.find(|c: char| c.is_whitespace() || c == ':' || c == '=').unwrap_or(rest.len()))
            }
        };
        self.position = start + length;
        let span = (start as u32, self.position as u32);
        let token = Token { kind, text: &rest[..length], line: self.line, span };
        self.line += u32::from(kind == TokenKind::LineEnd);
        Ok(match token.text.strip_prefix('$').and_then(|name| self.definitions.get(name)) {
            Some(value) => Token { kind: value.kind, text: value.text, ..token },
            None => token,
        })
    }
}

fn is_newline(c: char) -> bool {
    c == '\n' || c == '\r'
}

fn string_length(text: &[u8]) -> Option<usize> {
    let mut escaped = true;
    for (index, &byte) in text.iter().enumerate().take_while(|&(_, &byte)| !is_newline(byte.into())) {
        if byte == b'"' && !escaped {
            return Some(index + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    None
}
