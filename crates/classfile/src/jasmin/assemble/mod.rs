//! The assembler. It reads the text once, and drives a [`ClassBuilder`](crate::ClassBuilder) as it goes.

mod annotations;
mod attributes;
mod class;
mod constants;
mod error;
mod instructions;
mod labels;
mod method;
mod operands;
mod tokens;

pub use error::AssemblyError;

use crate::read::ClassFile;
use class::ParsedClass;
use error::{Problem, Result};
use tokens::Tokens;

/// The longest source accepted, in bytes.
pub const MAX_SOURCE_SIZE: usize = 64 << 20;

/// Assembles every class in `source`. `path` is shown in errors, and its last part in stack traces.
///
/// The classes are not verified: ill-formed ones can be written on purpose.
pub fn assemble(path: &str, source: &str) -> std::result::Result<Vec<ClassFile>, AssemblyError> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let file_name = path.rsplit('/').next().unwrap_or(path);
    assemble_all(file_name, source).map_err(|problem| AssemblyError::new(path, source, problem))
}

fn assemble_all(file_name: &str, source: &str) -> Result<Vec<ClassFile>> {
    if source.len() > MAX_SOURCE_SIZE {
        return Err(Problem::new(0..0, format!("the source is larger than {} MiB", MAX_SOURCE_SIZE >> 20)));
    }
    let mut tokens = Tokens::new(source)?;
    let mut names = rustc_hash::FxHashSet::default();
    let mut classes = Vec::new();
    loop {
        let mut class = ParsedClass::parse(&mut tokens, file_name)?;
        if !names.insert(class.name.clone()) {
            return Err(class.name_token.problem(format!("the class {} is defined twice", class.name)));
        }
        classes.push(class.finish()?);
        if tokens.at_end() {
            return Ok(classes);
        }
    }
}
