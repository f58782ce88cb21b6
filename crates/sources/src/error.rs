//! Why a JDK, a program or a class could not be had.

use std::io;
use std::path::{Path, PathBuf};

use cortado_classfile::FormatError;
use cortado_classfile::jasmin::AssemblyError;
use thiserror::Error;

pub(crate) type Result<T> = std::result::Result<T, SourceError>;

const OTHER_JDK: &str = "choose another JDK with --jdk DIR or JAVA_HOME, or the embedded library with --jdk none";

#[derive(Debug, Error)]
pub enum SourceError {
    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("{home}, from {named_by}, is not a JDK: it has no lib/modules; {OTHER_JDK}")]
    NotAJdk { home: PathBuf, named_by: &'static str },
    #[error("{home} is older than JDK 17; {OTHER_JDK}")]
    JdkTooOld { home: PathBuf },
    #[error("{path} was made with `jlink --compress`, and only uncompressed images can be read; {OTHER_JDK}")]
    CompressedImage { path: PathBuf },
    #[error("{path} is not a usable JDK image: {problem}")]
    BadImage { path: PathBuf, problem: &'static str },
    #[error("{path} is not a usable jar: {problem}")]
    BadJar { path: PathBuf, problem: String },
    #[error("{path} has no Main-Class in its manifest; name the class, as in `-cp {path} Main`")]
    NoMainClass { path: PathBuf },
    #[error("{path}: {cause}")]
    BadClass { path: PathBuf, cause: FormatError },
    #[error("{path} defines no class")]
    NoClasses { path: PathBuf },
    #[error("{path} is no .class, .j or .jar file, and no folder that holds one")]
    NoBytecode { path: PathBuf },
    #[error(transparent)]
    Assembly(#[from] Box<AssemblyError>),
    #[error("compiling {path} needs a JDK with javac: install one, or name it with --jdk DIR or JAVA_HOME")]
    NoJavac { path: PathBuf },
    #[error("{path} does not compile:\n{diagnostics}")]
    Compilation { path: PathBuf, diagnostics: String },
    #[error("cannot keep compiled classes in {path}: {cause}; set XDG_CACHE_HOME to a folder that can be written")]
    Cache { path: PathBuf, cause: io::Error },
}

impl SourceError {
    /// For `map_err`.
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.to_owned(), cause }
    }
}
