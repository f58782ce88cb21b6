//! Jasmin, in both directions.

use cortado_classfile::jasmin::{assemble, disassemble};
use cortado_classfile::{Constant, Instruction};
use proptest::prelude::*;

use crate::reader::seeded;
use crate::{EVERYTHING, class, code, with_method};

#[test]
fn a_listing_assembles_to_a_class_with_the_same_listing() {
    let first = class(EVERYTHING);
    let listing = disassemble(&first).unwrap();
    assert_eq!(disassemble(&class(&listing)).unwrap(), listing);
    let Some(Constant::String(greeting)) = first.field(2).constant_value().unwrap() else { panic!("{listing}") };
    assert_eq!(greeting.to_utf16()[2..11], [0xef, 0x76, 0x65, 0x20, 0, 0x20, 0xd800, 0x20, 0xd83d]);
    assert_eq!(first.field(3).name(), "two words");
}

#[test]
fn listings_can_be_joined() {
    let listings = [".bytecode 50\n.source A.java\n.interface A", ".bytecode 61\n.source B.java\n.interface B"];
    let listings = listings.map(|source| disassemble(&class(source)).unwrap());
    let classes = assemble("Both.j", &listings.concat()).unwrap();
    assert_eq!(Vec::from_iter(classes.iter().map(|class| disassemble(class).unwrap())), listings);
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    let variants = [
        EVERYTHING.replace('\n', "\r\n"),
        EVERYTHING.replace('\n', "\r"),
        EVERYTHING.replace("    ", "\t"),
        EVERYTHING.replace("    ", "\u{a0}"),
        EVERYTHING.replace('\n', " \t; café\n"),
        EVERYTHING.trim_end().to_owned(),
        format!("\u{feff}{EVERYTHING}"),
    ];
    for variant in variants {
        assert_eq!(class(&variant).bytes(), class(EVERYTHING).bytes(), "{variant:?}");
    }
}

#[test]
fn limits_are_computed_when_absent() {
    let limits = |header, body| {
        let class = class(&with_method(header, body));
        (code(&class).max_stack, code(&class).max_locals)
    };
    assert_eq!(limits("static f()V", "return"), (0, 0));
    assert_eq!(limits("f(JD)V", "return"), (0, 5));
    assert_eq!(limits("static f()V", "lconst_0 | dup2 | ladd | lstore 7 | return"), (4, 9));
    assert_eq!(limits("static f()V", ".catch all from A to B using B | A: return | B: dup | athrow"), (2, 0));
    assert_eq!(limits("static f()V", "jsr S | return | S: astore_2 | ret 2"), (1, 3));
    assert_eq!(limits("static f()V", ".var 3 is unused D | return"), (0, 5));
    assert_eq!(limits("static f()V", ".limit stack 9 | iconst_0 | istore_1 | return"), (9, 2));
}

#[test]
fn the_version_is_the_oldest_that_has_what_the_class_uses() {
    let version = |body| class(&with_method("static f()V", body)).version().major;
    assert_eq!(version("return"), 46);
    assert_eq!(version("ldc class A | return"), 49);
    assert_eq!(version("invokedynamic g()V A/boot()V | return"), 51);
}

#[test]
fn stack_traces_get_the_lines_of_the_source() {
    let class = class(&with_method("static f()V", "nop | ; a comment | return"));
    assert_eq!((class.source_file(), code(&class).line_at(1)), (Some("Test.j"), Some(5)));
}

#[test]
fn numbers_take_the_type_that_the_instruction_needs() {
    let cases = [
        ("ldc 0xffffffff", Constant::Int(-1)),
        ("ldc 1e3", Constant::Float(1000.0)),
        ("ldc2_w 7", Constant::Long(7)),
        ("ldc2_w .5", Constant::Double(0.5)),
        ("ldc2_w -DoubleInfinity", Constant::Double(f64::NEG_INFINITY)),
        (".set SIZE = 12 | ldc $SIZE", Constant::Int(12)),
    ];
    for (body, expected) in cases {
        let class = class(&with_method("static f()V", &format!("{body} | return")));
        let Instruction::Constant { index, .. } = code(&class).decode(0).unwrap().instruction else { panic!("{body}") };
        assert_eq!(class.pool().constant(index), Ok(expected));
    }
}

#[test]
fn an_error_has_its_line_and_column() {
    let cases = [
        ("  retrun", 3, 3, "did you mean `return`?"),
        ("iload_4", 3, 1, "did you mean `iload 4`?"),
        ("nop | goto Nowhere", 4, 6, "no label `Nowhere`"),
        ("A: nop | A: return", 4, 1, "defined twice"),
        ("bipush 128", 3, 8, "128 is out of range for a byte"),
        ("bipush", 3, 7, "but the line ends"),
        ("return 0", 3, 8, "expected the end of the line"),
        ("ldc \"é\" é", 3, 9, "found `é`"),
        ("\tldc \"open", 3, 6, "no closing quote"),
        ("ldc \"\\q\"", 3, 5, "bad escape"),
        ("ldc 5L", 3, 5, "ldc2_w"),
        ("ldc 1e99", 3, 5, "out of range for a float"),
        ("new Ljava/lang/String;", 3, 5, "without the `L` and `;`"),
        ("invokestatic g()V", 3, 14, "needs its class in front"),
        ("invokestatic A/g(int)V", 3, 14, "malformed descriptor"),
        ("lookupswitch | 1 : A | 1 : A | default : A", 5, 1, "appears twice"),
        ("tableswitch 0 5 | A | default : A", 3, 15, "keys up to 0"),
        (".limit heap 3", 3, 8, "`stack` or `locals`"),
        ("iconst_0 | iadd | return", 4, 1, "underflow"),
        ("nop | nop", 4, 1, "runs off the end"),
        ("iconst_0 | ifeq A | iconst_0 | A: return", 6, 4, "on one path"),
        ("return | .method g()V", 2, 16, "no `.end method`"),
    ];
    for (body, line, column, phrase) in cases {
        for line_end in ["\n", "\r\n"] {
            let error = assemble("Test.j", &with_method("static f()V", body).replace('\n', line_end)).unwrap_err();
            assert!(error.message.contains(phrase), "{error}");
            assert_eq!((error.line, error.column), (line, column), "{error}");
            assert!(error.to_string().contains(&format!("Test.j:{line}:{column}")), "{error}");
        }
    }
}

#[test]
fn what_a_class_file_cannot_hold_is_refused() {
    let message = |body: String| assemble("Test.j", &with_method("static f()V", &body)).unwrap_err().message;
    assert!(message("nop\n".repeat(65535) + "return").contains("longer than 65535 bytes"));
    assert!(message(format!("goto A\n{}A: return", "nop\n".repeat(40000))).contains("goto_w"));
    assert!(message(format!("ldc \"{}\"", "é".repeat(40000))).contains("longer than 65535 bytes"));
    assert!(message(format!("ldc {}", "dynamic a I A/b()I { ".repeat(10000))).contains("nest too deeply"));
    assert!(assemble("Test.j", "").unwrap_err().message.contains("the file ends"));
    assert!(assemble("Test.j", ".class A\n.class A").unwrap_err().message.contains("defined twice"));
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn garbled_source_is_assembled_or_refused_in_place(edits: [(prop::sample::Index, prop::sample::Index); 2]) {
        let mut words: Vec<_> = EVERYTHING.split_inclusive([' ', '\n', '(', '"']).collect();
        for (to, from) in edits {
            let word = *from.get(&words);
            *to.get_mut(&mut words) = word;
        }
        let source = words.concat();
        if let Err(error) = assemble("Test.j", &source) {
            prop_assert!(error.line <= source.lines().count() + 1);
            prop_assert!(error.to_string().contains("Test.j"));
        }
    }
}
