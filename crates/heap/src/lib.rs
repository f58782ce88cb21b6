//! Object layout, allocation and garbage collection for Cortado.
//!
//! Each VM owns one [`Heap`], used by one OS thread at a time. The heap knows no bytecode: a class is only a
//! [`Hub`], whose [`Shape`] says how large its objects are and where their references lie. `docs/memory.md` is the tour.
//!
//! # The one rule
//!
//! Objects move. A [`Ref`] is valid until the next call that takes [`Roots`], unless those roots visit it, and nothing
//! that a heap hands out may be used after the heap is dropped. Rust cannot check this for values that also live in
//! machine code, so every method of [`Ref`] assumes it. [`Config::stress_seed`] makes a breach fail quickly.

mod collector;
mod config;
mod error;
mod heap;
mod memory;
mod object;
mod report;
mod spaces;
mod strings;

pub use config::Config;
pub use error::{Corruption, CreateError, OutOfMemory};
pub use heap::Heap;
pub use object::fields::{FieldKind, InstanceLayout};
pub use object::layout;
pub use object::{DISPLAY_DEPTH, Hub, Kind, Plain, Ref, RootVisitor, Roots, SUBTYPE_CACHE_SIZE, Shape};
pub use report::{Cause, Report, Scope, Statistics};
pub use spaces::buffer::{ALLOCATION_SLACK, AllocationBuffer};
pub use spaces::cards::{Barrier, CARD_SHIFT, DIRTY, SUMMARY_SHIFT};
pub use spaces::slots::{RootSlot, StaticSlot};
pub use spaces::tags::Tag;
