//! Conditions: on data, on a loop's counter, on what a loop never changes, and on the round.

use super::Theme::*;
use super::{Choice, Generator};
use crate::program::Type::{Condition, Int, Object};
use crate::program::{Node, node};

/// Each operator, with the suffix of the jump that is taken when it does not hold.
const RELATIONS: [(&str, &str); 6] = [("==", "ne"), ("!=", "eq"), ("<", "ge"), ("<=", "gt"), (">", "le"), (">=", "lt")];

const CONDITIONS: &[Choice<u32>] = &[
    (Basic, 5, |g, depth| {
        let (left, right) = (g.value(Int, depth), g.value(Int, depth));
        Some(g.relation(left, right))
    }),
    (Basic, 2, |g, depth| {
        let (order, (operator, jump)) = (g.comparison((Int, depth))?, g.pick(&RELATIONS));
        Some(node!(Condition, "#0 {operator} 0", "#0 | if{jump} @no", order))
    }),
    (Basic, 3, |g, depth| {
        let mask = g.pick(&[1, 3, 4, 15]);
        Some(node!(Condition, "(#0 & {mask}) == 0", "#0 | bipush {mask} | iand | ifne @no", g.value(Int, depth)))
    }),
    (Basic, 2, |g, _| Some(g.rarely())),
    (Basic, 7, |g, _| g.on_counter()),
    (Basic, 3, |g, _| {
        let mask = g.pick(&[1, 2, 8]);
        Some(node!(Condition, "(r & {mask}) != 0", "iload $r | bipush {mask} | iand | ifeq @no"))
    }),
    (Branches, 2, Generator::compound),
    (Allocation, 1, Generator::on_items),
    (Calls, 1, Generator::on_items),
    (Boxes, 1, |g, depth| Some(g.same_box(depth))),
];

impl Generator {
    pub(super) fn condition(&mut self, depth: u32) -> Node {
        self.choose(CONDITIONS, depth)
    }

    fn relation(&mut self, left: Node, right: Node) -> Node {
        let (operator, jump) = self.pick(&RELATIONS);
        node!(Condition, "#0 {operator} #1", "#0 | #1 | if_icmp{jump} @no", left, right)
    }

    /// A condition that first holds after the code has been compiled.
    pub(super) fn rarely(&mut self) -> Node {
        match self.rng.u8(..5) {
            0 => node!(Condition, "Main.mode != 0", "getstatic %Main/mode I | ifeq @no"),
            1 => node!(Condition, "r >= ODD_ROUND", "iload $r | ldc $ODD_ROUND | if_icmplt @no"),
            2 if !self.loops.is_empty() => {
                let turn = self.rng.i32(1..8);
                node!(
                    Condition,
                    "(r - ODD_ROUND | i0 - {turn}) == 0",
                    "iload $r | ldc $ODD_ROUND | isub | iload $i0 | bipush {turn} | isub | ior | ifne @no"
                )
            }
            _ => node!(Condition, "r == ODD_ROUND", "iload $r | ldc $ODD_ROUND | if_icmpne @no"),
        }
    }

    /// Singles out one turn of a loop, or a range of turns.
    pub(super) fn on_counter(&mut self) -> Option<Node> {
        let counter = Node::variable(Int, &format!("i{}", self.loops.len().checked_sub(1)?));
        let special = match self.rng.u8(..5) {
            0 => Node::int(0),
            1 => node!(Int, "n - 1", "iload $n | iconst_1 | isub"),
            2 => Node::variable(Int, self.pick(&["s", "n"])),
            3 => node!(Int, "(r & 15)", "iload $r | bipush 15 | iand"),
            _ => Node::int(self.rng.i32(0..self.length)),
        };
        Some(if self.one_in(2) {
            node!(Condition, "#0 == #1", "#0 | #1 | if_icmpne @no", counter, special)
        } else {
            self.relation(counter, special)
        })
    }

    fn compound(&mut self, depth: u32) -> Option<Node> {
        let depth = depth.checked_sub(1)?;
        let first = self.condition(depth);
        Some(match self.rng.u8(..3) {
            0 => node!(Condition, "!(#0)", "#0 @yes | goto @no | @yes:", first),
            1 => node!(Condition, "(#0 && #1)", "#0 @no | #1 @no", first, self.condition(depth)),
            _ => node!(
                Condition,
                "(#0 || #1)",
                "#0 @or | goto @yes | @or: | #1 @no | @yes:",
                first,
                self.condition(depth)
            ),
        })
    }

    fn on_items(&mut self, depth: u32) -> Option<Node> {
        let item = self.value(Object, depth);
        Some(match self.rng.u8(..5) {
            0 => node!(Condition, "#0.next == null", "#0 | getfield %Item/next L%Item; | ifnonnull @no", item),
            1 => node!(
                Condition,
                "#0.getClass() == p.getClass()",
                "#0 | invokevirtual java/lang/Object/getClass()Ljava/lang/Class; \
                    | aload $p | invokevirtual java/lang/Object/getClass()Ljava/lang/Class; | if_acmpne @no",
                item,
            ),
            2 => {
                let class = self.pick(&[&self.classes[..], &["Late", "Shape"]].concat());
                node!(Condition, "#0 instanceof {class}", "#0 | instanceof %{class} | ifeq @no", item)
            }
            _ => node!(Condition, "#0 == #1", "#0 | #1 | if_acmpne @no", item, self.value(Object, depth)),
        })
    }
}
