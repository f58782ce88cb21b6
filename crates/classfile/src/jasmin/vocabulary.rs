//! The words that the assembler and the disassembler must agree on.

/// The letter after a backslash, and the character that it stands for.
pub(super) const ESCAPES: [(char, char); 7] =
    [('n', '\n'), ('r', '\r'), ('t', '\t'), ('f', '\u{c}'), ('b', '\u{8}'), ('"', '"'), ('\\', '\\')];

/// The directive for each kind of annotation element, and its tag in the class file.
pub(super) const ELEMENT_KINDS: [(&str, u8); 13] = [
    (".int_kind", b'I'),
    (".byte_kind", b'B'),
    (".char_kind", b'C'),
    (".short_kind", b'S'),
    (".bool_kind", b'Z'),
    (".long_kind", b'J'),
    (".float_kind", b'F'),
    (".doub_kind", b'D'),
    (".str_kind", b's'),
    (".cls_kind", b'c'),
    (".enum_kind", b'e'),
    (".ann_kind", b'@'),
    (".arr_kind", b'['),
];

/// A visibility of annotations: its directive, and the attributes for a declaration and for parameters.
pub(super) const VISIBILITIES: [(&str, &str, &str); 2] = [
    (".runtime_visible_annotation", "RuntimeVisibleAnnotations", "RuntimeVisibleParameterAnnotations"),
    (".runtime_invisible_annotation", "RuntimeInvisibleAnnotations", "RuntimeInvisibleParameterAnnotations"),
];

/// How deep annotations and dynamic constants may nest.
pub(super) const MAX_NESTING: usize = 64;

/// The access flag that `word` names.
pub(super) fn flag<F: bitflags::Flags + Copy>(word: &str) -> Option<F> {
    let word = match word {
        "strictfp" | "fpstrict" => "strict",
        word => word,
    };
    let names = |name: &str| name.bytes().map(|letter| letter.to_ascii_lowercase()).eq(word.bytes());
    F::FLAGS.iter().find(|flag| names(flag.name())).map(|flag| *flag.value())
}

/// The keywords for `flags`, each with a space after it.
pub(super) fn flag_words<F: bitflags::Flags>(flags: F) -> String {
    let word = |name: &str| if name == "STRICT" { "strictfp".to_owned() } else { name.to_ascii_lowercase() };
    flags.iter_names().map(|(name, _)| word(name) + " ").collect()
}
