//! Where reports go. Colour is dropped unless it reaches a terminal that wants it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;

use anstream::AutoStream;

use crate::error::{Error, Result};

/// The standard output that the command started with.
pub struct Output(File);

impl Output {
    pub fn new() -> Result<Self> {
        io::stdout().as_fd().try_clone_to_owned().map(|stdout| Self(stdout.into())).map_err(Error::Output)
    }

    /// Keeps standard output for a report: what the program prints from now on goes to standard error.
    pub fn reserved() -> Result<Self> {
        let output = Self::new()?;
        rustix::stdio::dup2_stdout(io::stderr()).map_err(|cause| Error::Output(cause.into()))?;
        Ok(output)
    }

    pub fn print(&mut self, text: &str) -> Result<()> {
        let written = match AutoStream::choice(&self.0) {
            anstream::ColorChoice::Never => self.0.write_all(anstream::adapter::strip_str(text).to_string().as_bytes()),
            _ => self.0.write_all(text.as_bytes()),
        };
        written.map_err(Error::Output)
    }
}

/// Where `--html` goes, if it was given.
pub struct Page<'a>(Option<&'a Path>);

impl<'a> Page<'a> {
    /// A wrong path should not cost a whole run. A page that is there stays until the new one is ready.
    pub fn reserve(path: Option<&'a Path>) -> Result<Self> {
        let try_out = |path| File::options().append(true).create(true).open(path).map_err(Error::writing(path));
        path.map(try_out).transpose().map(|_| Self(path))
    }

    pub fn write(self, html: impl FnOnce() -> String) -> Result<()> {
        self.0.map_or(Ok(()), |path| fs::write(path, html()).map_err(Error::writing(path)))
    }
}
