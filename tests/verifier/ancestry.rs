//! What the verifier asks about classes, answered from class files alone. Each test program that verifies compiles this.

use cortado_classfile::ClassFile;

/// Damage can make a class its own ancestor.
const DEEPEST: usize = 16;

/// A class and its superclasses.
pub fn ancestry<'a>(name: &str, find: impl Fn(&str) -> Option<&'a ClassFile>) -> Option<Vec<&'a ClassFile>> {
    Some(std::iter::successors(Some(find(name)?), |class| find(class.super_name()?)).take(DEEPEST).collect())
}
