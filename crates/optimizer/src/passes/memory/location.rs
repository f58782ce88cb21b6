//! Alias analysis: which word of memory an access touches, and whether two accesses can touch the same one.

use cortado_ir::{BinaryOp, Block, Detail, Element, Graph, Memory, Op, Value};
use cranelift_entity::SecondaryMap;

/// An array index, as a constant added to some value or to nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Index {
    pub base: Option<Value>,
    pub offset: i32,
}

impl Index {
    fn of(graph: &Graph, index: Value) -> Index {
        let index = original(graph, index);
        let operand = |at: usize| original(graph, graph[index].args[at]);
        let (base, offset) = match graph[index].op {
            Op::Const(_) => (None, graph.as_integer(index)),
            Op::Binary(BinaryOp::Add) => (Some(operand(0)), graph.as_integer(operand(1))),
            Op::Binary(BinaryOp::Sub) => (Some(operand(0)), graph.as_integer(operand(1)).map(|offset| -offset)),
            _ => (None, None),
        };
        offset.map_or(Index { base: Some(index), offset: 0 }, |offset| Index { base, offset: offset as i32 })
    }
}

/// One static field, field or element. Equal locations are the same word, as long as their values are not defined anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub memory: Memory,
    pub element: Element,
    pub object: Option<Value>,
    pub index: Index,
}

impl Location {
    /// What a plain load or store touches. A volatile one has no location, because nothing may be done to it.
    pub fn of(graph: &Graph, access: Value) -> Option<Location> {
        let args = &graph[access].args;
        let (field, object) = match graph[access].op {
            Op::LoadStatic(field) | Op::StoreStatic { field, .. } => (field, None),
            Op::LoadField(field) | Op::StoreField { field, .. } => (field, Some(original(graph, args[0]))),
            Op::LoadElement(element) | Op::StoreElement { element, .. } => {
                let (object, index) = (Some(original(graph, args[0])), Index::of(graph, args[1]));
                return Some(Location { memory: Memory::array(element), element, object, index });
            }
            _ => return None,
        };
        let info = &graph.symbols[field];
        let location =
            Location { memory: Memory::Field(field), element: info.element, object, index: Index::default() };
        (!info.is_volatile).then_some(location)
    }

    pub fn depends_on(self, value: Value) -> bool {
        self.object == Some(value) || self.index.base == Some(value)
    }

    /// For a remark.
    pub fn detail(self) -> Detail {
        match self.memory {
            Memory::Field(field) => Detail::Field(field),
            _ => Detail::Text("an array element"),
        }
    }
}

/// The value that a plain store writes. None for any other instruction.
pub fn stored_value(graph: &Graph, inst: Value) -> Option<Value> {
    let is_store = matches!(graph[inst].op, Op::StoreField { .. } | Op::StoreStatic { .. } | Op::StoreElement { .. });
    graph[inst].args.last().copied().filter(|_| is_store)
}

/// The value beneath any `Narrow`s and pending replacements.
pub fn original(graph: &Graph, value: Value) -> Value {
    let mut value = graph.resolve(value);
    while graph[value].op == Op::Narrow {
        value = graph.resolve(graph[value].args[0]);
    }
    value
}

pub struct Aliases {
    /// Definitions, numbered so that each comes after those that dominate it. Zero for one made since.
    sequence: SecondaryMap<Value, u32>,
}

impl Aliases {
    pub fn new(graph: &Graph, order: &[Block]) -> Aliases {
        let mut sequence = SecondaryMap::with_capacity(graph.values.len());
        let values = order.iter().flat_map(|&block| graph[block].params.iter().chain(&graph[block].insts));
        (1..).zip(values).for_each(|(number, &value)| sequence[value] = number);
        Aliases { sequence }
    }

    /// Whether the instruction may change the location, whose values must be defined where the instruction is.
    pub fn may_write(&self, graph: &Graph, inst: Value, location: Location) -> bool {
        graph.effects(inst).writes.overlaps(location.memory) && self.may_touch(graph, inst, location, 2)
    }

    /// Whether the instruction may read the location, leaving aside what the interpreter does after a trap.
    pub fn may_read(&self, graph: &Graph, inst: Value, location: Location) -> bool {
        graph.effects(inst).reads.overlaps(location.memory) && self.may_touch(graph, inst, location, 0)
    }

    /// `copy_operand` says which of an `ArrayCopy`'s arrays matters.
    fn may_touch(&self, graph: &Graph, inst: Value, location: Location, copy_operand: usize) -> bool {
        let args = &graph[inst].args;
        let object = match (graph[inst].op, Location::of(graph, inst)) {
            (_, Some(other)) if other.index.base == location.index.base && other.index != location.index => {
                return false;
            }
            (_, Some(other)) => other.object,
            (Op::LoadVector(_) | Op::StoreVector(_) | Op::Clone(_), _) => Some(original(graph, args[0])),
            (Op::ArrayCopy(_), _) => Some(original(graph, args[copy_operand])),
            (Op::CopyOf(_), _) => Some(original(graph, args[2])),
            _ => None,
        };
        !object.zip(location.object).is_some_and(|(a, b)| self.are_distinct(graph, a, b))
    }

    fn are_distinct(&self, graph: &Graph, a: Value, b: Value) -> bool {
        let is_constant = |value| graph.as_constant(value).is_some();
        let is_fresh = |value| graph.effects(value).allocates();
        let is_older = |x, y| is_constant(x) || is_fresh(x) || (1..self.sequence[y]).contains(&self.sequence[x]);
        let symbols = &graph.symbols;
        let excludes = |x: Value, y: Value| {
            let classes = graph[x].ty.class.zip(graph[y].ty.class);
            classes.is_some_and(|(own, other)| {
                symbols.are_disjoint(own, other) || (graph[x].ty.exact && !symbols.is_subtype(own, other))
            })
        };
        let differs = |x, y| (is_fresh(x) && is_older(y, x)) || excludes(x, y);
        a != b && ((is_constant(a) && is_constant(b)) || differs(a, b) || differs(b, a))
    }
}
