//! Prints attributes as directives.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::instruction::constant;
use super::spelling::{self, Listing, class_name, name, quoted};
use crate::error::FormatError;
use crate::jasmin::vocabulary::{ELEMENT_KINDS, MAX_NESTING, VISIBILITIES, flag_words};
use crate::mutf8;
use crate::read::{Attribute, Attributes, Cursor};

type Result<T> = std::result::Result<T, FormatError>;

/// The attributes that are printed with the declaration or code that they describe.
const PRINTED_ELSEWHERE: [&str; 9] = [
    "Code",
    "ConstantValue",
    "SourceFile",
    "BootstrapMethods",
    "Record",
    "LineNumberTable",
    "LocalVariableTable",
    "LocalVariableTypeTable",
    "StackMapTable",
];

impl Listing<'_> {
    pub fn attributes(&mut self, indent: usize, attributes: Attributes<'_>) -> Result<()> {
        attributes.iter().try_for_each(|attribute| self.attribute(indent, attributes, attribute))
    }

    fn attribute(&mut self, indent: usize, all: Attributes<'_>, attribute: Attribute<'_>) -> Result<()> {
        let mut data = Cursor::new(attribute.data);
        match attribute.name {
            "Deprecated" => self.line(indent, ".deprecated"),
            "Synthetic" => self.line(indent, ".synthetic"),
            "Signature" => self.line(indent, format_args!(".signature {}", self.text_at(&mut data)?)),
            "Exceptions" => self.classes(indent, ".throws", all.exceptions()?),
            "NestHost" => self.classes(indent, ".nesthost", all.nest_host()?),
            "NestMembers" => self.classes(indent, ".nestmember", all.nest_members()?),
            "PermittedSubclasses" => self.classes(indent, ".permits", all.permitted_subclasses()?.unwrap_or_default()),
            "InnerClasses" => all.inner_classes()?.into_iter().try_for_each(|entry| {
                let simple = entry.simple_name.map(|simple| format!("{} ", name(simple))).unwrap_or_default();
                let outer = entry.outer.map(|outer| format!(" outer {}", class_name(outer))).unwrap_or_default();
                let (flags, inner) = (flag_words(entry.flags), class_name(entry.inner));
                self.line(indent, format_args!(".inner class {flags}{simple}inner {inner}{outer}"))
            }),
            "EnclosingMethod" => all.enclosing_method()?.into_iter().try_for_each(|enclosing| match enclosing.method {
                Some((name, descriptor)) => {
                    let method = spelling::method(Some(enclosing.class), name, descriptor);
                    self.line(indent, format_args!(".enclosing method {method}"))
                }
                None => self.classes(indent, ".enclosing class", [enclosing.class]),
            }),
            "MethodParameters" => (0..data.u8()?).try_for_each(|_| {
                let (index, flags) = (data.u16()?, data.u16()?);
                let text =
                    if index == 0 { String::new() } else { format!(" {}", name(self.class.pool().utf8(index)?)) };
                self.line(indent, format_args!(".parameter {flags:#x}{text}"))
            }),
            "SourceDebugExtension" => {
                let encoded = BASE64_STANDARD.encode(attribute.data);
                self.line(indent, format_args!(".class_attribute SourceDebugExtension \"{encoded}\""))
            }
            "AnnotationDefault" => {
                self.line(indent, ".annotation_default")?;
                self.element(indent + 1, "\"\"", &mut data)?;
                self.line(indent, ".end .annotation_default")
            }
            other if let Some(row) = VISIBILITIES.iter().find(|row| row.1 == other) => {
                self.annotations(indent, row.0, &mut data)
            }
            other if let Some(row) = VISIBILITIES.iter().find(|row| row.2 == other) => {
                self.line(indent, format_args!(".param {}", row.0))?;
                (0..data.u8()?).try_for_each(|_| self.annotations(indent + 1, row.0, &mut data))?;
                self.line(indent, ".end .param")
            }
            other if PRINTED_ELSEWHERE.contains(&other) => Ok(()),
            // It may hold pool indices, which would mean nothing in the reassembled class.
            other => self.line(indent, format_args!("; the attribute {} is left out", name(other))),
        }
    }

    pub fn classes<'n>(
        &mut self,
        indent: usize,
        directive: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Result<()> {
        names.into_iter().try_for_each(|name| self.line(indent, format_args!("{directive} {}", class_name(name))))
    }

    /// Reads the index of a `Utf8` constant, and quotes its text.
    fn text_at(&self, data: &mut Cursor<'_>) -> Result<String> {
        Ok(quoted(mutf8::decode(self.class.pool().raw_utf8(data.u16()?)?)))
    }

    fn annotations(&mut self, indent: usize, directive: &str, data: &mut Cursor<'_>) -> Result<()> {
        self.line(indent, directive)?;
        (0..data.u16()?).try_for_each(|_| self.annotation(indent + 1, data))?;
        self.line(indent, ".end .annotation_attr")
    }

    fn annotation(&mut self, indent: usize, data: &mut Cursor<'_>) -> Result<()> {
        self.line(indent, format_args!(".annotation {}", self.text_at(data)?))?;
        (0..data.u16()?).try_for_each(|_| self.element(indent + 1, &self.text_at(data)?, data))?;
        self.line(indent, ".end .annotation")
    }

    fn element(&mut self, indent: usize, name: &str, data: &mut Cursor<'_>) -> Result<()> {
        let tag = data.u8()?;
        let Some((kind, _)) = ELEMENT_KINDS.iter().find(|row| row.1 == tag && indent < MAX_NESTING) else {
            return Err(FormatError::invalid("an annotation is malformed or nests too deeply"));
        };
        let value = match tag {
            b'@' | b'[' => String::new(),
            b's' | b'c' => self.text_at(data)?,
            b'e' => format!("{} {}", self.text_at(data)?, self.text_at(data)?),
            _ => constant(self.class, self.class.pool().constant(data.u16()?)?, 0)?,
        };
        self.line(indent, format!(".elem {kind} {name} {value}").trim_end())?;
        match tag {
            b'@' => self.annotation(indent + 1, data).and_then(|()| self.line(indent, ".end .annot_elem")),
            b'[' => {
                (0..data.u16()?).try_for_each(|_| self.element(indent + 1, "\"\"", data))?;
                self.line(indent, ".end .arr_elem")
            }
            _ => Ok(()),
        }
    }
}
