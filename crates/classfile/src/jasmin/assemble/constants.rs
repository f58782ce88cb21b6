//! Parses constants into the pool: numbers, strings, classes, method handles and dynamic constants.

use std::str::FromStr;

use super::error::Result;
use super::tokens::{Token, TokenKind, Tokens};
use crate::descriptor::{FieldType, Kind};
use crate::jasmin::vocabulary::MAX_NESTING;
use crate::read::{Constant, DynamicRef, HandleKind, MethodHandle, Version};
use crate::write::PoolBuilder;

/// What parsing any part of a class needs.
pub(super) struct Parser<'p, 's> {
    pub tokens: &'p mut Tokens<'s>,
    pub pool: &'p mut PoolBuilder,
    /// The oldest version that has everything the class has used so far.
    pub version: &'p mut Version,
}

impl Token<'_> {
    /// The text of a floating-point number as Rust parses it, and the kind that its spelling asks for.
    fn as_real(&self) -> Option<(&str, Option<Kind>)> {
        Some(match self.text {
            "+FloatInfinity" => ("inf", Some(Kind::Float)),
            "-FloatInfinity" => ("-inf", Some(Kind::Float)),
            "+FloatNaN" => ("nan", Some(Kind::Float)),
            "+DoubleInfinity" => ("inf", Some(Kind::Double)),
            "-DoubleInfinity" => ("-inf", Some(Kind::Double)),
            "+DoubleNaN" => ("nan", Some(Kind::Double)),
            text if !text.trim_start_matches(['+', '-', '.']).starts_with(|c: char| c.is_ascii_digit()) => return None,
            text => match (text.strip_suffix(['F', 'f']), text.strip_suffix(['D', 'd'])) {
                (Some(digits), _) => (digits, Some(Kind::Float)),
                (_, Some(digits)) => (digits, Some(Kind::Double)),
                _ => (text, None),
            },
        })
    }

    fn real<T: FromStr + Into<f64> + Copy>(&self, what: &str) -> Result<T> {
        let (digits, _) = self.as_real().ok_or_else(|| self.expected(what))?;
        let value: T = digits.parse().map_err(|_| self.expected(what))?;
        if value.into().is_infinite() && !digits.ends_with("inf") {
            return Err(self.problem(format!("{digits} is out of range for {what}")));
        }
        Ok(value)
    }

    /// The kind of a number. Without a suffix it is the integer or the real kind that has `words` words.
    fn number_kind(&self, words: Option<u16>) -> Option<Kind> {
        if self.as_integer().is_some() {
            return Some(if words == Some(2) || self.text.ends_with(['L', 'l']) { Kind::Long } else { Kind::Int });
        }
        let unsuffixed = if words == Some(1) { Kind::Float } else { Kind::Double };
        Some(self.as_real()?.1.unwrap_or(unsuffixed))
    }
}

impl Parser<'_, '_> {
    pub fn needs_version(&mut self, major: u16) {
        *self.version = Version::new(major, 0).max(*self.version);
    }

    /// A number of the given kind, or for `Reference` a string.
    pub fn literal(&mut self, token: Token<'_>, kind: Kind) -> Result<u16> {
        Ok(self.pool.constant(match kind {
            Kind::Int => Constant::Int(token.integer("an int")?),
            Kind::Long => Constant::Long(token.integer("a long")?),
            Kind::Float => Constant::Float(token.real("a float")?),
            Kind::Double => Constant::Double(token.real("a double")?),
            Kind::Reference if token.kind == TokenKind::Quoted => return Ok(self.pool.string(token.utf16()?)),
            Kind::Reference => return Err(token.expected("a string in double quotes")),
        }))
    }

    /// The operand of `ldc`, which takes one word, or of `ldc2_w`, which takes two.
    pub fn loadable(&mut self, words: u16) -> Result<u16> {
        let token = self.tokens.peek;
        match self.constant(Some(words), 0)? {
            (index, kind) if kind.words() == words => Ok(index),
            _ if words == 1 => Err(token.problem("a long or double is loaded with `ldc2_w`")),
            _ => Err(token.problem("`ldc2_w` loads only a long or double; use `ldc`")),
        }
    }

    fn constant(&mut self, words: Option<u16>, depth: usize) -> Result<(u16, Kind)> {
        let token = self.tokens.operand("a constant")?;
        if let Some(kind) = token.number_kind(words).or((token.kind == TokenKind::Quoted).then_some(Kind::Reference)) {
            return Ok((self.literal(token, kind)?, kind));
        }
        let (index, since) = match token.text {
            "methodtype" => (self.pool.constant(Constant::MethodType(&self.tokens.text("a descriptor")?)), 51),
            "methodhandle" => {
                let kind =
                    self.handle_kind()?.ok_or_else(|| self.tokens.peek.expected("a kind, like `invokestatic`"))?;
                let member = if kind.is_field() { self.tokens.field_ref()? } else { self.tokens.method_ref()? };
                (self.pool.method_handle(handle(kind, member.as_ref())), 51)
            }
            "dynamic" if depth == MAX_NESTING => return Err(token.problem("dynamic constants nest too deeply")),
            "dynamic" => return self.dynamic_constant(depth),
            "class" => (self.pool.class(&self.tokens.class_name()?), 49),
            text if text.starts_with(['\'', '‘', '“']) => return Err(token.expected("a string in double quotes")),
            _ => (self.pool.class(&token.class_name()?), 49),
        };
        self.needs_version(since);
        Ok((index, Kind::Reference))
    }

    fn dynamic_constant(&mut self, depth: usize) -> Result<(u16, Kind)> {
        self.needs_version(55);
        let (name, descriptor) = (self.tokens.text("a name")?, self.tokens.field_type()?);
        let bootstrap = self.bootstrap(depth + 1)?;
        let index =
            self.pool.constant(Constant::Dynamic(DynamicRef { bootstrap, name: &name, descriptor: &descriptor }));
        Ok((index, FieldType::parse(&descriptor).map_or(Kind::Reference, FieldType::kind)))
    }

    fn handle_kind(&mut self) -> Result<Option<HandleKind>> {
        let row = HandleKind::ALL.iter().find(|(_, name)| *name == self.tokens.peek.text);
        row.map(|&(kind, _)| self.tokens.next().map(|_| kind)).transpose()
    }

    /// `[kind] Class/method(descriptor) [{ constant... }]`
    fn bootstrap(&mut self, depth: usize) -> Result<u16> {
        let kind = self.handle_kind()?.unwrap_or(HandleKind::InvokeStatic);
        let member = if kind.is_field() { self.tokens.field_ref()? } else { self.tokens.method_ref()? };
        let mut arguments = Vec::new();
        if self.tokens.eat("{")? {
            while self.tokens.skip_lines().and_then(|()| self.tokens.eat("}")).map(|closed| !closed)? {
                arguments.push(self.constant(None, depth)?.0);
            }
        }
        Ok(self.pool.bootstrap_method(handle(kind, member.as_ref()), &arguments))
    }

    /// The operands of `invokedynamic`.
    pub fn call_site(&mut self) -> Result<u16> {
        self.needs_version(51);
        let first = self.tokens.operand("a name and descriptor, like `run()Ljava/lang/Runnable;`")?;
        let (name, descriptor, bootstrap) = if self.tokens.peek.text.starts_with('(') {
            (first.value()?, self.tokens.next()?.name_and_method_type()?.1, self.soot_bootstrap()?)
        } else {
            let (name, descriptor) = first.name_and_method_type()?;
            (name, descriptor, self.bootstrap(0)?)
        };
        Ok(self.pool.call_site(DynamicRef { bootstrap, name: &name, descriptor: &descriptor }))
    }

    /// Soot's spelling, in one word: `Class/method(descriptor)((type)value,...)`.
    fn soot_bootstrap(&mut self) -> Result<u16> {
        let token = self.tokens.operand("a bootstrap method")?;
        let malformed = || token.expected("`Class/method(descriptor)((type)value,...)`");
        let (start, _) = token.text.match_indices('(').nth(1).ok_or_else(malformed)?;
        let method = token.part(&token.text[..start]).method_ref(false)?;
        let mut arguments = Vec::new();
        for argument in token.text[start + 1..].strip_suffix(')').ok_or_else(malformed)?.split_terminator(',') {
            let (descriptor, value) =
                argument.strip_prefix('(').and_then(|rest| rest.split_once(')')).ok_or_else(malformed)?;
            let escapes = [("\\comma", ","), ("\\blank", " "), ("\\tab", "\t"), ("\\newline", "\n")];
            let value = escapes.iter().fold(value.to_owned(), |value, (from, to)| value.replace(from, to));
            let unquoted = value.trim_start_matches("class ").trim_matches('"');
            arguments.push(match FieldType::parse(descriptor).map_err(|_| malformed())?.kind() {
                Kind::Reference if descriptor == "Ljava/lang/Class;" => self.pool.class(unquoted),
                Kind::Reference => self.pool.string(unquoted.encode_utf16()),
                kind => self.literal(token.part(&value), kind)?,
            });
        }
        Ok(self.pool.bootstrap_method(handle(HandleKind::InvokeStatic, method.as_ref()), &arguments))
    }
}

fn handle(kind: HandleKind, mut member: crate::MemberRef<'_>) -> MethodHandle<'_> {
    member.is_interface |= kind == HandleKind::InvokeInterface;
    MethodHandle { kind, member }
}
