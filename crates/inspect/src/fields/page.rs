//! The report as a page of charts.

use html_escape::encode_text;

use super::report::{FieldReport, KindReads, cumulative_reads, percent};
use crate::html;
use crate::text::grouped;

impl FieldReport {
    pub fn html(&self, title: &str, top: usize) -> String {
        let conclusions =
            String::from_iter(self.summary.conclusions().map(|line| format!("<li>{}</li>", encode_text(&line))));
        let body = format!(
            "<header><h1>Fields of {}</h1><ul>{conclusions}</ul></header><main>\
             <section><h2>Share of all field reads, by kind</h2><table>{}</table></section>\
             <section><h2>Share of inlinable reads, by number of fields</h2>{}</section>\
             <section><h2>Reads of each reference field</h2><table>{}</table></section></main>",
            encode_text(title),
            String::from_iter(self.summary.reads_by_kind.iter().map(|kind| self.kind_bar(kind))),
            self.concentration(),
            self.field_bars(top),
        );
        html::page(title, include_str!("page.css"), &body)
    }

    fn kind_bar(&self, KindReads { kind, reads, .. }: &KindReads) -> String {
        let share = percent(*reads, self.summary.field_reads);
        bar(kind, kind, share, &format!("{share:.1}%"))
    }

    fn concentration(&self) -> String {
        let (summary, cumulative) = (&self.summary, cumulative_reads(&self.fields));
        let x = |fields: usize| 40.0 + 6.0 * percent(fields as u64, summary.inlinable_fields as u64);
        let y = |share: f64| 160.0 - 1.5 * share;
        let point = |(fields, &reads)| format!("{:.1},{:.1} ", x(fields), y(percent(reads, summary.inlinable_reads)));
        let points = String::from_iter(cumulative.iter().enumerate().map(point));
        let (few, all) = (summary.fields_for_90_percent, summary.inlinable_fields);
        let (mark, level) = (x(few), y(90.0));
        format!(
            "<svg viewBox='0 0 660 185' role=img aria-label='{few} of {all} fields have 90% of the inlinable reads'>\
             <path class=axis d='M40 10V160H640'/><path class=mark d='M40 {level}H{mark:.1}V160'/>\
             <polyline points='{points}'/><text x=18 y={level}>90%</text><text x=22 y=160>0</text>\
             <text x={mark:.1} y=177>{few}</text><text x=640 y=177>{all}</text></svg>"
        )
    }

    fn field_bars(&self, top: usize) -> String {
        let most = self.fields.iter().map(|row| row.reads).max().unwrap_or(0);
        let rows = self.leading(top).map(|row| {
            let notes = row.violations.iter().map(|violation| format!("{}: {}", violation.predicate, violation.text()));
            let notes = [row.verdict().to_owned()].into_iter().chain(notes).filter(|note| !note.is_empty());
            let notes = String::from_iter(notes.map(|note| format!("<div>{}</div>", encode_text(&note))));
            let style = if row.is_inlinable() { row.verdict() } else { "" };
            let bar = bar(&row.name, style, percent(row.reads, most), &grouped(row.reads));
            format!("{bar}<tr><td class=notes colspan=3>{notes}</td></tr>")
        });
        rows.collect()
    }
}

fn bar(label: &str, style: &str, width: f64, figure: &str) -> String {
    let label = encode_text(label);
    format!(
        "<tr><th>{label}</th><td><div class='bar {style}' style='width:{width:.2}%'></div></td><td class=figure>{figure}</td></tr>"
    )
}
