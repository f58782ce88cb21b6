//! A small JVM that shows its work. This library runs it inside another program:
//!
//! ```
//! use cortado::{Jvm, Value};
//!
//! let jvm = Jvm::builder().embedded_library().max_heap(16 << 20).build()?;
//! assert_eq!(jvm.call_static("java.lang.Math", "max", &[3.into(), 4.into()])?, Value::Int(4));
//! # Ok::<(), cortado::JvmError>(())
//! ```
//!
//! [`Builder::program`] and [`Builder::class_path`] add your own classes. A process may have several VMs, each on one thread.

mod arguments;
mod commands;
mod embedding;
mod error;
mod launch;
mod messages;
mod output;

use std::ffi::OsString;
use std::process::ExitCode;

pub use cortado_runtime::Tier;
pub use embedding::{Builder, Jvm, JvmError, Value};

/// Does what the `cortado` command does with these arguments, which do not include its own name.
pub fn command_line(arguments: Vec<OsString>) -> ExitCode {
    arguments::parse(arguments).and_then(commands::execute).unwrap_or_else(error::Error::report)
}
