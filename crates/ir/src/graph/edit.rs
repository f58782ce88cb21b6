//! Building and changing a graph.
//!
//! There are no use lists to maintain. [`Graph::replace`] only notes that one value stands for another, and
//! [`Graph::apply_replacements`] rewrites all uses in one sweep.

use super::assumption::Assumption;
use super::body::{BlockData, Edge, Graph, Inst};
use super::ids::{Block, ClassId, FieldId, Position, ShapeId, State, Value};
use super::op::Op;
use super::state::{Resume, Shape};
use super::types::{Constant, Kind, Type};

impl Graph {
    pub fn constant(&mut self, constant: Constant) -> Value {
        *self.constants.entry(constant).or_insert_with(|| {
            let ty = match constant {
                Constant::Object(object) => Type::exactly(self.symbols[object].class),
                _ => constant.kind().into(),
            };
            self.values.push(Inst::new(Op::Const(constant), &[], ty, Position::START))
        })
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.constant(Constant::Int(value))
    }

    /// A `long` constant or, wrapping, an `int` one.
    pub fn integer(&mut self, kind: Kind, value: i64) -> Value {
        self.constant(if kind == Kind::Long { Constant::Long(value) } else { Constant::Int(value as i32) })
    }

    pub fn shape(&mut self, class: ClassId, fields: Vec<FieldId>) -> ShapeId {
        *self.shape_ids.entry(Shape { class, fields }).or_insert_with_key(|shape| self.shapes.push(shape.clone()))
    }

    pub fn assume(&mut self, assumption: Assumption) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    pub fn add_block(&mut self, frequency: f32) -> Block {
        self.blocks.push(BlockData { frequency, ..BlockData::default() })
    }

    pub fn add_param(&mut self, block: Block, ty: impl Into<Type>, position: Position) -> Value {
        let param = self.add(Inst::new(Op::Param, &[], ty, position));
        self[block].params.push(param);
        param
    }

    /// Makes an instruction that is in no block yet.
    pub fn add(&mut self, inst: Inst) -> Value {
        self.values.push(inst)
    }

    /// Adds an instruction at the very end of a block that has no terminator yet.
    pub fn append(&mut self, block: Block, inst: Inst) -> Value {
        let value = self.add(inst);
        self[block].insts.push(value);
        value
    }

    pub fn insert_before_terminator(&mut self, block: Block, inst: Inst) -> Value {
        let value = self.add(inst);
        let insts = &mut self[block].insts;
        insts.insert(insts.len() - 1, value);
        value
    }

    /// The first index in the block at which an ordinary instruction may go.
    pub fn first_insertion_point(&self, block: Block) -> usize {
        self[block].insts.iter().take_while(|&&inst| self[inst].op.leads_block()).count()
    }

    /// Ends a block that has no terminator yet.
    pub fn terminate(&mut self, block: Block, terminator: Inst, edges: impl IntoIterator<Item = Edge>) -> Value {
        self[block].edges = edges.into_iter().collect();
        self.append(block, terminator)
    }

    /// Ends a block that has no terminator yet with a jump.
    pub fn jump(&mut self, block: Block, target: Block, args: &[Value], position: Position) {
        self.terminate(block, Inst::new(Op::Jump, &[], Type::VOID, position), [Edge::new(target, args, 1.0)]);
    }

    /// Makes a block's terminator a jump along one of its edges.
    pub fn keep_only_edge(&mut self, block: Block, index: usize) {
        let edge = self[block].edges.swap_remove(index);
        self[block].edges = [Edge { probability: 1.0, ..edge }].into_iter().collect();
        let terminator = self.terminator(block);
        self[terminator] = Inst::new(Op::Jump, &[], Type::VOID, self[terminator].position);
    }

    /// Puts a new block on an edge, and returns it. The edge must not be one of an `Invoke`.
    pub fn split_edge(&mut self, block: Block, index: usize) -> Block {
        let probability = self[block].edges[index].probability;
        let middle = self.add_block(self[block].frequency * probability);
        let edge = std::mem::replace(&mut self[block].edges[index], Edge::new(middle, &[], probability));
        self.jump(middle, edge.target, &edge.args, self[self.terminator(block)].position);
        middle
    }

    /// Runs instructions that are in no block yet on an edge, which gets a block of its own unless it is a jump's.
    pub fn insert_on_edge(&mut self, block: Block, index: usize, insts: impl IntoIterator<Item = Value>) {
        let home = if self[self.terminator(block)].op == Op::Jump { block } else { self.split_edge(block, index) };
        let end = self[home].insts.len() - 1;
        self[home].insts.splice(end..end, insts);
    }

    /// Moves the instructions from `index` on, and the edges, to a new block. The old one is left with no terminator.
    pub fn split_block(&mut self, block: Block, index: usize) -> Block {
        let rest = self.add_block(self[block].frequency);
        self[rest].insts = self[block].insts.split_off(index);
        self[rest].edges = std::mem::take(&mut self[block].edges);
        rest
    }

    /// Drops the instructions of a block for which `keep` is false.
    pub fn retain_insts(&mut self, block: Block, mut keep: impl FnMut(&Graph, Value) -> bool) {
        let mut insts = std::mem::take(&mut self[block].insts);
        insts.retain(|&inst| keep(self, inst));
        self[block].insts = insts;
    }

    /// Turns a guard that is known to pass into an anchor, so that what depends on it stays where it is safe.
    pub fn demote_to_anchor(&mut self, guard: Value) {
        self[guard] = Inst::new(Op::Anchor, &[], Type::VOID, self[guard].position);
    }

    /// The state with each value mapped. Frames in which nothing changes are shared, not copied.
    pub fn map_state(&mut self, state: State, map: &mut impl FnMut(Value) -> Value) -> State {
        let caller = self[state].caller.map(|caller| self.map_state(caller, map));
        if caller == self[state].caller && self[state].values().all(|value| map(value) == value) {
            return state;
        }
        let mut frame = self[state].clone();
        frame.caller = caller;
        frame.values_mut().for_each(|value| *value = map(*value));
        self.states.push(frame)
    }

    /// The state from which the interpreter makes a call itself, given the state during the call.
    pub fn state_before_call(&mut self, during: State, args: &[Value]) -> State {
        let mut frame = self[during].clone();
        frame.resume = Resume::Before;
        for &arg in args {
            frame.words.extend(&[Some(self.unnarrowed(arg)), None][..self.kind(arg).words()]);
        }
        self.states.push(frame)
    }

    /// Maps every value that the instruction uses, leaving other users of its state alone.
    pub fn map_uses(&mut self, inst: Value, map: &mut impl FnMut(Value) -> Value) {
        self[inst].inputs_mut().for_each(|value| *value = map(*value));
        self[inst].state = self[inst].state.map(|state| self.map_state(state, map));
    }

    /// Notes that all uses of `old` are to become uses of `new`. The caller takes `old` out of its block.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.replacements[old] = new.into();
            self.has_replacements = true;
        }
    }

    /// What stands for the value, after the replacements so far.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) = self.replacements[value].expand() {
            value = next;
        }
        value
    }

    /// Brings one instruction's operands and dependency up to date with the replacements so far.
    #[inline]
    pub fn resolve_inputs(&mut self, inst: Value) {
        let replacements = &self.replacements;
        for input in self.values[inst].inputs_mut() {
            while let Some(next) = replacements[*input].expand() {
                *input = next;
            }
        }
    }

    /// Rewrites every use of a replaced value. The pass driver does this after each pass.
    pub fn apply_replacements(&mut self) {
        if !std::mem::take(&mut self.has_replacements) {
            return;
        }
        let mut replacements = std::mem::take(&mut self.replacements);
        let mut update = |value: &mut Value| {
            let mut link = *value;
            while let Some(next) = replacements[*value].expand() {
                *value = next;
            }
            // Shortening the chain keeps the sweep linear.
            while let Some(next) = replacements[link].expand() {
                replacements[link] = (*value).into();
                link = next;
            }
        };
        for block in self.blocks.values_mut() {
            block.edges.iter_mut().flat_map(|edge| &mut edge.args).for_each(&mut update);
        }
        self.values.values_mut().for_each(|inst| inst.inputs_mut().for_each(&mut update));
        self.states.values_mut().for_each(|frame| frame.values_mut().for_each(&mut update));
    }
}
