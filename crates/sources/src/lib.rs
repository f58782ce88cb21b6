//! Where class files come from: the JDK's image, and the program's class path.
//!
//! Nothing here knows about a running VM. All of it is on the way to `main`, so a file is opened only when a look-up
//! reaches it.

mod class_files;
mod class_path;
mod error;
mod files;
mod image;
mod inventory;
mod jar;
mod jasmin;
mod java;
mod jdk;
mod manifest;
mod mapped;
mod program;
#[cfg(test)]
mod tests;

pub use class_files::read_class;
pub use class_path::{ClassPath, PathClass};
pub use error::SourceError;
pub use files::{read_file, read_text};
pub use image::{Image, ImageClass};
pub use inventory::{Batch, Found, Inventory};
pub use jar::Jar;
pub use jasmin::assemble_file;
pub use java::cache_path;
pub use jdk::{Jdk, JdkChoice};
pub use manifest::Manifest;
pub use program::{Program, Target};
