//! Statements other than loops.

use super::Theme::*;
use super::expressions::variables_of;
use super::references::array_variable;
use super::{Choice, Generator, when};
use crate::program::Type::{Int, Object, Statement};
use crate::program::{Node, SMALL_ARRAY, Type, element_letter, node};

/// How deep an expression in a statement may be.
const DEPTH: u32 = 2;

const STATEMENTS: &[Choice<()>] = &[
    (Basic, 5, |g, ()| Some(g.assignment())),
    (Basic, 1, |g, ()| {
        let ty = g.number_type();
        let value = g.value(ty, DEPTH);
        Some(g.observe(value))
    }),
    (Basic, 1, |g, ()| Some(g.branch())),
    (Branches, 3, |g, ()| Some(g.branch())),
    (Branches, 1, |g, ()| Some(g.switch())),
    (Branches, 1, |g, ()| g.jump()),
    (Basic, 2, |g, ()| g.general_loop()),
    (Loops, 3, |g, ()| g.general_loop()),
    (ArrayLoops, 3, |g, ()| g.array_loop()),
    (Fields, 4, |g, ()| g.field_store()),
    (Fields, 1, |g, ()| Some(assign(g.leaf(Object), g.value(Object, DEPTH)))),
    (Arrays, 4, |g, ()| Some(g.element_store())),
    (Allocation, 3, |g, ()| Some(assign(g.leaf(Object), g.new_item(1)))),
    (Allocation, 2, |g, ()| g.field_store()),
    (Allocation, 1, |g, ()| Some(g.escape())),
    (Copies, 1, |g, ()| Some(assign(g.leaf(Object), g.value(Object, DEPTH)))),
    (Copies, 2, |g, ()| Some(g.array_copy())),
    (Copies, 2, |g, ()| {
        let (element, prefix) = (g.element(), g.pick(&['x', 'y', 'z']));
        Some(assign(array_variable(prefix, element), g.array(element, prefix == 'z', DEPTH)))
    }),
    (Calls, 3, |g, ()| g.call((Int, 1)).map(|result| g.accumulate(result))),
    (Exceptions, 2, |g, ()| Some(g.attempt())),
    (Exceptions, 1, |g, ()| Some(when(g.rarely(), g.throw()))),
    (Boxes, 2, |g, ()| Some(g.box_statement())),
    (Owners, 2, |g, ()| Some(g.owner_statement())),
    (Loops, 1, |g, ()| g.counting_loop()),
    (Locks, 1, |g, ()| Some(g.synchronized())),
];

pub fn assign(variable: Node, value: Node) -> Node {
    let (name, letter) = (variable.to_java(), variable.ty.letter());
    node!(Statement, "{name} = #0;", "#0 | {letter}store ${name}", value)
}

impl Generator {
    pub(super) fn statement(&mut self) -> Node {
        self.room -= 1;
        if self.room < -2 { self.assignment() } else { self.choose(STATEMENTS, ()) }
    }

    pub(super) fn block(&mut self, most: usize) -> Node {
        let count = if self.room > 0 { self.rng.usize(1..=most) } else { 1 };
        Node::block((0..count).map(|_| self.statement()).collect())
    }

    pub(super) fn assignable_variables(&self) -> Vec<Node> {
        let types = [Int, Type::Long, Type::Float, Type::Double, Object].into_iter();
        let scalars = types.flat_map(|ty| variables_of(ty).iter().map(move |name| Node::variable(ty, name)));
        let arrays =
            self.elements.iter().flat_map(|&element| ['x', 'y', 'z'].map(|name| array_variable(name, element)));
        scalars.chain(arrays).collect()
    }

    /// Adds a value to the hash. Mostly it reads a part of an item or array, so as not to make that escape.
    pub(super) fn observe(&mut self, value: Node) -> Node {
        let descriptor = value.ty.descriptor();
        match value.ty {
            Object | Type::Array(_) if self.one_in(6) => {
                node!(Statement, "stir(#0);", "#0 | invokestatic %Main/stir({descriptor})V", value)
            }
            Object => node!(Statement, "glance(#0);", "#0 | invokestatic %Main/glance({descriptor})V", value),
            Type::Array(element) => {
                let (letter, index) = (element_letter(element), self.rng.i32(0..SMALL_ARRAY));
                self.observe(node!(Type::of(element), "#0[{index}]", "#0 | iconst_{index} | {letter}aload", value))
            }
            Type::Float => node!(Statement, "note(#0);", "#0 | f2d | invokestatic %Main/note(D)V", value),
            _ => node!(Statement, "note(#0);", "#0 | invokestatic %Main/note({descriptor})V", value),
        }
    }

    fn assignment(&mut self) -> Node {
        let ty = self.number_type();
        let (name, depth) = (self.pick(variables_of(ty)), self.rng.u32(1..=DEPTH + 1));
        match self.rng.u8(..8) {
            0 if ty == Int => {
                let amount = self.pick(&[1, -1, 3, 1000]);
                node!(Statement, "{name} += {amount};", "iinc ${name} {amount}")
            }
            0..4 => assign(Node::variable(ty, name), self.value(ty, depth)),
            _ => {
                let value = self.value(ty, depth);
                self.accumulate(value)
            }
        }
    }

    pub(super) fn accumulate(&mut self, value: Node) -> Node {
        let (name, letter) = (self.pick(variables_of(value.ty)), value.ty.letter());
        let (operator, instruction) = self.operator(value.ty);
        node!(
            Statement,
            "{name} {operator}= #0;",
            "{letter}load ${name} | #0 | {instruction} | {letter}store ${name}",
            value
        )
    }

    fn field_store(&mut self) -> Option<Node> {
        let ty = if self.one_in(5) { Object } else { self.number_type() };
        let (value, is_update) = (self.value(ty, DEPTH), ty != Object && self.one_in(2));
        let (operator, instruction) = self.operator(ty);
        if self.one_in(6) {
            let (name, descriptor) = (Self::static_field(ty)?, ty.descriptor());
            let field = format!("%Main/{name} {descriptor}");
            return Some(if is_update {
                node!(
                    Statement,
                    "Main.{name} {operator}= #0;",
                    "getstatic {field} | #0 | {instruction} | putstatic {field}",
                    value
                )
            } else {
                node!(Statement, "Main.{name} = #0;", "#0 | putstatic {field}", value)
            });
        }
        let ((name, descriptor), item) = (self.field(ty), self.value(Object, 1));
        let field = format!("%Item/{name} {descriptor}");
        Some(if is_update {
            node!(
                Statement,
                "#0.{name} {operator}= #1;",
                "#0 | dup | getfield {field} | #1 | {instruction} | putfield {field}",
                item,
                value
            )
        } else {
            node!(Statement, "#0.{name} = #1;", "#0 | #1 | putfield {field}", item, value)
        })
    }

    fn element_store(&mut self) -> Node {
        let element = self.element();
        let (ty, letter) = (Type::of(element), element_letter(element));
        let ((array, index), value) = (self.array_and_index(element, 1), self.value(ty, DEPTH));
        if ty == Object || self.one_in(2) {
            return node!(Statement, "#0[#1] = #2;", "#0 | #1 | #2 | {letter}astore", array, index, value);
        }
        let (operator, instruction) = self.operator(ty);
        node!(
            Statement,
            "#0[#1] {operator}= #2;",
            "#0 | #1 | dup2 | {letter}aload | #2 | {instruction} | {letter}astore",
            array,
            index,
            value
        )
    }

    fn escape(&mut self) -> Node {
        let condition = if self.one_in(2) { self.rarely() } else { self.condition(0) };
        when(
            condition,
            node!(Statement, "Main.escaped = #0;", "#0 | putstatic %Main/escaped L%Item;", self.leaf(Object)),
        )
    }

    fn branch(&mut self) -> Node {
        let (condition, yes) = (self.condition(1), self.block(2));
        if self.one_in(2) {
            return when(condition, yes);
        }
        let no = self.block(2);
        node!(
            Statement,
            "if (#0) {{\n#1\n}} else {{\n#2\n}}",
            "#0 @else | #1 | goto @end | @else: | #2 | @end:",
            condition,
            yes,
            no
        )
    }

    /// Its second case falls through.
    fn switch(&mut self) -> Node {
        let (low, gap) = (self.rng.i32(-1..3), self.pick(&[1, 1, 3, 100]));
        let [first, second, third] = [low, low + 1, low + 1 + gap];
        let dispatch = match gap {
            1 => format!("tableswitch {low} | @a | @b | @c"),
            _ => format!("lookupswitch | {first} : @a | {second} : @b | {third} : @c"),
        };
        let key = self.value(Int, 1);
        let key = if self.one_in(4) { key } else { node!(Int, "#0 % 6", "#0 | bipush 6 | irem", key) };
        node!(
            Statement,
            "switch (#0) {{\ncase {first}:\n#1\nend;\ncase {second}:\n#2\ncase {third}:\n#3\n}}",
            "#0 | {dispatch} | default : @end | @a: | #1 | goto @end | @b: | #2 | @c: | #3 | @end:",
            key,
            self.block(1),
            self.block(1),
            self.block(1),
        )
    }

    fn jump(&mut self) -> Option<Node> {
        let (word, letter) = (self.pick(&["break", "continue", "return"]), self.result.letter());
        let jump = match word {
            "return" if self.locks == 0 => {
                node!(Statement, "return #0;", "#0 | {letter}return", self.value(self.result, 1))
            }
            "break" | "continue" if !self.loops.is_empty() => node!(Statement, "{word};", "goto @{word}"),
            _ => return None,
        };
        Some(when(if word == "return" && self.one_in(2) { self.rarely() } else { self.condition(1) }, jump))
    }

    fn throw(&mut self) -> Node {
        let code = self.value(Int, 1);
        node!(
            Statement,
            "throw new Failure(#0);",
            "new %Failure | dup | #0 | invokespecial %Failure/<init>(I)V | athrow",
            code
        )
    }

    /// A `try` statement. Most have something in them that does throw.
    fn attempt(&mut self) -> Node {
        let (first, divisor) = (self.block(2), self.leaf(Int));
        let (class, hazard) = match self.rng.u8(..5) {
            0 => (
                "java/lang/ArithmeticException",
                self.accumulate(node!(Int, "a / (#0 & 15)", "iload $a | #0 | bipush 15 | iand | idiv", divisor)),
            ),
            1 => ("java/lang/IndexOutOfBoundsException", self.element_store()),
            2 => ("java/lang/RuntimeException", self.statement()),
            _ => ("%Failure", when(self.condition(1), self.throw())),
        };
        // Making an exception takes a while.
        self.work += 10 * self.repeats;
        let body = Node::block(vec![first, hazard, self.block(1)]);
        let handler = self.block(1);
        if self.one_in(6) {
            return node!(
                Statement,
                "try {{\n#0\n}} catch (Failure failure) {{\nc += failure.code;\n}} catch (Throwable other) {{\n#1\nthrow other;\n}}",
                "@start: | nop | #0 | @stop: | goto @end | @failure: | getfield %Failure/code I | iload $c | iadd | istore $c \
                    | goto @end | @other: | dup | invokestatic %Main/note(Ljava/lang/Throwable;)V | astore $thrown | #1 \
                    | aload $thrown | athrow | @end: | .catch %Failure from @start to @stop using @failure \
                    | .catch all from @start to @stop using @other",
                body,
                handler,
            );
        }
        let (java, jasmin) = match self.rng.u8(..3) {
            0 => ("note(thrown);", "invokestatic %Main/note(Ljava/lang/Throwable;)V"),
            1 if class == "%Failure" => ("c = thrown.code;", "getfield %Failure/code I | istore $c"),
            _ => ("", "pop"),
        };
        let name = class.rsplit(['/', '%']).next().unwrap_or(class);
        node!(
            Statement,
            "try {{\n#0\n}} catch ({name} thrown) {{\n{java}\n#1\n}}",
            "@start: | nop | #0 | @stop: | goto @end | @handler: | {jasmin} | #1 | @end: \
                | .catch {class} from @start to @stop using @handler",
            body,
            handler,
        )
    }

    /// In the shape that `javac` gives it, with a handler that covers itself.
    fn synchronized(&mut self) -> Node {
        let (lock, item) = (self.locks, self.value(Object, 1));
        self.locks += 1;
        let body = self.block(3);
        self.locks -= 1;
        node!(
            Statement,
            "synchronized (#0) {{\n#1\n}}",
            "#0 | dup | astore $lock{lock} | monitorenter | @start: | #1 | aload $lock{lock} | monitorexit | @stop: | goto @end \
                | @handler: | astore $thrown | aload $lock{lock} | monitorexit | @unlocked: | aload $thrown | athrow | @end: \
                | .catch all from @start to @stop using @handler | .catch all from @handler to @unlocked using @handler",
            item,
            body,
        )
    }
}
