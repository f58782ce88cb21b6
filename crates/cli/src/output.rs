//! Where reports go. Colour is dropped unless it reaches a terminal that wants it.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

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
