//! The ways in which class sources read the file system.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use cortado_classfile::ClassFile;

/// Reads a file that a user has supplied. None may be larger than a class file, and a device may have no end.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    const LIMIT: u64 = ClassFile::MAX_SIZE as u64;
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(LIMIT) as usize);
    if file.take(LIMIT + 1).read_to_end(&mut bytes)? as u64 > LIMIT {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {} MiB", LIMIT >> 20)));
    }
    Ok(bytes)
}

/// The same, for UTF-8 text.
pub fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(&read_file(path)?[..])
}

/// The files in `folder` with this extension in either case, sorted. None, if the folder cannot be listed.
pub(crate) fn with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let listing = fs::read_dir(or_current(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = listing
        .map(|entry| folder.join(entry.file_name()))
        .filter(|path| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)))
        .collect();
    paths.sort();
    paths
}

pub(crate) fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

pub(crate) fn folder_of(file: &Path) -> &Path {
    or_current(file.parent().unwrap_or(file))
}

/// The folder from which `file` is reached by way of `package`, such as `a/b`; failing that, the file's own folder.
pub(crate) fn package_root(file: &Path, package: &str) -> io::Result<PathBuf> {
    let folder = folder_of(file).canonicalize()?;
    let depth = if folder.ends_with(package) { Path::new(package).components().count() } else { 0 };
    Ok(folder.ancestors().nth(depth).unwrap_or(&folder).to_owned())
}

/// The `a/b` of `a/b/C`.
pub(crate) fn package_of(class: &str) -> &str {
    class.rsplit_once('/').map_or("", |(package, _)| package)
}
