//! `asm` and `disasm`.

use std::fs;
use std::path::{Component, Path};

use cortado_classfile::jasmin;
use cortado_library::sources::{SourceError, assemble_file, read_class};

use crate::arguments::{Asm, Disasm};
use crate::error::{Error, Result};
use crate::output::Output;

/// Nothing is written unless every file assembles.
pub fn assemble(Asm { files, folder }: &Asm) -> Result<()> {
    let mut assembled = Vec::new();
    for file in files {
        let classes = assemble_file(file)?;
        if classes.is_empty() {
            return Err(SourceError::NoClasses { path: file.clone() }.into());
        }
        for class in classes {
            let name = format!("{}.class", class.name());
            if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_))) {
                let (file, folder) = (file.display(), folder.display());
                return Err(Error::Other(format!("{file}: the class name in {name} leads outside {folder}")));
            }
            assembled.push((folder.join(name), class));
        }
    }
    for (path, class) in assembled {
        let package = path.parent().unwrap_or(folder);
        fs::create_dir_all(package).and_then(|()| fs::write(&path, class.bytes())).map_err(Error::writing(&path))?;
    }
    Ok(())
}

pub fn disassemble(Disasm { files }: &Disasm) -> Result<()> {
    let mut output = Output::new()?;
    for (index, path) in files.iter().enumerate() {
        let text = jasmin::disassemble(&read_class(path)?);
        let text = text.map_err(|cause| Error::Disassembly { path: path.clone(), cause })?;
        output.print(&format!("{}{text}", if index == 0 { "" } else { "\n" }))?;
    }
    Ok(())
}
