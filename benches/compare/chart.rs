//! One picture of all the ratios against `java`, drawn from the Markdown tables so that it can join several runs.

use std::collections::BTreeMap;

use cortado_inspect::bench::Sample;
use html_escape::encode_text;

use crate::race::ratio;

/// The columns that are drawn, each with what it adds to its table's heading.
const COLUMNS: [(&str, &str); 2] = [("Ratio", ""), ("Memory ratio", ", memory")];

const WIDTH: f64 = 760.0;
const PLOT_LEFT: f64 = 170.0;
const PLOT_RIGHT: f64 = 670.0;
const TOP: f64 = 34.0;
const ROW_HEIGHT: f64 = 36.0;
const FOOT_HEIGHT: f64 = 48.0;
/// Dots take these places above and below their row in turn, so that close ones stay apart.
const LANES: [f64; 5] = [0.0, -5.0, 5.0, -10.0, 10.0];
/// Middle tones, which read on a light page and on a dark one.
const STYLE: &str = "text{font:13px sans-serif;fill:#79818b;dominant-baseline:central;text-anchor:middle}\
    .end{text-anchor:end}.mean{font-weight:bold}line{stroke:#79818b}.grid{opacity:.25}line.mean{stroke-width:3}\
    circle{fill:#2f81f7;opacity:.75}.loss{fill:#e0661b}";

/// The ratios of one column, by a row's name and by how many rows of that name came before it in its table.
struct Series {
    title: String,
    ratios: BTreeMap<(String, usize), f64>,
}

fn cells(line: &str) -> Vec<&str> {
    line.trim().trim_matches('|').split('|').map(str::trim).collect()
}

/// Reads the tables that have a column for `java`. A row replaces an earlier one of the same name and heading.
fn read(markdown: &str) -> Vec<Series> {
    let mut all = Vec::<Series>::new();
    let mut heading = "";
    let lines = Vec::from_iter(markdown.lines());
    for block in lines.chunk_by(|a, b| a.starts_with('|') && b.starts_with('|')) {
        if block[0].starts_with('#') {
            heading = block[0].trim_start_matches('#').trim();
        }
        let (header, rows) = (cells(block[0]), Vec::from_iter(block.iter().skip(2).map(|line| cells(line))));
        if !header.iter().any(|title| title.starts_with("java")) {
            continue;
        }
        for (name, suffix) in COLUMNS {
            let Some(column) = header.iter().position(|&title| title == name) else { continue };
            // The means are in bold, so they are not numbers.
            let ratios = rows.iter().enumerate().filter_map(|(index, row)| {
                let namesakes = rows[..index].iter().filter(|other| other[0] == row[0]).count();
                Some(((row[0].to_owned(), namesakes), row.get(column)?.parse().ok().filter(|&value| value > 0.0)?))
            });
            let title = format!("{heading}{suffix}");
            match all.iter_mut().find(|series| series.title == title) {
                Some(series) => series.ratios.extend(ratios),
                None => all.push(Series { title, ratios: ratios.collect() }),
            }
        }
    }
    all.retain(|series| !series.ratios.is_empty());
    all
}

/// A row for each table, with a dot for each case and a bar at their geometric mean.
pub fn svg(markdown: &str) -> Result<String, String> {
    let all = read(markdown);
    if all.is_empty() {
        return Err("no table has ratios against java".into());
    }
    let powers = || all.iter().flat_map(|series| series.ratios.values()).map(|value| value.log2());
    let (low, high) = (powers().fold(-1.0, f64::min).floor(), powers().fold(1.0, f64::max).ceil());
    let x = |value: f64| PLOT_LEFT + (value.log2() - low) / (high - low) * (PLOT_RIGHT - PLOT_LEFT);
    let bottom = TOP + ROW_HEIGHT * all.len() as f64;
    let text = |class: &str, x: f64, y: f64, text: &str| {
        format!("<text class='{class}' x='{x:.0}' y='{y}'>{}</text>\n", encode_text(text))
    };
    let upright = |class: &str, x: f64, from: f64, to: f64| {
        format!("<line class='{class}' x1='{x:.1}' x2='{x:.1}' y1='{from}' y2='{to}'/>\n")
    };

    let height = bottom + FOOT_HEIGHT;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' viewBox='0 0 {WIDTH} {height}'>\n\
         <style>{STYLE}</style>\n"
    );
    let middle = (PLOT_LEFT + PLOT_RIGHT) / 2.0;
    svg += &text("mean", middle, TOP / 2.0, "java's time or memory over Cortado's: right of 1× favours Cortado");
    svg += &text("end mean", WIDTH - 16.0, TOP / 2.0, "Mean");
    svg +=
        &text("", middle, height - 12.0, "A dot is a case, and a bar is the geometric mean. The scale is logarithmic.");
    for value in (low as i32..=high as i32).map(|power| 2f64.powi(power)) {
        svg += &upright(if value == 1.0 { "even" } else { "grid" }, x(value), TOP, bottom);
        svg += &text("", x(value), bottom + 12.0, &format!("{value}×"));
    }
    for (row, series) in all.iter().enumerate() {
        let y = TOP + ROW_HEIGHT * (row as f64 + 0.5);
        let mut cases = Vec::from_iter(&series.ratios);
        cases.sort_by(|a, b| a.1.total_cmp(b.1));
        for (((name, _), &value), lane) in cases.into_iter().zip(LANES.iter().cycle()) {
            let (class, name) = (if value < 1.0 { "loss" } else { "win" }, encode_text(name));
            let place = format!("cx='{:.1}' cy='{}'", x(value), y + lane);
            svg += &format!("<circle class='{class}' {place} r='3.5'><title>{name}: {value}</title></circle>\n");
        }
        let mean = Sample::from_iter(series.ratios.values().copied()).geometric_mean();
        svg += &text("end", PLOT_LEFT - 14.0, y, &series.title);
        svg += &upright("mean", x(mean), y - 14.0, y + 14.0);
        svg += &text("end mean", WIDTH - 16.0, y, &format!("{}×", ratio(mean)));
    }
    Ok(svg + "</svg>\n")
}
