//! The class library that serves when there is no JDK: a little Jasmin source, assembled when a class is first needed.
//!
//! Its natives and the fields that the VM touches have the names and types of JDK 17's, so one natives table serves
//! both. It has three natives of its own: `Float.toString`, `Double.toString` and `String.getBytes`.

use std::sync::OnceLock;

use bytes::Bytes;
use cortado_classfile::{ClassFile, jasmin};

/// A file of source, and the classes that it defines.
struct Source {
    file: &'static str,
    text: &'static str,
    names: &'static [&'static str],
    classes: OnceLock<Vec<ClassFile>>,
}

macro_rules! source {
    ($file:literal: $($name:literal),+) => {
        Source { file: $file, text: include_str!($file), names: &[$($name),+], classes: OnceLock::new() }
    };
}

static SOURCES: [Source; 10] = [
    source!("Object.j":
        "java/lang/Object", "java/lang/Cloneable", "java/io/Serializable", "java/lang/Runnable", "java/lang/Class"),
    source!("String.j": "java/lang/String"),
    source!("StringBuilder.j": "java/lang/StringBuilder"),
    source!("System.j": "java/lang/System", "java/lang/Shutdown", "java/lang/Thread"),
    source!("PrintStream.j": "java/io/PrintStream", "java/io/FileOutputStream", "java/io/FileDescriptor"),
    source!("Numbers.j": "java/lang/Integer", "java/lang/Integer$IntegerCache", "java/lang/Long", "java/lang/Float", "java/lang/Double"),
    source!("Math.j": "java/lang/Math", "java/lang/StrictMath"),
    source!("Arrays.j": "java/util/Arrays", "java/lang/reflect/Array"),
    source!("Throwable.j": "java/lang/Throwable", "java/lang/StackTraceElement"),
    source!("ExceptionInInitializerError.j": "java/lang/ExceptionInInitializerError"),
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

/// The internal name of every class in the embedded library.
pub fn class_names() -> impl Iterator<Item = String> {
    let written = SOURCES.iter().flat_map(|source| source.names).map(|&name| name.to_owned());
    written.chain(throwables().map(|(name, _)| name))
}

/// The class file of the class with this internal name, if the embedded library has one.
pub fn class_bytes(name: &str) -> Option<Bytes> {
    let find = |classes: &[ClassFile]| Some(classes.iter().find(|class| class.name() == name)?.bytes().clone());
    if let Some(source) = SOURCES.iter().find(|source| source.names.contains(&name)) {
        return find(source.classes.get_or_init(|| assemble(source.file, source.text)));
    }
    let (_, parent) = throwables().find(|(throwable, _)| throwable == name)?;
    let mut text = include_str!("Subclass.j").replace("{class}", name).replace("{super}", &parent);
    if name == "java/lang/NullPointerException" {
        text += include_str!("NullPointerException.j");
    }
    find(&assemble("Subclass.j", &text))
}

fn assemble(file: &str, text: &str) -> Vec<ClassFile> {
    jasmin::assemble(file, text).unwrap_or_else(|error| panic!("the embedded library is malformed:\n{error}"))
}

#[cfg(test)]
mod tests {
    use cortado_classfile::read::Tag;

    use super::*;

    fn class(name: &str) -> ClassFile {
        ClassFile::parse(class_bytes(name).unwrap_or_else(|| panic!("there is no class {name}"))).unwrap()
    }

    fn has_member(owner: &str, name: &str, descriptor: &str) -> bool {
        let owner = class(owner);
        owner.find_method(name, descriptor).is_some()
            || owner.find_field(name, descriptor).is_some()
            || name != "<init>" && owner.super_name().is_some_and(|parent| has_member(parent, name, descriptor))
    }

    #[test]
    fn every_member_that_the_library_uses_is_in_it() {
        for user in class_names().map(|name| class(&name)) {
            let pool = user.pool();
            for index in 1..pool.count() {
                let member = match pool.tag(index) {
                    Some(Tag::Field) => pool.field_ref(index).unwrap(),
                    Some(Tag::Method) => pool.method_ref(index).unwrap(),
                    _ => continue,
                };
                assert!(has_member(member.class, member.name, member.descriptor), "{user:?} uses {member:?}");
            }
        }
    }

    #[test]
    fn other_classes_are_absent() {
        assert_eq!(class_bytes("java/util/HashMap"), None);
    }
}
