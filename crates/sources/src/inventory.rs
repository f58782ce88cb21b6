//! Every class in the files, folders and jars that a user names.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{io, iter};

use cortado_classfile::{ClassFile, FormatError};
use walkdir::WalkDir;

use super::class_path::ClassPath;
use super::error::{Result, SourceError};
use super::jar::Jar;
use super::jdk::Jdk;
use super::program::{Program, Target};
use super::{files, jasmin};

/// A module's descriptor is in a class file, but is no class.
const DESCRIPTOR: &str = "module-info";

pub struct Found {
    /// Its file, or its jar and entry.
    pub place: String,
    pub class: std::result::Result<ClassFile, FormatError>,
}

/// Classes that refer to each other by way of one class path. Each is read when its turn comes.
pub struct Batch {
    pub class_path: ClassPath,
    pub classes: Box<dyn Iterator<Item = Result<Found>>>,
}

enum Source {
    Jar(PathBuf),
    Jasmin(PathBuf),
    /// Class files, with the folder from which their packages lead to them.
    Tree(PathBuf, Vec<PathBuf>),
}

pub struct Inventory(Vec<Source>);

impl Inventory {
    /// Folders are searched to any depth for `.class`, `.j` and `.jar` files.
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        let (mut sources, mut trees) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for path in paths {
            let mut is_empty = true;
            for entry in WalkDir::new(path).sort_by_file_name() {
                let entry = entry.map_err(|error| unreadable(path, error))?;
                match Target::from(entry.path().as_os_str()) {
                    _ if entry.path().is_dir() => continue,
                    Target::Jar(jar) => sources.push(Source::Jar(jar)),
                    Target::Jasmin(file) => sources.push(Source::Jasmin(file)),
                    Target::Class(file) if file.file_stem() == Some(DESCRIPTOR.as_ref()) => {}
                    Target::Class(file) => trees.entry(root_of(&file)?).or_default().push(file),
                    Target::Java(_) | Target::MainClass(_) => continue,
                }
                is_empty = false;
            }
            if is_empty {
                return Err(SourceError::NoBytecode { path: path.clone() });
            }
        }
        sources.extend(trees.into_iter().map(|(root, files)| Source::Tree(root, files)));
        Ok(Self(sources))
    }

    /// Each batch looks in its own place first, then in the others', and last in `class_path`.
    pub fn batches(&self, class_path: Option<&OsStr>, jdk: Option<&Jdk>) -> impl Iterator<Item = Result<Batch>> {
        let libraries = class_path.map(|list| ClassPath::parse(list, jdk).listed().to_vec());
        let places = self.0.iter().filter_map(Source::location).cloned().chain(libraries.into_iter().flatten());
        let places = Vec::from_iter(places);
        self.0.iter().map(move |source| {
            source.open(ClassPath::new(source.location().into_iter().chain(&places).cloned().collect(), jdk))
        })
    }
}

impl Source {
    fn location(&self) -> Option<&PathBuf> {
        match self {
            Self::Jar(path) | Self::Tree(path, _) => Some(path),
            Self::Jasmin(_) => None,
        }
    }

    fn open(&self, class_path: ClassPath) -> Result<Batch> {
        Ok(match self {
            Self::Jar(path) => Batch { class_path, classes: Box::new(classes_in(Jar::open(path)?)) },
            Self::Tree(_, files) => Batch { class_path, classes: Box::new(files.clone().into_iter().map(read)) },
            Self::Jasmin(path) => {
                let (classes, place) = (jasmin::assemble_file(path)?, path.display().to_string());
                let class_path = Program::of_assembled(path, &classes, class_path)?.class_path;
                let found =
                    iter::repeat(place).zip(classes).map(|(place, class)| Ok(Found { place, class: Ok(class) }));
                Batch { class_path, classes: Box::new(found) }
            }
        })
    }
}

fn unreadable(start: &Path, error: walkdir::Error) -> SourceError {
    let path = error.path().unwrap_or(start).to_owned();
    SourceError::Read {
        path,
        cause: error.into_io_error().unwrap_or_else(|| io::Error::other("its links form a circle")),
    }
}

fn read(file: PathBuf) -> Result<Found> {
    let bytes = files::read_file(&file).map_err(SourceError::reading(&file))?;
    Ok(Found { place: file.display().to_string(), class: ClassFile::parse(bytes) })
}

fn root_of(file: &Path) -> Result<PathBuf> {
    let class = read(file.to_owned())?.class;
    let package = class.as_ref().map_or("", |class| files::package_of(class.name()));
    files::package_root(file, package).map_err(SourceError::reading(file))
}

fn classes_in(jar: Jar) -> impl Iterator<Item = Result<Found>> {
    let names = jar.class_names().filter(|name| name.rsplit('/').next() != Some(DESCRIPTOR));
    let mut entries = Vec::from_iter(names.map(|name| format!("{name}.class")));
    entries.sort();
    entries.into_iter().map(move |entry| {
        let bytes = jar.read(&entry)?.unwrap_or_default();
        Ok(Found { place: format!("{}!/{entry}", jar.path.display()), class: ClassFile::parse(bytes) })
    })
}
