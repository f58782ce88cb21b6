//! A small JVM that shows its work.

mod arguments;
mod commands;
mod error;
mod launch;
mod output;

use std::ffi::OsString;
use std::process::ExitCode;

/// Does what the `cortado` command does with these arguments, which do not include its own name.
pub fn command_line(arguments: Vec<OsString>) -> ExitCode {
    arguments::parse(arguments).and_then(commands::execute).unwrap_or_else(error::Error::report)
}
