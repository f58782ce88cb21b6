//! The ways in which class sources read the file system.

use std::path::{Path, PathBuf};
use std::{fs, io};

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
