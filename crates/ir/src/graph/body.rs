//! The graph itself, and the questions that need no analysis.

use std::ops::{Index, IndexMut};

use cranelift_entity::{PrimaryMap, SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::assumption::Assumption;
use super::effects::Effects;
use super::ids::{Block, MethodId, Position, Scope, ShapeId, State, Value};
use super::op::Op;
use super::remark::{Detail, Remark};
use super::state::{FrameState, Shape};
use super::symbols::Symbols;
use super::types::{Constant, Kind, Type};

pub type Values = SmallVec<[Value; 4]>;
pub type Edges = SmallVec<[Edge; 2]>;

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Values,
    pub ty: Type,
    /// The `Guard` or `Anchor` that makes it safe, and that it must stay below. The back end never sees one.
    pub dependency: Option<Value>,
    pub state: Option<State>,
    pub position: Position,
}

impl Inst {
    pub fn new(op: Op, args: &[Value], ty: impl Into<Type>, position: Position) -> Inst {
        Inst { op, args: Values::from_slice(args), ty: ty.into(), dependency: None, state: None, position }
    }

    pub fn with_state(self, state: impl Into<Option<State>>) -> Inst {
        Inst { state: state.into(), ..self }
    }

    pub fn depending_on(self, dependency: impl Into<Option<Value>>) -> Inst {
        Inst { dependency: dependency.into(), ..self }
    }

    /// The operands and the dependency.
    pub fn inputs(&self) -> impl Iterator<Item = Value> + '_ {
        self.args.iter().copied().chain(self.dependency)
    }

    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.args.iter_mut().chain(&mut self.dependency)
    }
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub target: Block,
    /// One for each parameter of the target.
    pub args: Values,
    /// The chance of leaving the block this way.
    pub probability: f32,
}

impl Edge {
    pub fn new(target: Block, args: &[Value], probability: f32) -> Edge {
        Edge { target, args: Values::from_slice(args), probability }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    /// The last is the terminator.
    pub insts: Vec<Value>,
    /// Where the terminator leads. Several may lead to one block.
    pub edges: Edges,
    /// How often it runs for each entry to the method, as derived from the probabilities of edges.
    pub frequency: f32,
    /// For a loop header, the `Before` state on entering it, in terms of its parameters. With the arguments of the entry
    /// edge in their place, it serves guards that are hoisted out of the loop. The back end never sees one.
    pub state: Option<State>,
    /// For a loop header, whether the loop came of unrolling, vectorising or splitting, and is not to be copied again.
    pub is_settled: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct ScopeData {
    pub method: MethodId,
    /// The call that was inlined.
    pub caller: Option<Position>,
}

/// One compilation's IR. Blocks that the entry cannot reach, and instructions in no block, are garbage and are ignored.
#[derive(Clone, Debug)]
pub struct Graph {
    /// It has no predecessor. Its parameters are the method's arguments, or none for an OSR entry.
    pub entry: Block,
    /// The loop header at which the interpreter enters, if this is an OSR compilation.
    pub osr_bci: Option<u32>,
    pub values: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub states: PrimaryMap<State, FrameState>,
    pub scopes: PrimaryMap<Scope, ScopeData>,
    pub symbols: Symbols,
    pub assumptions: Vec<Assumption>,
    pub remarks: Vec<Remark>,
    pub(super) shapes: PrimaryMap<ShapeId, Shape>,
    pub(super) shape_ids: FxHashMap<Shape, ShapeId>,
    pub(super) constants: FxHashMap<Constant, Value>,
    pub(super) replacements: SecondaryMap<Value, PackedOption<Value>>,
    pub(super) has_replacements: bool,
}

macro_rules! index {
    ($($table:ident[$id:ty] = $data:ty;)*) => {$(
        impl Index<$id> for Graph {
            type Output = $data;

            #[inline]
            fn index(&self, id: $id) -> &$data {
                &self.$table[id]
            }
        }

        impl IndexMut<$id> for Graph {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $data {
                &mut self.$table[id]
            }
        }
    )*};
}

index! {
    values[Value] = Inst;
    blocks[Block] = BlockData;
    states[State] = FrameState;
    scopes[Scope] = ScopeData;
}

impl Index<ShapeId> for Graph {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id]
    }
}

impl Graph {
    /// A graph for `method` with an empty entry block.
    pub fn new(symbols: Symbols, method: MethodId) -> Graph {
        let mut blocks = PrimaryMap::new();
        let entry = blocks.push(BlockData { frequency: 1.0, ..BlockData::default() });
        Graph {
            entry,
            osr_bci: None,
            values: PrimaryMap::new(),
            blocks,
            states: PrimaryMap::new(),
            scopes: [ScopeData { method, caller: None }].into_iter().collect(),
            symbols,
            assumptions: Vec::new(),
            remarks: Vec::new(),
            shapes: PrimaryMap::new(),
            shape_ids: FxHashMap::default(),
            constants: FxHashMap::default(),
            replacements: SecondaryMap::new(),
            has_replacements: false,
        }
    }

    /// The method being compiled.
    pub fn method(&self) -> MethodId {
        self[Scope::ROOT].method
    }

    /// The method whose bytecode the position is in.
    pub fn method_at(&self, position: Position) -> MethodId {
        self[position.scope].method
    }

    /// The position, then the calls that it is inlined at, outwards.
    pub fn inlining_chain(&self, position: Position) -> impl Iterator<Item = Position> + '_ {
        std::iter::successors(Some(position), |position| self[position.scope].caller)
    }

    /// The state's frame, then its callers', outwards.
    pub fn frames(&self, state: State) -> impl Iterator<Item = &FrameState> + '_ {
        std::iter::successors(Some(&self[state]), |frame| frame.caller.map(|caller| &self[caller]))
    }

    /// Every value that rebuilding the frames needs, with repeats.
    pub fn state_values(&self, state: State) -> impl Iterator<Item = Value> + '_ {
        self.frames(state).flat_map(FrameState::values)
    }

    /// Every value that the instruction uses: operands, dependency and state. A terminator's edges are not included.
    pub fn uses_of(&self, inst: Value) -> impl Iterator<Item = Value> + '_ {
        let inst = &self[inst];
        inst.inputs().chain(inst.state.into_iter().flat_map(|state| self.state_values(state)))
    }

    #[inline]
    pub fn kind(&self, value: Value) -> Kind {
        self[value].ty.kind
    }

    #[inline]
    pub fn effects(&self, inst: Value) -> Effects {
        self[inst].op.effects(&self.symbols)
    }

    /// # Panics
    /// If the block is still empty.
    pub fn terminator(&self, block: Block) -> Value {
        *self[block].insts.last().expect("a finished block has a terminator")
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self[block].edges.iter().map(|edge| edge.target)
    }

    /// The value itself, beneath any `Narrow`s. Two references are surely one object if they agree on this.
    #[inline]
    pub fn unnarrowed(&self, mut value: Value) -> Value {
        while self[value].op == Op::Narrow {
            value = self[value].args[0];
        }
        value
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        match self[value].op {
            Op::Const(constant) => Some(constant),
            _ => None,
        }
    }

    /// The value of an `int` or `long` constant.
    #[inline]
    pub fn as_integer(&self, value: Value) -> Option<i64> {
        match self.as_constant(value)? {
            Constant::Int(int) => Some(int.into()),
            Constant::Long(long) => Some(long),
            _ => None,
        }
    }

    /// The reachable blocks, each before its successors except along the back edges of loops.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen = SecondaryMap::<Block, bool>::with_capacity(self.blocks.len());
        seen[self.entry] = true;
        let mut stack = vec![(self.entry, self.successors(self.entry))];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.next_back() {
                Some(next) if !seen[next] => {
                    seen[next] = true;
                    stack.push((next, self.successors(next)));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The remark in a user's words.
    pub fn message(&self, remark: &Remark) -> String {
        self.message_naming(remark, |at| format!("{}@{}", self.symbols.method_name(self.method_at(at)), at.bci))
    }

    /// The same, with other places named by `place`.
    pub fn message_naming(&self, remark: &Remark, place: impl Fn(Position) -> String) -> String {
        let mut parts = remark.reason.template().split("{}");
        let mut message = parts.next().unwrap_or_default().to_owned();
        for (part, detail) in parts.zip(&remark.details) {
            message += &match *detail {
                Detail::Class(class) => self.symbols.class_name(class),
                Detail::Field(field) => self.symbols.field_name(field),
                Detail::Method(method) => self.symbols.method_name(method),
                Detail::Position(at) => place(at),
                Detail::Trap(reason) => reason.name().to_owned(),
                Detail::Number(number) => number.to_string(),
                Detail::Text(text) => text.to_owned(),
            };
            message += part;
        }
        message
    }
}
