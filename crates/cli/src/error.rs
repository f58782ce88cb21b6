//! Why a command could not do its job, and how the user is told.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cortado_classfile::jasmin::DisassemblyError;
use cortado_inspect::bench::BenchError;
use cortado_inspect::jmh::JmhError;
use cortado_library::sources::SourceError;
use thiserror::Error;

use crate::messages;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Error)]
pub enum Error {
    /// Also a request for help, which clap delivers as an error.
    #[error(transparent)]
    Usage(#[from] clap::Error),
    #[error("{option} is not supported: {reason}")]
    Unsupported { option: String, reason: &'static str },
    #[error("cannot read the argument file {path}: {cause}")]
    ArgumentFile { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error("{path}: {cause}")]
    Disassembly { path: PathBuf, cause: DisassemblyError },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot write to standard output: {0}")]
    Output(io::Error),
    #[error(transparent)]
    Jmh(#[from] JmhError),
    #[error(transparent)]
    Bench(#[from] BenchError),
    /// The VM's own account of why it could not go on.
    #[error("{0}")]
    Fatal(String),
    #[error("{0}")]
    Other(String),
}

impl Error {
    /// For `map_err`.
    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.to_owned(), cause }
    }

    pub fn report(self) -> ExitCode {
        match self {
            Self::Usage(usage) => {
                _ = usage.print();
                return ExitCode::from(usage.exit_code() as u8);
            }
            // The reader, such as `head`, has had all that it wants.
            Self::Output(cause) if cause.kind() == ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::Source(SourceError::Assembly(error)) => messages::diagnostic(&error.render(true)),
            Self::Fatal(message) => messages::diagnostic(&message),
            error => messages::error(error),
        }
        ExitCode::FAILURE
    }
}
