//! Reading class files, sound and damaged.

use cortado_classfile::{ClassFile, FieldType, FormatError, MethodType, mutf8};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{EVERYTHING, class};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn parse_edited(edit: impl FnOnce(&mut Vec<u8>)) -> Result<ClassFile, FormatError> {
    let mut bytes = class(EVERYTHING).bytes().to_vec();
    edit(&mut bytes);
    ClassFile::parse(bytes)
}

#[test]
fn the_parts_of_a_class_are_read_back() {
    let class = class(EVERYTHING);
    assert_eq!((class.name(), class.super_name()), ("pkg/Everything", Some("java/lang/Object")));
    assert_eq!(Vec::from_iter(class.interfaces()), ["java/lang/Runnable"]);
    assert_eq!(class.attributes().nest_members().unwrap(), ["pkg/Everything$Part"]);
    assert_eq!(class.attributes().inner_classes().unwrap()[0].simple_name, Some("Part"));
    assert_eq!(class.method(0).attributes().exceptions().unwrap(), ["java/io/IOException"]);
    let method = class.find_method("operands", "(IJ)Ljava/lang/Object;").unwrap();
    let code = method.code().unwrap();
    assert_eq!((code.max_locals, code.handlers().len(), method.stack_map().unwrap().len()), (301, 2, 4));
    assert_eq!((code.line_at(3), code.local_name(0, 3)), (Some(7), Some("key")));
}

#[test]
fn a_file_cut_short_anywhere_is_refused() {
    let bytes = class(EVERYTHING).bytes().clone();
    for length in 0..bytes.len() {
        assert_eq!(ClassFile::parse(bytes.slice(..length)).unwrap_err(), FormatError::Truncated, "{length} bytes");
    }
}

#[test]
fn damage_is_named() {
    let error = |edit: fn(&mut Vec<u8>)| parse_edited(edit).unwrap_err();
    assert_eq!(error(|bytes| bytes[0] = 0), FormatError::BadMagic(0x00fe_babe));
    assert_eq!(error(|bytes| bytes[7] = 70), FormatError::UnsupportedVersion { major: 70, minor: 0 });
    assert_eq!(error(|bytes| bytes[4..6].fill(0xff)).java_class(), "java/lang/UnsupportedClassVersionError");
    assert_eq!(error(|bytes| bytes[10] = 2), FormatError::UnknownTag { index: 1, tag: 2 });
    assert_eq!(error(|bytes| bytes.push(0)), FormatError::TrailingBytes);
    assert!(error(|bytes| bytes.resize(ClassFile::MAX_SIZE + 1, 0)).to_string().contains("larger than 64 MiB"));
}

#[test]
fn descriptors_are_checked() {
    let method_type = MethodType::parse("(J[[Ljava/lang/String;Z)D").unwrap();
    assert_eq!(method_type.parameter_words(), 4);
    assert_eq!(method_type.java_signature("a/B", "f"), "double a.B.f(long, java.lang.String[][], boolean)");
    for descriptor in ["", "V", "L;", "Ljava/lang/String", "[", "II", "é", &format!("{}I", "[".repeat(256))] {
        assert!(FieldType::parse(descriptor).is_err(), "{descriptor}");
    }
    for descriptor in ["", "(", "()", "(V)V", "I)V", "()VV"] {
        assert!(MethodType::parse(descriptor).is_err(), "{descriptor}");
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn any_text_survives_modified_utf8(units: Vec<u16>) {
        let mut bytes = Vec::new();
        mutf8::encode(units.iter().copied(), &mut bytes);
        prop_assert!(mutf8::is_valid(&bytes, false) && !bytes.contains(&0));
        prop_assert_eq!(Vec::from_iter(mutf8::decode(&bytes)), units);
    }
}
