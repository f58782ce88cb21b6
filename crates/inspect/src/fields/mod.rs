//! `cortado fields`: which reference fields could hold their objects inline. `docs/object-inlining.md` has the definitions.

mod page;
mod report;
mod study;

pub use report::FieldReport;
pub use study::FieldStudy;
