//! Parses annotations, in the syntax of Soot's Jasmin.

use super::constants::Parser;
use super::error::Result;
use super::tokens::{Token, TokenKind};
use crate::descriptor::Primitive;
use crate::jasmin::vocabulary::{ELEMENT_KINDS, MAX_NESTING, VISIBILITIES};
use crate::write::{Put, Table};

impl Parser<'_, '_> {
    /// If `directive` starts annotations, parses them into an attribute's name and data.
    pub fn annotation_attribute(&mut self, directive: Token<'_>) -> Result<Option<(&'static str, Vec<u8>)>> {
        let mut data = Vec::new();
        let name = match directive.text {
            ".annotation_default" => {
                self.element(&mut data, false, 0)?;
                self.close(".annotation_default")?;
                "AnnotationDefault"
            }
            ".param" => self.parameter_annotations(&mut data)?,
            text => match VISIBILITIES.iter().find(|row| row.0 == text) {
                Some(&(_, name, _)) => self.annotations(&mut data).map(|()| name)?,
                None => return Ok(None),
            },
        };
        self.needs_version(49);
        Ok(Some((name, data)))
    }

    fn visibility(&mut self) -> Result<&'static str> {
        let token = self.tokens.next_anywhere()?;
        let text = token.text.replace("_param_", "_");
        let row = VISIBILITIES.iter().find(|row| row.0 == text);
        row.map(|row| row.2).ok_or_else(|| token.expected("`.runtime_visible_annotation` or its invisible twin"))
    }

    fn parameter_annotations(&mut self, out: &mut Vec<u8>) -> Result<&'static str> {
        let name = self.visibility()?;
        out.push(0);
        while !self.tokens.eat_end(".param")? {
            out[0] = out[0].checked_add(1).ok_or_else(|| self.tokens.peek.problem("more than 255 parameters"))?;
            self.visibility()?;
            self.annotations(out)?;
        }
        Ok(name)
    }

    fn close(&mut self, block: &str) -> Result<()> {
        if self.tokens.eat_end(block)? { Ok(()) } else { Err(self.tokens.peek.expected(&format!("`.end {block}`"))) }
    }

    /// Parses items up to `.end block`, and writes them after their count.
    fn list(
        &mut self,
        out: &mut Vec<u8>,
        block: &str,
        mut item: impl FnMut(&mut Self, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let mut items = Table::default();
        while !self.tokens.eat_end(block)? {
            item(self, items.row())?;
        }
        items.write(out).map_err(|error| self.tokens.peek.problem(error.to_string()))
    }

    fn annotations(&mut self, out: &mut Vec<u8>) -> Result<()> {
        self.list(out, ".annotation_attr", |parser, out| parser.annotation(out, 0))
    }

    fn annotation(&mut self, out: &mut Vec<u8>, depth: usize) -> Result<()> {
        self.tokens.skip_lines()?;
        self.tokens.expect(".annotation")?;
        out.put_u16(self.utf8("the annotation's descriptor")?);
        self.list(out, ".annotation", |parser, out| parser.element(out, true, depth))
    }

    /// Any text, as a `Utf8` constant.
    pub fn utf8(&mut self, what: &str) -> Result<u16> {
        let token = self.tokens.operand(what)?;
        Ok(if token.kind == TokenKind::Quoted { self.pool.utf16(token.utf16()?) } else { self.pool.utf8(token.text) })
    }

    /// `.elem kind "name" value`. The name is always written, but only a `named` element keeps it.
    fn element(&mut self, out: &mut Vec<u8>, named: bool, depth: usize) -> Result<()> {
        self.tokens.skip_lines()?;
        self.tokens.expect(".elem")?;
        let kind = self.tokens.next()?;
        let Some(&(_, tag)) = ELEMENT_KINDS.iter().find(|row| row.0 == kind.text) else {
            return Err(kind.expected("a kind of element, like `.int_kind`"));
        };
        if depth == MAX_NESTING {
            return Err(kind.problem("annotations nest too deeply"));
        }
        let name = self.tokens.text("the element's name")?;
        if named {
            out.put_u16(self.pool.utf8(&name));
        }
        out.push(tag);
        match (tag, Primitive::from_letter(tag)) {
            (_, Some(primitive)) => {
                let value = self.tokens.next()?;
                out.put_u16(self.literal(value, primitive.kind())?);
            }
            (b'e', _) => out.put_u16s(&[self.utf8("the enum's descriptor")?, self.utf8("the constant's name")?]),
            (b'[', _) => self.list(out, ".arr_elem", |parser, out| parser.element(out, false, depth + 1))?,
            (b'@', _) => {
                self.annotation(out, depth + 1)?;
                self.close(".annot_elem")?;
            }
            _ => out.put_u16(self.utf8("a string")?),
        }
        Ok(())
    }
}
