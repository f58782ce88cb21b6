//! Items and arrays that an `Owner` made for itself, and the rare events that replace, share or clone them.

use super::{Generator, when};
use crate::program::Type::{Int, Object, Statement};
use crate::program::{Node, node};

const OWNER: &str = "%Main/owner L%Owner;";
const CRATE: &str = "%Main/crate L%Crate;";
const CELLS: &str = "%Owner/cells [I";

impl Generator {
    /// The Java and the Jasmin of an owner. It is not a node, because no other node could take its place.
    fn owner(&mut self) -> (&'static str, String) {
        match self.rng.u8(..8) {
            0 => ("new Owner(a)", "iload $a | invokestatic %Owner/create(I)L%Owner;".into()),
            1..4 => ("Main.crate.owner", format!("getstatic {CRATE} | getfield %Crate/owner L%Owner;")),
            _ => ("Main.owner", format!("getstatic {OWNER}")),
        }
    }

    pub(super) fn owned_item(&mut self) -> Node {
        let ((owner, load), name) = (self.owner(), self.pick(&["part", "spare"]));
        node!(Object, "{owner}.{name}", "{load} | getfield %Owner/{name} L%Item;")
    }

    pub(super) fn owner_statement(&mut self) -> Node {
        let ((owner, load), value) = (self.owner(), self.value(Int, 1));
        match self.rng.u8(..8) {
            0 | 1 => node!(
                Statement,
                "Main.owner = new Owner(#0);",
                "#0 | invokestatic %Owner/create(I)L%Owner; | putstatic {OWNER}",
                value
            ),
            2 => node!(
                Statement,
                "Main.crate = new Crate(#0);",
                "#0 | invokestatic %Crate/create(I)L%Crate; | putstatic {CRATE}",
                value
            ),
            3..6 => node!(
                Statement,
                "c += {owner}.cells[a & 3] += #0;",
                "{load} | getfield {CELLS} | iload $a | iconst_3 | iand | dup2 | iaload | #0 | iadd | dup_x2 | iastore \
                    | iload $c | iadd | istore $c",
                value,
            ),
            _ => when(self.rarely(), self.break_pattern(owner, &load)),
        }
    }

    fn break_pattern(&mut self, owner: &str, load: &str) -> Node {
        match self.rng.u8(..7) {
            0 => node!(
                Statement,
                "Main.owner = {owner}.twin();",
                "{load} | invokevirtual %Owner/twin()L%Owner; | putstatic {OWNER}"
            ),
            1 => node!(Statement, "Main.owner = {owner};", "{load} | putstatic {OWNER}"),
            2 => node!(
                Statement,
                "Main.owner = new Heir(a);",
                "iload $a | invokestatic %Heir/create(I)L%Owner; | putstatic {OWNER}"
            ),
            3 => node!(Statement, "{owner}.cells = new int[5];", "{load} | iconst_5 | newarray int | putfield {CELLS}"),
            4 => node!(Statement, "{owner}.spare = null;", "{load} | aconst_null | putfield %Owner/spare L%Item;"),
            _ => node!(
                Statement,
                "{owner}.spare = #0;",
                "{load} | #0 | putfield %Owner/spare L%Item;",
                self.value(Object, 1)
            ),
        }
    }
}
