//! Tests of the crate through its public interface. Those that need a JDK are in the project's own suite.

mod assembler;
mod flow;
mod reader;

use cortado_classfile::{ClassFile, Code, jasmin};

/// Uses every directive, and every kind of constant and operand.
const EVERYTHING: &str = include_str!("Everything.j");

#[track_caller]
fn class(source: &str) -> ClassFile {
    jasmin::assemble("Test.j", source).unwrap_or_else(|error| panic!("{error}")).remove(0)
}

/// The source of a class with one method, whose body starts on line 3. A `|` in `body` stands for a line break.
fn with_method(header: &str, body: &str) -> String {
    format!(".class Test\n.method {header}\n{}\n.end method\n", body.replace(" | ", "\n"))
}

fn code(class: &ClassFile) -> Code<'_> {
    class.method(0).code().unwrap()
}
