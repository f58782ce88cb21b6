//! The two weak tables of strings.

mod dedup;
mod intern;
mod weak_table;

pub use dedup::Deduplicator;
pub use intern::InternTable;

pub struct StringTables {
    pub interned: InternTable,
    /// `None` if deduplication is switched off.
    pub deduplicator: Option<Deduplicator>,
}
