//! The running VM: classes, linking, the interpreter, threads, tiering and deoptimisation.
//!
//! | Module | Job |
//! |---|---|
//! | [`classes`] | Defines, links and initialises classes, and resolves the names in their constant pools. |
//! | [`objects`] | Allocation, handles, fields, arrays and strings, as Rust code sees them. |
//! | `interpreter` | The register machine. |
//! | [`jit`] | Decides what to compile, and moves between compiled and interpreted frames. |
//! | [`threads`] | Java threads, which take turns, and their locks. |
//! | [`exceptions`] | Raising exceptions, finding handlers and walking stacks. |
//! | [`natives`] | Turns a Rust function into the body of a Java method. |
//!
//! The runtime knows nothing of the JDK. What it needs from a class library is the [`Library`] trait.
//!
//! # Objects move
//!
//! Rust code holds an object through an [`Obj`], which follows it. A bare [`Ref`], or a word that holds one, is good only
//! until the next thing that may allocate, run Java code or switch threads. Outside this crate neither can be turned
//! into the other: see [`natives`].

pub mod classes;
mod events;
pub mod exceptions;
mod interpreter;
mod invoke;
pub mod jit;
mod library;
pub mod natives;
pub mod objects;
mod options;
pub mod pattern;
mod perm;
pub mod threads;
mod vm;
pub mod watch;

pub use classes::{ClassRef, FieldRef, LoaderRef, MethodRef};
pub use cortado_heap::Ref;
pub use events::Event;
pub use exceptions::{JavaResult, Thrown};
pub use invoke::Arguments;
pub use library::Library;
pub use objects::{FromJava, Null, Obj, Still, ToJava, Unused, Value};
pub use options::{Faults, Inspect, Listings, Options, Stress, Tier};
pub use perm::Perm;
pub use threads::Stopped;
pub use vm::Vm;
