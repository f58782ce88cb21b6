//! Prints a method's code. A label is named after its bci.

use rustc_hash::{FxHashMap, FxHashSet};

use super::instruction::instruction;
use super::spelling::{Listing, class_name, field_type, name, quoted};
use crate::Bci;
use crate::bytecode::Decoded;
use crate::error::FormatError;
use crate::read::{Code, StackMapFrame, VerificationType};

type Result<T> = std::result::Result<T, FormatError>;

impl Listing<'_> {
    pub fn code(&mut self, code: &Code<'_>, instructions: &[Decoded<'_>], frames: &[StackMapFrame<'_>]) -> Result<()> {
        self.line(1, format_args!(".limit stack {}", code.max_stack))?;
        self.line(1, format_args!(".limit locals {}", code.max_locals))?;
        self.attributes(1, code.attributes())?;
        self.handlers_and_variables(code)?;

        let labels = labels(code, instructions, frames);
        let mut lines: Vec<_> = code.line_numbers().collect();
        lines.sort_by_key(|row| row.start);
        let mut lines = lines.into_iter().peekable();
        let mut frames = frames.iter().peekable();
        let mut previous_locals = None;
        for decoded in instructions {
            if labels.contains(&decoded.bci) {
                self.line(0, format_args!("L{}:", decoded.bci))?;
            }
            while let Some(row) = lines.next_if(|row| row.start <= decoded.bci) {
                self.line(1, format_args!(".line {}", row.line))?;
            }
            while let Some(frame) = frames.next_if(|frame| frame.bci <= decoded.bci) {
                let is_same = previous_locals.replace(&frame.locals) == Some(&frame.locals);
                let locals = if is_same { "same".to_owned() } else { frame_types("locals", &frame.locals)? };
                let stack = if frame.stack.is_empty() { String::new() } else { frame_types(" stack", &frame.stack)? };
                self.line(1, format_args!(".frame {locals}{stack}"))?;
            }
            for (index, line) in instruction(self.class, decoded)?.iter().enumerate() {
                self.line(if index == 0 { 1 } else { 2 }, line)?;
            }
        }
        let end = code.bytes.len() as Bci;
        if labels.contains(&end) { self.line(0, format_args!("L{end}:")) } else { Ok(()) }
    }

    fn handlers_and_variables(&mut self, code: &Code<'_>) -> Result<()> {
        for handler in code.handlers() {
            let class = handler.catch_type.map(|index| code.pool.class_name(index)).transpose()?;
            let class = class.map_or("all".into(), class_name);
            self.line(
                1,
                format_args!(".catch {class} from L{} to L{} using L{}", handler.start, handler.end, handler.target),
            )?;
        }
        let signatures: FxHashMap<_, _> = code
            .local_variable_signatures()
            .map(|local| ((local.index, local.start, local.end), local.descriptor))
            .collect();
        for local in code.local_variables() {
            let (index, start, end) = (local.index, local.start, local.end);
            let signature = signatures.get(&(index, start, end));
            let signature =
                signature.map(|text| format!(" signature {}", quoted(text.encode_utf16()))).unwrap_or_default();
            let (name, descriptor) = (name(local.name), field_type(local.descriptor));
            self.line(1, format_args!(".var {index} is {name} {descriptor}{signature} from L{start} to L{end}"))?;
        }
        Ok(())
    }
}

/// Every bci that something refers to.
fn labels(code: &Code<'_>, instructions: &[Decoded<'_>], frames: &[StackMapFrame<'_>]) -> FxHashSet<Bci> {
    let mut labels: FxHashSet<Bci> = instructions.iter().flat_map(|decoded| decoded.instruction.targets()).collect();
    labels.extend(code.handlers().flat_map(|handler| [handler.start, handler.end, handler.target]));
    labels.extend(code.local_variables().flat_map(|local| [local.start, local.end]));
    for entry in frames.iter().flat_map(|frame| frame.locals.iter().chain(&frame.stack)) {
        if let VerificationType::Uninitialized(bci) = *entry {
            labels.insert(bci);
        }
    }
    labels
}

fn frame_types(keyword: &str, types: &[VerificationType<'_>]) -> Result<String> {
    let mut text = keyword.to_owned();
    for &entry in types {
        text.push(' ');
        match entry {
            VerificationType::Object(name) => text += &class_name(name),
            VerificationType::Uninitialized(bci) => text += &format!("uninitialized L{bci}"),
            _ => text.extend(VerificationType::SIMPLE.iter().find(|row| row.0 == entry).map(|row| row.1)),
        }
        super::spelling::check_size(text.len())?;
    }
    Ok(text)
}
