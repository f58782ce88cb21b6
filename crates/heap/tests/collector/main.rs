//! Drives the heap as a VM would, through its public interface.

mod checker;
mod limits;
mod model;
mod references;
mod sizing;
mod strings;
mod vm;
