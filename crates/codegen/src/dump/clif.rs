//! Cranelift's own text for a function, with names in place of addresses and numbered functions.

use cortado_ir::Graph;

use super::names::Names;
use super::{Line, Listing};
use crate::abi::Routine;
use crate::lower::Mark;

pub(super) fn listing(graph: &Graph, names: &Names, text: &str, marks: &[Mark]) -> Listing {
    let text = text.replacen("u0:0", &format!("%{}", graph.symbols.method_name(graph.method())), 1);
    let line = |line: &str| {
        let located = line.strip_prefix('@').and_then(|line| line.split_once(' '));
        let mark = located.and_then(|(index, _)| marks.get(usize::from_str_radix(index, 16).ok()?));
        let bare = located.map_or(line, |(_, rest)| rest).trim_start();
        let is_outdented = ["function", "block", "}"].iter().any(|start| bare.starts_with(start)) || bare.is_empty();
        let text = format!("{}{}", if is_outdented { "" } else { "  " }, rename(bare, names));
        Line { text, position: mark.map(|mark| mark.position), ..Line::default() }
    };
    Listing { lines: text.lines().map(line).collect() }
}

fn rename(line: &str, names: &Names) -> String {
    let name_of = |word: &str| {
        if let Some(index) = word.strip_prefix("u0:") {
            return Some(format!("%{}", Routine::all().nth(index.parse().ok()?)?.name()));
        }
        let bits = match word.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(&hex.replace('_', ""), 16).ok()?,
            None => word.parse::<i64>().ok()? as u64,
        };
        names.get(bits).map(str::to_owned)
    };
    let renamed = line.split_inclusive([' ', ',']).map(|piece| {
        let word = piece.trim_end_matches([' ', ',']);
        name_of(word).map_or_else(|| piece.to_owned(), |name| name + &piece[word.len()..])
    });
    renamed.collect()
}
