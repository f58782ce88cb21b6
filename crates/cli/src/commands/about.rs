//! The commands that describe Cortado itself.

use std::ffi::OsStr;

use clap::CommandFactory;
use cortado_library::sources::{Jdk, JdkChoice};
use serde_json::json;

use crate::arguments::{Command, Format, optimizations};
use crate::error::Result;
use crate::messages;
use crate::output::Output;

pub fn passes(format: Format) -> Result<()> {
    let text = match format {
        Format::Text => {
            let width = optimizations().map(|(name, _)| name.len()).max().unwrap_or_default();
            optimizations().map(|(name, summary)| format!("{name:width$}  {summary}\n")).collect()
        }
        Format::Json => {
            let passes = optimizations().map(|(name, summary)| json!({ "name": name, "summary": summary }));
            format!("{:#}\n", json!({ "passes": Vec::from_iter(passes) }))
        }
    };
    Output::new()?.print(&text)
}

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "cortado", &mut script);
    Output::new()?.print(&String::from_utf8_lossy(&script))
}

/// On standard error, and with the release in quotes on the first line, which is where scripts look for `java`'s.
pub fn version(jdk: Option<&OsStr>) -> Result<()> {
    let own = env!("CARGO_PKG_VERSION");
    messages::diagnostic(&match Jdk::find(&jdk.map(JdkChoice::from).unwrap_or_default())? {
        Some(jdk) => {
            let (version, home) = (jdk.full_version(), jdk.home().display());
            format!("java version \"{version}\"\nCortado {own}, on the class library in {home}")
        }
        None => format!("Cortado {own}, on the embedded library"),
    });
    Ok(())
}
