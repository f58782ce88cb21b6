//! An explanation, in the manner of a compiler's diagnostics.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::explanation::{DeoptimizationEntry, Explanation, Line, MethodEntry, RemarkEntry, Site};
use crate::text::{FAINT, HEADING, counted, grouped, significant};

const APPLIED: Style = AnsiColor::Green.on_default();
const DECLINED: Style = AnsiColor::Yellow.on_default();
const ALARM: Style = AnsiColor::BrightRed.on_default();

/// Less of the run than this is not worth a line.
const LEAST_SHARE: f64 = 0.01;
const MOST_RANKED: usize = 5;
const MOST_DEOPTIMIZATIONS: usize = 3;
/// With fewer samples than this, shares say too little to choose methods by.
const ENOUGH_SAMPLES: u32 = 100;

impl Explanation {
    /// Tells of the `top` methods. With `all`, it leaves out no remark and no cold method.
    pub fn text(&self, top: usize, all: bool) -> String {
        let mut text = format!("{HEADING}{}{HEADING:#}\n", self.time.summary(self.seconds));
        for method in self.methods.iter().take(MOST_RANKED).filter(|method| method.share >= LEAST_SHARE) {
            let tiers = method
                .samples
                .counts()
                .into_iter()
                .filter(|&(_, count)| count > 0 && count * 10 >= method.samples.sum());
            let tiers = Vec::from_iter(tiers.map(|(tier, _)| tier.name())).join(" and ");
            _ = writeln!(text, "{:>7}  {} {FAINT}({tiers}){FAINT:#}", percent(method.share), method.method);
        }
        self.write_deoptimizations(&mut text);
        self.write_invalidations(&mut text);

        let in_focus = Vec::from_iter(self.methods.iter().filter(|method| method.in_focus));
        let hot = Vec::from_iter(self.methods.iter().take_while(|it| it.share >= LEAST_SHARE).map(|it| &it.method));
        let is_notable = |&(rank, method): &(usize, &&MethodEntry)| {
            let has_deoptimized = method.lines.iter().any(|line| !line.deoptimizations.is_empty());
            let is_unranked = self.time.samples < ENOUGH_SAMPLES && method.compilation.is_some();
            // A method that was optimised to nothing takes no samples, though the code that it is part of does.
            let is_in_hot_code = method.compilation.as_ref().is_some_and(|it| hot.contains(&&it.method));
            all || rank == 0 || method.share >= LEAST_SHARE || is_in_hot_code || has_deoptimized || is_unranked
        };
        let shown = Vec::from_iter(in_focus.iter().enumerate().filter(is_notable).take(top));
        for (_, method) in &shown {
            self.write_method(&mut text, method, all);
        }
        if in_focus.is_empty() {
            text +=
                "\nNone of the program's methods got hot. Run it for longer, or compile early with --stress compile.\n";
        } else if !all {
            let rest = (in_focus.len() - shown.len()) as u64;
            let rest = if rest == 0 { String::new() } else { counted(rest, "more method") + " and " };
            _ = writeln!(
                text,
                "\n{FAINT}+ done, - not done, ! deoptimised. --all shows {rest}the routine remarks.{FAINT:#}"
            );
        }
        text
    }

    fn write_deoptimizations(&self, text: &mut String) {
        let total: u32 = self.deoptimizations.iter().map(|it| it.count).sum();
        if total == 0 {
            return;
        }
        let rank = |site: &Site| {
            self.methods.iter().position(|it| it.lines.iter().any(|line| line.site.method == site.method))
        };
        let mut worst = Vec::from_iter(&self.deoptimizations);
        // Every program takes some branch late, so those come last.
        worst
            .sort_by_cached_key(|it| (!it.repeated, it.kind == "untaken-branch", rank(&it.site).unwrap_or(usize::MAX)));
        _ = writeln!(text, "{HEADING}{}{HEADING:#}", counted(total.into(), "deoptimisation"));
        for it in worst.into_iter().take(MOST_DEOPTIMIZATIONS) {
            _ = writeln!(text, "{:>7}  {}: {}", grouped(it.count.into()), it.site, it.describe());
        }
    }

    fn write_invalidations(&self, text: &mut String) {
        if self.invalidations.is_empty() {
            return;
        }
        _ = writeln!(
            text,
            "{HEADING}{} thrown away{HEADING:#}",
            counted(self.invalidations.len() as u64, "compilation")
        );
        for it in self.invalidations.iter().take(MOST_DEOPTIMIZATIONS) {
            let calls = crate::distinct(it.calls.iter().map(Site::to_string)).join(", ");
            let bet = if calls.is_empty() { calls } else { format!(", and overrides what is called at {calls}") };
            _ = writeln!(text, "{:7}  {}: {}{bet}", "", it.method, it.reason);
        }
    }

    fn write_method(&self, text: &mut String, method: &MethodEntry, all: bool) {
        _ = writeln!(text, "\n{HEADING}{}{HEADING:#}  {}", method.method, percent(method.share));
        if let Some(reason) = &method.not_optimized {
            _ = writeln!(text, "  {DECLINED}not optimized{DECLINED:#}: {reason}");
        }
        let is_shown = |remark: &&RemarkEntry| all || !remark.minor;
        let has_news = |line: &&Line| {
            line.share >= LEAST_SHARE || !line.deoptimizations.is_empty() || line.remarks.iter().any(|it| is_shown(&it))
        };
        let lines = Vec::from_iter(method.lines.iter().filter(has_news));
        for group in lines.chunk_by(|a, b| a.site.method == b.site.method) {
            let first = group[0];
            let place = first
                .file
                .as_ref()
                .map_or("bytecode".into(), |file| format!("{file}:{}", first.site.line.unwrap_or(0)));
            let whose = if first.site.method == method.method {
                String::new()
            } else {
                format!(", inlined {}", first.site.method)
            };
            _ = writeln!(text, "{FAINT}{:>13} {place}{whose}{FAINT:#}", "-->");
            let indent_of = |line: &&Line| line.text.len() - line.text.trim_start_matches(' ').len();
            let indent = group.iter().map(indent_of).min().unwrap_or(0);
            for line in group {
                let share = if line.share >= LEAST_SHARE { percent(line.share) } else { String::new() };
                let number =
                    line.file.as_ref().and(line.site.line).map_or(format!("@{}", line.site.bci), |it| it.to_string());
                _ = writeln!(text, "{share:>6} {FAINT}{number:>4} |{FAINT:#} {}", line.text[indent..].trim_end());
                let margin = format!("{FAINT}{:>13}{FAINT:#} {:2$}", "|", "", indent_of(line) - indent);
                line.remarks.iter().filter(is_shown).for_each(|remark| _ = writeln!(text, "{margin}{remark}"));
                for it in &line.deoptimizations {
                    let times =
                        if it.count > 1 { format!(" {} times", grouped(it.count.into())) } else { String::new() };
                    _ = writeln!(text, "{margin}{ALARM}! deoptimised{times}{ALARM:#}: {}", it.describe());
                }
            }
        }

        let mut heading = "  calls\n";
        for call in &method.calls {
            for (index, remark) in call.remarks.iter().filter(is_shown).enumerate() {
                let site = if index == 0 { call.site.clone() } else { " ".repeat(call.site.chars().count()) };
                let (style, sign) = remark.mark();
                let (heading, indent) = (std::mem::take(&mut heading), 4 + 2 * call.depth);
                _ = writeln!(
                    text,
                    "{heading}{:indent$}{FAINT}{site}{FAINT:#} {style}{sign}{style:#} {}",
                    "", remark.reason
                );
            }
        }
        let host = method.compilation.iter().filter(|it| it.method != method.method);
        for it in self.compilations.iter().filter(|it| it.method == method.method).chain(host) {
            let what =
                if it.method == method.method { "compiled".into() } else { format!("inlined into {}", it.method) };
            let (time, from, to) = (significant(it.milliseconds), it.bytecode_bytes, it.code_bytes);
            _ = writeln!(
                text,
                "  {FAINT}{what} ({}): {from} bytes of bytecode to {to} of machine code in {time} ms{FAINT:#}",
                it.kind
            );
        }
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

impl DeoptimizationEntry {
    fn describe(&self) -> String {
        if self.repeated { format!("{} {ALARM}(repeated){ALARM:#}", self.reason) } else { self.reason.clone() }
    }
}

impl RemarkEntry {
    fn mark(&self) -> (Style, char) {
        if self.applied { (APPLIED, '+') } else { (DECLINED, '-') }
    }
}

impl std::fmt::Display for RemarkEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (style, sign) = self.mark();
        write!(f, "{style}{sign} {}{style:#}: {}", self.pass, self.reason)?;
        self.inside.iter().try_for_each(|method| write!(f, " {FAINT}(in {method}){FAINT:#}"))
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}", self.method),
            None => write!(f, "{}@{}", self.method, self.bci),
        }
    }
}
