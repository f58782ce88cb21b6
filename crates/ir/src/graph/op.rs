//! The operations. Each one's operands are listed in brackets; its effects are in `effects.rs`.
//!
//! Operations check nothing. An object operand is never null, an index is in bounds and a length is not negative,
//! because a guard or a branch came first.

use super::arithmetic::{BinaryOp, Condition, Routine, UnaryOp};
use super::ids::{ClassId, FieldId, MethodId, ShapeId};
use super::kernel::Kernel;
use super::leaf::LeafRoutine;
use super::trap::TrapReason;
use super::types::{Constant, Element};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Belongs to no block and may be used anywhere. There is one value for each constant.
    Const(Constant),
    /// The name of an object that was never allocated. Belongs to no block, and appears only in frame states.
    Virtual,
    /// A block parameter. Those of the entry block are the method's arguments.
    Param,
    /// The word with this index in the interpreter's frame (locals, then operand stack), at the start of an OSR entry.
    OsrWord(u32),
    /// The object that a synchronized method's interpreter frame has locked, at the start of an OSR entry.
    OsrLock,

    /// `[x]`
    Unary(UnaryOp),
    /// `[x, y]`
    Binary(BinaryOp),
    /// `[x, y, z]`: `x * y + z`, rounded once.
    Fma,
    /// `[x, y]`: 1 or 0.
    Compare(Condition),
    /// `[condition, if_true, if_false]`
    Select,
    /// `[arguments...]`
    Leaf(LeafRoutine),
    /// `[x]`: a vector with `x` in every lane.
    Splat,
    /// `[vector]`: its lanes combined into a scalar.
    Reduce(BinaryOp),
    /// `[scalars...]`: a vector with one in each lane.
    Lanes,
    /// `[vector]`: half of its lanes, each extended to twice its size as a load of that element would be.
    Widen { high: bool },
    /// `[x, y, if_true, if_false]`, all vectors with as many lanes: a choice in each lane, by comparing `x` with `y`.
    Blend(Condition),
    /// `[x, y]`, both vectors: 1 if the comparison holds in any lane, else 0.
    AnyLane(Condition),

    /// `[condition]`: deoptimises unless the condition's truth is `expect`. Has a `Before` state.
    /// The state of one for an untaken branch is past that branch, so it must fail only when its condition says so.
    Guard { expect: bool, reason: TrapReason },
    /// Does nothing and never moves. As a dependency it stands for all that is known at its place, such as the branch
    /// taken to get there. A guard that is proven to pass becomes one. The back end never sees it.
    Anchor,
    /// `[x]`: `x`, with the sharper type that its dependency proves. The back end never sees it.
    Narrow,

    /// `[object]`
    LoadField(FieldId),
    /// `[object, value]`. Like every store, it truncates an `int` to the field's width.
    StoreField { field: FieldId, barrier: bool },
    /// `[]`
    LoadStatic(FieldId),
    /// `[value]`
    StoreStatic { field: FieldId, barrier: bool },
    /// `[array, index]`
    LoadElement(Element),
    /// `[array, index, value]`
    StoreElement { element: Element, barrier: bool },
    /// `[array, index]`: as many primitive elements as fill a vector.
    LoadVector(Element),
    /// `[array, index, vector]`
    StoreVector(Element),
    /// `[base, offset]`: memory at a reference, which may be null, plus a `long` count of bytes.
    LoadRaw(RawAccess),
    /// `[base, offset, value]`. A reference always gets a barrier.
    StoreRaw(RawAccess),
    /// No memory access moves across it. It needs no instruction, because threads take turns.
    Fence,
    /// `[array]`
    Length,

    /// `[object]`
    LoadHub,
    /// `[hub]`: the hub of a reference array's elements, and zero for any other class.
    ElementHub,
    /// `[hub]`: the class's `java.lang.Class`, or null if nothing has asked for it yet.
    Mirror,
    /// `[object, hub]`: 1 or 0. The object may be null, which gives `null_passes`. The hub is usually a constant.
    /// In a finished graph, an object that is not null is given by its hub.
    InstanceOf { null_passes: bool },
    /// `[object]`: its identity hash, or 0 if it has none yet.
    IdentityHash,
    /// The running `java.lang.Thread`.
    CurrentThread,

    /// `[values...]`, one for each field of the shape; other fields are zero. Like every allocation it has a `Before`
    /// state, from which the interpreter retries if memory is short, and its initial values need no barrier.
    New(ShapeId),
    /// `[hub, length, values...]`: the values are its first elements, and the rest are zero.
    NewArray(Element),
    /// A container with all its inlined children, zeroed and linked.
    NewGroup(ClassId),
    /// `[container]`: the object in an inlined field, which lies at a constant distance.
    Child(FieldId),
    /// `[container]`: a `Child` that stands in for an allocation, so it is zeroed first. Its own children are left alone.
    RenewChild(FieldId),
    /// `[object]`: an instance of exactly this class, with the fields of an instance of it or of a subclass.
    Clone(ClassId),
    /// `[hub, length, source, from, count]`: a new array that starts with `count` elements of `source`, then zeros.
    CopyOf(Element),
    /// `[source, from, target, to, count]`. The ranges may overlap, and the elements need no store check.
    ArrayCopy(Element),
    /// A loop over primitive arrays. [`Kernel`] describes the operands.
    Kernel(Kernel),
    /// `[value, cache]`: what `Integer.valueOf` and its kin give. That is an element of the constant array `cache` if it
    /// has one for the value, and otherwise a new object with the value in this field. The back end never sees it.
    Box(FieldId),

    /// `[object]`. Its state is `Before` the next bytecode, with the lock held.
    MonitorEnter,
    /// `[object]`. With a `Before` state, it deoptimises if the lock is not held. With none, the lock is known to be held.
    MonitorExit,
    /// Lets the VM stop the thread; at method entry it is also the stack check. Its state is `Entry` or `Before`.
    Poll,
    /// `[arguments...]`, the receiver first. Has an `InCall` state.
    Call(Callee),
    /// The result of the `Invoke` that leads here. First in its block.
    Returned,
    /// What the `Invoke` that leads here threw. First in its block.
    Caught,

    /// Adds one to the `u32` profile counter at this address.
    Count(u64),
    /// `[object]`, which may be null: records its class in the receiver profile at this address.
    CountReceiver(u64),
    /// Adds one to the `u32` invocation or loop counter at this address, and now and then tells the VM, which may move
    /// the method up a tier. It is a safepoint, with the state of the `Poll` beside it.
    CountHeat(u64),

    /// One edge.
    Jump,
    /// `[condition]`: the first edge if it is not zero, else the second.
    Branch,
    /// `[x]`: edge `x` if that is, unsigned, the index of an edge, else the last edge.
    Switch,
    /// A `Call` that ends its block. The first edge leads to a block that starts with `Returned` (unless the callee is
    /// void), the second to one that starts with `Caught`. Neither block has parameters or another predecessor.
    Invoke(Callee),
    /// `[]` or `[value]`
    Return,
    /// `[exception]`. With an `InCall` state, it is as if a call there had thrown. With none, it leaves the method.
    Throw,
    /// Deoptimises. Has a `Before` state.
    Trap(TrapReason),
    /// Follows a call that never returns.
    Unreachable,
}

impl Op {
    /// Whether it ends a block.
    pub const fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Jump | Branch | Switch | Invoke(_) | Return | Throw | Trap(_) | Unreachable)
    }

    /// Whether it belongs to no block.
    pub const fn is_floating(self) -> bool {
        matches!(self, Op::Const(_) | Op::Virtual)
    }

    /// Whether it must come before every other kind of instruction in its block.
    pub const fn leads_block(self) -> bool {
        matches!(self, Op::Returned | Op::Caught | Op::OsrWord(_) | Op::OsrLock)
    }

    pub const fn callee(self) -> Option<Callee> {
        match self {
            Op::Call(callee) | Op::Invoke(callee) => Some(callee),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Exactly this method. If it is static, its class is initialised.
    Direct(MethodId),
    /// What the receiver's class selects for this class or interface method.
    Virtual(MethodId),
    Runtime(Routine),
}

/// An access in the manner of `Unsafe`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RawAccess {
    pub element: Element,
    /// The sort of array that the base is known to be. With none, it may touch any memory.
    pub array: Option<Element>,
    pub volatile: bool,
}
