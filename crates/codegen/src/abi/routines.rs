//! The code outside a compiled method that it may call by name.
//!
//! Cranelift's register allocator spills around an ordinary call even when the call is rare, so the
//! routines that are written in assembly keep every register.

use std::arch::naked_asm;

use cortado_heap::{CARD_SHIFT, DIRTY, SUMMARY_SHIFT};
use cortado_ir::{Kernel, LeafRoutine};

use super::bulk_memory;
use super::profile::{NULL_RECEIVERS, OTHER_RECEIVERS};
use super::stubs::{call_stub, invalidated_stub, slow_path_stub};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// Where every Java call goes until it is linked.
    CallStub,
    SlowPathStub,
    InvalidatedStub,
    /// `(target, source, bytes)`. The ranges may overlap.
    Copy,
    /// `(target, bytes)`
    Zero,
    /// `(start, bytes, cards, summary)`, with at least one byte.
    DirtyCards,
    /// `(profile, object)`
    CountReceiver,
    /// An ordinary System V function.
    Leaf(LeafRoutine),
    /// The same. It takes the address of an element in place of each array and index.
    Kernel(Kernel),
}

impl Routine {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let kernels = Kernel::ALL.iter().copied().map(Self::Kernel);
        let leaves = LeafRoutine::ALL.iter().copied().map(Self::Leaf).chain(kernels);
        [
            Self::CallStub,
            Self::SlowPathStub,
            Self::InvalidatedStub,
            Self::Copy,
            Self::Zero,
            Self::DirtyCards,
            Self::CountReceiver,
        ]
        .into_iter()
        .chain(leaves)
    }

    /// Its place in [`Self::all`].
    pub(crate) fn index(self) -> usize {
        Self::all().take_while(|&routine| routine != self).count()
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::CallStub => "call_stub",
            Self::SlowPathStub => "slow_path",
            Self::InvalidatedStub => "invalidated",
            Self::Copy => "copy_bytes",
            Self::Zero => "zero_bytes",
            Self::DirtyCards => "dirty_cards",
            Self::CountReceiver => "count_receiver",
            Self::Leaf(leaf) => leaf.name(),
            Self::Kernel(kernel) => kernel.name(),
        }
    }

    pub fn address(self) -> usize {
        let function = match self {
            Self::CallStub => call_stub as *const (),
            Self::SlowPathStub => slow_path_stub as *const (),
            Self::InvalidatedStub => invalidated_stub as *const (),
            Self::Copy => bulk_memory::copier() as *const (),
            Self::Zero => bulk_memory::zeroer() as *const (),
            Self::DirtyCards => dirty_cards as *const (),
            Self::CountReceiver => count_receiver as *const (),
            Self::Kernel(kernel) => super::kernels::function(kernel),
            Self::Leaf(leaf) => leaf.function() as *const (),
        };
        function.addr()
    }
}

#[unsafe(naked)]
unsafe extern "sysv64" fn dirty_cards(start: usize, bytes: usize, cards: *mut u8, summary: *mut u8) {
    naked_asm!(
        ".irp r, rax, rdi, rsi\n push \\r\n .endr",
        "lea rsi, [rdi + rsi - 1]",
        "shr rdi, {card_shift}",
        "shr rsi, {card_shift}",
        "2: mov byte ptr [rdx + rdi], {dirty}",
        "mov rax, rdi",
        "shr rax, {summary_shift} - {card_shift}",
        "mov byte ptr [rcx + rax], {dirty}",
        "inc rdi",
        "cmp rdi, rsi",
        "jbe 2b",
        ".irp r, rsi, rdi, rax\n pop \\r\n .endr",
        "ret",
        card_shift = const CARD_SHIFT,
        summary_shift = const SUMMARY_SHIFT,
        dirty = const DIRTY,
    )
}

/// Counts the object in the row of its class, which takes a free row if it has none.
#[unsafe(naked)]
unsafe extern "sysv64" fn count_receiver(profile: *mut u32, object: usize) {
    naked_asm!(
        "test rsi, rsi",
        "jz 5f",
        "push rsi",
        "push rax",
        "mov esi, [rsi]",
        "xor eax, eax",
        "2: cmp [rdi + rax], esi",
        "je 4f",
        "cmp dword ptr [rdi + rax], 0",
        "je 3f",
        "add eax, 8",
        "cmp eax, {others}",
        "jb 2b",
        "sub eax, 4",
        "jmp 4f",
        "3: mov [rdi + rax], esi",
        "4: inc dword ptr [rdi + rax + 4]",
        "pop rax",
        "pop rsi",
        "ret",
        "5: inc dword ptr [rdi + {nulls}]",
        "ret",
        others = const OTHER_RECEIVERS,
        nulls = const NULL_RECEIVERS,
    )
}
