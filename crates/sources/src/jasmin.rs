//! The classes of a Jasmin program: those in its own file, and those in the `.j` files beside it.

use std::path::{Path, PathBuf};

use bytes::Bytes;
use cortado_classfile::{ClassFile, jasmin};
use rustc_hash::FxHashMap;

use super::error::{Result, SourceError};
use super::files;

/// Every class in a `.j` file.
pub fn assemble_file(path: &Path) -> Result<Vec<ClassFile>> {
    let source = files::read_text(path).map_err(SourceError::reading(path))?;
    Ok(jasmin::assemble(&path.to_string_lossy(), &source).map_err(Box::new)?)
}

pub(crate) struct JasminFolder {
    folder: PathBuf,
    assembled: FxHashMap<String, Bytes>,
    /// Which file declares each class. It is drawn up when the program's own file first lacks one.
    declared: Option<FxHashMap<String, PathBuf>>,
}

impl JasminFolder {
    pub fn new(folder: &Path, own_classes: &[ClassFile]) -> Self {
        let mut this = Self { folder: folder.to_owned(), assembled: FxHashMap::default(), declared: None };
        this.add(own_classes);
        this
    }

    pub fn class(&mut self, name: &str) -> Result<Option<Bytes>> {
        if !self.assembled.contains_key(name)
            && let Some(sibling) = self.declared.get_or_insert_with(|| declarations(&self.folder)).get(name)
        {
            let classes = assemble_file(sibling)?;
            self.add(&classes);
        }
        Ok(self.assembled.get(name).cloned())
    }

    /// The internal names of all the classes here, in no order and with repeats.
    pub fn class_names(&mut self) -> impl Iterator<Item = &String> {
        self.declared.get_or_insert_with(|| declarations(&self.folder)).keys().chain(self.assembled.keys())
    }

    fn add(&mut self, classes: &[ClassFile]) {
        for class in classes {
            self.assembled.entry(class.name().to_owned()).or_insert_with(|| class.bytes().clone());
        }
    }
}

/// Siblings are only skimmed, so that a mistake in one that the program never uses does not stop it.
/// Of two that declare the same class, the one named after it wins, and otherwise the first.
fn declarations(folder: &Path) -> FxHashMap<String, PathBuf> {
    let mut declared = FxHashMap::default();
    for path in files::with_extension(folder, "j") {
        let source = files::read_file(&path).unwrap_or_default();
        for name in String::from_utf8_lossy(&source).split(['\n', '\r']).filter_map(declared_class) {
            if !declared.contains_key(&name) || path.file_stem() == Path::new(&name).file_name() {
                declared.insert(name, path.clone());
            }
        }
    }
    declared
}

fn declared_class(line: &str) -> Option<String> {
    let mut words = line.trim_start_matches('\u{feff}').split_whitespace().take_while(|word| !word.starts_with(';'));
    words.next().filter(|directive| matches!(*directive, ".class" | ".interface"))?;
    Some(words.last()?.trim_matches(['"', '\'']).replace('.', "/"))
}
