//! Parses names, descriptors, member references, flags and integers.
//!
//! A bare descriptor is checked. A quoted one is taken as it is, which is how a test writes a malformed class.

use std::borrow::Cow;

use super::error::Result;
use super::tokens::{Token, TokenKind, Tokens};
use crate::descriptor::{FieldType, MethodType};
use crate::jasmin::vocabulary;
use crate::read::MemberRef;

pub(super) type Text<'s> = Cow<'s, str>;

pub(super) struct Member<'s> {
    pub class: Text<'s>,
    pub name: Text<'s>,
    pub descriptor: Text<'s>,
    pub is_interface: bool,
}

impl Member<'_> {
    pub fn as_ref(&self) -> MemberRef<'_> {
        MemberRef { is_interface: self.is_interface, ..MemberRef::new(&self.class, &self.name, &self.descriptor) }
    }
}

fn split_at(text: Text<'_>, end: usize, start: usize) -> (Text<'_>, Text<'_>) {
    match text {
        Cow::Borrowed(text) => (text[..end].into(), text[start..].into()),
        Cow::Owned(text) => (text[..end].to_owned().into(), text[start..].to_owned().into()),
    }
}

impl<'s> Token<'s> {
    /// A class name, in which bare dots stand for slashes.
    pub fn class_name(&self) -> Result<Text<'s>> {
        self.check_class_name(self.value()?)
    }

    fn check_class_name(&self, name: Text<'s>) -> Result<Text<'s>> {
        if self.kind == TokenKind::Quoted {
            return Ok(name);
        }
        if name.starts_with('[') {
            self.check_descriptor(&name, FieldType::parse(&name).is_ok())?;
        } else if name.ends_with(';') {
            return Err(self.problem("a class name is written `java/lang/String`, without the `L` and `;`"));
        }
        Ok(if name.contains('.') { name.replace('.', "/").into() } else { name })
    }

    fn check_descriptor(&self, descriptor: &str, is_valid: bool) -> Result<()> {
        if self.kind == TokenKind::Quoted || is_valid && !descriptor.contains('.') {
            return Ok(());
        }
        let help =
            if descriptor.starts_with('(') { "(ILjava/lang/String;)V" } else { "I`, `[J` or `Ljava/lang/String;" };
        Err(self.problem(format!("malformed descriptor `{descriptor}`; a descriptor looks like `{help}`")))
    }

    /// Splits `name(I)V` where the descriptor starts.
    pub fn name_and_method_type(&self) -> Result<(Text<'s>, Text<'s>)> {
        let text = self.value()?;
        let Some(start) = text.find('(') else {
            return Err(self.expected("a method and its descriptor, like `run(I)V`"));
        };
        let (name, descriptor) = split_at(text, start, start);
        self.check_descriptor(&descriptor, MethodType::parse(&descriptor).is_ok())?;
        Ok((name, descriptor))
    }

    fn member(&self, path: Text<'s>, descriptor: Text<'s>, is_interface: bool) -> Result<Member<'s>> {
        let Some(slash) = path.rfind(['/', '.']) else {
            return Err(self.problem(format!("`{path}` needs its class in front, like `Main/{path}`")));
        };
        let (class, name) = split_at(path, slash, slash + 1);
        Ok(Member { class: self.check_class_name(class)?, name, descriptor, is_interface })
    }

    pub fn method_ref(&self, is_interface: bool) -> Result<Member<'s>> {
        let (path, descriptor) = self.name_and_method_type()?;
        self.member(path, descriptor, is_interface)
    }

    /// A decimal or hexadecimal integer, with or without an `L`.
    pub fn as_integer(&self) -> Option<i128> {
        let text = self.text.strip_suffix(['L', 'l']).unwrap_or(self.text);
        let (sign, digits) = text.split_at(usize::from(text.starts_with(['-', '+'])));
        let (digits, radix) =
            digits.strip_prefix("0x").or(digits.strip_prefix("0X")).map_or((digits, 10), |hex| (hex, 16));
        let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
        Some(if sign == "-" { -magnitude } else { magnitude })
    }

    /// An integer that fits `T`. In hexadecimal, an int or long may also be written as its bits.
    pub fn integer<T: TryFrom<i128>>(&self, what: &str) -> Result<T> {
        let value = self.as_integer().ok_or_else(|| self.expected(what))?;
        let bits = 8 * size_of::<T>();
        let as_bits = (bits >= 32 && self.text.starts_with("0x") && value >> bits == 0).then(|| value - (1 << bits));
        let fitted = T::try_from(value).ok().or_else(|| T::try_from(as_bits?).ok());
        fitted.ok_or_else(|| self.problem(format!("{value} is out of range for {what}")))
    }
}

impl<'s> Tokens<'s> {
    pub fn text(&mut self, what: &str) -> Result<Text<'s>> {
        self.operand(what)?.value()
    }

    pub fn class_name(&mut self) -> Result<Text<'s>> {
        self.operand("a class name")?.class_name()
    }

    pub fn field_type(&mut self) -> Result<Text<'s>> {
        let token = self.operand("a descriptor")?;
        let descriptor = token.value()?;
        token.check_descriptor(&descriptor, FieldType::parse(&descriptor).is_ok()).map(|()| descriptor)
    }

    /// `Class/name descriptor`
    pub fn field_ref(&mut self) -> Result<Member<'s>> {
        let path = self.operand("a field, like `Main/count I`")?;
        path.member(path.value()?, self.field_type()?, false)
    }

    /// `[interface] Class/name(descriptor)`
    pub fn method_ref(&mut self) -> Result<Member<'s>> {
        let is_interface = self.eat("interface")?;
        self.operand("a method, like `Main/run(I)V`")?.method_ref(is_interface)
    }

    pub fn integer<T: TryFrom<i128>>(&mut self, what: &str) -> Result<T> {
        self.next()?.integer(what)
    }

    pub fn flags<F: bitflags::Flags + Copy>(&mut self) -> Result<F> {
        let mut flags = F::empty();
        while let Some(flag) = vocabulary::flag(self.peek.text) {
            flags.insert(flag);
            self.next()?;
        }
        Ok(flags)
    }

    /// The rest of `.set name = value`.
    pub fn define(&mut self) -> Result<()> {
        let name = self.operand("a name")?;
        self.expect("=")?;
        let value = self.operand("a value")?;
        self.definitions.insert(name.text, value);
        Ok(())
    }
}
