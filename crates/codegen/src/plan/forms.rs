//! Chooses the form in which each value is computed and held.

use cortado_ir::{BinaryOp, Block, Constant, Graph, Kind, Op, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

/// How far apart two indices may be and still share a register.
const MAX_DISPLACEMENT: i64 = 1 << 20;

pub(crate) struct Forms {
    deferred: EntitySet<Value>,
    wide: EntitySet<Value>,
}

/// How a value is used, frame states apart.
#[derive(Clone, Copy, Default)]
struct Uses {
    as_index: bool,
    as_condition: u8,
    otherwise: bool,
}

/// Splits an index into a value and a small constant that is added to it.
pub(crate) fn split_index(graph: &Graph, index: Value) -> (Value, i32) {
    let inst = &graph[index];
    if inst.op == Op::Binary(BinaryOp::Add)
        && inst.ty.kind == Kind::Int
        && let Some(constant) = graph.as_integer(inst.args[1])
        && constant.abs() <= MAX_DISPLACEMENT
    {
        return (inst.args[0], constant as i32);
    }
    (index, 0)
}

impl Forms {
    pub fn new(graph: &Graph, order: &[Block]) -> Self {
        let mut forms = Self { deferred: EntitySet::new(), wide: EntitySet::new() };
        let mut uses = SecondaryMap::<Value, Uses>::with_capacity(graph.values.len());
        for &block in order {
            for &arg in graph[block].edges.iter().flat_map(|edge| &edge.args) {
                uses[arg].otherwise = true;
            }
            for inst in graph[block].insts.iter().map(|&inst| &graph[inst]) {
                for (index, &arg) in inst.args.iter().enumerate() {
                    match (inst.op, index) {
                        (Op::LoadElement(_) | Op::StoreElement { .. } | Op::LoadVector(_) | Op::StoreVector(_), 1) => {
                            uses[arg].as_index = true;
                        }
                        (Op::Branch | Op::Guard { .. }, 0) => {
                            uses[arg].as_condition = uses[arg].as_condition.saturating_add(1);
                        }
                        _ => uses[arg].otherwise = true,
                    }
                }
            }
        }
        for &block in order {
            let insts = &graph[block].insts;
            for (at, &value) in insts.iter().enumerate() {
                let Uses { as_condition, otherwise, .. } = uses[value];
                let deferred = match graph[value].op {
                    Op::Compare(_) => graph[value].args.iter().all(|&arg| !forms.is_deferred(arg)),
                    Op::InstanceOf { .. } => {
                        let is_tested_by = |&next: &Value| graph[next].args.first() == Some(&value);
                        as_condition == 1 && !otherwise && insts[at + 1..].iter().take(4).any(is_tested_by)
                    }
                    _ => as_condition == 0 && !otherwise && split_index(graph, value).0 != value,
                };
                if deferred {
                    forms.deferred.insert(value);
                }
            }
        }
        for (value, _) in uses.iter().filter(|(_, uses)| uses.as_index) {
            if !forms.is_deferred(value) && !graph[value].op.is_floating() {
                forms.wide.insert(value);
            }
        }
        forms
    }

    /// Whether the value is computed anew at each use: a comparison, so that it fuses with its branch,
    /// or a sum that only indices and frame states use, so that it costs the hot path nothing.
    pub fn is_deferred(&self, value: Value) -> bool {
        self.deferred.contains(value)
    }

    /// Whether an `int` is held zero-extended to 64 bits, ready to be part of an address.
    pub fn is_wide(&self, value: Value) -> bool {
        self.wide.contains(value)
    }

    /// Whether the value occupies a register or a slot. Constants that take more than one instruction
    /// to make do, so that a loop can keep them in registers.
    pub fn is_held(&self, graph: &Graph, value: Value) -> bool {
        match graph[value].op {
            Op::Const(Constant::Object(_)) => true,
            Op::Const(constant) => constant.kind().is_float() && !constant.is_zero(),
            Op::Virtual => false,
            _ => !self.is_deferred(value),
        }
    }

    /// Visits the held values that a use of `value` needs.
    pub fn held_parts(&self, graph: &Graph, value: Value, visit: &mut impl FnMut(Value)) {
        if self.is_deferred(value) {
            graph[value].args.iter().for_each(|&arg| self.held_parts(graph, arg, visit));
        } else if self.is_held(graph, value) {
            visit(value);
        }
    }
}
