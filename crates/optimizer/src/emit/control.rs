//! Guards, branches and merges.

use cortado_ir::{Block, Condition, Edge, Graph, Kind, Op, State, TrapReason, Type, Value};

use super::Emitter;

/// The probability of an edge that has seldom or never been taken.
pub const RARE: f32 = 1e-4;

/// Control goes no further this way, and the current block is finished.
#[derive(Clone, Copy, Debug)]
pub struct DeadEnd;

pub type Flow<T = ()> = Result<T, DeadEnd>;

/// An unfinished block, and the value that it carries to a merge.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub block: Block,
    pub value: Option<Value>,
}

/// A test without the comparisons with zero around it, and whether those keep its sense.
pub fn plain_condition(graph: &Graph, condition: Value) -> (Value, bool) {
    match (graph[condition].op, &graph[condition].args[..]) {
        (Op::Compare(code @ (Condition::Eq | Condition::Ne)), &[test, zero])
            if graph.as_integer(zero) == Some(0)
                && matches!(graph[test].op, Op::Compare(_) | Op::InstanceOf { .. }) =>
        {
            (test, code == Condition::Ne)
        }
        _ => (condition, true),
    }
}

impl Emitter<'_, '_> {
    /// The condition's truth, if it is a constant.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        self.graph.as_integer(condition).map(|constant| constant != 0)
    }

    pub fn anchor(&mut self) -> Value {
        self.op(Op::Anchor, &[], Type::VOID)
    }

    /// Deoptimises unless the condition's truth is `expect`. Returns the guard, if one is needed.
    pub fn guard(&mut self, condition: Value, expect: bool, reason: TrapReason, state: State) -> Flow<Option<Value>> {
        match self.truth(condition) {
            Some(truth) if truth == expect => Ok(None),
            Some(_) => Err(self.trap(reason, state)),
            None => {
                let guard = self.inst(Op::Guard { expect, reason }, &[condition], Type::VOID);
                Ok(Some(self.emit(guard.with_state(state))))
            }
        }
    }

    pub fn trap(&mut self, reason: TrapReason, state: State) -> DeadEnd {
        self.end(Op::Trap(reason), &[], Some(state))
    }

    /// Finishes the block with a terminator that has no edges.
    pub fn end(&mut self, op: Op, args: &[Value], state: Option<State>) -> DeadEnd {
        self.graph.terminate(self.block, self.inst(op, args, Type::VOID).with_state(state), []);
        DeadEnd
    }

    pub fn new_block(&mut self) -> Block {
        self.graph.add_block(self.graph[self.block].frequency)
    }

    /// Branches to two new blocks: the first if the condition holds, which it does with this probability.
    pub fn fork(&mut self, condition: Value, probability: f32) -> [Block; 2] {
        let blocks = [self.new_block(), self.new_block()];
        let edges = [Edge::new(blocks[0], &[], probability), Edge::new(blocks[1], &[], 1.0 - probability)];
        self.graph.terminate(self.block, self.inst(Op::Branch, &[condition], Type::VOID), edges);
        blocks
    }

    /// The current block, as a way to a merge.
    pub fn exit(&self, value: Option<Value>) -> Exit {
        Exit { block: self.block, value }
    }

    /// Joins the exits, goes on from there, and returns the value that they carry.
    pub fn merge(&mut self, exits: &[Exit]) -> Flow<Option<Value>> {
        let first = exits.first().ok_or(DeadEnd)?;
        if exits.len() == 1 {
            self.block = first.block;
            return Ok(first.value);
        }
        self.block = self.new_block();
        for exit in exits {
            self.graph.jump(exit.block, self.block, exit.value.as_slice(), self.position);
        }
        let ty = self.union_type(exits.iter().filter_map(|exit| exit.value));
        let has_value = first.value.is_some_and(|value| self.graph.kind(value) != Kind::Void);
        Ok(has_value.then(|| self.graph.add_param(self.block, ty, self.position)))
    }
}
