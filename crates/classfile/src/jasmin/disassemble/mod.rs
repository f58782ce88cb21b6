//! The disassembler. What it prints assembles back to a class that behaves the same.

mod attributes;
mod class;
mod code;
mod instruction;
mod spelling;

pub use class::DisassemblyError;

use crate::bytecode::Decoded;
use crate::read::ClassFile;

/// The whole class as Jasmin source.
pub fn disassemble(class: &ClassFile) -> Result<String, DisassemblyError> {
    let mut listing = spelling::Listing::new(class);
    listing.class()?;
    Ok(listing.text)
}

/// One instruction on one line, for listings. A jump to bci 12 shows as `L12`.
pub fn instruction_text(class: &ClassFile, decoded: &Decoded<'_>) -> String {
    match instruction::instruction(class, decoded) {
        Ok(lines) => lines.join("  "),
        Err(error) => format!("{} ; {error}", decoded.opcode.mnemonic()),
    }
}
