//! Class files that are looked into before any VM runs.

use std::path::Path;

use cortado_classfile::ClassFile;

use super::error::{Result, SourceError};
use super::files;

pub fn read_class(path: &Path) -> Result<ClassFile> {
    let bytes = files::read_file(path).map_err(SourceError::reading(path))?;
    ClassFile::parse(bytes).map_err(|cause| SourceError::BadClass { path: path.to_owned(), cause })
}

/// Which of a source file's classes to run: one with a `main`, and by preference the one that the file is named after.
pub(crate) fn main_class<'a>(source: &Path, classes: impl IntoIterator<Item = &'a ClassFile>) -> Result<&'a str> {
    let demerits = |class: &&ClassFile| {
        let has_main = class.methods().any(|method| method.name() == "main");
        (!has_main, Path::new(class.name()).file_name() != source.file_stem())
    };
    let best = classes.into_iter().min_by_key(demerits);
    best.map(ClassFile::name).ok_or_else(|| SourceError::NoClasses { path: source.to_owned() })
}
