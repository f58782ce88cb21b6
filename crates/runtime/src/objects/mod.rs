//! Java objects as Rust code sees them.

mod allocation;
mod arrays;
mod copy;
mod fields;
mod handle;
mod stored;
mod strings;
mod value;
mod word;

pub(crate) use handle::Handles;
pub use handle::Obj;
pub use stored::{Primitive, Stored};
pub use value::{FromJava, ToJava, Value};
pub use word::Word;
