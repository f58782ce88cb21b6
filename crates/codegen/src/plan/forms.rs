//! Chooses the form in which each value is computed and held.

use cortado_ir::{BinaryOp, Block, Constant, Graph, Kind, Op, Placement, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::regions::Regions;
use super::state_only::state_only_values;

/// How far apart two indices may be and still share a register.
const MAX_DISPLACEMENT: i64 = 1 << 20;

pub(crate) struct Forms {
    deferred: EntitySet<Value>,
    displaced: EntitySet<Value>,
    wide: EntitySet<Value>,
}

/// How a value is used, frame states apart.
#[derive(Clone, Copy, Default)]
struct Uses {
    as_index: bool,
    as_condition: u8,
    /// By arithmetic in the value's own block.
    as_operand: u8,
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

fn accesses_element(op: Op) -> bool {
    matches!(op, Op::LoadElement(_) | Op::StoreElement { .. } | Op::LoadVector(_) | Op::StoreVector(_))
}

fn count_uses(graph: &Graph, regions: &Regions) -> SecondaryMap<Value, Uses> {
    let placement = Placement::new(graph, regions.order());
    let mut uses = SecondaryMap::<Value, Uses>::with_capacity(graph.values.len());
    for &block in regions.order() {
        for edge in &graph[block].edges {
            let leaves_loop = regions.leaves_loop(block, edge.target);
            for &arg in &edge.args {
                uses[arg].otherwise |= !leaves_loop || split_index(graph, arg).0 == arg;
            }
        }
        for inst in graph[block].insts.iter().map(|&inst| &graph[inst]) {
            for (index, &arg) in inst.args.iter().enumerate() {
                let Uses { as_index, as_condition, as_operand, otherwise } = &mut uses[arg];
                match (inst.op, index) {
                    (op, 1) if accesses_element(op) => *as_index = true,
                    (Op::Branch | Op::Guard { .. }, 0) => *as_condition = as_condition.saturating_add(1),
                    (Op::Binary(_), _) if placement.block(arg) == Some(block) => {
                        *as_operand = as_operand.saturating_add(1)
                    }
                    _ => *otherwise = true,
                }
            }
        }
    }
    uses
}

impl Forms {
    pub fn new(graph: &Graph, regions: &Regions) -> Self {
        let deferred = state_only_values(graph, regions.order());
        let mut forms = Self { deferred, displaced: EntitySet::new(), wide: EntitySet::new() };
        let uses = count_uses(graph, regions);
        let mut last_indexed_in = SecondaryMap::<Value, Option<Block>>::new();
        for &block in regions.order() {
            let insts = &graph[block].insts;
            for (at, &value) in insts.iter().enumerate() {
                let Uses { as_index, as_condition, as_operand, otherwise } = uses[value];
                let base = split_index(graph, value).0;
                let deferred = match graph[value].op {
                    Op::Compare(_) | Op::AnyLane(_) => graph[value].args.iter().all(|&arg| !forms.is_deferred(arg)),
                    Op::InstanceOf { .. } => {
                        let is_tested_by = |&next: &Value| graph[next].args.first() == Some(&value);
                        let is_only_tested = as_condition == 1 && as_operand == 0 && !otherwise;
                        is_only_tested && insts[at + 1..].iter().take(4).any(is_tested_by)
                    }
                    Op::Child(_) => true,
                    _ => {
                        // The copies of an unrolled loop would each keep their counter for the sake of their exits.
                        let most_operand_uses = u8::from(as_index || regions.tight_loop(block).is_some());
                        as_condition == 0 && !otherwise && as_operand <= most_operand_uses && base != value
                    }
                };
                let is_index_here = |value| last_indexed_in[value].is_some_and(|home| regions.dominates(home, block));
                if deferred {
                    forms.deferred.insert(value);
                    forms.displaced.extend((base != value && is_index_here(base)).then_some(value));
                }
                if accesses_element(graph[value].op) && !is_index_here(graph[value].args[1]) {
                    last_indexed_in[graph[value].args[1]] = Some(block);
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

    /// Whether the value is computed anew at each use: a comparison, so that it fuses with its branch, an inlined child,
    /// so that it folds into an address, or what serves only as an index, in frame states or on leaving a loop, so that it
    /// costs the hot path nothing.
    pub fn is_deferred(&self, value: Value) -> bool {
        self.deferred.contains(value)
    }

    /// Whether it is a deferred sum whose base has already served as an index, and so is not negative.
    pub fn is_displaced(&self, value: Value) -> bool {
        self.displaced.contains(value)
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
