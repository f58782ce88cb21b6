//! Appends instructions to a block, and simplifies each one on the way.
//!
//! The graph builder and the `fold` pass share these rules, so code that constants make dead is never even parsed.

mod arithmetic;
mod comparisons;
mod control;
mod objects;

use cortado_ir::{
    BinaryOp, Block, ClassId, Condition, Constant, Detail, Graph, Inst, Kind, Op, Position, Reason, Type, UnaryOp,
    Value,
};

use crate::context::Context;

pub use control::{DeadEnd, Exit, Flow, RARE, plain_condition};
pub use objects::test_type;

pub struct Emitter<'a, 'vm> {
    pub graph: &'a mut Graph,
    pub cx: &'a mut Context<'vm>,
    /// It has no terminator yet.
    pub block: Block,
    pub position: Position,
    folds: bool,
}

impl<'a, 'vm> Emitter<'a, 'vm> {
    pub fn new(graph: &'a mut Graph, cx: &'a mut Context<'vm>, block: Block, position: Position) -> Self {
        Emitter { folds: cx.is_enabled("fold"), graph, cx, block, position }
    }

    /// Offers every instruction in turn to `rewrite`, which may emit others and name a value to stand for it. Says
    /// whether it ever did.
    pub fn rewrite_all(
        graph: &'a mut Graph,
        cx: &'a mut Context<'vm>,
        mut rewrite: impl FnMut(&mut Self, Value) -> Option<Value>,
    ) -> bool {
        let mut this = Emitter::new(graph, cx, Block::from_u32(0), Position::START);
        let mut changed = false;
        for block in this.graph.reverse_postorder() {
            this.block = block;
            for inst in std::mem::take(&mut this.graph[block].insts) {
                this.graph.resolve_inputs(inst);
                this.position = this.graph[inst].position;
                match rewrite(&mut this, inst) {
                    Some(other) => {
                        this.graph.replace(inst, other);
                        changed = true;
                    }
                    None => this.graph[block].insts.push(inst),
                }
            }
        }
        changed
    }

    /// An instruction at the current position, for [`Self::emit`].
    pub fn inst(&self, op: Op, args: &[Value], ty: impl Into<Type>) -> Inst {
        Inst::new(op, args, ty, self.position)
    }

    /// Appends the instruction or a simpler equivalent, and returns its result.
    pub fn emit(&mut self, inst: Inst) -> Value {
        self.simplify(&inst).unwrap_or_else(|| self.graph.append(self.block, inst))
    }

    pub fn op(&mut self, op: Op, args: &[Value], ty: impl Into<Type>) -> Value {
        self.emit(self.inst(op, args, ty))
    }

    /// A simpler value that is equal to the instruction's result, emitted if need be.
    pub fn simplify(&mut self, inst: &Inst) -> Option<Value> {
        if !self.folds || matches!(inst.ty.kind, Kind::Void | Kind::Vector(_)) {
            return None;
        }
        match (inst.op, &inst.args[..]) {
            (Op::Unary(op), &[x]) if inst.ty.kind != Kind::Hub => self.simplify_unary(op, x, inst.ty.kind),
            (Op::Binary(op), &[x, y]) => self.simplify_binary(op, x, y),
            (Op::Compare(condition), &[x, y]) => self.simplify_comparison(condition, x, y),
            (Op::Leaf(routine), operands) => self.simplify_leaf(routine, operands),
            (Op::Select, &[condition, x, y]) => self.simplify_select(condition, x, y),
            _ => self.simplify_object_op(inst),
        }
    }

    /// Records a decision at the current position.
    pub fn remark(&mut self, pass: &'static str, reason: Reason, details: &[Detail]) {
        self.cx.remark_as(pass, self.graph, self.position, reason, details);
    }

    pub fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        self.op(Op::Unary(op), &[x], self.graph.kind(x))
    }

    pub fn convert(&mut self, x: Value, to: Kind) -> Value {
        if self.graph.kind(x) == to { x } else { self.op(Op::Unary(UnaryOp::Convert), &[x], to) }
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let is_order = matches!(op, BinaryOp::Order | BinaryOp::OrderNanGreater);
        self.op(Op::Binary(op), &[x, y], if is_order { Kind::Int } else { self.graph.kind(x) })
    }

    /// An integer operation with a constant on the right.
    pub fn binary_with(&mut self, op: BinaryOp, x: Value, y: i64) -> Value {
        let y = self.graph.integer(if op.is_shift() { Kind::Int } else { self.graph.kind(x) }, y);
        self.binary(op, x, y)
    }

    pub fn compare(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        self.op(Op::Compare(condition), &[x, y], Type::INT)
    }

    /// Compares an integer with a constant.
    pub fn compare_with(&mut self, condition: Condition, x: Value, y: i64) -> Value {
        let y = self.graph.integer(self.graph.kind(x), y);
        self.compare(condition, x, y)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.union_type([if_true, if_false]);
        self.op(Op::Select, &[condition, if_true, if_false], ty)
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.graph.int(truth.into())
    }

    pub fn hub(&mut self, class: ClassId) -> Value {
        self.graph.constant(Constant::Hub(class))
    }

    pub fn load_hub(&mut self, object: Value) -> Value {
        self.op(Op::LoadHub, &[object], Type::HUB)
    }

    pub fn length(&mut self, array: Value) -> Value {
        self.op(Op::Length, &[array], Type::INT)
    }

    pub fn is_not_null(&mut self, object: Value) -> Value {
        let null = self.graph.constant(Constant::Null);
        self.compare(Condition::Ne, object, null)
    }

    /// Whether an object, which is not null, is of exactly this class.
    pub fn has_class(&mut self, object: Value, class: ClassId) -> Value {
        let (actual, expected) = (self.load_hub(object), self.hub(class));
        self.compare(Condition::Eq, actual, expected)
    }

    pub fn instance_of(&mut self, object: Value, class: ClassId, null_passes: bool) -> Value {
        let hub = self.hub(class);
        self.op(Op::InstanceOf { null_passes }, &[object, hub], Type::INT)
    }

    /// The object, known to have `ty` as well as its own type because of `proof`.
    pub fn narrow(&mut self, object: Value, ty: Type, proof: Option<Value>) -> Value {
        let ty = self.graph.symbols.intersection(self.graph[object].ty, ty);
        self.emit(self.inst(Op::Narrow, &[object], ty).depending_on(proof))
    }

    /// A type that covers all the values, of which there is at least one.
    pub fn union_type(&self, values: impl IntoIterator<Item = Value>) -> Type {
        let graph = &*self.graph;
        let (mut objects, mut has_null) = (None, false);
        for value in values {
            match graph.as_constant(value) {
                Some(Constant::Null) => has_null = true,
                _ => objects = Some(objects.map_or(graph[value].ty, |ty| graph.symbols.union(ty, graph[value].ty))),
            }
        }
        objects.map_or(Type::REF, |ty| if has_null { ty.nullable() } else { ty })
    }

    /// The operands of `value`, if it is this operation.
    pub fn operands_of(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        let inst = &self.graph[value];
        (inst.op == Op::Binary(op)).then(|| (inst.args[0], inst.args[1]))
    }

    /// The operands of `value`, if it is this operation with an integer constant on the right.
    pub fn constant_operand_of(&self, value: Value, op: BinaryOp) -> Option<(Value, i64)> {
        let (x, y) = self.operands_of(value, op)?;
        Some((x, self.graph.as_integer(y)?))
    }
}
