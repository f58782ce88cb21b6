//! The places in which a program's own classes are looked for, in order.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bytes::Bytes;
use cortado_classfile::ClassFile;

use super::error::{Result, SourceError};
use super::files;
use super::jar::Jar;
use super::jasmin::JasminFolder;
use super::jdk::Jdk;

/// A class found on the class path.
pub struct PathClass {
    pub bytes: Bytes,
    /// The jar or folder that it came from, with links resolved, as its `CodeSource` names it.
    pub location: Arc<Path>,
    pub in_jar: bool,
}

pub struct ClassPath {
    listed: Vec<PathBuf>,
    /// Chooses among the editions in multi-release jars.
    release: u16,
    search: Mutex<Search>,
}

/// Entries are opened one by one, as look-ups get past the earlier ones.
#[derive(Default)]
struct Search {
    opened: Vec<Entry>,
    /// The next is last.
    waiting: Vec<PathBuf>,
}

struct Entry {
    location: Arc<Path>,
    contents: Contents,
}

pub(crate) enum Contents {
    Folder,
    Jar(Box<Jar>),
    Jasmin(JasminFolder),
    /// A class file that the user named, which may not be where its name says.
    Class(ClassFile),
}

impl ClassPath {
    /// Takes a list as `-cp` does: `:` separates, `dir/*` is every jar in `dir`, and nothing is the current folder.
    pub fn parse(list: &OsStr, jdk: Option<&Jdk>) -> Self {
        let expand = |path: PathBuf| match (path.file_name(), path.parent()) {
            (Some(name), Some(folder)) if name == "*" => files::with_extension(folder, "jar"),
            _ => vec![path],
        };
        Self::new(env::split_paths(list).flat_map(expand).collect(), jdk)
    }

    pub fn new(listed: Vec<PathBuf>, jdk: Option<&Jdk>) -> Self {
        let search = Search { opened: Vec::new(), waiting: listed.iter().rev().cloned().collect() };
        Self { listed, release: jdk.map_or(0, Jdk::version), search: Mutex::new(search) }
    }

    /// Puts what has been opened already ahead of the rest, before any look-up. `location` has its links resolved.
    pub(crate) fn starting_with(mut self, listed_as: &Path, location: PathBuf, contents: Contents) -> Self {
        if self.listed.first().is_none_or(|first| first != listed_as) {
            self.listed.insert(0, listed_as.to_owned());
        }
        self.search().add(location, contents);
        self
    }

    /// The value of `java.class.path`, which is also what to give another JVM after `-cp`.
    pub fn property(&self) -> OsString {
        self.listed.iter().map(|path| path.as_os_str()).collect::<Vec<_>>().join(OsStr::new(":"))
    }

    /// The entries as the user gave them, with `*` expanded.
    pub fn listed(&self) -> &[PathBuf] {
        &self.listed
    }

    /// The first class with this internal name. As on `java`, an entry that is missing or not a jar is passed over.
    pub fn class(&self, name: &str) -> Result<Option<PathClass>> {
        // No class has such a name, and as a path it could lead out of a folder.
        if name.contains(['.', '\0']) || name.split('/').any(str::is_empty) {
            return Ok(None);
        }
        let file_name = format!("{name}.class");
        let mut search = self.search();
        let mut index = 0;
        while let Some(Entry { location, contents }) = search.entry(index) {
            let bytes = match contents {
                Contents::Folder => read_if_present(&location.join(&file_name))?,
                Contents::Jar(jar) => jar.read_for(self.release, &file_name)?,
                Contents::Jasmin(folder) => folder.class(name)?,
                Contents::Class(class) => (class.name() == name).then(|| class.bytes().clone()),
            };
            if let Some(bytes) = bytes {
                let in_jar = matches!(contents, Contents::Jar(_));
                return Ok(Some(PathClass { bytes, location: location.clone(), in_jar }));
            }
            index += 1;
        }
        Ok(None)
    }

    /// The names in the first entry, if that is a jar or a folder of Jasmin.
    pub(crate) fn leading_names(&self) -> Vec<String> {
        match self.search().entry(0).map(|entry| &mut entry.contents) {
            Some(Contents::Jar(jar)) => jar.class_names().map(String::from).collect(),
            Some(Contents::Jasmin(folder)) => folder.class_names().cloned().collect(),
            _ => Vec::new(),
        }
    }

    /// Every jar and folder that exists, with those that manifests add.
    pub(crate) fn locations(&self) -> Vec<Arc<Path>> {
        let mut search = self.search();
        (0..).map_while(|index| search.entry(index).map(|entry| entry.location.clone())).collect()
    }

    fn search(&self) -> MutexGuard<'_, Search> {
        self.search.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Search {
    fn entry(&mut self, index: usize) -> Option<&mut Entry> {
        while self.opened.len() <= index {
            let Ok(location) = files::or_current(&self.waiting.pop()?).canonicalize() else { continue };
            let is_open = |entry: &Entry| {
                *entry.location == *location && matches!(entry.contents, Contents::Folder | Contents::Jar(_))
            };
            if self.opened.iter().any(is_open) {
                continue;
            }
            if location.is_dir() {
                self.add(location, Contents::Folder);
            } else if let Ok(jar) = Jar::open(&location) {
                self.add(location, Contents::Jar(Box::new(jar)));
            }
        }
        self.opened.get_mut(index)
    }

    fn add(&mut self, location: PathBuf, contents: Contents) {
        if let Contents::Jar(jar) = &contents {
            self.waiting.extend(jar.manifest.class_path(files::folder_of(&location)).into_iter().rev());
        }
        self.opened.push(Entry { location: location.into(), contents });
    }
}

fn read_if_present(path: &Path) -> Result<Option<Bytes>> {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match files::read_file(path) {
        Ok(bytes) => Ok(Some(bytes.into())),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | InvalidFilename) => Ok(None),
        Err(error) => Err(SourceError::reading(path)(error)),
    }
}
