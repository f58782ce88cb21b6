//! What each operation does besides computing its result. Passes ask here, and keep no lists of their own.

use super::ids::FieldId;
use super::op::{Op, RawAccess};
use super::symbols::Symbols;
use super::types::Element;

/// An alias class: a part of memory that no access to another part can touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    None,
    /// This field of any object, or a static field.
    Field(FieldId),
    /// The elements of any array of this sort.
    Array(Element),
    Any,
}

impl Memory {
    /// `baload` and `bastore` serve both `byte[]` and `boolean[]`, so those share a class.
    pub const fn array(element: Element) -> Memory {
        Memory::Array(if matches!(element, Element::Boolean) { Element::Byte } else { element })
    }

    pub fn overlaps(self, other: Memory) -> bool {
        match (self, other) {
            (Memory::None, _) | (_, Memory::None) => false,
            (Memory::Any, _) | (_, Memory::Any) => true,
            _ => self == other,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Flags: u8 {
        /// May leave for the interpreter or throw, so all earlier stores must have been made.
        const TRAPS = 1;
        /// Is a safepoint: objects may move, and other threads may run.
        const COLLECTS = 1 << 1;
        /// Synchronises with other threads. It also reads and writes `Any` memory, so that nothing moves across it.
        const ORDERS = 1 << 2;
        /// Its result is a fresh object.
        const ALLOCATES = 1 << 3;
        /// Is neither moved nor merged with an equal instruction.
        const PINNED = 1 << 4;
        /// Stays even if nothing uses it.
        const REQUIRED = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    pub reads: Memory,
    pub writes: Memory,
    pub flags: Flags,
}

impl Effects {
    const PURE: Effects = Effects::only(Flags::empty());
    const FIXED: Flags = Flags::PINNED.union(Flags::REQUIRED);
    const SAFEPOINT: Flags = Flags::TRAPS.union(Flags::COLLECTS);
    const ORDERED: Effects = Effects::writing(Memory::Any).and_reading(Memory::Any).with(Flags::ORDERS);
    const ALLOCATION: Effects = Effects::only(Effects::SAFEPOINT).with(Flags::ALLOCATES).with(Flags::PINNED);

    const fn only(flags: Flags) -> Effects {
        Effects { reads: Memory::None, writes: Memory::None, flags }
    }

    const fn reading(memory: Memory) -> Effects {
        Effects::PURE.and_reading(memory)
    }

    const fn writing(memory: Memory) -> Effects {
        Effects { writes: memory, ..Effects::only(Effects::FIXED) }
    }

    const fn and_reading(self, memory: Memory) -> Effects {
        Effects { reads: memory, ..self }
    }

    const fn with(self, flags: Flags) -> Effects {
        Effects { flags: self.flags.union(flags), ..self }
    }

    /// Whether the result depends on the operands alone. Such an instruction may go wherever its operands and its
    /// dependency are available.
    pub fn is_pure(self) -> bool {
        self == Effects::PURE
    }

    pub const fn may_trap(self) -> bool {
        self.flags.contains(Flags::TRAPS)
    }

    pub const fn may_collect(self) -> bool {
        self.flags.contains(Flags::COLLECTS)
    }

    pub const fn orders_memory(self) -> bool {
        self.flags.contains(Flags::ORDERS)
    }

    pub const fn allocates(self) -> bool {
        self.flags.contains(Flags::ALLOCATES)
    }

    pub const fn is_pinned(self) -> bool {
        self.flags.contains(Flags::PINNED)
    }

    pub const fn is_required(self) -> bool {
        self.flags.contains(Flags::REQUIRED)
    }
}

impl RawAccess {
    fn memory(self) -> Memory {
        self.array.map_or(Memory::Any, Memory::array)
    }
}

impl Op {
    #[inline]
    pub fn effects(self, symbols: &Symbols) -> Effects {
        use Op::*;
        match self {
            Const(_)
            | Virtual
            | Unary(_)
            | Binary(_)
            | Fma
            | Compare(_)
            | Select
            | Leaf(_)
            | Splat
            | Reduce(_)
            | Narrow
            | Length
            | LoadHub
            | ElementHub
            | InstanceOf { .. }
            | CurrentThread => Effects::PURE,
            Lanes | Widen { .. } | Blend(_) | AnyLane(_) => Effects::PURE,
            // These change once, from zero, and their users treat zero as "ask the VM".
            Mirror | IdentityHash => Effects::PURE,
            Param | OsrWord(_) | OsrLock | Anchor | Returned | Caught => Effects::only(Flags::PINNED),
            Guard { .. } => Effects::only(Flags::TRAPS | Flags::REQUIRED),

            LoadField(field) | LoadStatic(field) | StoreField { field, .. } | StoreStatic { field, .. }
                if symbols[field].is_volatile =>
            {
                Effects::ORDERED
            }
            LoadRaw(access) | StoreRaw(access) if access.volatile => Effects::ORDERED,
            LoadField(field) | LoadStatic(field) => Effects::reading(Memory::Field(field)),
            StoreField { field, .. } | StoreStatic { field, .. } => Effects::writing(Memory::Field(field)),
            LoadElement(element) | LoadVector(element) => Effects::reading(Memory::array(element)),
            StoreElement { element, .. } | StoreVector(element) => Effects::writing(Memory::array(element)),
            LoadRaw(access) => Effects::reading(access.memory()).with(Flags::PINNED),
            StoreRaw(access) => Effects::writing(access.memory()),
            Fence => Effects::ORDERED,

            New(_) | NewArray(_) | NewGroup(_) => Effects::ALLOCATION,
            Child(_) => Effects::PURE,
            RenewChild(_) => Effects::only(Effects::FIXED),
            Clone(_) => Effects::ALLOCATION.and_reading(Memory::Any),
            CopyOf(element) => Effects::ALLOCATION.and_reading(Memory::array(element)),
            Box(_) => Effects::only(Effects::SAFEPOINT | Flags::PINNED),
            Kernel(kernel) => {
                let [first, last] = [0, kernel.arrays().len() - 1].map(|index| Memory::array(kernel.arrays()[index]));
                // Pinned, so that it stays behind all the guards for its ranges.
                if kernel.writes() { Effects::writing(last) } else { Effects::only(Flags::PINNED) }
                    .and_reading(if kernel.updates() { Memory::Any } else { first })
            }
            ArrayCopy(element) => Effects::writing(Memory::array(element)).and_reading(Memory::array(element)),

            MonitorEnter | Call(_) | Invoke(_) => Effects::ORDERED.with(Effects::SAFEPOINT),
            MonitorExit => Effects::ORDERED.with(Flags::TRAPS),
            Poll | CountHeat(_) => Effects::only(Effects::FIXED | Effects::SAFEPOINT),
            Count(_) | CountReceiver(_) | Jump | Branch | Switch | Unreachable => Effects::only(Effects::FIXED),
            Return => Effects::only(Effects::FIXED).and_reading(Memory::Any),
            Throw | Trap(_) => Effects::only(Effects::FIXED | Flags::TRAPS).and_reading(Memory::Any),
        }
    }
}
