//! What the runtime needs to know about a compiled frame at each place where the code calls out.

use cortado_ir::{Element, Resume, Routine, TrapReason};
use rustc_hash::FxHashSet;

use crate::abi::FramePointer;

/// The sites of one compilation. Methods and classes appear as the keys that the VM gave them.
#[derive(Debug, Default)]
pub struct Metadata {
    /// In order of address.
    pub sites: Vec<Site>,
    /// The root slots of the constant objects that the code uses.
    pub roots: FxHashSet<u32>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) wide_constants: Vec<u64>,
    /// From the frame pointer to slot 0.
    pub(crate) slots_offset: i32,
}

/// One of a frame's eight-byte stack slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub(crate) u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FrameIndex(pub u32);

#[derive(Debug)]
pub struct Site {
    /// Where the call returns to, from the start of the code.
    pub return_offset: u32,
    pub kind: SiteKind,
    /// Where to go if the call throws, with the exception in the first exchange word.
    pub landing: Option<u32>,
    /// The slots that hold references, null perhaps.
    pub references: Box<[Slot]>,
    /// What [`Location::Virtual`] indexes.
    pub objects: Box<[VirtualObject]>,
    /// How many of a call's arguments are integers or references.
    pub(crate) integer_arguments: u8,
    pub(crate) innermost: Option<FrameIndex>,
}

/// Why the code calls out. Brackets list what a slow path leaves in the context's exchange words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// A `call rel32` of exactly this method.
    Call {
        method: u64,
    },
    /// A call through the receiver's dispatch table.
    VirtualCall {
        method: u64,
    },
    /// Called like a Java method whose arguments are all integers or references.
    Runtime {
        routine: Routine,
        arguments: u16,
    },
    /// Never returns.
    Trap(TrapReason),
    /// `[exception]`. Never returns.
    Throw,
    Poll,
    /// A baseline counter has reached a multiple of [`HEAT_INTERVAL`].
    Heat,
    /// `[hub, length]`, answered with the object.
    Allocate,
    /// `[object]`
    Lock,
    /// `[object]`. Not a safepoint.
    Unlock,
    /// `[hub, supertype's hub]`, answered with 1 or 0. Not a safepoint.
    Subtype,
}

/// How often a baseline counter reports to the runtime.
pub const HEAT_INTERVAL: u32 = 256;

impl SiteKind {
    /// Whether the site is a call in the Java convention, and not of the slow-path stub.
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call { .. } | Self::VirtualCall { .. } | Self::Runtime { .. })
    }
}

/// Where a value of a frame state is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Slot(Slot),
    /// An `int`, a `float`, null, or zero for a word that nothing will read.
    Bits(u32),
    /// An index for [`Metadata::wide_constant`].
    Wide(u32),
    /// The object in the root slot at this address.
    Root(u32),
    /// An index into [`Site::objects`].
    Virtual(u32),
}

/// One interpreter frame that a compiled frame stands for.
#[derive(Debug, PartialEq, Eq)]
pub struct Frame {
    pub method: u64,
    pub bci: u32,
    pub resume: Resume,
    /// The locals, then the operand stack.
    pub words: Box<[Location]>,
    pub locals: u32,
    /// The object that a synchronized method has locked.
    pub lock: Option<Location>,
    pub(crate) caller: Option<FrameIndex>,
}

/// An object that escape analysis removed, and that deoptimisation must allocate.
#[derive(Debug)]
pub struct VirtualObject {
    pub hub: u32,
    /// Zero unless it is an array.
    pub length: u32,
    pub fields: Box<[VirtualField]>,
    pub locks: u32,
    /// For a box, the array of shared boxes. If that has one for the value, it is used in place of a new one.
    pub cache: Option<Location>,
    /// For an exception whose stack trace is still to be taken, the method and bytecode of each frame that this compiled
    /// frame stood for at the time, the innermost first.
    pub trace: Box<[(u64, u32)]>,
}

#[derive(Clone, Copy, Debug)]
pub struct VirtualField {
    pub offset: u32,
    pub element: Element,
    pub value: Location,
}

impl Metadata {
    /// The index of the site whose call returns to this offset.
    pub fn site_index(&self, return_offset: u32) -> Option<usize> {
        self.sites.binary_search_by_key(&return_offset, |site| site.return_offset).ok()
    }

    pub(crate) fn site_at(&self, return_offset: u32) -> Option<&Site> {
        self.site_index(return_offset).map(|index| &self.sites[index])
    }

    /// The frames at a site, from the innermost inlined one outwards. There are none if the site has no state.
    pub fn frames(&self, site: &Site) -> impl Iterator<Item = &Frame> {
        let frame = |index: FrameIndex| &self.frames[index.0 as usize];
        std::iter::successors(site.innermost.map(frame), move |inner| inner.caller.map(frame))
    }

    /// Where the slot is in a frame of this code. A value narrower than the slot takes its low half.
    #[inline]
    pub fn slot_address(&self, frame: FramePointer, slot: Slot) -> *mut u64 {
        frame.slot(self.slots_offset + 8 * i32::from(slot.0))
    }

    pub fn wide_constant(&self, index: u32) -> u64 {
        self.wide_constants[index as usize]
    }
}
