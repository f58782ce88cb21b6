//! Numbers, and the expressions that can have any type.

use super::Theme::*;
use super::{Choice, Generator};
use crate::program::{Node, Type, WIDE_FIELDS, element_letter, node};

/// The type wanted, and how deep the expression's operands may be.
pub type Wanted = (Type, u32);

const INTS: [i32; 16] = [0, 1, -1, 2, 3, 7, 8, 10, 31, 32, 33, 255, -128, 65535, i32::MAX, i32::MIN];
const LONGS: [i64; 10] = [0, 1, -1, 2, 7, 64, 1 << 32, 0xffff_ffff, i64::MAX, i64::MIN];
const REALS: [&str; 10] = ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "3.0", "1e10", "1e-30"];

const NUMBERS: &[Choice<Wanted>] = &[
    (Basic, 3, |g, (ty, _)| Some(g.leaf(ty))),
    (Basic, 10, |g, (ty, depth)| Some(g.arithmetic(ty, |g, ty| g.value(ty, depth)))),
    (Basic, 2, Generator::division),
    (Basic, 2, Generator::conversion),
    (Basic, 1, Generator::math),
    (Basic, 1, Generator::comparison),
    (Branches, 2, Generator::conditional),
    (Fields, 5, Generator::field_load),
    (Arrays, 5, Generator::element_load),
    (Calls, 3, Generator::call),
    (Allocation, 2, Generator::field_load),
    (Boxes, 1, |_, (ty, _)| Some(convert(super::boxes::unboxed(), ty))),
    (Hazards, 1, Generator::oddity),
];

pub fn variables_of(ty: Type) -> &'static [&'static str] {
    match ty {
        Type::Int => &["a", "b", "c"],
        Type::Long => &["k", "l"],
        Type::Float => &["u", "v"],
        Type::Double => &["d", "e"],
        _ => &["p", "q", "o"],
    }
}

pub fn convert(value: Node, to: Type) -> Node {
    let (from, letter, name) = (value.ty.letter(), to.letter(), to.java_name());
    if value.ty == to { value } else { node!(to, "({name}) #0", "#0 | {from}2{letter}", value) }
}

impl Generator {
    /// A number or an item.
    pub(super) fn value(&mut self, ty: Type, depth: u32) -> Node {
        match ty {
            _ if depth == 0 => self.leaf(ty),
            Type::Object => self.item(depth - 1),
            _ => self.choose(NUMBERS, (ty, depth - 1)),
        }
    }

    pub(super) fn leaf(&mut self, ty: Type) -> Node {
        self.work += self.repeats;
        let name = match self.rng.u8(..10) {
            _ if ty == Type::Object => self.pick(variables_of(ty)).to_owned(),
            0..3 => return self.constant(ty),
            3 | 4 if ty == Type::Int && !self.loops.is_empty() => format!("i{}", self.rng.usize(..self.loops.len())),
            5 if ty == Type::Int => self.pick(&["r", "n", "s", "i0"]).to_owned(),
            _ => self.pick(variables_of(ty)).to_owned(),
        };
        Node::variable(ty, &name)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Node {
        let any = self.rng.i64(..) >> self.rng.u32(..64);
        let is_any = self.one_in(3);
        match ty {
            Type::Int => Node::int(if is_any { any as i32 } else { self.pick(&INTS) }),
            Type::Long => {
                let value = if is_any { any } else { self.pick(&LONGS) };
                node!(ty, "{value}L", "ldc2_w {value}")
            }
            _ => {
                let (name, load) = if ty == Type::Float { ("Float", "ldc") } else { ("Double", "ldc2_w") };
                let special = self.pick(&[format!("+{name}NaN"), format!("-{name}Infinity")]);
                let value = if self.one_in(20) { &special } else { self.pick(&REALS) };
                node!(ty, "{value}", "{load} {value}")
            }
        }
    }

    /// An operation that cannot throw, as its Java operator and its instruction.
    pub(super) fn operator(&mut self, ty: Type) -> (&'static str, String) {
        let common = [("+", "add"), ("+", "add"), ("-", "sub"), ("*", "mul")];
        let others = if ty.is_integer() { &[("&", "and"), ("|", "or"), ("^", "xor")][..] } else { &[("/", "div")] };
        let (operator, name) = self.pick(&[&common, others].concat());
        (operator, format!("{}{name}", ty.letter()))
    }

    pub(super) fn arithmetic(&mut self, ty: Type, mut operand: impl FnMut(&mut Self, Type) -> Node) -> Node {
        let (letter, left) = (ty.letter(), operand(self, ty));
        match self.rng.u8(..12) {
            0 => node!(ty, "-(#0)", "#0 | {letter}neg", left),
            1..4 if ty.is_integer() => {
                let (operator, name) = self.pick(&[("<<", "shl"), (">>", "shr"), (">>>", "ushr")]);
                let distance = if self.one_in(3) { operand(self, Type::Int) } else { Node::int(self.rng.i32(-1..66)) };
                node!(ty, "(#0 {operator} #1)", "#0 | #1 | {letter}{name}", left, distance)
            }
            sort => {
                let (operator, instruction) = self.operator(ty);
                // Equal operands invite algebra.
                let right = if sort == 4 && left.size() < 4 { left.clone() } else { operand(self, ty) };
                node!(ty, "(#0 {operator} #1)", "#0 | #1 | {instruction}", left, right)
            }
        }
    }

    fn division(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let (letter, (operator, name)) = (ty.letter(), self.pick(&[("/", "div"), ("%", "rem")]));
        let divisor = if self.one_in(2) { self.constant(ty) } else { self.value(ty, depth) };
        let is_safe = !ty.is_integer() || divisor.to_java().trim_end_matches('L').parse().is_ok_and(|by: i64| by != 0);
        let divisor = if is_safe || self.is_reckless() {
            divisor
        } else {
            node!(ty, "(#0 | 1)", "#0 | {letter}const_1 | {letter}or", divisor)
        };
        Some(node!(ty, "(#0 {operator} #1)", "#0 | #1 | {letter}{name}", self.value(ty, depth), divisor))
    }

    fn conversion(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let from = self.number_type();
        let value = self.value(from, depth);
        if (from, ty) != (Type::Int, Type::Int) {
            return Some(convert(value, ty));
        }
        let (name, letter) = self.pick(&[("byte", 'b'), ("char", 'c'), ("short", 's')]);
        Some(node!(ty, "({name}) #0", "#0 | i2{letter}", value))
    }

    fn math(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let (descriptor, first) = (ty.descriptor(), self.value(ty, depth));
        let name = match ty {
            Type::Float => return None,
            Type::Double => self.pick(&["abs", "sqrt"]),
            _ => self.pick(&["abs", "min", "max"]),
        };
        Some(if name.starts_with('m') {
            let method = format!("java/lang/Math/{name}({descriptor}{descriptor}){descriptor}");
            node!(ty, "Math.{name}(#0, #1)", "#0 | #1 | invokestatic {method}", first, self.value(ty, depth))
        } else {
            node!(ty, "Math.{name}(#0)", "#0 | invokestatic java/lang/Math/{name}({descriptor}){descriptor}", first)
        })
    }

    /// The -1, 0 or 1 of a comparison instruction.
    pub(super) fn comparison(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let operands = self.number_type();
        let instruction = match operands {
            _ if ty != Type::Int || operands == Type::Int => return None,
            Type::Long => "lcmp".to_owned(),
            _ => format!("{}cmp{}", operands.letter(), self.pick(&['l', 'g'])),
        };
        let (left, right) = (self.value(operands, depth), self.value(operands, depth));
        Some(node!(ty, "{instruction}(#0, #1)", "#0 | #1 | {instruction}", left, right))
    }

    pub(super) fn conditional(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let (condition, yes, no) = (self.condition(depth), self.value(ty, depth), self.value(ty, depth));
        Some(node!(ty, "(#0 ? #1 : #2)", "#0 @else | #1 | goto @end | @else: | #2 | @end:", condition, yes, no))
    }

    /// The name and descriptor of a field of `Item`.
    pub(super) fn field(&mut self, ty: Type) -> (&'static str, String) {
        match ty {
            Type::Int if self.is_reckless() => ("v", "I".into()),
            Type::Int => {
                let (name, descriptor) =
                    self.pick(&[("f", "I"), ("f", "I"), ("f", "I"), ("g", "I"), ("g", "I"), ("b", "B"), ("c", "C")]);
                (name, descriptor.into())
            }
            Type::Object => ("next", ty.descriptor()),
            _ => (variables_of(ty)[0], ty.descriptor()),
        }
    }

    /// A static field of `Main`, if it has one of this type.
    pub(super) fn static_field(ty: Type) -> Option<&'static str> {
        [(Type::Int, "count"), (Type::Long, "total"), (Type::Object, "escaped")]
            .iter()
            .find(|row| row.0 == ty)
            .map(|row| row.1)
    }

    pub(super) fn field_load(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let (name, descriptor) = self.field(ty);
        Some(match self.rng.u8(..14) {
            0 => {
                let (name, descriptor) = (Self::static_field(ty)?, ty.descriptor());
                node!(ty, "Main.{name}", "getstatic %Main/{name} {descriptor}")
            }
            1 if ty == Type::Int => {
                node!(ty, "#0.fixed", "#0 | getfield %Item/fixed I", self.value(Type::Object, depth))
            }
            2 if ty == Type::Int && self.classes.contains(&"Wide") => {
                let (from, to) = (self.rng.usize(..WIDE_FIELDS), self.rng.usize(..WIDE_FIELDS));
                node!(
                    ty,
                    "(#0 instanceof Wide w ? w.w{to} = w.w{from} + 1 : 0)",
                    "#0 | dup | instanceof %Wide | ifeq @other | checkcast %Wide | dup | getfield %Wide/w{from} I \
                        | iconst_1 | iadd | dup_x1 | putfield %Wide/w{to} I | goto @end | @other: | pop | iconst_0 | @end:",
                    self.value(Type::Object, depth),
                )
            }
            _ => node!(ty, "#0.{name}", "#0 | getfield %Item/{name} {descriptor}", self.value(Type::Object, depth)),
        })
    }

    pub(super) fn element_load(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let element = self.element();
        let (letter, found) = (element_letter(element), Type::of(element));
        if (found == Type::Object) != (ty == Type::Object) {
            return None;
        }
        let (array, index) = self.array_and_index(element, depth);
        if ty == Type::Int && self.one_in(10) {
            return Some(node!(ty, "#0.length", "#0 | arraylength", array));
        }
        Some(convert(node!(found, "#0[#1]", "#0 | #1 | {letter}aload", array, index), ty))
    }

    pub(super) fn call(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let callee = self.rng.choice(&self.callees)?.clone();
        let (method, work) = (&callee.method, callee.work * self.repeats);
        let (name, descriptor, result) = (&method.name, method.descriptor(), method.result.ty);
        if (result == Type::Object) != (ty == Type::Object) || work > 20 * self.max_repeats {
            return None;
        }
        self.work += work;
        let types = [Type::Object, Type::Int].into_iter().chain(method.parameters.iter().map(|parameter| parameter.0));
        let arguments = Vec::from_iter(types.map(|ty| self.value(ty, depth.min(1))));
        let holes = Vec::from_iter((0..arguments.len()).map(|index| format!("#{index}")));
        let (java, instruction) = match name.as_str() {
            _ if method.is_static() => (format!("{name}({})", holes.join(", ")), "invokestatic %Main"),
            "area" => ("((Shape) #0).area(#1)".to_owned(), "invokeinterface %Shape"),
            _ => (format!("#0.{name}(#1)"), "invokevirtual %Item"),
        };
        let jasmin = format!("{} | {instruction}/{name}{descriptor}", holes.join(" | "));
        Some(convert(Node::new(result, java, jasmin, arguments), ty))
    }

    fn oddity(&mut self, (ty, depth): Wanted) -> Option<Node> {
        let item = self.value(Type::Object, depth);
        let value = match self.rng.u8(..4) {
            0 => node!(
                Type::Int,
                "(#0.hashCode() - System.identityHashCode(same))",
                "#0 | dup | invokevirtual java/lang/Object/hashCode()I | swap \
                    | invokestatic java/lang/System/identityHashCode(Ljava/lang/Object;)I | isub",
                item,
            ),
            1 => node!(Type::Int, "b++", "iload $b | iinc $b 1"),
            2 => node!(Type::Int, "(c = #0)", "#0 | dup | istore $c", self.value(Type::Int, depth)),
            _ => {
                node!(Type::Int, "opaqueBump(#0, a)", "#0 | iload $a | invokestatic %Main/opaqueBump(L%Item;I)I", item)
            }
        };
        Some(convert(value, ty))
    }
}
