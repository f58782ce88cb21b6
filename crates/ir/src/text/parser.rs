//! Parses the text of a graph, a line at a time.

use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashMap;

use super::declarations::{self, class, field, method};
use super::lexer::{Line, ParseError, Parsed};
use super::mnemonics::{SCALAR_KINDS, plain_op, spelled};
use crate::analysis::update_frequencies;
use crate::graph::*;

pub fn parse(text: &str) -> Result<Graph, ParseError> {
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).map(|(number, text)| Line::new(number, text));
    let mut lines = lines.filter(|line| !line.is_done());
    let at_end = |message: String| ParseError { line: text.lines().count(), message };
    let mut symbols = Symbols::default();
    let mut parser = loop {
        let mut line = lines.next().ok_or_else(|| at_end("there is no `fn`".to_owned()))?;
        if line.accept("fn") {
            break Parser::new(symbols, &mut line)?;
        }
        declarations::parse(&mut symbols, &mut line)?;
    };
    loop {
        let mut line = lines.next().ok_or_else(|| at_end("the closing `}` is missing".to_owned()))?;
        if line.accept("}") {
            break;
        }
        parser.line(&mut line)?;
        line.finish()?;
    }
    lines.try_for_each(|line| line.finish())?;
    parser.finish().map_err(at_end)
}

struct Parser<'a> {
    graph: Graph,
    values: FxHashMap<&'a str, Value>,
    defined: EntitySet<Value>,
    blocks: FxHashMap<&'a str, Block>,
    frames: FxHashMap<&'a str, State>,
    block: Option<Block>,
    /// An instruction that gives no position has that of its state, or else of the instruction before.
    position: Position,
}

impl<'a> Parser<'a> {
    fn new(mut symbols: Symbols, line: &mut Line<'a>) -> Parsed<Parser<'a>> {
        let method = method(&mut symbols, line)?;
        let mut graph = Graph::new(symbols, method);
        graph.osr_bci = line.accept("osr").then(|| line.number()).transpose()?;
        line.expect("{")?;
        let (values, defined, blocks, frames) = Default::default();
        Ok(Parser { graph, values, defined, blocks, frames, block: None, position: Position::START })
    }

    fn finish(mut self) -> Result<Graph, String> {
        let undefined_values = self.values.iter().filter(|&(_, &value)| !self.defined.contains(value));
        let empty_blocks = self.blocks.iter().filter(|&(_, &block)| self.graph[block].insts.is_empty());
        if let Some(name) = undefined_values.map(|entry| entry.0).chain(empty_blocks.map(|entry| entry.0)).min() {
            return Err(format!("`{name}` is never defined"));
        }
        for value in self.graph.values.keys() {
            let inst = &self.graph[value];
            let accesses: Vec<(FieldId, Value)> = match inst.op {
                Op::LoadField(field) | Op::LoadStatic(field) => vec![(field, value)],
                Op::StoreField { field, .. } | Op::StoreStatic { field, .. } => {
                    inst.args.last().map(|&stored| (field, stored)).into_iter().collect()
                }
                Op::New(shape) => self.graph[shape].fields.iter().copied().zip(inst.args.iter().copied()).collect(),
                _ => Vec::new(),
            };
            for (field, value) in accesses {
                let element = Element::ALL.iter().rfind(|element| element.kind() == self.graph.kind(value));
                declarations::lay_out(&mut self.graph.symbols, field, *element.unwrap_or(&Element::Int));
            }
        }
        update_frequencies(&mut self.graph);
        Ok(self.graph)
    }

    fn line(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        if line.starts_block() {
            self.header(line)
        } else if line.accept("inlined") {
            let next = self.graph.scopes.len();
            line.read(&format!("scope {next}"), |word| (word.parse() == Ok(next)).then_some(()))?;
            line.expect("=")?;
            let method = method(&mut self.graph.symbols, line)?;
            let caller = Some(self.position(line)?);
            self.graph.scopes.push(ScopeData { method, caller });
            Ok(())
        } else if line.accept("frame") {
            let name = line.next();
            line.expect("=")?;
            let Some(state) = self.state(line)? else { return line.unexpected("a frame state") };
            self.frames.insert(name, state);
            Ok(())
        } else {
            self.inst(line)
        }
    }

    fn header(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        let name = line.next();
        if self.block.is_none() {
            self.blocks.insert(name, self.graph.entry);
        }
        let block = self.block_named(name);
        if !self.graph[block].insts.is_empty() {
            return line.error(format!("`{name}` is defined twice"));
        }
        self.block = Some(block);
        if line.accept("(") {
            self.graph[block].params = line.list(")", |line| {
                let param = self.definition(line)?;
                line.expect(":")?;
                self.graph[param] = Inst::new(Op::Param, &[], self.ty(line)?, self.position);
                Ok(param)
            })?;
        }
        line.expect(":")?;
        self.graph[block].state = self.state(line)?;
        Ok(())
    }

    fn inst(&mut self, line: &mut Line<'a>) -> Parsed<()> {
        let Some(block) = self.block else { return line.unexpected("a block") };
        let mut ty = Type::VOID;
        let value = if matches!(line.peek_second(), ":" | "=") {
            let value = self.definition(line)?;
            if line.accept(":") {
                ty = self.ty(line)?;
            }
            line.expect("=")?;
            value
        } else {
            self.graph.add(Inst::new(Op::Virtual, &[], ty, self.position))
        };
        let op = self.op(line)?;
        let mut args = Values::new();
        let starts_state = Resume::from_name(line.peek()).is_some();
        if !(starts_state || matches!(line.peek(), "" | "->" | "after") || line.peek().starts_with('@')) {
            args.push(self.value(line)?);
            while line.accept(",") {
                args.push(self.value(line)?);
            }
        }
        let dependency = line.accept("after").then(|| self.value(line)).transpose()?;
        let position = line.peek().starts_with('@').then(|| self.position(line)).transpose()?;
        let state = self.state(line)?;
        self.position = position.or(state.map(|state| self.graph[state].position)).unwrap_or(self.position);
        self.graph[value] = Inst { op, args, ty, dependency, state, position: self.position };
        self.graph[block].insts.push(value);
        if line.accept("->") {
            self.graph[block].edges = self.edges(line)?;
        }
        Ok(())
    }

    /// Edges with no percentage share equally what the others leave.
    fn edges(&mut self, line: &mut Line<'a>) -> Parsed<Edges> {
        let mut edges = Edges::new();
        while edges.is_empty() || line.accept(",") {
            let target = self.block_named(line.read("a block", |word| Some(word).filter(|word| !word.is_empty()))?);
            let args = if line.accept("(") { line.list(")", |line| self.value(line))? } else { Vec::new() };
            let percent = line.read("", |word| word.strip_suffix('%')?.parse::<f32>().ok());
            edges.push(Edge::new(target, &args, percent.map_or(f32::NAN, |percent| percent / 100.0)));
        }
        let (open, given): (Vec<_>, Vec<_>) = edges.iter_mut().partition(|edge| edge.probability.is_nan());
        let share = (1.0 - given.iter().map(|edge| edge.probability).sum::<f32>()).max(0.0) / open.len() as f32;
        open.into_iter().for_each(|edge| edge.probability = share);
        Ok(edges)
    }

    fn op(&mut self, line: &mut Line<'a>) -> Parsed<Op> {
        let symbols = &mut self.graph.symbols;
        let reason = |line: &mut Line<'_>| line.read("a trap reason", TrapReason::from_name);
        Ok(match line.next() {
            "osr_word" => Op::OsrWord(line.number()?),
            "leaf" => Op::Leaf(line.read("a routine", LeafRoutine::from_name)?),
            "kernel" => Op::Kernel(line.read("a kernel", Kernel::from_name)?),
            "reduce" => Op::Reduce(line.read("an operator", BinaryOp::from_name)?),
            "blend" => Op::Blend(line.read("a condition", Condition::from_name)?),
            "any_lane" => Op::AnyLane(line.read("a condition", Condition::from_name)?),
            "guard" => Op::Guard { expect: true, reason: reason(line)? },
            "guard_not" => Op::Guard { expect: false, reason: reason(line)? },
            "trap" => Op::Trap(reason(line)?),
            "load_field" => Op::LoadField(field(symbols, line)?),
            "store_field" => Op::StoreField { field: field(symbols, line)?, barrier: line.accept("barrier") },
            "load_static" => Op::LoadStatic(field(symbols, line)?),
            "store_static" => Op::StoreStatic { field: field(symbols, line)?, barrier: line.accept("barrier") },
            "load_element" => Op::LoadElement(element(line)?),
            "store_element" => Op::StoreElement { element: element(line)?, barrier: line.accept("barrier") },
            "load_vector" => Op::LoadVector(element(line)?),
            "store_vector" => Op::StoreVector(element(line)?),
            "load_raw" => Op::LoadRaw(raw_access(line)?),
            "store_raw" => Op::StoreRaw(raw_access(line)?),
            "new" => {
                let class = class(symbols, line)?;
                let fields = if line.accept("{") { line.list("}", |line| field(symbols, line))? } else { Vec::new() };
                Op::New(self.graph.shape(class, fields))
            }
            "new_array" => Op::NewArray(element(line)?),
            "box" => Op::Box(field(symbols, line)?),
            "new_group" => Op::NewGroup(class(symbols, line)?),
            "child" => Op::Child(field(symbols, line)?),
            "renew_child" => Op::RenewChild(field(symbols, line)?),
            "clone" => Op::Clone(class(symbols, line)?),
            "copy_of" => Op::CopyOf(element(line)?),
            "array_copy" => Op::ArrayCopy(element(line)?),
            "call" => Op::Call(Callee::Direct(method(symbols, line)?)),
            "call_virtual" => Op::Call(Callee::Virtual(method(symbols, line)?)),
            "call_runtime" => Op::Call(Callee::Runtime(line.read("a routine", Routine::from_name)?)),
            "invoke" => Op::Invoke(Callee::Direct(method(symbols, line)?)),
            "invoke_virtual" => Op::Invoke(Callee::Virtual(method(symbols, line)?)),
            "invoke_runtime" => Op::Invoke(Callee::Runtime(line.read("a routine", Routine::from_name)?)),
            "count" => Op::Count(0),
            "count_receiver" => Op::CountReceiver(0),
            "count_heat" => Op::CountHeat(0),
            word => return plain_op(word).map_or_else(|| line.error(format!("`{word}` is no operation")), Ok),
        })
    }

    fn state(&mut self, line: &mut Line<'a>) -> Parsed<Option<State>> {
        let Ok(resume) = line.read("", Resume::from_name) else { return Ok(None) };
        let position = self.position(line)?;
        line.expect("[")?;
        let (mut words, mut locals) = (Vec::new(), None);
        while !line.accept("]") {
            if line.accept("|") {
                locals = Some(words.len());
            } else {
                words.push(if line.accept("_") { None } else { Some(self.value(line)?) });
                line.accept(",");
            }
        }
        let lock = line.accept("lock").then(|| self.value(line)).transpose()?;
        let known_frame = |line: &mut Line<'a>| line.read("an earlier frame", |name| self.frames.get(name).copied());
        let caller = line.accept("in").then(|| known_frame(line)).transpose()?;
        let mut objects = Vec::new();
        while line.accept("with") {
            objects.push(self.virtual_object(line)?);
        }
        let locals = locals.unwrap_or(words.len()) as u32;
        Ok(Some(self.graph.states.push(FrameState { caller, position, resume, words, locals, lock, objects })))
    }

    fn virtual_object(&mut self, line: &mut Line<'a>) -> Parsed<VirtualObject> {
        let name = self.value(line)?;
        if self.graph[name].op != Op::Virtual {
            return line.error("`with` must name a new value".to_owned());
        }
        self.defined.insert(name);
        line.expect("=")?;
        let class = class(&mut self.graph.symbols, line)?;
        self.graph[name].ty = Type::exactly(class);
        line.expect("{")?;
        let mut fields = Vec::new();
        let values = line.list("}", |line| {
            if self.graph.symbols[class].element.is_none() {
                fields.push(field(&mut self.graph.symbols, line)?);
            }
            self.value(line)
        })?;
        let locks = if line.accept("locks") { line.number()? } else { 0 };
        let cache = (line.accept("cache") && line.accept("object")).then(|| object(&mut self.graph.symbols, line));
        let (cache, traced_at) = (cache.transpose()?, line.accept("traced").then(|| self.position(line)).transpose()?);
        Ok(VirtualObject { name, shape: self.graph.shape(class, fields), values, locks, cache, traced_at })
    }

    fn position(&self, line: &mut Line<'a>) -> Parsed<Position> {
        line.read("a position like @7, or @7/1 in a declared scope", |word| {
            let word = word.strip_prefix('@')?;
            let (bci, scope) = word.split_once('/').unwrap_or((word, "0"));
            let scope = scope.parse().ok().filter(|&scope| scope < self.graph.scopes.len())?;
            Some(Position { scope: Scope::new(scope), bci: bci.parse().ok()? })
        })
    }

    fn ty(&mut self, line: &mut Line<'a>) -> Parsed<Type> {
        let (non_null, exact) = (line.accept("nonnull"), line.accept("exact"));
        let base = if line.accept("vector") {
            Kind::Vector(element(line)?).into()
        } else if let Ok(kind) = line.read("", |word| spelled(SCALAR_KINDS, word)) {
            kind.into()
        } else {
            Type::instance_of(class(&mut self.graph.symbols, line)?)
        };
        Ok(Type { non_null, exact, ..base })
    }

    fn value(&mut self, line: &mut Line<'a>) -> Parsed<Value> {
        let constant = if line.peek_second() == "(" && line.accept("hub") {
            line.next();
            let class = class(&mut self.graph.symbols, line)?;
            line.expect(")")?;
            Constant::Hub(class)
        } else if line.peek_second() == "(" && line.accept("object") {
            Constant::Object(object(&mut self.graph.symbols, line)?)
        } else if let Ok(constant) = line.read("", literal) {
            constant
        } else {
            let name = line.read("a value", |word| Some(word).filter(|word| word.starts_with(char::is_alphabetic)))?;
            let placeholder = || self.graph.add(Inst::new(Op::Virtual, &[], Type::REF, Position::START));
            return Ok(*self.values.entry(name).or_insert_with(placeholder));
        };
        Ok(self.graph.constant(constant))
    }

    fn definition(&mut self, line: &mut Line<'a>) -> Parsed<Value> {
        let name = line.peek();
        let value = self.value(line)?;
        if self.graph.as_constant(value).is_some() || !self.defined.insert(value) {
            return line.error(format!("`{name}` is a constant, or is defined twice"));
        }
        Ok(value)
    }

    fn block_named(&mut self, name: &'a str) -> Block {
        *self.blocks.entry(name).or_insert_with(|| self.graph.add_block(0.0))
    }
}

fn element(line: &mut Line<'_>) -> Parsed<Element> {
    line.read("an element type", Element::from_name)
}

fn raw_access(line: &mut Line<'_>) -> Parsed<RawAccess> {
    Ok(RawAccess {
        element: element(line)?,
        array: line.accept("in").then(|| element(line)).transpose()?,
        volatile: line.accept("volatile"),
    })
}

fn object(symbols: &mut Symbols, line: &mut Line<'_>) -> Parsed<ObjectId> {
    line.expect("(")?;
    let info = ObjectInfo {
        key: line.number()?,
        class: class(symbols, line)?,
        slot: 0,
        length: line.accept("length").then(|| line.number()).transpose()?,
        mirror_of: line.accept("of").then(|| class(symbols, line)).transpose()?,
        text: line.optional_string()?.map(Into::into),
    };
    line.expect(")")?;
    Ok(symbols.add_object(info))
}

fn literal(word: &str) -> Option<Constant> {
    let long = || word.strip_suffix('L')?.parse().ok().map(Constant::Long);
    let float = || word.strip_suffix('f')?.parse().ok().map(Constant::float);
    let double = || word.strip_suffix('d')?.parse().ok().map(Constant::double);
    let null = || (word == "null").then_some(Constant::Null);
    word.parse().ok().map(Constant::Int).or_else(long).or_else(float).or_else(double).or_else(null)
}
