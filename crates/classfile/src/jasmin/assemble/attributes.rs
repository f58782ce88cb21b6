//! Parses the directives that become attributes.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::constants::Parser;
use super::error::Result;
use super::operands::Text;
use super::tokens::Token;
use crate::error::FormatError;
use crate::flags::ClassFlags;
use crate::write::{Put, Table};

/// The attributes that are tables, to which each directive adds a row.
#[derive(Default)]
pub(super) struct Tables(Vec<(&'static str, Table)>);

impl Tables {
    pub fn get(&mut self, name: &'static str) -> &mut Table {
        let index = self.0.iter().position(|table| table.0 == name).unwrap_or_else(|| {
            self.0.push((name, Table::default()));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub fn emit(&self, mut add: impl FnMut(&str, &[u8])) -> std::result::Result<(), FormatError> {
        self.0.iter().try_for_each(|(name, table)| table.to_bytes().map(|data| add(name, &data)))
    }
}

impl<'s> Parser<'_, 's> {
    /// If `directive` gives an attribute that any declaration can have, parses its name and data.
    pub fn common_attribute(&mut self, directive: Token<'_>) -> Result<Option<(&'static str, Vec<u8>)>> {
        Ok(Some(match directive.text {
            ".deprecated" => ("Deprecated", Vec::new()),
            ".synthetic" => ("Synthetic", Vec::new()),
            ".signature" | ".signature_attr" => {
                self.needs_version(49);
                ("Signature", self.utf8("a signature")?.to_be_bytes().into())
            }
            _ => return self.annotation_attribute(directive),
        }))
    }

    /// `name "base64"`
    pub fn raw_attribute(&mut self) -> Result<(Text<'s>, Vec<u8>)> {
        let name = self.tokens.text("the attribute's name")?;
        let token = self.tokens.operand("the attribute's bytes in Base64")?;
        let data =
            BASE64_STANDARD.decode(&*token.value()?).map_err(|error| token.problem(format!("bad Base64: {error}")))?;
        Ok((name, data))
    }

    pub fn class(&mut self) -> Result<u16> {
        Ok(self.pool.class(&self.tokens.class_name()?))
    }

    /// If `directive` gives an attribute that only a class can have, parses it into `tables` or `single`.
    pub fn class_attribute(
        &mut self,
        directive: Token<'_>,
        tables: &mut Tables,
        single: &mut Option<(Text<'s>, Vec<u8>)>,
    ) -> Result<bool> {
        let mut since = 45;
        match directive.text {
            ".class_attribute" => *single = Some(self.raw_attribute()?),
            ".inner" => tables.get("InnerClasses").row().put_u16s(&self.inner_class()?),
            ".inner_class_attr" => {
                while !self.tokens.eat_end(".inner_class_attr")? {
                    tables.get("InnerClasses").row().put_u16s(&self.soot_inner_class()?);
                }
            }
            ".enclosing" | ".enclosing_method_attr" => {
                let indices = if directive.text == ".enclosing" { self.enclosing()? } else { self.soot_enclosing()? };
                (*single, since) = (Some(("EnclosingMethod".into(), indices.map(u16::to_be_bytes).concat())), 49);
            }
            ".nesthost" => (*single, since) = (Some(("NestHost".into(), self.class()?.to_be_bytes().into())), 55),
            ".nestmember" => {
                tables.get("NestMembers").row().put_u16(self.class()?);
                since = 55;
            }
            ".permits" => {
                tables.get("PermittedSubclasses").row().put_u16(self.class()?);
                since = 61;
            }
            _ => return Ok(false),
        }
        self.needs_version(since);
        Ok(true)
    }

    /// `class|interface flags [name] inner Class [outer Class]`
    fn inner_class(&mut self) -> Result<[u16; 4]> {
        self.tokens.eat("class")?;
        let flags: ClassFlags = self.tokens.flags()?;
        let name = if self.tokens.peek.text == "inner" { 0 } else { self.utf8("the inner class's simple name")? };
        self.tokens.expect("inner")?;
        let inner = self.class()?;
        let outer = if self.tokens.eat("outer")? { self.class()? } else { 0 };
        Ok([inner, outer, name, flags.bits()])
    }

    /// `method Class/name(descriptor)` or `class Class`
    fn enclosing(&mut self) -> Result<[u16; 2]> {
        if self.tokens.eat("class")? {
            return Ok([self.class()?, 0]);
        }
        self.tokens.expect("method")?;
        let method = self.tokens.method_ref()?;
        Ok([self.pool.class(&method.class), self.pool.name_and_type(&method.name, &method.descriptor)])
    }

    /// Soot writes a missing name as `"null"`.
    fn soot_name(&mut self) -> Result<Option<Text<'s>>> {
        Ok(Some(self.tokens.text("a name in quotes")?).filter(|name| name != "null" && !name.is_empty()))
    }

    fn soot_inner_class(&mut self) -> Result<[u16; 4]> {
        self.tokens.expect(".inner_class_spec_attr")?;
        let inner = self.class()?;
        let outer = self.soot_name()?.map_or(0, |outer| self.pool.class(&outer));
        let name = self.soot_name()?.map_or(0, |name| self.pool.utf8(&name));
        let flags: ClassFlags = self.tokens.flags()?;
        self.tokens.expect(".end")?;
        self.tokens.expect(".inner_class_spec_attr")?;
        Ok([inner, outer, name, flags.bits()])
    }

    fn soot_enclosing(&mut self) -> Result<[u16; 2]> {
        let class = self.class()?;
        let method = self.soot_name()?.zip(self.soot_name()?);
        Ok([class, method.map_or(0, |(name, descriptor)| self.pool.name_and_type(&name, &descriptor))])
    }
}
