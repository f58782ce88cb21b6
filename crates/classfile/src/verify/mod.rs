//! Proves that a class is safe to run (JVMS 4.8 and 4.10). The interpreter and the compiler check no types of their own.
//!
//! [`check_format`] needs nothing but the class, and is run when that is loaded. [`verify`] follows the type of every
//! value through every method, and is run before the class is initialised. A class of version 50 or later declares the
//! types at each jump target, so one pass checks them. For an older class they are inferred.

mod attributes;
mod declared;
mod format;
mod frame;
mod hierarchy;
mod inferred;
mod instructions;
mod rejection;
mod types;

pub use format::check_format;
use hierarchy::Hierarchy;
use instructions::Checker;
pub use rejection::Rejection;
use thiserror::Error;

use crate::descriptor::java_name;
use crate::read::ClassFile;

/// The first version with stack-map frames. In this version alone, a class whose frames are wrong gets a second chance.
const FIRST_WITH_FRAMES: u16 = 50;

/// Gives the class of a name, followed by its superclasses, or `None` if it cannot be loaded. Classes of
/// several loaders can share a name, so the verifier tells them apart by their addresses.
pub type LoadAncestry<'l, 'a> = &'l mut dyn FnMut(&str) -> Option<Vec<&'a ClassFile>>;

#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum VerifyError {
    #[error(transparent)]
    Rejected(#[from] Box<Rejection>),
    #[error("the class {} is needed and cannot be loaded", java_name(.0))]
    MissingClass(String),
}

impl VerifyError {
    /// The internal name of the error that a JVM throws for this.
    pub fn java_class(&self) -> &'static str {
        match self {
            Self::Rejected(rejection) => rejection.java_class(),
            Self::MissingClass(_) => "java/lang/NoClassDefFoundError",
        }
    }
}

/// Verifies a class that has passed [`check_format`] and [`inline_subroutines`](crate::inline_subroutines).
///
/// `load` is asked only where the names of two classes do not tell whether one can stand for the other.
pub fn verify<'a>(class: &'a ClassFile, load: LoadAncestry<'_, 'a>) -> Result<(), VerifyError> {
    let mut hierarchy = Hierarchy::new(class, load);
    let major = class.version().major;
    for method in class.methods() {
        let Some(code) = method.code() else { continue };
        let outcome = Checker::new(method, code, &mut hierarchy).and_then(|mut checker| match major {
            ..FIRST_WITH_FRAMES => inferred::check(&mut checker),
            FIRST_WITH_FRAMES => declared::check(&mut checker).or_else(|_| inferred::check(&mut checker)),
            _ => declared::check(&mut checker),
        });
        if let Some(name) = hierarchy.missing.take() {
            return Err(VerifyError::MissingClass(name));
        }
        outcome.map_err(|error| Rejection::new(method, error))?;
    }
    Ok(())
}
