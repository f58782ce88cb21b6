//! Parses a method's body: its labels, instructions and directives, up to `.end method`.

use super::attributes::Tables;
use super::error::{Problem, Result};
use super::instructions::CodeParser;
use super::operands::Text;
use super::tokens::Token;
use crate::Bci;
use crate::error::FormatError;
use crate::read::{StackMapFrame, VerificationType};
use crate::write::{Label, Put, Table, stack_map_table};

/// Where a method's parts were written, for errors and line numbers.
pub(super) struct MethodSource<'s> {
    pub name: Token<'s>,
    /// Each instruction's bci and mnemonic.
    pub instructions: Vec<(Bci, Token<'s>)>,
    pub has_line_directives: bool,
}

impl MethodSource<'_> {
    pub fn problem_at(&self, bci: Bci, message: impl Into<String>) -> Problem {
        let before = &self.instructions[..self.instructions.partition_point(|&(start, _)| start <= bci)];
        before.last().map_or(self.name, |&(_, mnemonic)| mnemonic).problem(message)
    }

    /// A `LineNumberTable` of the Jasmin source's own lines, as far as a class file can count them.
    pub fn own_lines(&self) -> Table {
        let mut table = Table::default();
        for &(bci, mnemonic) in &self.instructions {
            table.row().put_u16s(&[bci as u16, mnemonic.line.try_into().unwrap_or(0)]);
        }
        table
    }
}

/// A `.var` directive. Without a range it covers the whole method.
struct Variable {
    table: &'static str,
    range: Option<(Label, Label)>,
    /// The pool indices of its name and type, and its number.
    columns: [u16; 3],
}

#[derive(Clone)]
enum FrameType<'s> {
    Simple(VerificationType<'static>),
    Object(Text<'s>),
    Uninitialized(Label),
}

struct Frame<'s> {
    bci: Bci,
    /// `None` if they are those of the frame before.
    locals: Option<Vec<FrameType<'s>>>,
    stack: Vec<FrameType<'s>>,
}

/// What the directives have said that can be written only once the labels are known.
#[derive(Default)]
struct Pending<'s> {
    lines: Table,
    tables: Tables,
    parameters: Vec<[u16; 2]>,
    variables: Vec<Variable>,
    frames: Vec<Frame<'s>>,
}

impl<'s> CodeParser<'_, '_, 's> {
    pub fn body(mut self, name: Token<'s>) -> Result<MethodSource<'s>> {
        let mut pending = Pending::default();
        let mut instructions = Vec::new();
        while !self.tokens.eat_end("method")? {
            let word = self.tokens.next()?;
            if matches!(word.text, "" | ".method" | ".class" | ".interface" | ".field") {
                return Err(name.problem("this method has no `.end method`"));
            }
            if self.tokens.eat(":")? {
                self.labels.define(word, &mut self.method.body.code)?;
                continue;
            }
            let bci = self.method.here();
            if word.text.starts_with('.') {
                self.directive(word, &mut pending)?;
            } else {
                self.instruction(word)?;
            }
            if let Some(error) = self.method.pool.error.take() {
                return Err(word.problem(error.to_string()));
            }
            if self.method.here() > bci {
                instructions.push((bci, word));
            }
            if word.text != "wide" {
                self.tokens.end_line()?;
            }
        }
        self.labels.check_all_defined(&self.method.body.code)?;
        let source = MethodSource { name, instructions, has_line_directives: !pending.lines.is_empty() };
        self.method.body.code.resolve().map_err(|error| source.problem_at(error.bci, error.problem.to_string()))?;
        self.add_attributes(pending).map_err(|error| name.problem(error.to_string()))?;
        Ok(source)
    }

    fn directive(&mut self, directive: Token<'s>, pending: &mut Pending<'s>) -> Result<()> {
        match directive.text {
            ".limit" => {
                let which = self.tokens.next()?;
                let limit = match which.text {
                    "stack" => &mut self.method.body.max_stack,
                    "locals" | "vars" => &mut self.method.body.max_locals,
                    _ => return Err(which.expected("`stack` or `locals`")),
                };
                *limit = Some(self.tokens.integer("a number of words (0 to 65535)")?);
            }
            ".line" => {
                let line = self.tokens.integer("a line number (0 to 65535)")?;
                pending.lines.row().put_u16s(&[self.method.here() as u16, line]);
            }
            ".catch" => {
                let class = if self.tokens.eat("all")? { None } else { Some(self.tokens.class_name()?) };
                let (start, end) = self.range()?;
                self.tokens.expect("using")?;
                let handler = self.label()?;
                self.method.catch(class.as_deref(), start, end, handler);
            }
            ".throws" => pending.tables.get("Exceptions").row().put_u16(self.parser().class()?),
            ".var" => self.variable(&mut pending.variables)?,
            ".parameter" if pending.parameters.len() == 255 => {
                return Err(directive.problem("more than 255 parameters"));
            }
            ".parameter" => {
                let flags = self.tokens.integer("the parameter's flags, as a number")?;
                let name = if self.tokens.at_line_end() { 0 } else { self.parser().utf8("a name")? };
                pending.parameters.push([name, flags]);
            }
            ".frame" => self.frame(directive, &mut pending.frames)?,
            ".set" => self.tokens.define()?,
            ".method_attribute" => {
                let (name, data) = self.parser().raw_attribute()?;
                self.method.attribute(&name, &data);
            }
            ".code_attribute" => {
                let (name, data) = self.parser().raw_attribute()?;
                self.method.code_attribute(&name, &data);
            }
            _ => {
                let unknown = || directive.problem(format!("`{}` is not a directive of methods", directive.excerpt()));
                let (name, data) = self.parser().common_attribute(directive)?.ok_or_else(unknown)?;
                self.method.attribute(name, &data);
            }
        }
        Ok(())
    }

    /// `from Label to Label`
    fn range(&mut self) -> Result<(Label, Label)> {
        self.tokens.expect("from")?;
        let start = self.label()?;
        self.tokens.expect("to")?;
        Ok((start, self.label()?))
    }

    /// `number is name descriptor [signature text] [from Label to Label]`
    fn variable(&mut self, variables: &mut Vec<Variable>) -> Result<()> {
        let index = self.tokens.integer("a local's number (0 to 65535)")?;
        self.tokens.expect("is")?;
        let name = self.parser().utf8("a name")?;
        let descriptor = self.method.pool.utf8(&self.tokens.field_type()?);
        let signature = if self.tokens.eat("signature")? { Some(self.parser().utf8("a signature")?) } else { None };
        let range = if self.tokens.at_line_end() { None } else { Some(self.range()?) };
        let variable = |table, type_index| Variable { table, range, columns: [name, type_index, index] };
        variables.push(variable("LocalVariableTable", descriptor));
        variables.extend(signature.map(|signature| variable("LocalVariableTypeTable", signature)));
        Ok(())
    }

    /// `same | locals type...`, then `[stack type...]`
    fn frame(&mut self, directive: Token<'s>, frames: &mut Vec<Frame<'s>>) -> Result<()> {
        let bci = self.method.here();
        if frames.last().is_some_and(|previous| previous.bci == bci) {
            return Err(directive.problem("this instruction already has a frame"));
        }
        let locals = if !frames.is_empty() && self.tokens.eat("same")? {
            None
        } else {
            self.tokens.expect("locals")?;
            Some(self.frame_types()?)
        };
        let stack = if self.tokens.eat("stack")? { self.frame_types()? } else { Vec::new() };
        frames.push(Frame { bci, locals, stack });
        self.parser().needs_version(50);
        Ok(())
    }

    fn frame_types(&mut self) -> Result<Vec<FrameType<'s>>> {
        let mut types = Vec::new();
        while !self.tokens.at_line_end() && self.tokens.peek.text != "stack" {
            let word = self.tokens.next()?;
            types.push(match VerificationType::SIMPLE.iter().find(|row| row.1 == word.text) {
                Some(&(simple, _)) => FrameType::Simple(simple),
                None if word.text == "uninitialized" => FrameType::Uninitialized(self.label()?),
                None => FrameType::Object(word.class_name()?),
            });
        }
        Ok(types)
    }

    fn position(&self, label: Label) -> Bci {
        self.method.body.code.position(label).expect("every label is defined")
    }

    fn resolve<'t>(&self, types: &'t [FrameType<'s>]) -> Vec<VerificationType<'t>> {
        let resolve = |entry: &'t FrameType<'s>| match entry {
            FrameType::Simple(simple) => *simple,
            FrameType::Object(name) => VerificationType::Object(name),
            FrameType::Uninitialized(label) => VerificationType::Uninitialized(self.position(*label)),
        };
        types.iter().map(resolve).collect()
    }

    fn add_attributes(&mut self, pending: Pending<'s>) -> std::result::Result<(), FormatError> {
        pending.tables.emit(|name, data| _ = self.method.attribute(name, data))?;
        if !pending.parameters.is_empty() {
            let mut data = vec![pending.parameters.len() as u8];
            data.put_u16s(pending.parameters.as_flattened());
            self.method.attribute("MethodParameters", &data);
        }

        let mut tables = Tables::default();
        if !pending.lines.is_empty() {
            *tables.get("LineNumberTable") = pending.lines;
        }
        for Variable { table, range, columns } in pending.variables {
            let (start, end) =
                range.map_or((0, self.method.here()), |(from, to)| (self.position(from), self.position(to)));
            let length =
                end.checked_sub(start).ok_or_else(|| FormatError::invalid("a `.var` ends before it starts"))?;
            tables.get(table).row().put_u16s(&[start as u16, length as u16, columns[0], columns[1], columns[2]]);
        }
        tables.emit(|name, data| _ = self.method.code_attribute(name, data))?;

        let mut frames = Vec::new();
        let (mut locals, mut total) = (&[][..], 0);
        for frame in &pending.frames {
            locals = frame.locals.as_deref().unwrap_or(locals);
            total += locals.len();
            StackMapFrame::check_total_size(total)?;
            frames.push(StackMapFrame {
                bci: frame.bci,
                locals: self.resolve(locals),
                stack: self.resolve(&frame.stack),
            });
        }
        if !frames.is_empty() {
            let data = stack_map_table(self.method.pool, &frames)?;
            self.method.code_attribute("StackMapTable", &data);
        }
        Ok(())
    }
}
