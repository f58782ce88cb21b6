//! Keeps each compiled program as one jar, with a record of what it was compiled from.
//!
//! A jar is replaced by renaming and read through a mapping. So concurrent runs need no lock: each sees a whole
//! compilation, and goes on seeing it when another run replaces or removes the file.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cortado_classfile::ClassFile;
use rawzip::ZipArchiveWriter;
use tempfile::TempDir;

use crate::error::{Result, SourceError};
use crate::files;
use crate::jar::Jar;

const RECORD: &str = "META-INF/compiled-from";
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) struct Record {
    /// Without one, the compilation is never used again.
    pub fingerprint: Option<u64>,
    pub main_class: String,
    pub sources: Vec<PathBuf>,
}

impl Record {
    fn encode(&self) -> Vec<u8> {
        let fingerprint = self.fingerprint.map_or_else(String::new, |fingerprint| fingerprint.to_string());
        let mut fields = vec![fingerprint.as_bytes(), self.main_class.as_bytes()];
        fields.extend(self.sources.iter().map(|source| source.as_os_str().as_bytes()));
        fields.join(&0)
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let mut fields = bytes.split(|&byte| byte == 0).map(OsStr::from_bytes);
        Some(Self {
            fingerprint: fields.next()?.to_str()?.parse().ok(),
            main_class: fields.next()?.to_str()?.to_owned(),
            sources: fields.map(PathBuf::from).collect(),
        })
    }
}

/// A name in the user's cache for whatever `key` stands for. What is kept there is removed after a month.
pub fn cache_path(key: &impl Hash) -> PathBuf {
    let chosen = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = chosen.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache")).join("cortado/javac");
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((env!("CARGO_PKG_VERSION"), key));
    folder.join(format!("{hash:016x}"))
}

/// One program's place in the cache.
pub(super) struct Slot {
    folder: PathBuf,
    path: PathBuf,
}

impl Slot {
    pub fn new(key: &impl Hash) -> Self {
        let path = cache_path(key).with_extension("jar");
        Self { folder: files::folder_of(&path).to_owned(), path }
    }

    pub fn read(&self) -> Option<(Jar, Record)> {
        let jar = Jar::open(&self.path).ok()?;
        let record = Record::decode(&jar.read(RECORD).ok()??)?;
        Some((jar, record))
    }

    /// An empty folder, on the cache's own file system.
    pub fn scratch(&self) -> Result<TempDir> {
        fs::create_dir_all(&self.folder).and_then(|()| TempDir::new_in(&self.folder)).map_err(|cause| self.error(cause))
    }

    pub fn write(&self, scratch: &Path, record: &Record, classes: &[ClassFile]) -> Result<Jar> {
        self.remove_expired();
        let draft = scratch.join("program.jar");
        write_jar(&draft, record, classes).map_err(|cause| self.error(cause))?;
        let mut jar = Jar::open(&draft)?;
        fs::rename(&draft, &self.path).map_err(|cause| self.error(cause))?;
        jar.path.clone_from(&self.path);
        Ok(jar)
    }

    /// Clears away old programs, and the scratch folders of runs that were killed. A failure costs only space.
    fn remove_expired(&self) {
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let written = entry.metadata().and_then(|metadata| metadata.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME)) {
                _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
    }

    fn error(&self, cause: io::Error) -> SourceError {
        SourceError::Cache { path: self.folder.clone(), cause }
    }
}

/// Entries are stored as they are, so that loading a class copies nothing.
fn write_jar(path: &Path, record: &Record, classes: &[ClassFile]) -> io::Result<()> {
    let mut archive = ZipArchiveWriter::new(BufWriter::new(File::create(path)?));
    let mut add = |name: &str, bytes: &[u8]| -> std::result::Result<(), rawzip::Error> {
        let (mut entry, config) = archive.new_file(name).start()?;
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes)?;
        let (_, descriptor) = writer.finish()?;
        entry.finish(descriptor).map(drop)
    };
    add(RECORD, &record.encode()).map_err(io::Error::other)?;
    for class in classes {
        add(&format!("{}.class", class.name()), class.bytes()).map_err(io::Error::other)?;
    }
    archive.finish().map_err(io::Error::other)?.flush()
}
