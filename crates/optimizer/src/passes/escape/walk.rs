//! One walk over the graph. This file has its state, and what it does with an instruction that stays.

use std::rc::Rc;

use cortado_ir::{
    Block, Callee, Cfg, ClassId, Constant, Dominators, FieldId, FrameState, Graph, Inst, Memory, Op, Resume, State,
    Value, Values,
};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::fate::Fates;
use super::lessons::{Cause, Lessons};
use super::liveness::Liveness;
use super::objects::{Content, Fallback, Heap, Name, Object, Place, Slot};
use super::rewrite::{BlockEdit, Rewrite};
use crate::vm::Vm;

/// What stays true from one walk to the next.
pub struct Facts<'a> {
    pub vm: &'a dyn Vm,
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
    pub liveness: Liveness<'a>,
    pub instance_fields: FxHashMap<ClassId, Rc<[FieldId]>>,
    /// The `Virtual` that stands for each object in frame states.
    pub virtuals: FxHashMap<Name, Value>,
    /// Equal frames are made once, so that guards go on sharing their exits.
    pub frames: FxHashMap<FrameState, State>,
}

impl<'a> Facts<'a> {
    pub fn new(graph: &Graph, vm: &'a dyn Vm, cfg: &'a Cfg, dominators: &'a Dominators) -> Facts<'a> {
        let (instance_fields, virtuals, frames) = Default::default();
        Facts { vm, cfg, dominators, liveness: Liveness::new(graph, cfg), instance_fields, virtuals, frames }
    }
}

/// A stretch of new code, in a block or on an edge, with the objects as they are at its end.
pub struct Path {
    pub heap: Rc<Heap>,
    pub insts: Vec<Value>,
    pub frequency: f32,
}

impl Path {
    pub fn heap_mut(&mut self) -> &mut Heap {
        Rc::make_mut(&mut self.heap)
    }

    pub fn emit(&mut self, graph: &mut Graph, inst: Inst) -> Value {
        let value = graph.add(inst);
        self.insts.push(value);
        value
    }
}

/// What a loop's header assumed, which each back edge must confirm.
pub struct LoopEntry {
    pub heap: Heap,
    /// What each parameter of the original graph stands for, if that is a virtual object.
    pub aliases: Vec<Option<Name>>,
    /// The slots that got the parameters that follow the original ones.
    pub varying: Vec<(Name, Slot)>,
    /// The last parameters, which only join the entries.
    pub invariant: Vec<Value>,
}

pub struct Walk<'a, 'facts> {
    pub graph: &'a mut Graph,
    pub facts: &'a mut Facts<'facts>,
    pub lessons: &'a mut Lessons,
    /// What each instruction or parameter that is going away stands for.
    aliases: SecondaryMap<Value, Option<Content>>,
    pub exits: SecondaryMap<Block, Option<Rc<Heap>>>,
    pub loop_entries: FxHashMap<Block, Rc<LoopEntry>>,
    pub rewrite: Rewrite,
    pub fates: Fates,
}

impl<'a, 'facts> Walk<'a, 'facts> {
    pub fn new(graph: &'a mut Graph, facts: &'a mut Facts<'facts>, lessons: &'a mut Lessons) -> Self {
        let (aliases, exits, loop_entries, rewrite, fates) = Default::default();
        Walk { graph, facts, lessons, aliases, exits, loop_entries, rewrite, fates }
    }

    pub fn run(mut self) -> (Rewrite, Fates) {
        for &block in &self.facts.cfg.order {
            let (heap, params) = self.enter(block);
            let mut path = Path { heap: Rc::new(heap), insts: Vec::new(), frequency: self.graph[block].frequency };
            let state = self.graph[block].state.map(|state| self.describe(&path.heap, state).0);
            if let Some(state) = state {
                path.heap_mut().fallback = Fallback::Resume(state);
            }
            for index in 0..self.graph[block].insts.len() {
                self.visit(&mut path, self.graph[block].insts[index]);
            }
            self.exits[block] = Some(path.heap);
            self.rewrite.blocks.push(BlockEdit { block, params, state, insts: path.insts });
            self.close_loops(block);
        }
        (self.rewrite, self.fates)
    }

    /// What a value of the original graph stands for here.
    pub fn content(&self, heap: &Heap, value: Value) -> Content {
        self.aliases[value].map_or(Content::Value(value), |content| heap.current(content))
    }

    pub fn is_reference(&self, value: Value) -> bool {
        matches!(self.aliases[value], Some(Content::Object(_)))
    }

    pub fn as_virtual(&self, heap: &Heap, value: Value) -> Option<(Name, Rc<Object>)> {
        let Some(Content::Object(name)) = self.aliases[value] else { return None };
        Some((name, heap.get(name)?.clone()))
    }

    pub fn as_constant(&self, heap: &Heap, value: Value) -> Option<Constant> {
        let Content::Value(value) = self.content(heap, value) else { return None };
        self.graph.as_constant(value)
    }

    /// What one of a virtual object's slots holds.
    pub fn read(&mut self, heap: &Heap, object: &Object, slot: Slot) -> Content {
        match object.get(slot) {
            Some(content) => heap.current(content),
            None => {
                Content::Value(self.graph.constant(Constant::zero(object.layout.element(slot, &self.graph.symbols))))
            }
        }
    }

    /// Drops an instruction or a parameter in favour of `content`.
    pub fn alias(&mut self, heap: &mut Heap, value: Value, content: Content) {
        self.aliases[value] = Some(content);
        match content {
            Content::Value(new) => self.rewrite.replacements.push((value, new)),
            Content::Object(name) => heap.references.push((value, name)),
        }
    }

    fn visit(&mut self, path: &mut Path, inst: Value) {
        if !path.heap.objects.is_empty() {
            for (name, cause) in self.lessons.early(Place::Before(inst)).to_vec() {
                self.fall_back_before(path, inst);
                self.materialize(path, name, cause);
            }
        }
        if !self.absorb(path, inst) {
            self.keep(path, inst);
        }
    }

    fn keep(&mut self, path: &mut Path, inst: Value) {
        let Inst { op, ref args, state: old_state, position, .. } = self.graph[inst];
        let old_args = args.clone();
        if old_args.iter().any(|&arg| self.as_virtual(&path.heap, arg).is_some()) {
            self.fall_back_before(path, inst);
        }
        let cause = Cause { position, how: manner_of_escape(op) };
        let mut real = |&arg: &Value| self.real_value(path, self.content(&path.heap, arg), cause);
        let args: Values = old_args.iter().map(&mut real).collect();
        let state = old_state.map(|state| self.describe_within_limit(path, inst, state));
        if args != old_args || state != old_state {
            self.rewrite.insts.push((inst, args, state));
        }
        path.insts.push(inst);

        let had_fallback = matches!(path.heap.fallback, Fallback::Resume(_)) || is_java_call(op);
        let has_effect = self.graph.effects(inst).writes != Memory::None;
        if has_effect {
            path.heap_mut().last_effect = Place::Before(inst);
        }
        match state.filter(|&state| self.graph[state].resume != Resume::InCall) {
            Some(state) if !has_effect || op == Op::MonitorEnter => path.heap_mut().fallback = Fallback::Resume(state),
            _ if has_effect && had_fallback => path.heap_mut().fallback = Fallback::Lost(Place::Before(inst)),
            _ => {}
        }
    }

    /// Falls back on the instruction's own state, if it has one from which it can be run again.
    pub fn fall_back_before(&mut self, path: &mut Path, inst: Value) {
        let Inst { op, args, state, .. } = self.graph[inst].clone();
        let state = match op {
            _ if is_java_call(op) => state.map(|state| self.graph.state_before_call(state, &args)),
            Op::MonitorEnter => None,
            _ => state.filter(|&state| self.graph[state].resume != Resume::InCall),
        };
        if let Some(state) = state {
            path.heap_mut().fallback = Fallback::Resume(self.describe(&path.heap, state).0);
        }
    }
}

fn is_java_call(op: Op) -> bool {
    matches!(op.callee(), Some(Callee::Direct(_) | Callee::Virtual(_)))
}

fn manner_of_escape(op: Op) -> &'static str {
    match op {
        Op::Call(_) | Op::Invoke(_) => "it is passed to a call that was not inlined",
        Op::StoreStatic { .. } => "it is stored in a static field",
        Op::StoreField { .. } => "it is stored in an object on the heap",
        Op::StoreElement { .. } => "it is stored in an array on the heap, or indexed by a variable",
        Op::LoadElement(_) => "it is indexed by a variable",
        Op::CopyOf(_) | Op::ArrayCopy(_) => "it is copied to the heap, or by a variable amount",
        Op::Return => "it is returned",
        Op::Throw => "it is thrown out of the compiled code",
        Op::Compare(_) | Op::IdentityHash => "its identity is used",
        _ => "its address is used",
    }
}
