//! Runs `.java` files: the JDK's `javac` compiles them, and the result is kept for as long as it is current.

mod cache;
mod fingerprint;
mod javac;
mod package;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use cortado_classfile::ClassFile;

use super::error::{Result, SourceError};
use super::jar::Jar;
use super::jdk::{Jdk, JdkChoice};
use super::{class_files, files};
pub use cache::cache_path;
use cache::{Record, Slot};
use javac::Compilation;

pub(super) struct Compiled {
    pub jar: Jar,
    pub main_class: String,
    pub source_root: PathBuf,
}

/// Compiles `path` and the sources that it uses, against `libraries`.
pub(super) fn compile(path: &Path, libraries: &[Arc<Path>], jdk: Option<&Jdk>) -> Result<Compiled> {
    let text = files::read_file(path).map_err(SourceError::reading(path))?;
    let package = package::declared_in(&String::from_utf8_lossy(&text));
    let source_root = files::package_root(path, &package).map_err(SourceError::reading(path))?;
    let source = std::path::absolute(path).map_err(SourceError::reading(path))?;
    // A program for the embedded library needs a compiler all the same.
    let jdk = if jdk.is_some() { jdk.cloned() } else { Jdk::find(&JdkChoice::Installed)? };
    let jdk = jdk.ok_or_else(|| SourceError::NoJavac { path: path.to_owned() })?;

    let slot = Slot::new(&(&source, jdk.home(), libraries));
    let surroundings = fingerprint::of_binaries(&jdk, libraries);
    if let Some((jar, record)) = slot.read()
        && record.fingerprint == Some(fingerprint::of_sources(surroundings, &record.sources))
    {
        return Ok(Compiled { jar, main_class: record.main_class, source_root });
    }

    let started = SystemTime::now();
    let scratch = slot.scratch()?;
    let compilation = Compilation { jdk: &jdk, source: &source, source_root: &source_root, libraries };
    let classes = compilation.run(scratch.path())?;
    let source_of = |class: &ClassFile| {
        let (class_package, file_name) = (files::package_of(class.name()), class.source_file().unwrap_or_default());
        let is_own = class_package == package && source.ends_with(file_name);
        if is_own { source.clone() } else { source_root.join(class_package).join(file_name) }
    };
    let main_class = class_files::main_class(path, classes.iter().filter(|class| source_of(class) == source))?;
    // javac writes the classes of every source that it reads, even if it wanted only a constant.
    let sources = Vec::from_iter(classes.iter().map(source_of).collect::<BTreeSet<_>>());
    let fingerprint = Some(fingerprint::of_sources(surroundings, &sources));
    // There is no telling which text javac saw of a file that was saved while it ran, so that result serves only once.
    let fingerprint = fingerprint.filter(|_| !fingerprint::changed_since(started, &sources));
    let record = Record { fingerprint, main_class: main_class.to_owned(), sources };
    Ok(Compiled { jar: slot.write(scratch.path(), &record, &classes)?, main_class: record.main_class, source_root })
}
