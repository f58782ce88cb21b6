//! The local variables. A name means the same in every method, and a method declares those that it uses.

use cortado_classfile::Element;

use super::tree::{Node, Type, element_letter, node};

/// The length of the arrays called `z`, which a method makes for itself.
pub const SMALL_ARRAY: i32 = 4;

/// Gives a local to each variable in `jasmin`, and makes the statements that initialise all but the parameters.
pub fn declare(parameters: &[(Type, &str)], jasmin: &str) -> (Vec<(String, u16)>, Node) {
    let mut variables = Vec::from_iter(parameters.iter().map(|&(ty, name)| (ty, name.to_owned())));
    let mut prologue = Vec::new();
    for name in jasmin.split_whitespace().filter_map(|word| word.strip_prefix('$')) {
        // A name in capitals is one of the program's settings.
        if name.starts_with(char::is_lowercase) && variables.iter().all(|(_, known)| known != name) {
            let value = first_value(name);
            let letter = value.ty.letter();
            variables.push((value.ty, name.to_owned()));
            prologue.push(node!(Type::Statement, "var {name} = #0;", "#0 | {letter}store ${name}", value));
        }
    }
    let mut next = 0;
    let locals = variables.into_iter().map(|(ty, name)| {
        let local = next;
        next += if matches!(ty, Type::Long | Type::Double) { 2 } else { 1 };
        (name, local)
    });
    (locals.collect(), Node::block(prologue))
}

fn first_value(name: &str) -> Node {
    use Element::*;
    let from_main = |ty: Type| {
        let descriptor = ty.descriptor();
        node!(ty, "Main.{name}", "getstatic %Main/{name} {descriptor}")
    };
    let mut elements = [Int, Long, Float, Double, Reference, Byte, Char, Short].into_iter();
    let element = elements.find(|&element| name.ends_with(element_letter(element)));
    match (name, element) {
        // The round, a loop bound, and any int. Nothing assigns to these.
        ("r" | "n" | "s", _) => from_main(Type::Int),
        ("depth", _) => node!(Type::Int, "(a & 7)", "iload $a | bipush 7 | iand"),
        ("b", _) => node!(Type::Int, "(a ^ 21)", "iload $a | bipush 21 | ixor"),
        ("c" | "i0" | "i1" | "i2", _) => Node::int(0),
        ("j0" | "j1" | "j2" | "l", _) => node!(Type::Long, "0", "lconst_0"),
        ("k", _) => node!(Type::Long, "a * 0x100000003L", "iload $a | i2l | ldc2_w 0x100000003 | lmul"),
        ("u" | "v", _) => node!(Type::Float, "a", "iload $a | i2f"),
        ("d" | "e", _) => node!(Type::Double, "a / 8.0", "iload $a | i2d | ldc2_w 8.0 | ddiv"),
        ("box", _) => node!(
            Type::Object,
            "Integer.valueOf(a)",
            "iload $a | invokestatic java/lang/Integer/valueOf(I)Ljava/lang/Integer;"
        ),
        ("q", _) => from_main(Type::Object),
        ("o", _) => node!(Type::Object, "new Item(a)", "new %Item | dup | iload $a | invokespecial %Item/<init>(I)V"),
        _ if name == "thrown" || name.starts_with("lock") => node!(Type::Object, "null", "aconst_null"),
        (_, Some(element)) if name.starts_with('z') => Node::new_array(element, Node::int(SMALL_ARRAY)),
        (_, Some(element)) => from_main(Type::Array(element)),
        _ => panic!("there is no variable {name}"),
    }
}
