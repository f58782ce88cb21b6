//! Passes that compute less: they find values that are constant, known already, or cheaper to get another way.

pub mod checks;
mod facts;
pub mod fold;
pub mod numbering;
pub mod selects;
pub mod strength;
