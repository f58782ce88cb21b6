//! The running VM: classes, linking, the interpreter, threads, tiering and deoptimisation.
//!
//! | Module | Job |
//! |---|---|
//! | `values` | Java values in words and in handles. |
//! | [`classes`] | Defines, links and initialises classes, and resolves the names in their constant pools. |
//! | [`events`] | What listeners are told. |
//! | [`objects`] | Allocation, fields, arrays and strings, as Rust code sees them. |
//! | [`threads`] | Java threads, which take turns, and their locks. |
//! | `exceptions` | Raising exceptions, finding handlers and walking stacks. |
//! | [`natives`] | Turns a Rust function into the body of a Java method. |
//! | `interpreter` | The register machine. |
//! | `jit` | Decides what to compile, and moves between compiled and interpreted frames. |
//! | `tiers` | Chooses which of the last three runs a call. |
//! | `invoke` | Calls of Java methods from Rust. |
//!
//! A module imports only those above it, and the [`Vm`], which holds the state of all. What has to go the other way, such
//! as running a class's initialiser, is a method of that.
//!
//! The runtime knows nothing of the JDK. What it needs from a class library is the [`Library`] trait.
//!
//! # Objects move
//!
//! Rust code holds an object through an [`Obj`], which follows it. A bare [`Ref`], or a word that holds one, is good only
//! until the next thing that may allocate, run Java code or switch threads. Outside this crate neither can be turned
//! into the other: see [`natives`].

pub mod classes;
pub mod events;
mod exceptions;
mod interpreter;
mod invoke;
mod jit;
mod library;
pub mod natives;
pub mod objects;
mod options;
pub mod pattern;
mod perm;
pub mod threads;
mod tiers;
mod values;
mod vm;
pub mod watch;

pub use classes::{ClassRef, FieldRef, LoaderRef, MethodRef};
pub use cortado_heap::Ref;
pub use events::Event;
pub use library::Library;
pub use objects::{Arguments, FromJava, Null, Still, ToJava, Unused};
pub use options::{Faults, Inspect, Listings, Options, Stress, Tier};
pub use perm::Perm;
pub use threads::Stopped;
pub use values::{JavaResult, Obj, Thrown, Value};
pub use vm::Vm;
