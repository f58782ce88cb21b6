//! Hashes of everything that decides what `javac` produces.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::package::is_identifier_part;
use crate::files;
use crate::jdk::Jdk;

/// The text of the sources, and the names of those beside them: a new `List.java` changes what `List` means.
pub(super) fn of_sources(binaries: u64, sources: &[PathBuf]) -> u64 {
    let mut hasher = DefaultHasher::new();
    binaries.hash(&mut hasher);
    for source in sources {
        (source, files::read_file(source).ok()).hash(&mut hasher);
    }
    for folder in folders(sources) {
        files::with_extension(folder, "java").hash(&mut hasher);
    }
    hasher.finish()
}

/// The JDK and the libraries are too large to read on each run, so their time stamps stand for them.
pub(super) fn of_binaries(jdk: &Jdk, libraries: &[Arc<Path>]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut visited = BTreeSet::new();
    let mut waiting = Vec::from_iter(libraries.iter().map(|library| library.to_path_buf()));
    waiting.push(jdk.home().join("lib/modules"));
    while let Some(path) = waiting.pop() {
        let Ok(metadata) = path.metadata() else { continue };
        if !metadata.is_dir() {
            (&path, metadata.len(), changed_at(&metadata)).hash(&mut hasher);
        } else if visited.insert((metadata.dev(), metadata.ino())) {
            let children = fs::read_dir(&path).into_iter().flatten().flatten().filter(may_hold_classes);
            waiting.extend(children.map(|child| child.path()).collect::<BTreeSet<_>>());
        }
    }
    hasher.finish()
}

pub(super) fn changed_since(time: SystemTime, sources: &[PathBuf]) -> bool {
    sources.iter().any(|source| source.metadata().map_or(true, |metadata| changed_at(&metadata) > time))
}

fn folders(sources: &[PathBuf]) -> BTreeSet<&Path> {
    sources.iter().map(|source| files::folder_of(source)).collect()
}

fn may_hold_classes(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let name = name.to_string_lossy();
    name.ends_with(".class") || name.chars().all(is_identifier_part) && entry.path().is_dir()
}

/// Unlike the time of modification, this is not carried over by copying or unpacking.
fn changed_at(metadata: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32)
}
