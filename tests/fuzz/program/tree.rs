//! The code of a generated method: a typed tree in which each node carries its own bytecode.
//!
//! A node has two templates: Java, for people to read, and Jasmin, with ` | ` between its lines. In both, `#0` is the
//! first child. In the Jasmin:
//!
//! | Word | Meaning |
//! |---|---|
//! | `$name` | A local variable. |
//! | `@name` | A label of this node's own. |
//! | `#0 @name` | A condition, which falls through if it holds and otherwise goes to the label. |
//! | `@no` | Where this condition goes if it does not hold. |
//! | `@break`, `@continue` | The labels of the innermost loop. |
//! | `%Name` | A class of the program. |
//!
//! Any node can be replaced with any other of its type and the method still verifies, which is all that shrinking needs.

use std::fmt::Write;

use cortado_classfile::{Element, Primitive};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Statement,
    Condition,
    Int,
    Long,
    Float,
    Double,
    /// An `Item`, which is the root of the program's classes.
    Object,
    Array(Element),
}

impl Type {
    /// The type of the values in an array.
    pub fn of(element: Element) -> Self {
        match element {
            Element::Long => Self::Long,
            Element::Float => Self::Float,
            Element::Double => Self::Double,
            Element::Reference => Self::Object,
            _ => Self::Int,
        }
    }

    /// The first letter of the instructions for this type.
    pub fn letter(self) -> char {
        match self {
            Self::Int => 'i',
            Self::Long => 'l',
            Self::Float => 'f',
            Self::Double => 'd',
            _ => 'a',
        }
    }

    pub fn descriptor(self) -> String {
        match self {
            Self::Statement => "V".into(),
            Self::Condition => "Z".into(),
            Self::Int => "I".into(),
            Self::Long => "J".into(),
            Self::Float => "F".into(),
            Self::Double => "D".into(),
            Self::Object => "L%Item;".into(),
            Self::Array(element) => element.primitive().map_or("[L%Item;", Primitive::array_descriptor).into(),
        }
    }

    pub fn java_name(self) -> String {
        match self {
            Self::Object => "Item".into(),
            Self::Array(element) => format!("{}[]", element_name(element)),
            _ => format!("{self:?}").to_lowercase(),
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Long)
    }
}

pub fn element_name(element: Element) -> &'static str {
    element.primitive().map_or("Item", Primitive::name)
}

/// The first letter of the instructions that load and store such elements.
pub fn element_letter(element: Element) -> char {
    element.primitive().and_then(|primitive| primitive.name().chars().next()).unwrap_or('a')
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub ty: Type,
    java: String,
    jasmin: String,
    pub children: Vec<Node>,
}

/// Makes a [`Node`] from a type, two templates that `format!` fills in, and children.
macro_rules! node {
    ($ty:expr, $java:literal, $jasmin:literal $(, $child:expr)* $(,)?) => {
        $crate::program::Node::new($ty, format!($java), format!($jasmin), vec![$($child),*])
    };
}
pub(crate) use node;

impl Node {
    pub fn new(ty: Type, java: String, jasmin: String, children: Vec<Node>) -> Self {
        Self { ty, java, jasmin, children }
    }

    pub fn block(statements: Vec<Node>) -> Self {
        let holes = Vec::from_iter((0..statements.len()).map(|index| format!("#{index}")));
        Self::new(Type::Statement, holes.join("\n"), holes.join(" | "), statements)
    }

    pub fn variable(ty: Type, name: &str) -> Self {
        let letter = ty.letter();
        node!(ty, "{name}", "{letter}load ${name}")
    }

    pub fn int(value: i32) -> Self {
        match value {
            0..=5 => node!(Type::Int, "{value}", "iconst_{value}"),
            -0x8000..0x8000 => node!(Type::Int, "{value}", "sipush {value}"),
            _ => node!(Type::Int, "{value}", "ldc {value}"),
        }
    }

    pub fn new_array(element: Element, length: Node) -> Self {
        let name = element_name(element);
        match element {
            Element::Reference => node!(Type::Array(element), "new Item[#0]", "#0 | anewarray %Item", length),
            _ => node!(Type::Array(element), "new {name}[#0]", "#0 | newarray {name}", length),
        }
    }

    /// The simplest node of a type.
    pub fn trivial(ty: Type) -> Self {
        let letter = ty.letter();
        match ty {
            Type::Statement => Self::block(Vec::new()),
            Type::Condition => node!(ty, "true", ""),
            Type::Object => Self::variable(ty, "p"),
            Type::Array(element) => Self::variable(ty, &format!("x{}", element_letter(element))),
            _ => node!(ty, "1", "{letter}const_1"),
        }
    }

    pub fn is_loop(&self) -> bool {
        self.jasmin.contains("@break:")
    }

    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }

    /// One statement to a line, not indented.
    pub fn to_java(&self) -> String {
        let mut pieces = self.java.split('#');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            text += &self.child(&piece[..piece.len() - rest.len()]).to_java();
            text += rest;
        }
        text
    }

    pub fn to_jasmin(&self) -> String {
        let mut writer = Writer::default();
        writer.write(self, "", None);
        writer.text
    }

    fn child(&self, number: &str) -> &Node {
        &self.children[number.parse::<usize>().expect("a number follows `#`")]
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    nodes: u32,
}

impl Writer {
    fn write(&mut self, node: &Node, no: &str, mut innermost_loop: Option<u32>) {
        self.nodes += 1;
        let id = self.nodes;
        if node.is_loop() {
            innermost_loop = Some(id);
        } else if node.jasmin.contains("monitorenter") {
            // A jump out of the block would skip the unlocking.
            innermost_loop = None;
        }
        let resolve = |word: &str| match word.strip_prefix('@') {
            None => Some(word.to_owned()),
            Some("no") => Some(no.to_owned()),
            Some("break" | "continue") => Some(format!("L{}{}", innermost_loop?, &word[1..])),
            Some(name) => Some(format!("L{id}{name}")),
        };
        for line in node.jasmin.split(" | ").filter(|line| !line.is_empty()) {
            // A `break` with no loop around it is left out.
            let Some(words) = line.split(' ').map(resolve).collect::<Option<Vec<_>>>() else { continue };
            match words[0].strip_prefix('#') {
                Some(number) => self.write(node.child(number), words.get(1).map_or("", String::as_str), innermost_loop),
                None => _ = writeln!(self.text, "{}{}", if line.ends_with(':') { "" } else { "    " }, words.join(" ")),
            }
        }
    }
}
