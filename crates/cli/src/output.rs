//! Where reports and messages go. Colour is dropped unless it reaches a terminal that wants it.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};

use crate::error::{Error, Result};

const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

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

pub fn error(message: impl Display) {
    diagnostic(&format!("{ERROR}error{ERROR:#}: {message}"));
}

pub fn warning(message: impl Display) {
    diagnostic(&format!("{WARNING}warning{WARNING:#}: {message}"));
}

/// Prints on standard error. If that fails there is nobody left to tell.
pub fn diagnostic(text: &str) {
    _ = writeln!(anstream::stderr(), "{}", text.trim_end());
}
