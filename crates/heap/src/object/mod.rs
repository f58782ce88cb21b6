//! What an object looks like in memory.

pub mod fields;
mod hub;
pub mod layout;
mod reference;
mod shape;

pub use hub::{DISPLAY_DEPTH, Hub, SUBTYPE_CACHE_SIZE};
pub(crate) use reference::Slot;
pub use reference::{Plain, Ref, RootVisitor, Roots};
pub use shape::{Kind, Shape};
