//! A lazy view of a class file.
//!
//! Parsing only finds where each constant and member starts. Names, code and attributes are borrowed from the
//! original bytes when someone asks, so a class in a mapped JDK image is never copied, and most of it is never read.

mod annotations;
mod attributes;
mod class;
mod code;
mod cursor;
mod pool;
mod stack_map;

pub use annotations::{Annotation, ElementValue};
pub use attributes::{Attribute, Attributes, BootstrapMethod, EnclosingMethod, InnerClass, RecordComponent};
pub use class::{ClassFile, Field, Method, Version};
pub use code::{Code, Handler, LineNumber, LocalVariable};
pub(crate) use cursor::Cursor;
pub use pool::{Constant, ConstantPool, DynamicRef, HandleKind, MemberRef, MethodHandle, StringLiteral, Tag};
pub use stack_map::{StackMapFrame, VerificationType};
