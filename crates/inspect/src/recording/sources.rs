//! The text behind a frame: its source line, and its bytecode.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cortado_classfile::{Bci, Decoded, Method, jasmin};
use cortado_library::sources::read_file;
use cortado_runtime::ClassRef;
use cortado_runtime::classes::Frame;
use rustc_hash::FxHashMap;

pub(crate) struct SourceFile {
    /// From the current folder, if it is under that.
    pub path: PathBuf,
    pub lines: Vec<String>,
}

/// Finds the source files of a program's own classes.
pub struct Sources {
    roots: Vec<PathBuf>,
    read: RefCell<FxHashMap<PathBuf, Option<Rc<SourceFile>>>>,
}

impl Sources {
    /// Each of `roots` is a folder in which a source file is, or from which its package leads to it.
    pub fn new(roots: Vec<PathBuf>) -> Self {
        Self { roots, read: RefCell::default() }
    }

    pub(crate) fn of(&self, class: ClassRef) -> Option<Rc<SourceFile>> {
        let stated = class.file.as_ref().filter(|_| super::is_own(class))?.source_file()?;
        // A class file could name any path.
        let name = Path::new(stated).file_name()?;
        let in_package = Path::new(class.package()).join(name);
        let find = || {
            let places =
                [in_package.as_path(), name.as_ref()].map(|file| self.roots.iter().map(move |root| root.join(file)));
            places.into_iter().flatten().find_map(SourceFile::read).map(Rc::new)
        };
        self.read.borrow_mut().entry(in_package.clone()).or_insert_with(find).clone()
    }

    pub(crate) fn line(&self, frame: Frame) -> Option<String> {
        self.of(frame.method.class)?.lines.get(usize::from(frame.line()?).checked_sub(1)?).cloned()
    }
}

impl SourceFile {
    fn read(path: PathBuf) -> Option<Self> {
        let bytes = path.is_file().then(|| read_file(&path).ok())??;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let lines =
            text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(|line| line.replace('\t', "    ")).collect();
        let shorter = std::env::current_dir().ok().and_then(|folder| path.strip_prefix(folder).ok());
        Some(Self { path: shorter.unwrap_or(&path).to_owned(), lines })
    }
}

/// Each instruction's place and text.
pub(crate) fn instructions(method: Method<'_>) -> impl Iterator<Item = (Bci, String)> {
    let decoded = method.code().into_iter().flat_map(|code| code.instructions()).map_while(Result::ok);
    decoded.map(move |it| (it.bci, one_line(method, &it)))
}

pub(crate) fn instruction_at(frame: Frame) -> String {
    let method = frame.method.declaration();
    method.code().and_then(|code| code.decode(frame.bci).ok()).map(|it| one_line(method, &it)).unwrap_or_default()
}

fn one_line(method: Method<'_>, instruction: &Decoded<'_>) -> String {
    jasmin::instruction_text(method.class(), instruction).lines().next().unwrap_or_default().trim().to_owned()
}
