//! Items and arrays: shared, new, cloned and copied.

use cortado_classfile::Element;

use super::Theme::*;
use super::{Choice, Generator};
use crate::program::Type::{Int, Object};
use crate::program::{Node, SMALL_ARRAY, Type, element_letter, node};

const ITEMS: &[Choice<u32>] = &[
    (Basic, 10, |g, _| Some(g.leaf(Object))),
    (Allocation, 4, |g, depth| Some(g.new_item(depth))),
    (Copies, 2, |g, depth| {
        Some(node!(Object, "#0.twin()", "#0 | invokevirtual %Item/twin()L%Item;", g.value(Object, depth)))
    }),
    (Copies, 2, |g, depth| {
        let original = g.value(Object, depth);
        Some(node!(Object, "new Item(#0)", "new %Item | dup | #0 | invokespecial %Item/<init>(L%Item;)V", original))
    }),
    (Branches, 1, |g, depth| g.conditional((Object, depth))),
    (Allocation, 1, |g, depth| g.conditional((Object, depth))),
    (Fields, 2, |g, depth| g.field_load((Object, depth)).map(|item| g.unless_null(item))),
    (Arrays, 3, |g, depth| g.element_load((Object, depth)).map(|item| g.unless_null(item))),
    (Calls, 2, |g, depth| g.call((Object, depth))),
    (Calls, 1, |g, depth| {
        Some(node!(
            Object,
            "opaqueSwap(#0)",
            "#0 | invokestatic %Main/opaqueSwap(L%Item;)L%Item;",
            g.value(Object, depth)
        ))
    }),
    (Owners, 5, |g, _| Some(g.owned_item())),
    (Hazards, 1, |g, depth| {
        let (condition, usual) = (g.rarely(), g.value(Object, depth));
        let rare = match g.rng.u8(..3) {
            0 => node!(Object, "null", "aconst_null"),
            1 => node!(Object, "(Left) q", "aload $q | checkcast %Left"),
            _ => create("Late", Node::int(3)),
        };
        Some(node!(Object, "(#0 ? #1 : #2)", "#0 @else | #1 | goto @end | @else: | #2 | @end:", condition, rare, usual))
    }),
];

/// An item of a class that may not have been loaded yet.
pub fn create(class: &str, value: Node) -> Node {
    match class {
        "Item" => node!(Object, "new Item(#0)", "new %Item | dup | #0 | invokespecial %Item/<init>(I)V", value),
        _ => node!(Object, "{class}.create(#0)", "#0 | invokestatic %{class}/create(I)L%Item;", value),
    }
}

/// `x` and `y` start as the shared arrays, and `z` as a small one of the method's own.
pub fn array_variable(prefix: char, element: Element) -> Node {
    Node::variable(Type::Array(element), &format!("{prefix}{}", element_letter(element)))
}

impl Generator {
    pub(super) fn item(&mut self, depth: u32) -> Node {
        self.choose(ITEMS, depth)
    }

    pub(super) fn new_item(&mut self, depth: u32) -> Node {
        let value = self.value(Int, depth);
        if self.one_in(3) {
            let next = self.value(Object, depth);
            return node!(
                Object,
                "new Item(#0, #1)",
                "new %Item | dup | #0 | #1 | invokespecial %Item/<init>(IL%Item;)V",
                value,
                next
            );
        }
        create(self.classes[self.rng.usize(..self.classes.len())], value)
    }

    fn unless_null(&mut self, item: Node) -> Node {
        if self.is_reckless() {
            return item;
        }
        node!(Object, "(#0 ?: p)", "#0 | dup | ifnonnull @end | pop | aload $p | @end:", item)
    }

    pub(super) fn shared_array(&mut self, element: Element) -> Node {
        array_variable(self.pick(&['x', 'y']), element)
    }

    /// An array with the length of the shared ones, or of the small ones.
    pub(super) fn array(&mut self, element: Element, is_small: bool, depth: u32) -> Node {
        let (ty, length) = (Type::Array(element), if is_small { SMALL_ARRAY } else { self.length });
        let descriptor = ty.descriptor();
        let is_affordable = depth > 0 && (is_small || self.repeats < 20);
        match self.rng.u8(..10) {
            0 | 1 if is_affordable && self.has(Copies) => node!(
                ty,
                "#0.clone()",
                "#0 | invokevirtual {descriptor}/clone()Ljava/lang/Object; | checkcast {descriptor}",
                self.array(element, is_small, depth - 1),
            ),
            // The embedded library has no `copyOf` for these two.
            2 | 3 if is_affordable && self.has(Copies) && !matches!(element, Element::Short | Element::Float) => {
                let (erased, cast) = match element {
                    Element::Reference => ("[Ljava/lang/Object;", format!("checkcast {descriptor}")),
                    _ => (descriptor.as_str(), String::new()),
                };
                let from_small = self.one_in(2);
                let (from, length) = (self.array(element, from_small, depth - 1), self.length_from(length));
                node!(
                    ty,
                    "Arrays.copyOf(#0, #1)",
                    "#0 | #1 | invokestatic java/util/Arrays/copyOf({erased}I){erased} | {cast}",
                    from,
                    length
                )
            }
            4 if is_affordable && self.has(Allocation) => Node::new_array(element, self.length_from(length)),
            5 if is_affordable && self.has(Branches) => {
                let condition = self.condition(0);
                let (yes, no) = (self.array(element, is_small, depth - 1), self.array(element, is_small, depth - 1));
                node!(ty, "(#0 ? #1 : #2)", "#0 @else | #1 | goto @end | @else: | #2 | @end:", condition, yes, no)
            }
            _ if is_small => array_variable('z', element),
            _ => self.shared_array(element),
        }
    }

    /// The length of a new array: usually `least`, and at times more, or negative.
    fn length_from(&mut self, least: i32) -> Node {
        match self.rng.u8(..4) {
            _ if self.is_reckless() => Node::variable(Int, "n"),
            0 => node!(Int, "{least} + (#0 & 3)", "bipush {least} | #0 | iconst_3 | iand | iadd", self.leaf(Int)),
            _ => Node::int(least),
        }
    }

    pub(super) fn array_and_index(&mut self, element: Element, depth: u32) -> (Node, Node) {
        let is_small = self.has(Allocation) && self.one_in(3);
        let array = self.array(element, is_small, depth);
        let mask = if is_small { SMALL_ARRAY - 1 } else { 7 };
        let index = match self.rng.u8(..8) {
            _ if self.is_reckless() => Node::variable(Int, self.pick(&["n", "i0", "a"])),
            0..6 if !is_small && let Some(index) = self.counter_index() => index,
            0..3 | 6 => Node::int(self.rng.i32(0..=mask)),
            _ => node!(Int, "#0 & {mask}", "#0 | bipush {mask} | iand", self.value(Int, depth)),
        };
        (array, index)
    }

    /// An index that follows the counter of an enclosing loop.
    pub(super) fn counter_index(&mut self) -> Option<Node> {
        let innermost = self.loops.len().checked_sub(1)?;
        let level = if self.one_in(4) { self.rng.usize(..=innermost) } else { innermost };
        let (below, above) = self.loops[level].margins?;
        let slack = i32::from(self.is_reckless());
        let offset = self.rng.i32(-below - slack..=above + slack);
        let last = self.length - 1;
        Some(match self.rng.u8(..12) {
            0 => node!(Int, "{last} - i{level}", "bipush {last} | iload $i{level} | isub"),
            1 => node!(Int, "i{level} >> 1", "iload $i{level} | iconst_1 | ishr"),
            2 if slack > 0 => node!(Int, "i{level} * 2", "iload $i{level} | iconst_2 | imul"),
            3 if slack > 0 => node!(Int, "i{level} + s", "iload $i{level} | iload $s | iadd"),
            4..8 if offset != 0 => node!(Int, "i{level} + {offset}", "iload $i{level} | bipush {offset} | iadd"),
            _ => Node::variable(Int, &format!("i{level}")),
        })
    }

    /// A call of `System.arraycopy`, whose two ranges may overlap.
    pub(super) fn array_copy(&mut self) -> Node {
        let element = self.element();
        let (from_small, to_small) = (self.one_in(3), self.one_in(3));
        let (from, to) = (self.array(element, from_small, 1), self.array(element, to_small, 0));
        let is_small = from_small || to_small;
        let mut position = || match self.rng.u8(..3) {
            0 => Node::int(0),
            1 => Node::int(if is_small { 1 } else { self.rng.i32(1..4) }),
            _ => node!(Int, "(r & 1)", "iload $r | iconst_1 | iand"),
        };
        let (from_position, to_position) = (position(), position());
        let length = match self.rng.u8(..3) {
            0 if !is_small || self.is_reckless() => Node::variable(Int, "n"),
            1 => node!(Int, "(#0 & 3)", "#0 | iconst_3 | iand", self.leaf(Int)),
            _ => Node::int(self.rng.i32(0..if is_small { SMALL_ARRAY } else { self.length - 3 })),
        };
        node!(
            Type::Statement,
            "System.arraycopy(#0, #1, #2, #3, #4);",
            "#0 | #1 | #2 | #3 | #4 | invokestatic java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V",
            from,
            from_position,
            to,
            to_position,
            length,
        )
    }
}
