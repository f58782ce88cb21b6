//! Parses one class: its header, its fields and the directives between its methods.

use super::attributes::Tables;
use super::constants::Parser;
use super::error::{Problem, Result};
use super::instructions::CodeParser;
use super::labels::Labels;
use super::method::MethodSource;
use super::operands::Text;
use super::tokens::{Token, Tokens};
use crate::bytecode::Opcode;
use crate::descriptor::{FieldType, Kind};
use crate::error::FormatError;
use crate::flags::{ClassFlags, MethodFlags};
use crate::read::{ClassFile, Version};
use crate::write::{AttributeTable, BuildError, ClassBuilder, Put};

/// What Jasmin has always written. It needs no stack-map frames, and allows `jsr`.
const DEFAULT_VERSION: Version = Version::new(46, 0);

/// The declaration that a directive such as `.signature` belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Class,
    Field,
    Component,
}

/// The directives that may come before `.class`.
#[derive(Default)]
struct Preamble<'s> {
    version: Option<Version>,
    source_file: Option<Text<'s>>,
}

impl<'s> Preamble<'s> {
    /// Parses the rest of `directive`, if it is one of these.
    fn directive(&mut self, directive: Token<'s>, tokens: &mut Tokens<'s>) -> Result<bool> {
        match directive.text {
            ".source" => self.source_file = Some(tokens.text("a file name")?),
            ".set" => tokens.define()?,
            ".bytecode" => {
                let token = tokens.next()?;
                let (major, minor) = token.text.split_once('.').unwrap_or((token.text, "0"));
                let version = major.parse().ok().zip(minor.parse().ok()).map(|(major, minor)| Version { major, minor });
                let supported = version.filter(|version| version.is_supported());
                self.version = Some(supported.ok_or_else(|| token.expected("a version from 45.0 to 69.0"))?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

pub(super) struct ParsedClass<'s> {
    pub name: Text<'s>,
    pub name_token: Token<'s>,
    pub builder: ClassBuilder,
    pub methods: Vec<MethodSource<'s>>,
    is_interface: bool,
    owner: Owner,
    tables: Tables,
    /// Each record component's name and descriptor, and its attributes.
    components: Vec<([u16; 2], AttributeTable)>,
}

impl<'s> ParsedClass<'s> {
    /// Parses up to the start of the next class.
    pub fn parse(tokens: &mut Tokens<'s>, file_name: &str) -> Result<Self> {
        let mut preamble = Preamble::default();
        let mut first = tokens.next()?;
        while preamble.directive(first, tokens)? {
            tokens.end_line()?;
            first = tokens.next()?;
        }
        let mut class = Self::header(first, tokens)?;
        let mut in_header = true;
        loop {
            tokens.end_line()?;
            let starts_preamble = match tokens.peek.text {
                ".bytecode" => !in_header || preamble.version.is_some(),
                ".source" => !in_header || preamble.source_file.is_some(),
                _ => false,
            };
            if starts_preamble || matches!(tokens.peek.text, "" | ".class" | ".interface") {
                break;
            }
            let directive = tokens.next()?;
            in_header &= !matches!(directive.text, ".field" | ".method");
            if directive.text == ".end" && tokens.eat("class")? {
                tokens.end_line()?;
                break;
            }
            if !preamble.directive(directive, tokens)? {
                class.directive(directive, tokens)?;
            }
        }
        class.builder.version = preamble.version.unwrap_or(class.builder.version);
        let source_file = preamble.source_file.as_deref().unwrap_or(file_name);
        // The lines of this text would mislead in a trace that names a file of another language.
        let is_own_source = source_file == file_name || source_file.ends_with(".j");
        class
            .add_attributes(source_file, is_own_source)
            .map_err(|error| class.name_token.problem(error.to_string()))?;
        Ok(class)
    }

    fn header(directive: Token<'s>, tokens: &mut Tokens<'s>) -> Result<Self> {
        let flags = match (directive.text, tokens.flags::<ClassFlags>()?) {
            (".interface", flags) => flags | ClassFlags::INTERFACE | ClassFlags::ABSTRACT,
            (".class", flags) if flags.intersects(ClassFlags::INTERFACE | ClassFlags::MODULE) => flags,
            (".class", flags) => flags | ClassFlags::SUPER,
            _ => return Err(directive.expected("`.class` or `.interface`")),
        };
        let name_token = tokens.operand("a class name")?;
        let name = name_token.class_name()?;
        let mut builder = ClassBuilder::new(flags, &name, Some("java/lang/Object").filter(|&root| root != name));
        builder.version = DEFAULT_VERSION;
        Ok(Self {
            name,
            name_token,
            builder,
            methods: Vec::new(),
            is_interface: flags.contains(ClassFlags::INTERFACE),
            owner: Owner::Class,
            tables: Tables::default(),
            components: Vec::new(),
        })
    }

    fn parser<'p>(&'p mut self, tokens: &'p mut Tokens<'s>) -> Parser<'p, 's> {
        Parser { tokens, pool: &mut self.builder.pool, version: &mut self.builder.version }
    }

    fn directive(&mut self, directive: Token<'s>, tokens: &mut Tokens<'s>) -> Result<()> {
        match directive.text {
            ".super" => self.builder.super_class = self.parser(tokens).class()?,
            ".no_super" => self.builder.super_class = 0,
            ".implements" => _ = self.builder.implement(&tokens.class_name()?),
            ".field" => self.field(tokens)?,
            ".field_attribute" if self.owner == Owner::Field => {
                let (name, data) = self.parser(tokens).raw_attribute()?;
                self.builder.field_attribute(&name, &data);
            }
            ".end" if self.owner == Owner::Field => {
                tokens.expect("field")?;
                self.owner = Owner::Class;
            }
            ".method" => self.method(tokens)?,
            ".record" | ".component" => {
                self.tables.get("Record");
                self.parser(tokens).needs_version(60);
                if directive.text == ".component" {
                    let header = [self.parser(tokens).utf8("a name")?, self.builder.pool.utf8(&tokens.field_type()?)];
                    self.components.push((header, AttributeTable::default()));
                    self.owner = Owner::Component;
                }
            }
            _ => self.attribute(directive, tokens)?,
        }
        Ok(())
    }

    fn attribute(&mut self, directive: Token<'s>, tokens: &mut Tokens<'s>) -> Result<()> {
        let mut parser = Parser { tokens, pool: &mut self.builder.pool, version: &mut self.builder.version };
        let mut single = None;
        if parser.class_attribute(directive, &mut self.tables, &mut single)? {
            single.into_iter().for_each(|(name, data)| _ = self.builder.attribute(&name, &data));
            return Ok(());
        }
        let (name, data) = parser.common_attribute(directive)?.ok_or_else(|| misplaced(directive))?;
        match (self.owner, self.components.last_mut()) {
            (Owner::Component, Some((_, attributes))) => attributes.add(self.builder.pool.utf8(name), &data),
            (Owner::Field, _) => _ = self.builder.field_attribute(name, &data),
            _ => _ = self.builder.attribute(name, &data),
        }
        Ok(())
    }

    /// `flags name descriptor [signature text] [= value]`
    fn field(&mut self, tokens: &mut Tokens<'s>) -> Result<()> {
        let (flags, name, descriptor) = (tokens.flags()?, tokens.text("the field's name")?, tokens.field_type()?);
        self.builder.field(flags, &name, &descriptor);
        self.owner = Owner::Field;
        while !tokens.at_line_end() {
            let word = tokens.next()?;
            match word.text {
                "=" => {
                    let kind = FieldType::parse(&descriptor).map_or(Kind::Reference, FieldType::kind);
                    let value = tokens.next()?;
                    let index = self.parser(tokens).literal(value, kind)?;
                    self.builder.field_attribute("ConstantValue", &index.to_be_bytes());
                }
                "signature" => self.attribute(word.part(".signature"), tokens)?,
                text if text.starts_with('.') => self.attribute(word, tokens)?,
                _ => return Err(word.expected("`=` or the end of the line")),
            }
        }
        Ok(())
    }

    fn method(&mut self, tokens: &mut Tokens<'s>) -> Result<()> {
        let flags: MethodFlags = tokens.flags()?;
        let token = tokens.operand("a method and its descriptor, like `run(I)V`")?;
        let (name, descriptor) = token.name_and_method_type()?;
        tokens.end_line()?;
        if self.is_interface && !flags.contains(MethodFlags::ABSTRACT) && name != "<clinit>" {
            self.parser(tokens).needs_version(52);
        }
        let mut version = self.builder.version;
        let source = self.builder.method(flags, &name, &descriptor, |method| {
            CodeParser { tokens, version: &mut version, method, labels: Labels::default() }.body(token)
        })?;
        self.builder.version = version;
        self.methods.push(source);
        self.owner = Owner::Class;
        Ok(())
    }

    fn add_attributes(&mut self, source_file: &str, is_own_source: bool) -> std::result::Result<(), FormatError> {
        if !source_file.is_empty() {
            let index = self.builder.pool.utf8(source_file);
            self.builder.attribute("SourceFile", &index.to_be_bytes());
        }
        for (header, attributes) in &self.components {
            let row = self.tables.get("Record").row();
            row.put_u16s(header);
            attributes.0.write(row)?;
        }
        self.tables.emit(|name, data| _ = self.builder.attribute(name, data))?;
        if is_own_source && !self.methods.iter().any(|method| method.has_line_directives) {
            for (index, method) in self.methods.iter().enumerate() {
                self.builder.code_attribute(index, "LineNumberTable", &method.own_lines().to_bytes()?);
            }
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<ClassFile> {
        self.builder.finish().map_err(|error| match error {
            BuildError::Code { method, error } => self.methods[method].problem_at(error.bci, error.problem.to_string()),
            BuildError::Format(error) => self.name_token.problem(error.to_string()),
        })
    }
}

fn misplaced(word: Token<'_>) -> Problem {
    match word.text {
        text if Opcode::from_mnemonic(text).is_some() => word.problem("this instruction is outside any method"),
        text if text.starts_with('.') => word.problem(format!("`{}` is not a directive of classes", word.excerpt())),
        _ => word.expected("a directive, like `.field` or `.method`"),
    }
}
