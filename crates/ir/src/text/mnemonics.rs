//! How operations and flags are spelled.

use crate::graph::{BinaryOp, Callee, Condition, Element, Kind, MethodFlags, Op, UnaryOp};

/// The operations that are spelled by one word alone, besides the operators.
const PLAIN: &[(Op, &str)] = &[
    (Op::Virtual, "virtual"),
    (Op::Param, "param"),
    (Op::OsrLock, "osr_lock"),
    (Op::Fma, "fma"),
    (Op::Select, "select"),
    (Op::Splat, "splat"),
    (Op::Lanes, "lanes"),
    (Op::Widen { high: false }, "widen_low"),
    (Op::Widen { high: true }, "widen_high"),
    (Op::Anchor, "anchor"),
    (Op::Narrow, "narrow"),
    (Op::Fence, "fence"),
    (Op::Length, "length"),
    (Op::LoadHub, "load_hub"),
    (Op::ElementHub, "element_hub"),
    (Op::Mirror, "mirror"),
    (Op::InstanceOf { null_passes: false }, "instance_of"),
    (Op::InstanceOf { null_passes: true }, "null_or_instance_of"),
    (Op::IdentityHash, "identity_hash"),
    (Op::CurrentThread, "current_thread"),
    (Op::MonitorEnter, "monitor_enter"),
    (Op::MonitorExit, "monitor_exit"),
    (Op::Poll, "poll"),
    (Op::Returned, "returned"),
    (Op::Caught, "caught"),
    (Op::Jump, "jump"),
    (Op::Branch, "branch"),
    (Op::Switch, "switch"),
    (Op::Return, "return"),
    (Op::Throw, "throw"),
    (Op::Unreachable, "unreachable"),
];

pub(super) const METHOD_FLAGS: &[(MethodFlags, &str)] = &[
    (MethodFlags::PRIVATE, "private"),
    (MethodFlags::STATIC, "static"),
    (MethodFlags::FINAL, "final"),
    (MethodFlags::SYNCHRONIZED, "synchronized"),
    (MethodFlags::NATIVE, "native"),
    (MethodFlags::ABSTRACT, "abstract"),
    (MethodFlags::LIBRARY, "library"),
];

/// The letter of each primitive in a descriptor.
pub(super) const DESCRIPTORS: &[(Element, &str)] = &[
    (Element::Boolean, "Z"),
    (Element::Byte, "B"),
    (Element::Char, "C"),
    (Element::Short, "S"),
    (Element::Int, "I"),
    (Element::Long, "J"),
    (Element::Float, "F"),
    (Element::Double, "D"),
];

pub(super) const SCALAR_KINDS: &[(Kind, &str)] = &[
    (Kind::Int, "int"),
    (Kind::Long, "long"),
    (Kind::Float, "float"),
    (Kind::Double, "double"),
    (Kind::Ref, "ref"),
    (Kind::Hub, "hub"),
];

pub(super) fn spelling<T: PartialEq>(table: &[(T, &'static str)], item: T) -> Option<&'static str> {
    table.iter().find(|row| row.0 == item).map(|row| row.1)
}

pub(super) fn spelled<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find(|row| row.1 == word).map(|row| row.0)
}

/// The operation that needs nothing but this word.
pub(super) fn plain_op(word: &str) -> Option<Op> {
    spelled(PLAIN, word)
        .or_else(|| UnaryOp::from_name(word).map(Op::Unary))
        .or_else(|| BinaryOp::from_name(word).map(Op::Binary))
        .or_else(|| Condition::from_name(word).map(Op::Compare))
}

impl Op {
    /// The first word of the operation in a dump.
    pub fn mnemonic(self) -> &'static str {
        match self {
            Op::Const(_) => "const",
            Op::OsrWord(_) => "osr_word",
            Op::Unary(op) => op.name(),
            Op::Binary(op) => op.name(),
            Op::Compare(condition) => condition.name(),
            Op::Leaf(_) => "leaf",
            Op::Kernel(_) => "kernel",
            Op::Reduce(_) => "reduce",
            Op::Blend(_) => "blend",
            Op::AnyLane(_) => "any_lane",
            Op::Guard { expect: true, .. } => "guard",
            Op::Guard { expect: false, .. } => "guard_not",
            Op::LoadField(_) => "load_field",
            Op::StoreField { .. } => "store_field",
            Op::LoadStatic(_) => "load_static",
            Op::StoreStatic { .. } => "store_static",
            Op::LoadElement(_) => "load_element",
            Op::StoreElement { .. } => "store_element",
            Op::LoadVector(_) => "load_vector",
            Op::StoreVector(_) => "store_vector",
            Op::LoadRaw(_) => "load_raw",
            Op::StoreRaw(_) => "store_raw",
            Op::New(_) => "new",
            Op::NewArray(_) => "new_array",
            Op::Box(_) => "box",
            Op::NewGroup(_) => "new_group",
            Op::Child(_) => "child",
            Op::RenewChild(_) => "renew_child",
            Op::Clone(_) => "clone",
            Op::CopyOf(_) => "copy_of",
            Op::ArrayCopy(_) => "array_copy",
            Op::Call(Callee::Direct(_)) => "call",
            Op::Call(Callee::Virtual(_)) => "call_virtual",
            Op::Call(Callee::Runtime(_)) => "call_runtime",
            Op::Invoke(Callee::Direct(_)) => "invoke",
            Op::Invoke(Callee::Virtual(_)) => "invoke_virtual",
            Op::Invoke(Callee::Runtime(_)) => "invoke_runtime",
            Op::Count(_) => "count",
            Op::CountReceiver(_) => "count_receiver",
            Op::CountHeat(_) => "count_heat",
            Op::Trap(_) => "trap",
            plain => spelling(PLAIN, plain).expect("every other operation is in the table"),
        }
    }
}
