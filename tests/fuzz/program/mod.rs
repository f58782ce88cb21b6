//! A generated program, and its text.
//!
//! `Main.main` calls `Main.test` for enough rounds to make it hot, and prints a hash of all that it did. After each period of
//! a few rounds the hash takes in the heap, and `Main.disturb` may change the inputs so as to break what the compiler assumed.

mod tree;
mod variables;

use std::fmt::Write;

use cortado_classfile::{ClassFile, Element, jasmin};
pub(crate) use tree::node;
pub use tree::{Node, Type, element_letter};
pub use variables::SMALL_ARRAY;

/// The subclasses of `Item`, each with its superclass. `Late` is loaded while the program runs.
pub const SUBCLASSES: [(&str, &str); 4] = [("Left", "Item"), ("Wide", "Item"), ("Leaf", "Left"), ("Late", "Item")];

/// How many int fields `Wide` adds.
pub const WIDE_FIELDS: usize = 24;

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    /// The numbers that `Main.j` names.
    pub settings: Vec<(&'static str, i32)>,
    /// The kinds of array that it uses.
    pub elements: Vec<Element>,
    pub methods: Vec<Method>,
}

/// Its first two locals are the item `p`, which is the receiver if there is one, and the int `a`.
#[derive(Clone)]
pub struct Method {
    pub class: &'static str,
    pub name: String,
    pub is_synchronized: bool,
    /// The variables that it takes after those two.
    pub parameters: Vec<(Type, &'static str)>,
    pub body: Node,
    pub result: Node,
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.class == "Main"
    }

    pub fn descriptor(&self) -> String {
        let item = if self.is_static() { "L%Item;" } else { "" };
        let others: String = self.parameters.iter().map(|(ty, _)| ty.descriptor()).collect();
        format!("({item}I{others}){}", self.result.ty.descriptor())
    }

    fn write(&self, out: &mut String) -> std::fmt::Result {
        let letter = self.result.ty.letter();
        let end = node!(Type::Statement, "return #0;", "#0 | {letter}return", self.result.clone());
        let code = Node::block(vec![self.body.clone(), end]);
        let parameters = [&[(Type::Object, "p"), (Type::Int, "a")], &self.parameters[..]].concat();
        let (locals, prologue) = variables::declare(&parameters, &code.to_jasmin());
        let code = Node::block(vec![prologue, code]);

        let parameters = Vec::from_iter(parameters.iter().map(|(ty, name)| format!("{} {name}", ty.java_name())));
        let header = format!("{} {}({}) {{", self.result.ty.java_name(), self.name, parameters.join(", "));
        let mut depth = 0;
        for line in [header, code.to_java(), "}".into()].join("\n").lines().filter(|line| !line.is_empty()) {
            depth -= usize::from(line.starts_with('}'));
            write!(out, "\n; {}{line}", "    ".repeat(depth))?;
            depth += usize::from(line.ends_with('{'));
        }
        let flags = [(self.is_static(), "static "), (self.is_synchronized, "synchronized ")];
        let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        writeln!(out, "\n.method public {flags}{}{}", self.name, self.descriptor())?;
        locals.iter().try_for_each(|(name, local)| writeln!(out, "    .set {name} = {local}"))?;
        writeln!(out, "{}.end method", code.to_jasmin())
    }
}

impl Program {
    /// The Jasmin source, with `package` in front of each class's name.
    pub fn to_jasmin(&self, package: &str) -> String {
        let mut text = String::new();
        self.write(&mut text).expect("writing to a string cannot fail");
        let is_comment = |line: &str| line.starts_with(';');
        text.split_inclusive('\n')
            .map(|line| if is_comment(line) { line.into() } else { line.replace('%', package) })
            .collect()
    }

    pub fn assemble(&self, package: &str) -> Vec<ClassFile> {
        jasmin::assemble("Main.j", &self.to_jasmin(package))
            .unwrap_or_else(|error| panic!("program {} is malformed:\n{error}", self.seed))
    }

    pub fn size(&self) -> usize {
        self.methods.iter().map(|method| method.body.size() + method.result.size()).sum()
    }

    fn write(&self, out: &mut String) -> std::fmt::Result {
        writeln!(out, "; Program {} of the fuzzer.", self.seed)?;
        self.settings.iter().try_for_each(|(name, value)| writeln!(out, ".set {name} = {value}"))?;
        writeln!(out, ".class public %Main")?;
        self.write_methods(out, "Main")?;
        out.push_str(include_str!("Main.j"));
        self.write_arrays(out)?;
        out.push_str(include_str!("Owner.j"));
        out.push_str(include_str!("Item.j"));
        self.write_methods(out, "Item")?;
        for (class, parent) in SUBCLASSES {
            out.push_str(&include_str!("Subclass.j").replace("{class}", class).replace("{super}", parent));
            if class == "Wide" {
                (0..WIDE_FIELDS).try_for_each(|index| writeln!(out, ".field w{index} I"))?;
            }
            self.write_methods(out, class)?;
        }
        Ok(())
    }

    fn write_methods(&self, out: &mut String, class: &str) -> std::fmt::Result {
        self.methods.iter().filter(|method| method.class == class).try_for_each(|method| method.write(out))
    }

    fn write_arrays(&self, out: &mut String) -> std::fmt::Result {
        let mut calls = String::new();
        for &element in &self.elements {
            let (letter, descriptor) = (element_letter(element), Type::Array(element).descriptor());
            let (note, fresh) = match Type::of(element) {
                Type::Object => ("invokestatic %Main/glance(L%Item;)V", "invokestatic %Main/someItem()L%Item;"),
                Type::Long => ("invokestatic %Main/note(J)V", "invokestatic %Main/someInt()I\ni2l\nldc2_w 65539\nlmul"),
                Type::Float => ("f2d\ninvokestatic %Main/note(D)V", "invokestatic %Main/someInt()I\ni2f"),
                Type::Double => ("invokestatic %Main/note(D)V", "invokestatic %Main/someInt()I\ni2d"),
                _ => ("invokestatic %Main/note(I)V", "invokestatic %Main/someInt()I"),
            };
            let text = include_str!("Array.j").replace("{letter}", &letter.to_string()).replace("{array}", &descriptor);
            out.push_str(&text.replace("{note}", note).replace("{fresh}", fresh));
            for name in ['x', 'y'] {
                writeln!(calls, "    getstatic %Main/{name}{letter} {descriptor}")?;
                writeln!(calls, "    invokestatic %Main/stir({descriptor})V")?;
            }
        }
        writeln!(out, "\n.method static stirArrays()V\n{calls}    return\n.end method")
    }
}
