//! The walk over one method's blocks, and the frame that it carries along.

use std::collections::BTreeSet;

use cortado_classfile::{Bci, Code};
use cortado_ir::{
    Block, Constant, FrameState, Kind, MethodFlags, Op, Position, Resume, Scope, State, Type, Value, Values,
};
use rustc_hash::FxHashSet;

use super::kind_of;
use crate::emit::{Emitter, Exit, Flow};
use crate::method::Method;
use crate::range::Range;
use crate::vm::Site;

/// The locals, then the operand stack. A local is emptied as soon as it is dead.
pub(super) type Words = Vec<Option<Value>>;

/// The call that a method is being inlined at.
#[derive(Clone, Copy)]
pub(super) struct Caller {
    pub state: Option<State>,
    /// How often it runs for each entry to the compiled method.
    pub frequency: f32,
    /// Whether it wants exceptions as [`Exits::throws`]. If not, they are left to the runtime.
    pub catches: bool,
}

impl Caller {
    pub const NONE: Caller = Caller { state: None, frequency: 1.0, catches: false };
}

/// The ways out of a method or a call.
#[derive(Default)]
pub struct Exits {
    pub returns: Vec<Exit>,
    pub throws: Vec<Exit>,
}

struct Arrival {
    block: Block,
    words: Words,
}

enum Entrance {
    /// The edges so far into a block that has yet to be parsed.
    Awaited(Vec<Arrival>),
    /// A loop header that has been parsed, and the words that are its parameters.
    Header(Block, Vec<usize>),
}

pub(super) struct Parser<'p, 'a, 'vm> {
    pub emit: &'p mut Emitter<'a, 'vm>,
    pub method: &'p Method,
    pub code: Code<'p>,
    pub caller: Caller,
    pub words: Words,
    /// The object that a synchronized method has locked.
    pub lock: Option<Value>,
    /// The node of the plan that is being parsed.
    pub node: usize,
    pub exits: Exits,
    scope: Scope,
    entrances: Vec<Entrance>,
    /// The nodes that have arrivals waiting.
    pending: BTreeSet<usize>,
    /// The state before the current bytecode, once something has asked for it.
    before: Option<State>,
    /// The block parameters that are known to be 0 or 1.
    booleans: FxHashSet<Value>,
}

impl<'p, 'a, 'vm> Parser<'p, 'a, 'vm> {
    pub fn new(emit: &'p mut Emitter<'a, 'vm>, method: &'p Method, scope: Scope, caller: Caller) -> Self {
        emit.position = Position { scope, bci: method.flow.blocks()[method.plan.nodes[0].block].start };
        Parser {
            emit,
            method,
            code: method.code(),
            caller,
            words: Words::new(),
            lock: None,
            node: 0,
            exits: Exits::default(),
            scope,
            entrances: method.plan.nodes.iter().map(|_| Entrance::Awaited(Vec::new())).collect(),
            pending: BTreeSet::new(),
            before: None,
            booleans: FxHashSet::default(),
        }
    }

    pub fn receive(&mut self, args: &[Value]) {
        args.iter().for_each(|&arg| self.push(arg));
        self.words.resize(self.locals(), None);
    }

    fn is_synchronized(&self) -> bool {
        self.emit.graph.symbols[self.method.id].flags.contains(MethodFlags::SYNCHRONIZED)
    }

    pub fn take_over_interpreter_frame(&mut self) {
        for (index, word) in (0..).zip(&self.method.osr_words) {
            let is_live = self.is_live(0, index as usize);
            let kind = word.filter(|_| is_live).map(kind_of);
            self.words.push(kind.map(|kind| self.emit.op(Op::OsrWord(index), &[], kind)));
        }
        self.lock = self.is_synchronized().then(|| self.emit.op(Op::OsrLock, &[], Type::REF.not_null()));
    }

    pub fn lock_method(&mut self) {
        if self.is_synchronized() {
            let class_lock =
                self.method.body.class_lock.map(|mirror| self.emit.graph.constant(Constant::Object(mirror)));
            self.lock = class_lock.or_else(|| self.words[0]);
            let state = self.state(Resume::Before);
            self.emit.emit(self.emit.inst(Op::MonitorEnter, self.lock.as_slice(), Type::VOID).with_state(state));
        }
    }

    pub fn unlock_method(&mut self) {
        if let Some(lock) = self.lock {
            self.emit.op(Op::MonitorExit, &[lock], Type::VOID);
        }
    }

    /// Emits a poll and, in baseline code, counts it at `counter`.
    pub fn poll(&mut self, resume: Resume, counter: Option<u64>) -> State {
        let state = self.state(resume);
        let heat = counter.filter(|_| self.emit.cx.profiles()).map(Op::CountHeat);
        for op in [Op::Poll].into_iter().chain(heat) {
            self.emit.emit(self.emit.inst(op, &[], Type::VOID).with_state(state));
        }
        state
    }

    /// Parses the method, from the current block and frame.
    pub fn run(mut self) -> Exits {
        self.arrive(0);
        while let Some(node) = self.pending.pop_first() {
            self.node = node;
            self.enter_block();
            // However the block ends, it has told its successors.
            let _ = self.parse_block();
        }
        self.finish_unwinding();
        self.exits
    }

    fn parse_block(&mut self) -> Flow {
        let index = self.method.plan.nodes[self.node].block;
        let block = self.method.flow.blocks()[index];
        let mut last_uses = self.method.liveness.last_uses(index);
        for decoded in self.code.instructions_in(block.range()) {
            let decoded = decoded.expect("the method was analysed");
            self.move_to(decoded.bci);
            self.instruction(&decoded)?;
            if let Some((_, local)) = last_uses.pop_if(|bci| *bci == decoded.bci).and(decoded.instruction.local()) {
                self.words[usize::from(local)] = None;
            }
        }
        self.go_to(block.end);
        Ok(())
    }

    pub fn move_to(&mut self, bci: Bci) {
        self.emit.position = Position { scope: self.scope, bci };
        self.before = None;
    }

    pub fn node_at(&self, target: Bci) -> usize {
        self.method.plan.follow(self.node, self.method.block_at(target))
    }

    /// Leaves the current block for the bytecode at `target`, with a copy of the frame.
    pub fn go_to(&mut self, target: Bci) {
        self.arrive(self.node_at(target));
    }

    fn arrive(&mut self, node: usize) {
        let words = self.words_entering(node);
        match &mut self.entrances[node] {
            Entrance::Awaited(arrivals) => {
                arrivals.push(Arrival { block: self.emit.block, words });
                self.pending.insert(node);
            }
            Entrance::Header(header, passed) => {
                let args: Values = passed.iter().filter_map(|&word| words[word]).collect();
                self.emit.graph.jump(self.emit.block, *header, &args, self.emit.position);
            }
        }
    }

    fn is_live(&self, node: usize, word: usize) -> bool {
        word >= self.locals() || self.method.liveness.on_entry(self.method.plan.nodes[node].block).contains(word)
    }

    fn words_entering(&self, node: usize) -> Words {
        self.words.iter().enumerate().map(|(index, word)| word.filter(|_| self.is_live(node, index))).collect()
    }

    /// Merges the frames that arrive at the current node.
    fn enter_block(&mut self) {
        let Entrance::Awaited(arrivals) = &mut self.entrances[self.node] else { return };
        let mut arrivals = std::mem::take(arrivals);
        let node = &self.method.plan.nodes[self.node];
        self.move_to(self.method.flow.blocks()[node.block].start);
        if arrivals.len() > 1 {
            self.merge(&arrivals);
        } else if let Some(only) = arrivals.pop() {
            (self.emit.block, self.words) = (only.block, only.words);
        }
        // Where a cycle has several ways in, an edge may yet arrive at any block from one that was passed over.
        if node.heads.is_some() || !self.method.plan.is_reducible {
            self.start_loop();
        }
    }

    fn merge(&mut self, arrivals: &[Arrival]) {
        let block = self.emit.new_block();
        let mut passed = Vec::new();
        self.words.clone_from(&arrivals[0].words);
        for word in 0..self.words.len() {
            let values = arrivals.iter().filter_map(|arrival| arrival.words[word]);
            self.words[word] = self.words[word].map(|_| {
                self.common_value(values.clone()).unwrap_or_else(|| {
                    let ty = self.emit.union_type(values.clone());
                    let param = self.emit.graph.add_param(block, ty, self.emit.position);
                    if values.clone().all(|value| self.is_boolean(value)) {
                        self.booleans.insert(param);
                    }
                    passed.push(word);
                    param
                })
            });
        }
        for arrival in arrivals {
            let args: Values = passed.iter().filter_map(|&word| arrival.words[word]).collect();
            self.emit.graph.jump(arrival.block, block, &args, self.emit.position);
        }
        self.emit.block = block;
    }

    /// The one of the values that all the others are equal to, or are narrowed from.
    fn common_value(&self, mut values: impl Iterator<Item = Value>) -> Option<Value> {
        let graph = &*self.emit.graph;
        let is_narrowed_from = |value: Value, source: Value| {
            let wider = |&value: &Value| (graph[value].op == Op::Narrow).then(|| graph[value].args[0]);
            std::iter::successors(Some(value), wider).any(|value| value == source)
        };
        let first = values.next()?;
        values
            .try_fold(first, |a, b| if is_narrowed_from(b, a) { Some(a) } else { is_narrowed_from(a, b).then_some(b) })
    }

    fn start_loop(&mut self) {
        let found = self.method.plan.nodes[self.node].heads.as_ref();
        let is_reducible = self.method.plan.is_reducible;
        let is_invariant = |word| is_reducible && found.is_some_and(|found| !found.assigns(word));
        let header = self.emit.new_block();
        let (mut passed, mut args) = (Vec::new(), Values::new());
        for word in 0..self.words.len() {
            let may_change = word >= self.locals() || !is_invariant(word);
            if let Some(value) = self.words[word].filter(|_| may_change) {
                self.words[word] =
                    Some(self.emit.graph.add_param(header, self.emit.graph.kind(value), self.emit.position));
                passed.push(word);
                args.push(value);
            }
        }
        self.emit.graph.jump(self.emit.block, header, &args, self.emit.position);
        self.emit.block = header;
        self.entrances[self.node] = Entrance::Header(header, passed);
        if found.is_some() {
            self.emit.graph[header].state = Some(self.poll(Resume::Before, Some(self.method.body.loop_counter)));
        }
    }

    pub fn is_boolean(&self, value: Value) -> bool {
        self.booleans.contains(&value) || Range::of(self.emit.graph, value).is_within(Range::BOOLEAN)
    }

    pub fn site(&self) -> &'p Site {
        self.method.body.site(self.emit.position.bci)
    }

    pub fn locals(&self) -> usize {
        self.code.max_locals.into()
    }

    pub fn push(&mut self, value: Value) {
        self.words.push(Some(value));
        if matches!(self.emit.graph.kind(value), Kind::Long | Kind::Double) {
            self.words.push(None);
        }
    }

    pub fn pop(&mut self) -> Value {
        self.words.pop().flatten().or_else(|| self.words.pop().flatten()).expect("the method was analysed")
    }

    /// The operand with this many others above it.
    pub fn peek(&self, depth: usize) -> Value {
        *self.words.iter().rev().flatten().nth(depth).expect("the method was analysed")
    }

    /// Pops operands, and returns them deepest first.
    pub fn pop_many(&mut self, count: usize) -> Values {
        let mut values: Values = (0..count).map(|_| self.pop()).collect();
        values.reverse();
        values
    }

    /// Lets the rest of the method see what a check has proven about an object.
    pub fn narrow(&mut self, object: Value, ty: Type, proof: Option<Value>) -> Value {
        let narrowed = self.emit.narrow(object, ty, proof);
        self.words.iter_mut().filter(|word| **word == Some(object)).for_each(|word| *word = Some(narrowed));
        narrowed
    }

    /// The state from which to run the current bytecode again. Ask for it before popping any operand.
    pub fn before(&mut self) -> State {
        let state = self.before.unwrap_or_else(|| self.state(Resume::Before));
        *self.before.insert(state)
    }

    pub fn state(&mut self, resume: Resume) -> State {
        self.state_of(self.words.clone(), self.emit.position.bci, resume)
    }

    /// The state on arriving at the block that starts at `target`.
    pub fn state_at(&mut self, target: Bci) -> State {
        self.state_of(self.words_entering(self.node_at(target)), target, Resume::Before)
    }

    pub fn state_of(&mut self, mut words: Words, bci: Bci, resume: Resume) -> State {
        let locals = self.code.max_locals.into();
        let graph = &mut *self.emit.graph;
        words.iter_mut().flatten().for_each(|value| *value = graph.unnarrowed(*value));
        let (caller, lock) = (self.caller.state, self.lock.map(|lock| graph.unnarrowed(lock)));
        // A callee cannot reach the objects that escape analysis has removed from its callers, so they stay as they are.
        let objects = caller.map_or_else(Vec::new, |caller| graph[caller].objects.clone());
        let position = Position { scope: self.scope, bci };
        graph.states.push(FrameState { caller, position, resume, words, locals, lock, objects })
    }
}
