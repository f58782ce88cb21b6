//! Allocating Java objects, and reaching into them from Rust.

mod allocation;
mod arrays;
mod conversions;
mod copy;
mod fields;
mod still;
mod stored;
mod strings;

pub(crate) use conversions::Held;
pub use conversions::{Arguments, FromJava, Null, ToJava, Unused};
pub use still::Still;
pub(crate) use stored::Stored;
pub use strings::decode_string;
