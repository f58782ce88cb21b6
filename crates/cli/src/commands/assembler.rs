//! `asm` and `disasm`.

use std::fs;
use std::path::{Component, Path};

use cortado_classfile::{ClassFile, jasmin};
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
        let stays_inside = |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        if let Some(name) = classes.iter().map(ClassFile::name).find(|name| !stays_inside(name)) {
            let (file, folder) = (file.display(), folder.display());
            return Err(Error::Other(format!("{file}: the class name {name} leads outside {folder}")));
        }
        assembled.extend(classes);
    }
    write_classes(&assembled, folder)
}

pub fn write_classes(classes: &[ClassFile], folder: &Path) -> Result<()> {
    classes.iter().try_for_each(|class| {
        let path = folder.join(format!("{}.class", class.name()));
        let package = path.parent().unwrap_or(folder);
        fs::create_dir_all(package).and_then(|()| fs::write(&path, class.bytes())).map_err(Error::writing(&path))
    })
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
