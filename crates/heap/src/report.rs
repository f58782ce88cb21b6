//! What the heap says about its work. Sizes are in bytes.

use std::fmt;
use std::time::Duration;

/// Why a collection ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    NurseryFull,
    OldSpaceFull,
    /// The collection before `OutOfMemoryError`. It clears soft references and looks at every string.
    LastResort,
    /// `System.gc()`, or a tool that wants only live objects.
    Requested,
    Stress,
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NurseryFull => "nursery full",
            Self::OldSpaceFull => "old space full",
            Self::LastResort => "last resort",
            Self::Requested => "requested",
            Self::Stress => "stress",
        })
    }
}

/// How much of the heap a collection covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Minor,
    Full,
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Minor => "minor",
            Self::Full => "full",
        })
    }
}

/// One collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Report {
    pub scope: Scope,
    pub cause: Cause,
    pub used_before: usize,
    /// After a full collection, exactly the live data.
    pub used_after: usize,
    /// What moved from the young generation to the old space.
    pub promoted: usize,
    /// The arrays that strings gave up for an equal one.
    pub deduplicated: usize,
    /// The size of the nursery from now on.
    pub nursery_size: usize,
    pub pause: Duration,
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scope, cause, .. } = self;
        let [before, after, promoted, deduplicated, nursery] =
            [self.used_before, self.used_after, self.promoted, self.deduplicated, self.nursery_size]
                .map(|bytes| bytes.div_ceil(1024));
        let pause = self.pause.as_secs_f64() * 1e3;
        write!(
            formatter,
            "{scope} ({cause}): {before}K -> {after}K, promoted {promoted}K, deduplicated {deduplicated}K, \
             nursery {nursery}K, {pause:.3} ms"
        )
    }
}

/// Totals since the heap was created.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub allocated_bytes: u64,
    pub promoted_bytes: u64,
    pub deduplicated_bytes: u64,
    pub minor_collections: u64,
    pub full_collections: u64,
    pub total_pause: Duration,
    pub max_pause: Duration,
}

impl Statistics {
    pub fn collections(&self) -> u64 {
        self.minor_collections + self.full_collections
    }

    pub(crate) fn add(&mut self, report: &Report) {
        match report.scope {
            Scope::Minor => self.minor_collections += 1,
            Scope::Full => self.full_collections += 1,
        }
        self.promoted_bytes += report.promoted as u64;
        self.deduplicated_bytes += report.deduplicated as u64;
        self.total_pause += report.pause;
        self.max_pause = self.max_pause.max(report.pause);
    }
}
