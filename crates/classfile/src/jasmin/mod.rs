//! Jasmin, the assembly language of class files, in both directions. `docs/jasmin.md` describes the syntax.

mod assemble;
mod disassemble;
mod vocabulary;

pub use assemble::{AssemblyError, MAX_SOURCE_SIZE, assemble};
pub use disassemble::{DisassemblyError, disassemble, instruction_text};
