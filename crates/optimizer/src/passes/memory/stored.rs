//! A store truncates an `int` to the width of its field or element, so a value that bypasses memory must be truncated too.

use cortado_ir::{BinaryOp, Constant, Element, Graph, Inst, Op, Position, Type, UnaryOp, Value};

/// Whether storing the value and loading it again is known to give the same value.
pub fn survives_store(graph: &Graph, value: Value, element: Element) -> bool {
    let range = |element| match element {
        Element::Boolean => Some((0, 0xff)),
        Element::Byte => Some((i8::MIN.into(), i8::MAX.into())),
        Element::Char => Some((0, u16::MAX.into())),
        Element::Short => Some((i16::MIN.into(), i16::MAX.into())),
        _ => None::<(i32, i32)>,
    };
    let Some((least, most)) = range(element) else { return true };
    let own = match graph[value].op {
        Op::Const(Constant::Int(int)) => Some((int, int)),
        Op::Compare(_) | Op::InstanceOf { .. } => Some((0, 1)),
        Op::Binary(BinaryOp::And) => match graph.as_constant(graph[value].args[1]) {
            Some(Constant::Int(mask @ 0..)) => Some((0, mask)),
            _ => None,
        },
        Op::Unary(UnaryOp::ToByte) => range(Element::Byte),
        Op::Unary(UnaryOp::ToChar) => range(Element::Char),
        Op::Unary(UnaryOp::ToShort) => range(Element::Short),
        Op::LoadField(field) | Op::LoadStatic(field) => range(graph.symbols[field].element),
        Op::LoadElement(element) => range(element),
        _ => None,
    };
    own.is_some_and(|(low, high)| least <= low && high <= most)
}

/// An instruction, in no block yet, that does to the value what a store and a load would.
pub fn truncate(graph: &mut Graph, value: Value, element: Element, position: Position) -> Value {
    let inst = match element {
        Element::Boolean => Inst::new(Op::Binary(BinaryOp::And), &[value, graph.int(0xff)], Type::INT, position),
        Element::Byte => Inst::new(Op::Unary(UnaryOp::ToByte), &[value], Type::INT, position),
        Element::Char => Inst::new(Op::Unary(UnaryOp::ToChar), &[value], Type::INT, position),
        _ => Inst::new(Op::Unary(UnaryOp::ToShort), &[value], Type::INT, position),
    };
    graph.add(inst)
}
