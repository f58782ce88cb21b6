//! The code outside a compiled method that it may call by name.
//!
//! Cranelift's register allocator spills around an ordinary call even when the call is rare, so the
//! routines for bulk memory keep every register. Short cases use a few and park them in the red
//! zone. Long ones save all the rest and go to the C library, which picks its vectors at run time.

use std::arch::naked_asm;

use cortado_heap::{CARD_SHIFT, DIRTY, SUMMARY_SHIFT};
use cortado_ir::{Kernel, LeafRoutine};

use super::profile::{NULL_RECEIVERS, OTHER_RECEIVERS};
use super::stubs::{call_stub, invalidated_stub, slow_path_stub, volatile_registers};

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
            Self::Copy => copy_bytes as *const (),
            Self::Zero => zero_bytes as *const (),
            Self::DirtyCards => dirty_cards as *const (),
            Self::CountReceiver => count_receiver as *const (),
            Self::Kernel(kernel) => super::kernels::function(kernel),
            Self::Leaf(leaf) => leaf.function() as *const (),
        };
        function.addr()
    }
}

/// Copies with a pair of moves that overlap in the middle, for a size between one and two moves.
macro_rules! copy_by_pair {
    ($first:literal, $last:literal, $width:literal) => {
        concat!(
            concat!("mov ", $first, ", [rsi]\n mov ", $last, ", [rsi + rdx - ", $width, "]\n"),
            concat!("mov [rdi], ", $first, "\n mov [rdi + rdx - ", $width, "], ", $last, "\n"),
            "pop rcx\n pop rax\n ret",
        )
    };
}

/// The same with vectors: those in `$heads` from the start, and their partners four registers on from the end.
macro_rules! copy_by_vectors {
    ($heads:literal, $tails:literal) => {
        concat!(
            concat!(".irp n, ", $heads, ", ", $tails, "\n movups [rsp - 128 + 16 * \\n], xmm\\n\n .endr\n"),
            concat!(".irp n, ", $heads, "\n movups xmm\\n, [rsi + 16 * \\n]\n .endr\n"),
            concat!(".irp n, ", $tails, "\n movups xmm\\n, [rsi + rdx - 128 + 16 * \\n]\n .endr\n"),
            concat!(".irp n, ", $heads, "\n movups [rdi + 16 * \\n], xmm\\n\n .endr\n"),
            concat!(".irp n, ", $tails, "\n movups [rdi + rdx - 128 + 16 * \\n], xmm\\n\n .endr\n"),
            concat!(".irp n, ", $heads, ", ", $tails, "\n movups xmm\\n, [rsp - 128 + 16 * \\n]\n .endr\n"),
            "ret",
        )
    };
}

/// Every case loads all that it needs before it stores, so the ranges may overlap.
#[unsafe(naked)]
unsafe extern "sysv64" fn copy_bytes(target: *mut u8, source: *const u8, bytes: usize) {
    naked_asm!(
        "cmp rdx, 16",
        "ja 5f",
        "push rax",
        "push rcx",
        "cmp edx, 8",
        "jb 2f",
        copy_by_pair!("rax", "rcx", 8),
        "2: cmp edx, 4",
        "jb 3f",
        copy_by_pair!("eax", "ecx", 4),
        "3: cmp edx, 1",
        "jbe 4f",
        copy_by_pair!("ax", "cx", 2),
        "4: jb 9f",
        copy_by_pair!("al", "cl", 1),
        "9: pop rcx",
        "pop rax",
        "ret",
        "5: cmp rdx, 32",
        "ja 6f",
        copy_by_vectors!("0", "7"),
        "6: cmp rdx, 64",
        "ja 7f",
        copy_by_vectors!("0, 1", "6, 7"),
        "7: cmp rdx, 128",
        "ja 8f",
        copy_by_vectors!("0, 1, 2, 3", "4, 5, 6, 7"),
        "8: push rbp",
        volatile_registers!(save),
        "call {memmove}",
        volatile_registers!(restore),
        "pop rbp",
        "ret",
        memmove = sym libc::memmove,
    )
}

#[unsafe(naked)]
unsafe extern "sysv64" fn zero_bytes(target: *mut u8, bytes: usize) {
    naked_asm!(
        "cmp rsi, 256",
        "ja 6f",
        "push rsi",
        "cmp esi, 16",
        "jb 3f",
        "movups [rsp - 16], xmm0",
        "xorps xmm0, xmm0",
        "2: movups [rdi + rsi - 16], xmm0",
        "sub esi, 16",
        "cmp esi, 16",
        "ja 2b",
        "movups [rdi], xmm0",
        "movups xmm0, [rsp - 16]",
        "pop rsi",
        "ret",
        "3: cmp esi, 4",
        "jb 4f",
        "mov dword ptr [rdi + rsi - 4], 0",
        "sub esi, 4",
        "jmp 3b",
        "4: sub esi, 1",
        "jb 5f",
        "mov byte ptr [rdi + rsi], 0",
        "jmp 4b",
        "5: pop rsi",
        "ret",
        "6: push rbp",
        volatile_registers!(save),
        "mov rdx, rsi",
        "xor esi, esi",
        "call {memset}",
        volatile_registers!(restore),
        "pop rbp",
        "ret",
        memset = sym libc::memset,
    )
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

#[cfg(test)]
mod tests {
    use super::*;

    const MARGIN: usize = 40;

    fn pattern(length: usize) -> Vec<u8> {
        (0..length + 2 * MARGIN).map(|index| (index % 251 + 1) as u8).collect()
    }

    #[test]
    fn copies_of_every_size_match_memmove_however_they_overlap() {
        for bytes in 0..300 {
            for target in [0, MARGIN - 1, MARGIN + 1, 2 * MARGIN] {
                let (mut actual, mut expected) = (pattern(bytes), pattern(bytes));
                expected.copy_within(MARGIN..MARGIN + bytes, target);
                let base = actual.as_mut_ptr();
                // SAFETY: `copy_within` has just accepted the same ranges.
                unsafe { copy_bytes(base.add(target), base.add(MARGIN), bytes) };
                assert_eq!(actual, expected, "{bytes} bytes to {target}");
            }
        }
    }

    #[test]
    fn zeroing_stays_within_its_range() {
        for bytes in 0..300 {
            let (mut actual, mut expected) = (pattern(bytes), pattern(bytes));
            expected[MARGIN..MARGIN + bytes].fill(0);
            // SAFETY: the same range as above.
            unsafe { zero_bytes(actual.as_mut_ptr().add(MARGIN), bytes) };
            assert_eq!(actual, expected, "{bytes} bytes");
        }
    }
}
