//! Loops: counted up and down, across the ends of the int range, and over arrays element by element.

use cortado_classfile::Element;

use super::Theme::Hazards;
use super::expressions::{convert, variables_of};
use super::statements::assign;
use super::{Generator, Loop, when};
use crate::program::Type::{Int, Statement};
use crate::program::{Node, Type, element_letter, node};

const MAX_DEPTH: usize = 3;

/// How a counter runs. It is kept as text and not as children, so that shrinking cannot make a loop endless.
struct Range {
    first: Node,
    /// One of `<`, `<=`, `>`, `>=` and `!=`.
    operator: &'static str,
    bound: Node,
    step: i32,
    trips: i32,
    margins: Option<(i32, i32)>,
}

impl Generator {
    pub(super) fn general_loop(&mut self) -> Option<Node> {
        let range = match self.rng.u8(..10) {
            0 => self.wild_range(),
            1..4 => self.short_range(),
            _ => self.index_range(),
        };
        self.room += 1;
        self.repeat(range, |g| g.block(4))
    }

    /// A loop in which variables move in step with the counter, and that may do nothing else.
    pub(super) fn counting_loop(&mut self) -> Option<Node> {
        let range = if self.one_in(3) { self.wild_range() } else { self.index_range() };
        let step = Node::int(range.step);
        self.repeat(range, |g| {
            let mut body = Vec::from_iter(g.one_in(2).then(|| g.statement()));
            for _ in 0..g.rng.u8(1..3) {
                let ty = if g.one_in(4) { Type::Long } else { Int };
                let amounts = [convert(step.clone(), ty), g.constant(ty), convert(Node::variable(Int, "s"), ty)];
                let (name, letter) = (g.pick(variables_of(ty)), ty.letter());
                let amount = g.pick(&amounts);
                body.push(node!(
                    Statement,
                    "{name} += #0;",
                    "{letter}load ${name} | #0 | {letter}add | {letter}store ${name}",
                    amount
                ));
            }
            Node::block(body)
        })
    }

    /// A loop whose body the vectoriser may take.
    pub(super) fn array_loop(&mut self) -> Option<Node> {
        let element = self.element();
        let range = self.index_range();
        if element == Element::Reference {
            return None;
        }
        self.repeat(range, |g| {
            let mut body = Vec::from_iter((0..g.pick(&[1, 1, 1, 2])).map(|_| g.lane_statement(element)));
            if g.one_in(6) {
                let special = g.on_counter().map(|condition| when(condition, g.statement()));
                body.extend(special);
            }
            Node::block(body)
        })
    }

    fn lane_statement(&mut self, element: Element) -> Node {
        let (ty, letter, depth) = (Type::of(element), element_letter(element), self.rng.u32(0..3));
        let value = self.lane_value(element, ty, depth);
        match self.rng.u8(..8) {
            0 | 1 => self.accumulate(value),
            2 if ty == Int => self.accumulate(convert(value, Type::Long)),
            3 if ty.is_integer() => {
                let (variable, name) = (Node::variable(ty, self.pick(variables_of(ty))), self.pick(&["min", "max"]));
                let descriptor = ty.descriptor();
                let method = format!("java/lang/Math/{name}({descriptor}{descriptor}){descriptor}");
                assign(
                    variable.clone(),
                    node!(ty, "Math.{name}(#0, #1)", "#0 | #1 | invokestatic {method}", variable, value),
                )
            }
            _ => {
                let (array, index) = (self.shared_array(element), self.lane_index());
                node!(Statement, "#0[#1] = #2;", "#0 | #1 | #2 | {letter}astore", array, index, value)
            }
        }
    }

    fn lane_value(&mut self, element: Element, ty: Type, depth: u32) -> Node {
        self.work += self.repeats;
        if depth > 0 {
            return self.arithmetic(ty, |g, ty| g.lane_value(element, ty, depth - 1));
        }
        if ty != Type::of(element) || self.one_in(4) {
            return self.leaf(ty);
        }
        let letter = element_letter(element);
        node!(ty, "#0[#1]", "#0 | #1 | {letter}aload", self.shared_array(element), self.lane_index())
    }

    fn lane_index(&mut self) -> Node {
        let counter = Node::variable(Int, &format!("i{}", self.loops.len() - 1));
        self.counter_index().filter(|_| self.one_in(2)).unwrap_or(counter)
    }

    /// Part of the shared arrays, as they are before they are disturbed.
    fn index_range(&mut self) -> Range {
        let (low, trim) = (self.pick(&[0, 0, 0, 1, 3]), self.pick(&[0, 0, 1, 2]));
        let element = self.element();
        let (name, constant) = (self.shared_array(element).to_java(), self.length - trim);
        let (end, above) = match self.rng.u8(..6) {
            0 => (Node::int(constant), trim),
            1 if trim > 0 => {
                (node!(Int, "{name}.length - {trim}", "aload ${name} | arraylength | iconst_{trim} | isub"), trim)
            }
            1 | 2 => (node!(Int, "{name}.length", "aload ${name} | arraylength"), 0),
            _ => (Node::variable(Int, "n"), 4),
        };
        let step = self.pick(&[1, 1, 1, 1, 1, 2, 3]);
        let last = || node!(Int, "#0 - 1", "#0 | iconst_1 | isub", end.clone());
        let outer = self.loops.len().checked_sub(1).filter(|&outer| self.loops[outer].margins.is_some());
        let (first, operator, bound, step, below) = match (self.rng.u8(..12), outer) {
            (0 | 1, _) => (last(), ">=", Node::int(low), -step, low),
            (2, _) => (last(), ">", Node::int(low), -step, low),
            (3, _) => (Node::int(low), "<=", last(), step, low),
            (4, _) => (node!(Int, "(r & 3)", "iload $r | iconst_3 | iand"), "<", end, step, 0),
            (5, Some(outer)) => {
                (node!(Int, "(i{outer} & 63)", "iload $i{outer} | bipush 63 | iand"), "<", end, step, 0)
            }
            _ => (Node::int(low), "<", end, step, low),
        };
        Range { first, operator, bound, step, trips: self.length / step.abs(), margins: Some((below, above)) }
    }

    fn short_range(&mut self) -> Range {
        let trips = self.rng.i32(0..9);
        let (first, operator, bound, step) = match self.rng.u8(..5) {
            0 => (Node::int(trips), ">", Node::int(0), -1),
            1 => (Node::int(0), "!=", Node::int(trips), 1),
            2 => (Node::int(0), "<", node!(Int, "(s & 7)", "iload $s | bipush 7 | iand"), 1),
            _ => (Node::int(0), "<", Node::int(trips), 1),
        };
        Range { first, operator, bound, step, trips: trips.max(2), margins: Some((0, 3)) }
    }

    /// A range near or across the ends of the ints, where a counted loop's arithmetic overflows.
    fn wild_range(&mut self) -> Range {
        let (int, trips, stride) = (Node::int, self.rng.i32(3..24), self.rng.i32(1..4));
        let beyond = node!(Int, "s + {trips}", "iload $s | bipush {trips} | iadd");
        let (first, operator, bound, step) = match self.rng.u8(..8) {
            0 => (int(i32::MAX - trips), ">", int(0), stride),
            1 => (int(i32::MAX - trips), "<", int(i32::MAX), 1),
            2 => (int(i32::MAX - trips), "<=", int(i32::MAX - stride), stride),
            3 => (int(i32::MIN + trips), ">", int(i32::MIN), -1),
            4 => (int(i32::MIN), "<", int(i32::MAX - (1 << 28)), 1 << 28),
            5 => (int(-trips), "<", node!(Int, "(n & 7)", "iload $n | bipush 7 | iand"), stride),
            6 => (Node::variable(Int, "s"), "!=", beyond, 1),
            _ => (Node::variable(Int, "s"), "<", beyond, 1),
        };
        Range { first, operator, bound, step, trips, margins: None }
    }

    fn repeat(&mut self, range: Range, make_body: impl FnOnce(&mut Self) -> Node) -> Option<Node> {
        let (outside, level) = (self.repeats, self.loops.len());
        if level == MAX_DEPTH || outside * range.trips as u32 > self.max_repeats {
            return None;
        }
        self.repeats *= range.trips as u32;
        self.work += self.repeats;
        self.turns += if level == 0 { self.repeats } else { 0 };
        self.loops.push(Loop { margins: range.margins });
        let body = make_body(self);
        self.loops.pop();
        self.repeats = outside;

        let Range { operator, step, .. } = range;
        let jumps = [("<", "lt", "ge"), ("<=", "le", "gt"), (">", "gt", "le"), (">=", "ge", "lt"), ("!=", "ne", "eq")];
        let (_, stay, leave) = jumps.into_iter().find(|row| row.0 == operator)?;
        let one_line = |node: &Node| Vec::from_iter(node.to_jasmin().lines().map(str::trim)).join(" | ");
        let (first, bound) = (one_line(&range.first), one_line(&range.bound));
        let (from, to, i) = (range.first.to_java(), range.bound.to_java(), format!("i{level}"));
        let advance = match i16::try_from(step) {
            Ok(_) => format!("iinc ${i} {step}"),
            Err(_) => format!("iload ${i} | ldc {step} | iadd | istore ${i}"),
        };
        let (start, test) = (format!("{first} | istore ${i}"), format!("iload ${i} | {bound} | if_icmp"));
        let header = format!("for ({i} = {from}; {i} {operator} {to}; {i} += {step})");
        Some(match self.rng.u8(..20) {
            0 | 1 => node!(
                Statement,
                "{header} /* tested at the bottom */ {{\n#0\n}}",
                "{start} | goto @test | @top: | #0 | @continue: | {advance} | @test: | {test}{stay} @top | @break:",
                body,
            ),
            2 | 3 => node!(
                Statement,
                "{header} /* tested before it and at the bottom */ {{\n#0\n}}",
                "{start} | {test}{leave} @break | @top: | #0 | @continue: | {advance} | {test}{stay} @top | @break:",
                body,
            ),
            4 if range.margins.is_some() => node!(
                Statement,
                "for (j{level} = {from}; j{level} {operator} {to}; j{level} += {step}) {{\n{i} = (int) j{level};\n#0\n}}",
                "{first} | i2l | lstore $j{level} | @top: | lload $j{level} | {bound} | i2l | lcmp | if{leave} @break \
                    | lload $j{level} | l2i | istore ${i} | #0 | @continue: | lload $j{level} | ldc2_w {step} | ladd \
                    | lstore $j{level} | goto @top | @break:",
                body,
            ),
            // No Java makes a loop with two ways in, but bytecode may have one.
            5 if self.has(Hazards) && range.margins.is_some() && operator != "!=" => node!(
                Statement,
                "{header} /* in odd rounds, entered at the step */ {{\n#0\n}}",
                "{start} | iload $r | iconst_1 | iand | ifne @continue | @top: | {test}{leave} @break | #0 \
                    | @continue: | {advance} | goto @top | @break:",
                body,
            ),
            _ => node!(
                Statement,
                "{header} {{\n#0\n}}",
                "{start} | @top: | {test}{leave} @break | #0 | @continue: | {advance} | goto @top | @break:",
                body,
            ),
        })
    }
}
