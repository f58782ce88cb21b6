//! The Cranelift IR and the machine code of a compilation, as text that is the same on every run.

mod assembly;
mod clif;
mod names;

use std::fmt::Write;

use cortado_ir::{Graph, Position};

use crate::lower::Target;
use crate::machine_code::MachineCode;
use names::Names;

/// Which listings to make. Cranelift's IR is by far the larger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listings {
    Assembly,
    All,
}

#[derive(Clone, Debug)]
pub struct Dumps {
    /// Empty unless [`Listings::All`] were asked for.
    pub clif: Listing,
    pub assembly: Listing,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Where a machine instruction is, from the start of the code.
    pub offset: Option<u32>,
    /// An instruction is indented, and a label is not.
    pub text: String,
    /// What the instruction is for, where its text does not say.
    pub note: Option<String>,
    /// The bytecode that it came from.
    pub position: Option<Position>,
}

impl Listing {
    /// The listing as text. Each stretch from one bytecode is headed by what `describe` says of its position.
    pub fn render(&self, mut describe: impl FnMut(Position) -> String) -> String {
        let mut text = String::new();
        let mut described = None;
        let margin = if self.lines.iter().any(|line| line.offset.is_some()) { 6 } else { 0 };
        for line in &self.lines {
            if let Some(position) = line.position.filter(|&position| described.replace(position) != Some(position)) {
                for comment in describe(position).lines() {
                    _ = writeln!(text, "{:margin$}  ; {comment}", "");
                }
            }
            if let Some(offset) = line.offset {
                _ = write!(text, "{offset:margin$x}");
            }
            _ = match &line.note {
                Some(note) => writeln!(text, "{:<44} ; {note}", line.text),
                None => writeln!(text, "{}", line.text),
            };
        }
        text
    }
}

pub(crate) fn dumps(graph: &Graph, target: &Target, clif: &str, code: &MachineCode) -> Dumps {
    let names = Names::new(graph, target);
    Dumps { clif: clif::listing(graph, &names, clif, &code.marks), assembly: assembly::listing(graph, &names, code) }
}
