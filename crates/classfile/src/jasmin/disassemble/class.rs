//! Prints a class's header, fields and methods.

use thiserror::Error;

use super::instruction::constant;
use super::spelling::{self, Listing, class_name, field_type, name};
use crate::error::{CodeError, FormatError};
use crate::flags::ClassFlags;
use crate::jasmin::vocabulary::flag_words;
use crate::read::{Field, Method};

/// The class is too damaged to print.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum DisassemblyError {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("in {method}, {error}")]
    Code { method: String, error: CodeError },
}

impl Listing<'_> {
    pub fn class(&mut self) -> Result<(), DisassemblyError> {
        self.header()?;
        if self.class.fields().len() > 0 {
            self.line(0, "")?;
        }
        self.class.fields().try_for_each(|field| self.field(field))?;
        for method in self.class.methods() {
            self.line(0, "")?;
            self.method(method)?;
        }
        Ok(())
    }

    fn header(&mut self) -> Result<(), FormatError> {
        let class = self.class;
        self.line(0, format_args!(".bytecode {}", class.version()))?;
        self.line(0, format_args!(".source {}", name(class.source_file().unwrap_or_default())))?;
        let interface = ClassFlags::INTERFACE | ClassFlags::ABSTRACT;
        let (directive, implied) =
            if class.flags().contains(interface) { (".interface", interface) } else { (".class", ClassFlags::SUPER) };
        self.line(0, format_args!("{directive} {}{}", flag_words(class.flags() - implied), class_name(class.name())))?;
        match class.super_name() {
            Some(super_name) => self.classes(0, ".super", [super_name])?,
            None => self.line(0, ".no_super")?,
        }
        self.classes(0, ".implements", class.interfaces())?;
        self.attributes(0, class.attributes())?;
        if let Some(components) = class.attributes().record_components()? {
            self.line(0, ".record")?;
            for component in components {
                self.line(0, format_args!(".component {} {}", name(component.name), field_type(component.descriptor)))?;
                self.attributes(1, component.attributes)?;
            }
        }
        Ok(())
    }

    fn field(&mut self, field: Field<'_>) -> Result<(), FormatError> {
        let value = field.attributes().constant_value()?.map(|value| constant(self.class, value, 0)).transpose()?;
        let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
        let (flags, descriptor) = (flag_words(field.flags()), field_type(field.descriptor()));
        self.line(0, format_args!(".field {flags}{} {descriptor}{value}", name(field.name())))?;
        self.attributes(1, field.attributes())
    }

    pub fn method(&mut self, method: Method<'_>) -> Result<(), DisassemblyError> {
        let signature = spelling::method(None, method.name(), method.descriptor());
        self.line(0, format_args!(".method {}{signature}", flag_words(method.flags())))?;
        self.attributes(1, method.attributes())?;
        if let Some(code) = method.code() {
            let instructions: Result<Vec<_>, _> = code.instructions().collect();
            let instructions = instructions.map_err(|error| DisassemblyError::Code { method: signature, error })?;
            self.code(&code, &instructions, &method.stack_map()?)?;
        }
        Ok(self.line(0, ".end method")?)
    }
}
