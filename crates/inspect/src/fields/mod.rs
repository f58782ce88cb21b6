//! `cortado fields`: which reference fields could hold their objects inline. `docs/fields.md` has the definitions.

mod page;
mod report;
mod study;

pub use report::FieldReport;
pub use study::FieldStudy;
