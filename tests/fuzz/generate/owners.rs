//! Items that an `Owner` made for itself, and the rare events that replace, share or clone them.

use super::Generator;
use super::statements::when;
use crate::program::Type::{Int, Object, Statement};
use crate::program::{Node, node};

const OWNER: &str = "%Main/owner L%Owner;";
const CREATE: &str = "invokestatic %Owner/create(I)L%Owner;";

impl Generator {
    pub(super) fn owned_item(&mut self, depth: u32) -> Node {
        let name = self.pick(&["part", "spare"]);
        if self.one_in(5) {
            return node!(
                Object,
                "new Owner(#0).{name}",
                "#0 | {CREATE} | getfield %Owner/{name} L%Item;",
                self.value(Int, depth)
            );
        }
        node!(Object, "Main.owner.{name}", "getstatic {OWNER} | getfield %Owner/{name} L%Item;")
    }

    pub(super) fn owner_statement(&mut self) -> Node {
        let rare = match self.rng.u8(..6) {
            0 => node!(
                Statement,
                "Main.owner = Main.owner.twin();",
                "getstatic {OWNER} | invokevirtual %Owner/twin()L%Owner; | putstatic {OWNER}"
            ),
            1 => node!(
                Statement,
                "Main.owner.spare = null;",
                "getstatic {OWNER} | aconst_null | putfield %Owner/spare L%Item;"
            ),
            2 | 3 => node!(
                Statement,
                "Main.owner.spare = #0;",
                "getstatic {OWNER} | #0 | putfield %Owner/spare L%Item;",
                self.value(Object, 1)
            ),
            _ => {
                return node!(
                    Statement,
                    "Main.owner = new Owner(#0);",
                    "#0 | {CREATE} | putstatic {OWNER}",
                    self.value(Int, 1)
                );
            }
        };
        when(self.rarely(), rare)
    }
}
