//! What to say of a pattern that names no loaded method.

use cortado_classfile::ClassFile;
use cortado_runtime::pattern;

use crate::recording::{Recording, is_own};

const SUGGESTIONS: usize = 5;
/// So much more alike must a name of the class library be, to come ahead of one of the program's.
const OWN_ADVANTAGE: f64 = 0.15;

/// `classes` are the program's own, loaded or not.
pub fn no_match(wanted: &str, recording: &Recording, classes: &[ClassFile]) -> String {
    let declares =
        |file: &&ClassFile| file.methods().any(|method| pattern::matches(wanted, file.name(), method.name()));
    if let Some(file) = classes.iter().find(declares) {
        return format!("{wanted} never ran: the program did not load {}", file.name().replace('/', "."));
    }
    let loaded = recording.classes.iter().filter(|class| !class.is_hidden);
    let loaded = loaded.filter_map(|&class| Some((class.get().file.as_deref()?, is_own(class))));
    let words = wanted.replace('*', "").replace("::", ".").to_lowercase();
    let mut scored = Vec::new();
    for (file, is_own) in classes.iter().map(|file| (file, !crate::jmh::is_supplied(file.name()))).chain(loaded) {
        for method in file.methods() {
            let name = format!("{}.{}", file.name().replace('/', "."), method.name());
            let lower = name.to_lowercase();
            let starts = [0].into_iter().chain(lower.match_indices(['.', '$']).map(|(at, _)| at + 1));
            let likeness =
                starts.map(|start| strsim::normalized_levenshtein(&words, &lower[start..])).fold(0.0, f64::max);
            scored.push((likeness + if is_own { OWN_ADVANTAGE } else { 0.0 }, name));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup();
    let nearest = String::from_iter(scored.iter().take(SUGGESTIONS).map(|(_, name)| format!("\n  {name}")));
    format!("no method matches {wanted}; the nearest names are:{nearest}")
}
