//! The passes, in folders by subject. `pipeline.rs` lists them.

pub mod cleanup;
pub mod inline;
pub mod values;
