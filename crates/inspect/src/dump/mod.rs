//! `cortado dump`: one stage of the last compilation of some methods.

mod listings;
mod no_match;

use std::fmt::Write;
use std::str::FromStr;

use cortado_classfile::{ClassFile, Method};
use cortado_optimizer::Pass;
use cortado_runtime::{MethodRef, Vm, pattern};

use crate::recording::{Compiled, Recording, Sources};
use crate::text::{FAINT, HEADING, counted};
pub(crate) use no_match::no_match;

/// The step that makes the graph, ahead of every pass.
const FIRST_STEP: &str = "build";
/// Of the matching methods that were not compiled, so many are explained.
const MOST_EXPLAINED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Bytecode,
    /// As the back end got it.
    Ir,
    IrAfter(String),
    IrAll,
    Clif,
    Assembly,
}

impl FromStr for Stage {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.strip_prefix("ir:")) {
            ("bytecode", _) => Ok(Self::Bytecode),
            ("ir", _) => Ok(Self::Ir),
            ("ir:all", _) => Ok(Self::IrAll),
            ("clif", _) => Ok(Self::Clif),
            ("asm", _) => Ok(Self::Assembly),
            (_, Some(step)) if step == FIRST_STEP || Pass::named(step).is_some() => Ok(Self::IrAfter(step.into())),
            (_, Some(step)) => Err(format!("there is no pass {step}; `cortado passes` lists them")),
            _ => Err(format!("the stages are bytecode, ir, ir:{FIRST_STEP}, ir:PASS, ir:all, clif and asm")),
        }
    }
}

impl Stage {
    pub fn needs_steps(&self) -> bool {
        matches!(self, Self::IrAfter(_) | Self::IrAll)
    }
}

pub struct Dump<'a> {
    pub vm: &'a Vm,
    pub recording: &'a Recording,
    pub sources: &'a Sources,
    /// The program's classes, loaded or not.
    pub classes: &'a [ClassFile],
}

impl Dump<'_> {
    /// The text, or why there is nothing to show.
    pub fn text(&self, wanted: &str, stage: &Stage) -> Result<String, String> {
        let methods = self.recording.methods_matching(self.vm, wanted);
        let listings = match stage {
            Stage::Bytecode => self.bytecode(wanted, &methods),
            _ => methods.iter().filter_map(|&method| self.last_compilation(method, stage)).collect(),
        };
        if !listings.is_empty() {
            return Ok(listings.join("\n"));
        }
        if methods.is_empty() {
            return Err(no_match(wanted, self.recording, self.classes));
        }
        let mut reasons = format!("no method that matches {wanted} was compiled by itself");
        for &method in methods.iter().take(MOST_EXPLAINED) {
            _ = write!(reasons, "\n  {method}: {}", self.recording.why_not_optimized(method));
        }
        if methods.len() > MOST_EXPLAINED {
            _ = write!(reasons, "\n  and {}", counted((methods.len() - MOST_EXPLAINED) as u64, "other method"));
        }
        Err(reasons)
    }

    fn bytecode(&self, wanted: &str, loaded: &[MethodRef]) -> Vec<String> {
        let unloaded =
            self.classes.iter().filter(|file| !self.recording.classes.iter().any(|it| it.name == file.name()));
        let is_wanted = |method: &Method<'_>| pattern::matches(wanted, method.class().name(), method.name());
        let others = unloaded.flat_map(ClassFile::methods).filter(is_wanted).map(|method| (method, None));
        let all = loaded.iter().map(|method| (method.declaration(), self.sources.of(method.class))).chain(others);
        let listing = |(method, source): (Method<'_>, Option<_>)| {
            let signature = method.method_type().map(|it| it.java_signature(method.class().name(), method.name()));
            format!(
                "{HEADING}; {}{HEADING:#}\n{}",
                signature.unwrap_or_default(),
                listings::bytecode(method, source.as_deref())
            )
        };
        all.filter(|(method, _)| method.has_code()).map(listing).collect()
    }

    fn last_compilation(&self, method: MethodRef, stage: &Stage) -> Option<String> {
        let compiled = self.recording.compilations.iter().rfind(|it| it.task.method == method)?;
        let (graph, dumps) = (&compiled.inspection.graph, compiled.inspection.dumps.as_ref()?);
        let body = match stage {
            Stage::Bytecode | Stage::Ir => graph.to_string(),
            Stage::IrAfter(pass) => listings::after_pass(compiled, pass),
            Stage::IrAll => listings::all_steps(compiled),
            Stage::Clif => listings::interleaved(&dumps.clif, compiled, self.sources),
            Stage::Assembly => listings::interleaved(&dumps.assembly, compiled, self.sources),
        };
        Some(self.heading(compiled) + &body)
    }

    fn heading(&self, compiled: &Compiled) -> String {
        let method = compiled.task.method;
        let (from, to) = (compiled.bytecode_size(), compiled.code.len());
        let mut facts = format!("; {}: {from} bytes of bytecode, {to} of machine code", compiled.kind());
        match self.recording.compilations.iter().filter(|it| it.task.method == method).count() {
            1 => {}
            count => _ = write!(facts, "; the last of {count} compilations"),
        }
        let hosts = Vec::from_iter(self.recording.inlined_into(method).iter().take(3).map(MethodRef::to_string));
        if !hosts.is_empty() {
            _ = write!(facts, "\n; also inlined into {}", hosts.join(", "));
        }
        format!("{HEADING}; {}{HEADING:#}\n{FAINT}{facts}{FAINT:#}\n", method.signature())
    }
}
