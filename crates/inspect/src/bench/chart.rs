//! Results as a page of bar charts.

use html_escape::encode_text;

use super::{Results, Row};
use crate::html;
use crate::text::bytes;

const ROOM_FOR_WHISKERS: f64 = 1.2;

impl Results {
    pub fn html(&self, title: &str) -> String {
        let charts = String::from_iter(self.rows.iter().map(|row| self.chart(row)));
        let body = format!(
            "<header><h1>{}</h1><p>Time per operation, so shorter is faster. A whisker is the 99.9% confidence interval, \
             and * marks a warm-up that never became steady.</p></header><main>{charts}</main>",
            encode_text(title)
        );
        html::page(title, include_str!("chart.css"), &body)
    }

    fn chart(&self, row: &Row) -> String {
        let longest = row.scores.iter().map(|score| score.nanoseconds.mean()).fold(f64::MIN_POSITIVE, f64::max)
            * ROOM_FOR_WHISKERS;
        let percent = |time: f64| (time / longest * 100.0).clamp(0.0, 100.0);
        let bars = self.contestants.iter().zip(&row.scores).map(|(contestant, score)| {
            let (mean, error) = (score.nanoseconds.mean(), score.nanoseconds.error().unwrap_or_default());
            let (width, low, high) = (percent(mean), percent(mean - error), percent(mean + error));
            format!(
                "<tr><th>{title}</th><td class=track><div class='bar {tier}' style='width:{width:.2}%'></div>\
                 <div class=whisker style='left:{low:.2}%;width:{span:.2}%'></div></td><td>{time}</td><td>{allocation}</td></tr>",
                title = encode_text(&contestant.title()),
                tier = if contestant.without.is_some() { "without" } else { contestant.tier_name() },
                span = high - low,
                time = row.time(score),
                allocation = score.allocation().map(bytes).unwrap_or_default(),
            )
        });
        format!("<section><h2>{}</h2><table>{}</table></section>", encode_text(&row.title), String::from_iter(bars))
    }
}
