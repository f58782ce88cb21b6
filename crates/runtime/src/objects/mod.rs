//! Java objects as Rust code sees them.

mod allocation;
mod arrays;
mod copy;
mod fields;
mod handle;
mod still;
mod stored;
mod strings;
mod value;
mod word;

pub(crate) use handle::Handles;
pub use handle::Obj;
pub use still::Still;
pub(crate) use stored::Stored;
pub use strings::decode_string;
pub(crate) use value::Held;
pub use value::{FromJava, Null, ToJava, Unused, Value};
pub(crate) use word::Word;
