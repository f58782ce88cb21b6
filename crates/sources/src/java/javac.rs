//! One run of the JDK's compiler.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use cortado_classfile::ClassFile;

use crate::class_files::read_class;
use crate::error::{Result, SourceError};
use crate::files;
use crate::jdk::Jdk;

const OPTIONS: &[&str] = &["-g", "-encoding", "UTF-8", "-proc:none", "-implicit:class", "-Xprefer:source"];
/// javac is done too soon to gain from its own VM's optimising compiler.
const VM_OPTIONS: &[&str] = &["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct Compilation<'a> {
    pub jdk: &'a Jdk,
    pub source: &'a Path,
    pub source_root: &'a Path,
    pub libraries: &'a [Arc<Path>],
}

impl Compilation<'_> {
    pub fn run(&self, scratch: &Path) -> Result<Vec<ClassFile>> {
        let output = scratch.join("classes");
        // javac refuses a byte order mark, which some editors write. It gets copies of such files without one.
        let copies = scratch.join("sources");
        let mut source = self.source.to_owned();
        while let Some(diagnostics) = self.attempt(&source, &copies, &output)? {
            let marked = diagnostics.lines().filter_map(|line| Some(Path::new(line.split_once(":1: ")?.0)));
            let mut copied_any = false;
            for original in marked.filter(|path| !path.starts_with(&copies)) {
                let Some(copy) = self.copy_unmarked(original, &copies).map_err(SourceError::reading(original))? else {
                    continue;
                };
                copied_any = true;
                if original == self.source {
                    source = copy;
                }
            }
            if !copied_any {
                let diagnostics = diagnostics.replace(&*copies.to_string_lossy(), &self.source_root.to_string_lossy());
                return Err(SourceError::Compilation { path: self.source.to_owned(), diagnostics });
            }
        }
        classes_under(output)
    }

    /// What javac has to say, if it fails.
    fn attempt(&self, source: &Path, copies: &Path, output: &Path) -> Result<Option<String>> {
        let list = |paths: Vec<&Path>| Vec::from_iter(paths.into_iter().map(Path::as_os_str)).join(OsStr::new(":"));
        // An empty class path would stand for the current folder, so the output is always on it.
        let class_path = list(self.libraries.iter().map(Arc::as_ref).chain([output]).collect());
        let javac = self.jdk.tool("javac");
        let mut command = Command::new(&javac);
        command.args(VM_OPTIONS).args(OPTIONS).arg("-sourcepath").arg(list(vec![copies, self.source_root]));
        match command.arg("-cp").arg(class_path).arg("-d").arg(output).arg(source).output() {
            Ok(run) if run.status.success() => Ok(None),
            Ok(run) => Ok(Some(String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).trim_end().to_owned())),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(SourceError::NoJavac { path: self.source.into() }),
            Err(error) => Err(SourceError::reading(&javac)(error)),
        }
    }

    /// None, if the file has no byte order mark or has been copied before.
    fn copy_unmarked(&self, original: &Path, copies: &Path) -> io::Result<Option<PathBuf>> {
        let text = files::read_file(original).unwrap_or_default();
        let Some(text) = text.strip_prefix(BYTE_ORDER_MARK) else { return Ok(None) };
        let folder = files::folder_of(original).canonicalize()?;
        let folder = copies.join(folder.strip_prefix(self.source_root).unwrap_or(Path::new("")));
        let copy = folder.join(original.file_name().unwrap_or_default());
        if copy.exists() {
            return Ok(None);
        }
        fs::create_dir_all(folder)?;
        fs::write(&copy, text)?;
        Ok(Some(copy))
    }
}

fn classes_under(folder: PathBuf) -> Result<Vec<ClassFile>> {
    let mut classes = Vec::new();
    let mut waiting = vec![folder];
    while let Some(path) = waiting.pop() {
        if path.is_file() {
            classes.push(read_class(&path)?);
        } else {
            waiting.extend(fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path()));
        }
    }
    classes.sort_by(|a, b| a.name().cmp(b.name()));
    Ok(classes)
}
