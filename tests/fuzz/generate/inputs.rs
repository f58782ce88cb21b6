//! The heap that `test` starts with, and the changes to it that compiled code has not seen.

use cortado_classfile::Element;

use super::references::create;
use super::{Generator, when};
use crate::program::Type::{Condition, Object, Statement};
use crate::program::{Method, Node, Type, element_letter, node};

const POOL: i32 = 4;

fn procedure(name: &str, body: Vec<Node>) -> Method {
    let (body, result) = (Node::block(body), Node::int(0));
    Method { class: "Main", name: name.into(), is_synchronized: false, parameters: Vec::new(), body, result }
}

fn set_static(name: &str, value: Node) -> Node {
    let descriptor = value.ty.descriptor();
    node!(Statement, "Main.{name} = #0;", "#0 | putstatic %Main/{name} {descriptor}", value)
}

fn set_pooled(index: i32, item: Node) -> Node {
    node!(Statement, "pool[{index}] = #0;", "getstatic %Main/pool [L%Item; | iconst_{index} | #0 | aastore", item)
}

fn pooled(index: i32) -> Node {
    node!(Object, "pool[{index}]", "getstatic %Main/pool [L%Item; | iconst_{index} | aaload")
}

fn set_array(prefix: char, element: Element, array: Node) -> Node {
    let (letter, descriptor) = (element_letter(element), array.ty.descriptor());
    node!(
        Statement,
        "stir(Main.{prefix}{letter} = #0);",
        "#0 | dup | putstatic %Main/{prefix}{letter} {descriptor} | invokestatic %Main/stir({descriptor})V",
        array,
    )
}

fn share_one_array(element: Element) -> Node {
    let (ty, letter) = (Type::Array(element), element_letter(element));
    let descriptor = ty.descriptor();
    set_array('y', element, node!(ty, "Main.x{letter}", "getstatic %Main/x{letter} {descriptor}"))
}

impl Generator {
    pub(super) fn set_up(&mut self) -> Method {
        let mut body = Vec::from_iter((0..POOL).map(|index| self.usual_item(index)));
        for index in 0..POOL {
            let (item, next) = (pooled(index), pooled(self.rng.i32(0..POOL)));
            body.push(node!(Statement, "#0.next = #1;", "#0 | #1 | putfield %Item/next L%Item;", item, next));
        }
        for element in self.elements.clone() {
            body.push(self.usual_array('x', element));
            body.push(if self.one_in(5) { share_one_array(element) } else { self.usual_array('y', element) });
        }
        procedure("setUp", body)
    }

    fn usual_item(&self, index: i32) -> Node {
        set_pooled(index, create(self.classes[index as usize % self.classes.len()], Node::int(index + 1)))
    }

    fn usual_array(&self, prefix: char, element: Element) -> Node {
        set_array(prefix, element, Node::new_array(element, Node::int(self.length)))
    }

    /// It is passed the round. Most changes are undone a period later, so that the code goes on doing its work.
    pub(super) fn disturb(&mut self, rounds: i32, period: i32) -> Method {
        let in_round = |round: i32| node!(Condition, "a == {round}", "iload $a | sipush {round} | if_icmpne @no");
        let mut body = Vec::new();
        for _ in 0..self.rng.u8(1..6) {
            let round = self.rng.i32(rounds * 6 / 10..rounds - period) & -period;
            let (change, undo) = self.disturbance();
            body.push(when(in_round(round), change));
            if !self.one_in(4) {
                body.push(when(in_round(round + period), undo));
            }
        }
        procedure("disturb", body)
    }

    fn disturbance(&mut self) -> (Node, Node) {
        let (element, prefix, index) = (self.element(), self.pick(&['x', 'y']), self.rng.i32(0..POOL));
        let ty = Type::Array(element);
        let number = |name, value| (set_static(name, Node::int(value)), set_static(name, Node::int(0)));
        let array = |g: &Self, array| (set_array(prefix, element, array), g.usual_array(prefix, element));
        let length = self.pick(&[0, 1, 5, self.length - 1, self.length - 1, self.length + 9]);
        match self.rng.u8(..16) {
            0 | 1 => number("mode", 1),
            2..5 => number("nBias", self.pick(&[-5, -100, 4, 5, 20])),
            5 | 6 => number("sBias", self.pick(&[i32::MAX, i32::MIN, i32::MAX - 9])),
            7 | 8 => (share_one_array(element), self.usual_array('y', element)),
            9 => array(self, node!(ty, "null", "aconst_null")),
            10 if element == Element::Reference => {
                array(self, node!(ty, "new Left[#0]", "#0 | anewarray %Left", Node::int(self.length)))
            }
            10..13 => array(self, Node::new_array(element, Node::int(length))),
            13 => (set_pooled(index, node!(Object, "null", "aconst_null")), self.usual_item(index)),
            _ => {
                (set_pooled(index, create(self.pick(&["Late", "Late", "Leaf"]), Node::int(9))), self.usual_item(index))
            }
        }
    }
}
