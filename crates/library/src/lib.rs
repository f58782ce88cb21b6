//! What the Java class library needs from Cortado: class loaders, natives and call-site linkers.
//!
//! Start at [`Jvm`], which is a VM together with its library. `docs/library.md` is the tour.

mod accounts;
mod boot;
mod call_sites;
pub mod embedded;
mod hooks;
mod jvm;
pub mod linkers;
mod loading;
mod mirrors;
mod modules;
mod natives;
mod settings;
mod stack;
mod state;
mod threads;

pub use cortado_sources as sources;
pub use jvm::{Failure, Jvm};
pub use loading::{application_loader, load_class};
pub use settings::{Assertions, Settings};
