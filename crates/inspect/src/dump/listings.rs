//! The text of each stage.

use std::fmt::Write;

use cortado_classfile::Method;
use cortado_codegen::Listing;

use crate::recording::{Compiled, SourceFile, Sources, instruction_at, instructions, site};
use crate::text::{COMMENT, HEADING};

pub fn bytecode(method: Method<'_>, source: Option<&SourceFile>) -> String {
    let Some(code) = method.code() else { return String::new() };
    let (mut text, mut last_line) = (String::new(), None);
    // Jasmin's lines are the instructions over again.
    let is_assembly = method.class().source_file().is_some_and(|name| name.ends_with(".j"));
    for (bci, instruction) in instructions(method) {
        if let Some(line) = code.line_at(bci).filter(|&line| last_line.replace(line) != Some(line) && !is_assembly) {
            let words = source.and_then(|file| file.lines.get(usize::from(line).checked_sub(1)?));
            _ = writeln!(
                text,
                "        {COMMENT}; line {line}{}{COMMENT:#}",
                words.map(|it| format!(": {}", it.trim())).unwrap_or_default()
            );
        }
        _ = writeln!(text, "{bci:6}  {instruction}");
    }
    for handler in code.handlers() {
        let class = handler.catch_type.and_then(|index| method.class().pool().class_name(index).ok());
        _ = writeln!(
            text,
            "        .catch {} from {} to {} using {}",
            class.unwrap_or("all"),
            handler.start,
            handler.end,
            handler.target
        );
    }
    text
}

/// The graph after each turn of one pass.
pub fn after_pass(compiled: &Compiled, pass: &str) -> String {
    let steps = &compiled.inspection.steps;
    let turns = Vec::from_iter(steps.iter().filter(|step| step.name == pass));
    if turns.is_empty() {
        let is_part_of_building = cortado_optimizer::Pass::named(pass).is_some_and(|pass| !pass.is_step());
        return match steps.first().filter(|_| is_part_of_building) {
            Some(first) => {
                format!("{HEADING}; {pass} is no step of its own; after {}{HEADING:#}\n{}", first.name, first.graph)
            }
            None => format!("; {pass} did not run in this compilation\n"),
        };
    }
    let heading =
        |turn| if turns.len() > 1 { format!("{pass}, turn {} of {}", turn + 1, turns.len()) } else { pass.into() };
    turns
        .iter()
        .enumerate()
        .map(|(turn, step)| format!("{HEADING}; after {}{HEADING:#}\n{}", heading(turn), step.graph))
        .collect()
}

pub fn all_steps(compiled: &Compiled) -> String {
    let (mut text, mut before) = (String::new(), String::new());
    for step in &compiled.inspection.steps {
        let after = step.graph.to_string();
        _ = match after == before {
            true => writeln!(text, "; after {}: no change", step.name),
            false => write!(text, "{HEADING}; after {}{HEADING:#}\n{after}", step.name),
        };
        before = after;
    }
    text
}

/// Heads each stretch with the source line and the bytecode that it came from.
pub fn interleaved(listing: &Listing, compiled: &Compiled, sources: &Sources) -> String {
    let mut last_heading = String::new();
    listing.render(|position| {
        let frames = compiled.frames(position);
        let source = frames.iter().find_map(|&frame| sources.line(frame)).unwrap_or_default();
        let instruction = instruction_at(frames[0]);
        let chain = Vec::from_iter(frames.iter().map(|&frame| site(frame))).join(" in ");
        let is_assembly = frames[0].method.class.class_file().source_file().is_some_and(|name| name.ends_with(".j"));
        if is_assembly || source.is_empty() {
            return format!("{COMMENT}{chain}  @{} {instruction}{COMMENT:#}", position.bci);
        }
        let heading = format!("{COMMENT}{chain}  {}{COMMENT:#}\n", source.trim());
        let is_new = std::mem::replace(&mut last_heading, heading.clone()) != heading;
        format!("{}{COMMENT}  @{} {instruction}{COMMENT:#}", if is_new { heading.as_str() } else { "" }, position.bci)
    })
}
