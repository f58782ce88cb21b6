//! Turns Cortado's events and heap walks into dumps, reports and benchmark tables.

pub mod bench;
pub mod dump;
pub mod explain;
pub mod fields;
mod html;
pub mod jmh;
pub mod log;
pub mod memory;
pub mod perf_map;
pub mod recording;
pub mod statistics;
pub mod text;
mod ticker;
pub mod verdicts;

/// The first of each set of equal items, in order.
fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = rustc_hash::FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
