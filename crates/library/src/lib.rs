//! What the Java class library needs from Cortado: class sources, natives and call-site linkers.

pub mod embedded;
pub mod linkers;
pub mod sources;
