//! Assembles the embedded library, which would otherwise take a good part of a short program's time.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use cortado_classfile::jasmin;

const FOLDER: &str = "src/embedded";
/// The files that are whole classes. The other two are a template for plain throwables, and an addition to one of those.
const SOURCES: [&str; 10] = [
    "Object.j",
    "String.j",
    "StringBuilder.j",
    "System.j",
    "PrintStream.j",
    "Numbers.j",
    "Math.j",
    "Arrays.j",
    "Throwable.j",
    "ExceptionInInitializerError.j",
];

/// Throwables of `java.lang`, each with its direct subclasses.
const THROWABLES: &[(&str, &[&str])] = &[
    ("Throwable", &["Exception", "Error"]),
    (
        "Exception",
        &["RuntimeException", "CloneNotSupportedException", "InterruptedException", "ReflectiveOperationException"],
    ),
    ("ReflectiveOperationException", &["ClassNotFoundException"]),
    (
        "RuntimeException",
        &[
            "ArithmeticException",
            "ArrayStoreException",
            "ClassCastException",
            "IllegalArgumentException",
            "IllegalMonitorStateException",
            "IllegalStateException",
            "IndexOutOfBoundsException",
            "NegativeArraySizeException",
            "NullPointerException",
            "SecurityException",
            "UnsupportedOperationException",
        ],
    ),
    ("IllegalArgumentException", &["NumberFormatException"]),
    ("IndexOutOfBoundsException", &["ArrayIndexOutOfBoundsException", "StringIndexOutOfBoundsException"]),
    ("Error", &["AssertionError", "LinkageError", "VirtualMachineError"]),
    ("VirtualMachineError", &["InternalError", "OutOfMemoryError", "StackOverflowError"]),
    (
        "LinkageError",
        &[
            "BootstrapMethodError",
            "ClassCircularityError",
            "ClassFormatError",
            "IncompatibleClassChangeError",
            "NoClassDefFoundError",
            "UnsatisfiedLinkError",
            "VerifyError",
        ],
    ),
    ("ClassFormatError", &["UnsupportedClassVersionError"]),
    (
        "IncompatibleClassChangeError",
        &["AbstractMethodError", "IllegalAccessError", "InstantiationError", "NoSuchFieldError", "NoSuchMethodError"],
    ),
];

/// Each throwable that is made from `Subclass.j`, with its superclass.
fn throwables() -> impl Iterator<Item = (String, String)> {
    let in_java_lang = THROWABLES.iter().flat_map(|&(parent, children)| {
        children.iter().map(move |child| (format!("java/lang/{child}"), format!("java/lang/{parent}")))
    });
    in_java_lang.chain([("java/io/IOException".to_owned(), "java/lang/Exception".to_owned())])
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let read = |file: &str| fs::read_to_string(Path::new(FOLDER).join(file));
    let mut texts = Vec::new();
    for file in SOURCES {
        texts.push((file, read(file)?));
    }
    for (name, parent) in throwables() {
        let mut text = read("Subclass.j")?.replace("{class}", &name).replace("{super}", &parent);
        if name == "java/lang/NullPointerException" {
            text += &read("NullPointerException.j")?;
        }
        texts.push(("Subclass.j", text));
    }

    let mut rows = String::new();
    for (file, text) in texts {
        for class in jasmin::assemble(file, &text).unwrap_or_else(|error| panic!("{error}")) {
            rows += &format!("({:?}, b\"{}\"),\n", class.name(), class.bytes().escape_ascii());
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("embedded.rs"), format!("&[\n{rows}]"))?)
}
