//! What `cortado verify` finds: each class is loaded and verified, and none of its code runs.

use std::collections::BTreeMap;
use std::fmt::Write;

use cortado_classfile::verify::check_format;
use cortado_classfile::{ClassFile, FormatError, inline_subroutines, java_name};
use cortado_runtime::{LoaderRef, Thrown, Vm};
use serde::Serialize;

/// How many missing classes the text names.
const MOST_NAMED: usize = 5;

#[derive(Default, Serialize)]
pub struct Verdicts {
    accepted: usize,
    rejected: Vec<Rejected>,
    /// For each class that is missing, the places of those that cannot be checked without it.
    unchecked: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize)]
struct Rejected {
    place: String,
    /// The class of what `java` would throw.
    error: String,
    message: String,
}

enum Problem {
    /// The internal name of an error, and its message.
    Error(&'static str, String),
    Thrown(Thrown),
}

fn check(vm: &Vm, loader: LoaderRef, file: Result<ClassFile, FormatError>) -> Result<(), Problem> {
    let file = file.and_then(|file| check_format(&file).map(|()| file));
    let file = file.map_err(|error| Problem::Error(error.java_class(), error.to_string()))?;
    let file = inline_subroutines(file).map_err(|error| Problem::Error(error.java_class(), error.to_string()))?;
    // The name may lead to another file, such as the JDK's own. It is still this file's code that is checked.
    let class = vm.load_class(loader, file.name()).map_err(Problem::Thrown)?;
    let verdict = vm.check_code(class, &file).map_err(Problem::Thrown)?;
    verdict.map_err(|rejection| Problem::Error(rejection.java_class(), rejection.to_string()))
}

impl Verdicts {
    pub fn judge(&mut self, vm: &Vm, loader: LoaderRef, place: String, file: Result<ClassFile, FormatError>) {
        let (error, message) = match check(vm, loader, file) {
            Ok(()) => return self.accepted += 1,
            Err(Problem::Error(class, message)) => (java_name(class), message),
            Err(Problem::Thrown(thrown)) => {
                let message = vm.message_of(&thrown).unwrap_or_default();
                if thrown.is("java/lang/NoClassDefFoundError") {
                    return self.unchecked.entry(java_name(&message)).or_default().push(place);
                }
                (thrown.0.class().to_string(), message)
            }
        };
        self.rejected.push(Rejected { place, error, message });
    }

    pub fn has_rejections(&self) -> bool {
        !self.rejected.is_empty()
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for Rejected { place, error, message } in &self.rejected {
            _ = writeln!(text, "{place}: {error}: {message}");
        }
        _ = write!(text, "{} accepted, {} rejected", self.accepted, self.rejected.len());
        if !self.unchecked.is_empty() {
            let count: usize = self.unchecked.values().map(Vec::len).sum();
            _ = write!(text, ", {count} not checked for want of these classes (add them with -cp):");
            self.unchecked.keys().take(MOST_NAMED).for_each(|name| _ = write!(text, "\n  {name}"));
            if let more @ 1.. = self.unchecked.len().saturating_sub(MOST_NAMED) {
                _ = write!(text, "\n  and {more} more, which --format json lists");
            }
        }
        text + "\n"
    }
}
