//! Makes a random program from a seed.
//!
//! Each program has its own mix: it leaves out most kinds of value and many kinds of code, so that what remains meets
//! itself often. Code mostly keeps within bounds and away from null, until a late round changes its inputs. Every
//! program ends, because nothing assigns to a loop's counter or bound, and a method calls only those made before it.

mod boxes;
mod conditions;
mod expressions;
mod inputs;
mod loops;
mod owners;
mod references;
mod statements;

use cortado_classfile::Element;
use fastrand::Rng;

use crate::program::{Method, Node, Program, SUBCLASSES, Type, node};

/// At the top level of a method.
const MOST_STATEMENTS: usize = 60;

/// A method with no loop is compiled before half this many calls.
const MAX_ROUNDS: u32 = 5000;

/// How often one call of `test` may repeat a piece of code.
const MAX_REPEATS: u32 = 160;

/// The kinds of code that a program may have more or less of.
#[derive(Clone, Copy)]
enum Theme {
    Basic,
    Branches,
    Loops,
    ArrayLoops,
    Arrays,
    Fields,
    Allocation,
    Copies,
    Calls,
    Exceptions,
    Locks,
    Boxes,
    Owners,
    /// What may well throw, or is a barrier to optimisation.
    Hazards,
}

const THEMES: usize = Theme::Hazards as usize + 1;

/// One way to make a node: its theme, its weight within that, and a function that gives `None` if it does not fit here.
type Choice<A> = (Theme, u32, fn(&mut Generator, A) -> Option<Node>);

/// A method that later ones may call.
#[derive(Clone)]
struct Callee {
    method: Method,
    work: u32,
}

/// A loop around the code being made.
#[derive(Clone, Copy)]
struct Loop {
    /// How far below and above the counter an index into a full-length array may be, if it can be an index at all.
    margins: Option<(i32, i32)>,
}

struct Generator {
    rng: Rng,
    weights: [u32; THEMES],
    numbers: Vec<Type>,
    elements: Vec<Element>,
    /// The classes that have instances from the start.
    classes: Vec<&'static str>,
    /// The length of the shared arrays, until they are disturbed.
    length: i32,
    /// The rounds in which rare things happen, as shares of the run from 0 to 1000.
    rare_moments: [i32; 2],
    callees: Vec<Callee>,
    // The rest describes the method being made.
    result: Type,
    loops: Vec<Loop>,
    locks: u32,
    /// How many more statements it may have.
    room: i32,
    /// How often one call runs the code being made, and may at most.
    repeats: u32,
    max_repeats: u32,
    /// How many nodes one call evaluates.
    work: u32,
    /// How many turns its loops make, not counting those that it may skip.
    turns: u32,
}

pub fn program(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    let mut methods = Vec::new();
    generator.add_virtual_methods(&mut methods, "get", 0);
    generator.add_virtual_methods(&mut methods, "area", 1);
    for index in 0..generator.rng.usize(0..3) {
        generator.add_helper(&mut methods, index);
    }
    generator.add_virtual_methods(&mut methods, "visit", 2);
    methods.push(generator.test());
    let rounds = (MAX_ROUNDS * 20 / (20 + generator.turns)).max(320);
    let period = (rounds / 40).next_power_of_two() as i32;
    let rounds = rounds as i32 & -period;
    methods.extend([generator.set_up(), generator.disturb(rounds, period)]);

    // The heap is hashed straight after a rare round, before its effects can be overwritten.
    let [late, odd] = generator.rare_moments.map(|share| (rounds * share / 1000) | (period - 1));
    let shift = generator.pick(&[0, 8, 22, 24, 28]);
    let settings = vec![
        ("ROUNDS", rounds),
        ("PERIOD", period),
        ("LATE_ROUND", late),
        ("ODD_ROUND", odd),
        ("N_LIMIT", generator.length - 3),
        ("SHIFT", shift),
    ];
    Program { seed, settings, elements: generator.elements, methods }
}

impl Generator {
    fn new(seed: u64) -> Self {
        use Element::*;
        let mut rng = Rng::with_seed(seed);
        let mut weights = [0; THEMES].map(|_| [0, 0, 1, 2, 2, 6][rng.usize(..6)]);
        weights[Theme::Basic as usize] = 2;
        for minor in [Theme::Boxes, Theme::Owners, Theme::Hazards] {
            weights[minor as usize] = weights[minor as usize].min(1);
        }
        let kinds = [Int, Int, Int, Long, Float, Double, Reference, Reference, Byte, Char, Short];
        let mut elements = Vec::from_iter((0..rng.usize(1..=2)).map(|_| kinds[rng.usize(..kinds.len())]));
        elements.dedup();
        let mut numbers = vec![Type::Int, Type::Int];
        numbers.extend([Type::Long, Type::Float, Type::Double].into_iter().filter(|_| rng.u8(..4) == 0));
        numbers.extend(elements.iter().map(|&element| Type::of(element)).filter(|&ty| ty != Type::Object));
        let mut classes = vec!["Item"];
        classes.extend(SUBCLASSES[..rng.usize(..SUBCLASSES.len())].iter().map(|subclass| subclass.0));
        Self {
            weights,
            numbers,
            elements,
            classes,
            length: rng.i32(12..70),
            rare_moments: [rng.i32(600..950), rng.i32(600..950)],
            rng,
            callees: Vec::new(),
            result: Type::Int,
            loops: Vec::new(),
            locks: 0,
            room: 0,
            repeats: 1,
            max_repeats: 1,
            work: 0,
            turns: 0,
        }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn one_in(&mut self, cases: u32) -> bool {
        self.rng.u32(..cases) == 0
    }

    fn has(&self, theme: Theme) -> bool {
        self.weights[theme as usize] > 0
    }

    /// Whether to leave out the care that keeps an operation from throwing.
    fn is_reckless(&mut self) -> bool {
        self.has(Theme::Hazards) && self.one_in(12)
    }

    fn number_type(&mut self) -> Type {
        self.numbers[self.rng.usize(..self.numbers.len())]
    }

    fn element(&mut self) -> Element {
        self.elements[self.rng.usize(..self.elements.len())]
    }

    /// Makes a node in one of the ways that fit. A basic one must always be able to.
    fn choose<A: Copy>(&mut self, choices: &[Choice<A>], argument: A) -> Node {
        self.work += self.repeats;
        let weights = self.weights;
        let weight = |choice: &Choice<A>| weights[choice.0 as usize] * choice.1;
        loop {
            let mut ticket = self.rng.u32(..choices.iter().map(weight).sum::<u32>());
            let chosen =
                choices.iter().find(|choice| ticket.checked_sub(weight(choice)).map(|rest| ticket = rest).is_none());
            if let Some(node) = chosen.and_then(|choice| choice.2(self, argument)) {
                return node;
            }
        }
    }

    fn method(&mut self, class: &'static str, name: &str, result: Type, statements: i32, max_repeats: u32) -> Method {
        (self.result, self.room, self.max_repeats, self.work) = (result, statements, max_repeats, 0);
        let mut body = Vec::new();
        self.turns = 0;
        // Each try at a loop gives some room back, so room alone need not run out.
        while self.room > 0 && body.len() < MOST_STATEMENTS {
            let turns = self.turns;
            let statement = self.statement();
            self.turns = if statement.is_loop() { self.turns } else { turns };
            body.push(statement);
        }
        let is_synchronized = self.has(Theme::Locks) && self.one_in(4);
        let result = self.value(result, if statements == 0 { 1 } else { 2 });
        Method { class, name: name.into(), is_synchronized, parameters: Vec::new(), body: Node::block(body), result }
    }

    /// A method of `Item`, and overrides of it.
    fn add_virtual_methods(&mut self, methods: &mut Vec<Method>, name: &str, statements: i32) {
        let first = methods.len();
        let mut work = 0;
        for class in [&self.classes[..], &["Late"]].concat() {
            if class == "Item" || !self.one_in(4) {
                methods.push(self.method(class, name, Type::Int, statements, 4));
                work = self.work.max(work);
            }
        }
        self.callees.push(Callee { method: methods[first].clone(), work });
    }

    fn add_helper(&mut self, methods: &mut Vec<Method>, index: usize) {
        let name = format!("{}{index}", self.pick(&["helper", "helper", "opaque"]));
        let result = if self.one_in(3) { Type::Object } else { self.number_type() };
        let (statements, max_repeats) = (self.rng.i32(1..4), self.pick(&[4, 70]));
        let mut method = self.method("Main", &name, result, statements, max_repeats);
        let optional =
            [(Type::Double, "d"), (Type::Long, "k"), (Type::Object, "q"), (Type::Float, "u"), (Type::Int, "b")];
        method.parameters.extend(optional.into_iter().filter(|_| self.one_in(2)));
        if result == Type::Int && self.one_in(2) {
            method.parameters.clear();
            method.result = self.recursion(&method);
            self.work *= 8;
        }
        methods.push(method.clone());
        self.callees.push(Callee { method, work: self.work });
    }

    /// The result of a method that calls itself at most seven deep.
    fn recursion(&mut self, method: &Method) -> Node {
        let (name, descriptor) = (&method.name, method.descriptor());
        node!(
            Type::Int,
            "depth == 0 ? #0 : {name}(#1, depth - 1) * 3 + #2",
            "iload $depth | ifne @deeper | #0 | goto @end | @deeper: | #1 | iload $depth | iconst_1 | isub \
                | invokestatic %Main/{name}{descriptor} | iconst_3 | imul | #2 | iadd | @end:",
            method.result.clone(),
            self.value(Type::Object, 1),
            self.value(Type::Int, 1),
        )
    }

    /// The method under test. It ends by hashing most of its variables.
    fn test(&mut self) -> Method {
        let statements = self.rng.i32(3..14);
        let mut method = self.method("Main", "test", Type::Int, statements, MAX_REPEATS);
        let code = method.body.to_jasmin();
        let mut body = vec![method.body];
        for variable in self.assignable_variables() {
            if code.contains(&format!(" ${}\n", variable.to_java())) && !self.one_in(6) {
                body.push(self.observe(variable));
            }
        }
        method.body = Node::block(body);
        method
    }
}

fn when(condition: Node, body: Node) -> Node {
    node!(Type::Statement, "if (#0) {{\n#1\n}}", "#0 @end | #1 | @end:", condition, body)
}
