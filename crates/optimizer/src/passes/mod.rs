//! The passes, in folders by subject. `pipeline.rs` lists them.

pub mod cleanup;
pub mod copies;
pub mod escape;
pub mod inline;
pub mod loops;
pub mod memory;
pub mod motion;
pub mod values;
