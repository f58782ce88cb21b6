//! Passes that remove or move loads and stores, and the alias analysis that they share.

pub mod dead_stores;
mod forwarding;
pub mod fresh_stores;
pub mod loads;
mod location;
pub mod object_inlining;
pub mod promote;
pub mod stored;
