//! From what a user names on the command line to a main class and a class path.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use cortado_classfile::ClassFile;

use super::class_path::{ClassPath, Contents};
use super::error::{Result, SourceError};
use super::jar::Jar;
use super::jasmin::{JasminFolder, assemble_file};
use super::jdk::Jdk;
use super::manifest::Manifest;
use super::{class_files, files, java};

/// What to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Jasmin(PathBuf),
    Java(PathBuf),
    Class(PathBuf),
    Jar(PathBuf),
    /// A class on the class path, with dots or slashes.
    MainClass(String),
}

/// A file, if it has one of the four extensions, and otherwise a class.
impl From<&OsStr> for Target {
    fn from(text: &OsStr) -> Self {
        let path = Path::new(text);
        // `a.Jar` is a class, unless there is such a file.
        let lower = path.extension().map(OsStr::to_ascii_lowercase);
        let extension = lower.filter(|lower| path.extension() == Some(lower) || path.is_file());
        match extension.as_deref().and_then(OsStr::to_str) {
            Some("j") => Self::Jasmin(text.into()),
            // Unless there is such a file, this is a class called `J`.
            Some("J") if Path::new(text).is_file() => Self::Jasmin(text.into()),
            Some("java") => Self::Java(text.into()),
            Some("class") => Self::Class(text.into()),
            Some("jar") => Self::Jar(text.into()),
            _ => Self::MainClass(text.to_string_lossy().into_owned()),
        }
    }
}

pub struct Program {
    /// The internal name. Whether there is such a class, with a `main`, shows only when it is loaded.
    pub main_class: String,
    pub class_path: ClassPath,
    /// Empty, unless the program is a jar.
    pub manifest: Manifest,
    /// The folder from which packages lead to the program's source files, if it was given as one of them.
    pub source_root: Option<PathBuf>,
}

impl Program {
    /// `class_path` is the value of `-cp`; without one, `CLASSPATH` serves, and then the current folder.
    /// A jar has its own class path, and a file of any other kind comes ahead of that one.
    pub fn open(target: &Target, class_path: Option<&OsStr>, jdk: Option<&Jdk>) -> Result<Self> {
        let chosen = class_path.map(OsStr::to_owned).or_else(|| env::var_os("CLASSPATH"));
        let class_path = ClassPath::parse(chosen.as_deref().unwrap_or_default(), jdk);
        match target {
            Target::MainClass(name) => Ok(Self::new(name, class_path)),
            Target::Jar(path) => Self::of_jar(path, jdk),
            Target::Class(path) => Self::of_class(path, class_path),
            Target::Jasmin(path) => Self::of_assembled(path, &assemble_file(path)?, class_path),
            Target::Java(path) => {
                let libraries = chosen.map_or_else(Vec::new, |list| ClassPath::parse(&list, jdk).locations());
                let java::Compiled { jar, main_class, source_root } = java::compile(path, &libraries, jdk)?;
                let location = jar.path.clone();
                let class_path = class_path.starting_with(&location, location.clone(), Contents::Jar(Box::new(jar)));
                Ok(Self { source_root: Some(source_root), ..Self::new(&main_class, class_path) })
            }
        }
    }

    /// The class with this internal name on the class path, if it is there and is well formed.
    pub fn class_file(&self, name: &str) -> Option<ClassFile> {
        ClassFile::parse(self.class_path.class(name).ok()??.bytes).ok()
    }

    /// The main class and its nest, with all that were made from source files along with it. Sorted by name.
    pub fn classes(&self) -> Vec<ClassFile> {
        let mut names = BTreeSet::from([self.main_class.clone()]);
        if let Some(main) = self.class_file(&self.main_class) {
            names.extend(main.attributes().nest_members().into_iter().flatten().map(String::from));
        }
        if self.source_root.is_some() {
            names.extend(self.class_path.leading_names());
        }
        names.iter().filter_map(|name| self.class_file(name)).collect()
    }

    /// Those of [`Program::classes`] that share the main class's source file.
    pub fn classes_of_main_source(&self) -> Vec<ClassFile> {
        let main = self.class_file(&self.main_class);
        let source = main.as_ref().and_then(ClassFile::source_file);
        self.classes().into_iter().filter(|class| class.source_file() == source).collect()
    }

    fn new(main_class: &str, class_path: ClassPath) -> Self {
        Self { main_class: main_class.replace('.', "/"), class_path, manifest: Manifest::default(), source_root: None }
    }

    fn of_jar(path: &Path, jdk: Option<&Jdk>) -> Result<Self> {
        let jar = Jar::open(path)?;
        let manifest = jar.manifest.clone();
        let main_class = manifest.get("Main-Class").ok_or_else(|| SourceError::NoMainClass { path: path.into() })?;
        let location = path.canonicalize().map_err(SourceError::reading(path))?;
        let class_path = ClassPath::new(Vec::new(), jdk).starting_with(path, location, Contents::Jar(Box::new(jar)));
        let program = Self::new(main_class, class_path);
        Ok(Self { manifest, ..program })
    }

    fn of_class(path: &Path, class_path: ClassPath) -> Result<Self> {
        let class = class_files::read_class(path)?;
        let name = class.name().to_owned();
        let root = files::package_root(path, files::package_of(&name)).map_err(SourceError::reading(path))?;
        let class_path = class_path.starting_with(&root, root.clone(), Contents::Class(class));
        Ok(Self::new(&name, class_path.starting_with(&root, root.clone(), Contents::Folder)))
    }

    pub(crate) fn of_assembled(path: &Path, classes: &[ClassFile], class_path: ClassPath) -> Result<Self> {
        let main_class = class_files::main_class(path, classes)?;
        let folder = files::folder_of(path);
        let location = folder.canonicalize().map_err(SourceError::reading(folder))?;
        let contents = Contents::Jasmin(JasminFolder::new(folder, classes));
        let program = Self::new(main_class, class_path.starting_with(folder, location.clone(), contents));
        Ok(Self { source_root: Some(location), ..program })
    }
}
