//! The class library that serves when there is no JDK: a little Jasmin source, which `build.rs` assembles.
//!
//! Its natives and the fields that the VM touches have the names and types of JDK 17's, so one natives table serves
//! both. It has three natives of its own: `Float.toString`, `Double.toString` and `String.getBytes`.

use bytes::Bytes;
use cortado_classfile::ClassFile;

/// Each class's internal name and class file.
const CLASSES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Every class of the embedded library.
pub fn classes() -> impl Iterator<Item = ClassFile> {
    CLASSES.iter().map(|&(_, bytes)| ClassFile::parse(Bytes::from_static(bytes)).expect("the assembler wrote it"))
}

/// The class file of the class with this internal name, if the embedded library has one.
pub(crate) fn class_bytes(name: &str) -> Option<Bytes> {
    CLASSES.iter().find(|&&(other, _)| other == name).map(|&(_, bytes)| Bytes::from_static(bytes))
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
        for user in classes() {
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
