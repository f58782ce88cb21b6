//! How names, strings and numbers are written so that the assembler reads them back unchanged.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use crate::descriptor::{FieldType, MethodType};
use crate::error::FormatError;
use crate::flags::{ClassFlags, FieldFlags, MethodFlags};
use crate::jasmin::vocabulary::{ESCAPES, flag};
use crate::read::{ClassFile, MemberRef, VerificationType};

/// Words that mean something else in some place where a name can stand, besides flags and frame types.
const KEYWORDS: [&str; 8] =
    ["all", "class", "inner", "stack", "uninitialized", "dynamic", "methodtype", "methodhandle"];

/// The text printed so far.
pub(super) struct Listing<'a> {
    pub class: &'a ClassFile,
    pub text: String,
}

impl<'a> Listing<'a> {
    pub fn new(class: &'a ClassFile) -> Self {
        Self { class, text: String::new() }
    }

    /// Adds a line, `indent` levels in. A small class can name one long text many times, so the total is limited.
    pub fn line(&mut self, indent: usize, text: impl Display) -> Result<(), FormatError> {
        writeln!(self.text, "{:1$}{text}", "", 4 * indent).expect("writing to a string cannot fail");
        check_size(self.text.len())
    }
}

pub(super) fn check_size(bytes: usize) -> Result<(), FormatError> {
    const MAX: usize = 64 << 20;
    if bytes > MAX {
        Err(FormatError::invalid(format!("the listing is larger than {} MiB", MAX >> 20)))
    } else {
        Ok(())
    }
}

pub(super) fn quoted(units: impl IntoIterator<Item = u16>) -> String {
    let mut text = String::from('"');
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(c) if let Some((letter, _)) = ESCAPES.iter().find(|escape| escape.1 == c) => {
                text.extend(['\\', *letter])
            }
            Ok(c) if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() => text.push(c),
            Ok(c) => text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
            Err(lone) => text += &format!("\\u{:04x}", lone.unpaired_surrogate()),
        }
    }
    text + "\""
}

fn bare_if(is_plain: bool, text: &str) -> Cow<'_, str> {
    let is_word = text.starts_with(|c: char| c.is_alphanumeric() || "$_<[(".contains(c))
        && text.chars().all(|c| c.is_alphanumeric() || c.is_ascii_graphic() && !":=\"\\".contains(c));
    if is_plain && is_word { text.into() } else { quoted(text.encode_utf16()).into() }
}

/// Any name, in quotes if it needs them.
pub(super) fn name(text: &str) -> Cow<'_, str> {
    let is_keyword = KEYWORDS.contains(&text)
        || VerificationType::SIMPLE.iter().any(|row| row.1 == text)
        || flag::<ClassFlags>(text).is_some()
        || flag::<FieldFlags>(text).is_some()
        || flag::<MethodFlags>(text).is_some();
    bare_if(!is_keyword, text)
}

fn is_plain_class(text: &str) -> bool {
    !text.contains('.') && if text.starts_with('[') { FieldType::parse(text).is_ok() } else { !text.ends_with(';') }
}

pub(super) fn class_name(text: &str) -> Cow<'_, str> {
    if is_plain_class(text) { name(text) } else { bare_if(false, text) }
}

pub(super) fn field_type(descriptor: &str) -> Cow<'_, str> {
    bare_if(FieldType::parse(descriptor).is_ok() && !descriptor.contains('.'), descriptor)
}

/// `name(descriptor)`, with the class in front if there is one.
pub(super) fn method(class: Option<&str>, name: &str, descriptor: &str) -> String {
    let is_plain =
        class.is_none_or(is_plain_class) && MethodType::parse(descriptor).is_ok() && !descriptor.contains('.');
    let class = class.map(|class| format!("{class}/")).unwrap_or_default();
    bare_if(is_plain, &format!("{class}{name}{descriptor}")).into_owned()
}

/// A method reference. `interface` is left out where the instruction or handle kind implies it.
pub(super) fn method_ref(member: MemberRef<'_>, implies_interface: bool) -> String {
    let prefix = if member.is_interface && !implies_interface { "interface " } else { "" };
    format!("{prefix}{}", method(Some(member.class), member.name, member.descriptor))
}

pub(super) fn field_ref(member: MemberRef<'_>) -> String {
    let path = format!("{}/{}", member.class, member.name);
    format!("{} {}", bare_if(is_plain_class(member.class), &path), field_type(member.descriptor))
}

/// A float or double. `kind` is `Float` or `Double`, and `suffix` goes after a finite value.
pub(super) fn real(value: impl Into<f64> + std::fmt::Debug + Copy, kind: &str, suffix: &str) -> String {
    match value.into() {
        f64::INFINITY => format!("+{kind}Infinity"),
        f64::NEG_INFINITY => format!("-{kind}Infinity"),
        wide if wide.is_nan() => format!("+{kind}NaN"),
        _ => format!("{value:?}{suffix}"),
    }
}
