//! What every report for a terminal shares. Text is always styled, and whoever prints it strips the styles if need be.

mod quantities;
mod table;

use anstyle::{AnsiColor, Style};

pub use quantities::{bytes, counted, duration, grouped, significant};
pub use table::{Align, Table};

pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const COMMENT: Style = AnsiColor::Cyan.on_default();

/// Indented, and with a final newline.
pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a report's keys are strings") + "\n"
}
