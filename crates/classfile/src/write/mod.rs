//! Builds class files.
//!
//! ```
//! use cortado_classfile::{ClassBuilder, ClassFlags, Kind, MethodFlags, Opcode};
//!
//! let mut class = ClassBuilder::new(ClassFlags::PUBLIC, "Numbers", Some("java/lang/Object"));
//! class.method(MethodFlags::STATIC, "abs", "(I)I", |code| {
//!     let done = code.label();
//!     code.load(Kind::Int, 0).op(Opcode::Dup).jump(Opcode::Ifge, done).op(Opcode::Ineg);
//!     code.bind(done).ret(Some(Kind::Int));
//! });
//! let class = class.finish()?;
//! assert_eq!(class.method(0).code().unwrap().max_stack, 2);
//! # Ok::<(), cortado_classfile::BuildError>(())
//! ```
//!
//! No step returns an error. The first thing that goes wrong is remembered, and `finish` reports it.

mod buffer;
mod class;
mod code;
mod method;
mod pool;
mod stack_map;

pub use buffer::AttributeTable;
pub(crate) use buffer::{Put, Table};
pub use class::{BuildError, ClassBuilder};
pub(crate) use code::CodeBuffer;
pub use code::Label;
pub use method::MethodBuilder;
pub use pool::PoolBuilder;
pub(crate) use stack_map::stack_map_table;
