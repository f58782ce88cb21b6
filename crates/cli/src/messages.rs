//! Errors and warnings, on standard error.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};

const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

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
