//! An `Integer` in the variable `box`. Whether two boxes are one object depends on their values.

use super::{Generator, when};
use crate::program::Type::{Condition, Int, Statement};
use crate::program::{Node, node};

const VALUE_OF: &str = "invokestatic java/lang/Integer/valueOf(I)Ljava/lang/Integer;";
const SHARED: &str = "%Main/box Ljava/lang/Integer;";

pub fn unboxed() -> Node {
    node!(Int, "box", "aload $box | invokevirtual java/lang/Integer/intValue()I")
}

impl Generator {
    pub(super) fn box_statement(&mut self) -> Node {
        match self.rng.u8(..4) {
            0 => when(self.condition(0), node!(Statement, "Main.box = box;", "aload $box | putstatic {SHARED}")),
            1 => node!(Statement, "box = #0;", "#0 | {VALUE_OF} | astore $box", self.value(Int, 1)),
            _ => node!(
                Statement,
                "box = #0 + #1;",
                "#0 | #1 | iadd | {VALUE_OF} | astore $box",
                unboxed(),
                self.leaf(Int)
            ),
        }
    }

    pub(super) fn same_box(&mut self, depth: u32) -> Node {
        if self.one_in(2) {
            return node!(Condition, "box == Main.box", "aload $box | getstatic {SHARED} | if_acmpne @no");
        }
        let value = if self.one_in(2) { unboxed() } else { self.value(Int, depth) };
        node!(Condition, "box == Integer.valueOf(#0)", "aload $box | #0 | {VALUE_OF} | if_acmpne @no", value)
    }
}
