//! Copies and zeroes ranges of memory, and keeps every register that compiled code uses.
//!
//! Short ranges take a few registers, which are parked in the red zone. Long ones save all the rest and go to the C
//! library. AVX-512 has sixteen more vector registers than Cranelift knows of, so with it a middling range parks nothing.

use std::arch::naked_asm;

use super::stubs::volatile_registers;

type Copier = unsafe extern "sysv64" fn(target: *mut u8, source: *const u8, bytes: usize);
type Zeroer = unsafe extern "sysv64" fn(target: *mut u8, bytes: usize);

fn has_spare_vectors() -> bool {
    is_x86_feature_detected!("avx512vl")
}

pub(super) fn copier() -> Copier {
    if has_spare_vectors() { copy_by_spare_vectors } else { copy_bytes }
}

pub(super) fn zeroer() -> Zeroer {
    if has_spare_vectors() { zero_by_spare_vectors } else { zero_bytes }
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

/// Copies from the start with the spare vectors in `$heads`, and from the end with those in `$tails`.
macro_rules! copy_by_spares {
    ($heads:literal, $tails:literal) => {
        concat!(
            concat!(".irp n, ", $heads, "\n vmovdqu64 ymm\\n, [rsi + 32 * (\\n - 16)]\n .endr\n"),
            concat!(".irp n, ", $tails, "\n vmovdqu64 ymm\\n, [rsi + rdx + 32 * (\\n - 32)]\n .endr\n"),
            concat!(".irp n, ", $heads, "\n vmovdqu64 [rdi + 32 * (\\n - 16)], ymm\\n\n .endr\n"),
            concat!(".irp n, ", $tails, "\n vmovdqu64 [rdi + rdx + 32 * (\\n - 32)], ymm\\n\n .endr\n"),
            "ret",
        )
    };
}

#[unsafe(naked)]
unsafe extern "sysv64" fn copy_by_spare_vectors(target: *mut u8, source: *const u8, bytes: usize) {
    naked_asm!(
        "cmp rdx, 32",
        "jb {others}",
        "cmp rdx, 128",
        "ja 3f",
        "cmp edx, 64",
        "ja 2f",
        copy_by_spares!("16", "31"),
        "2:",
        copy_by_spares!("16, 17", "30, 31"),
        "3: cmp rdx, 288",
        "ja 5f",
        "cmp edx, 192",
        "ja 4f",
        copy_by_spares!("16, 17, 18", "29, 30, 31"),
        "4:",
        copy_by_spares!("16, 17, 18, 19, 20", "28, 29, 30, 31"),
        "5: cmp rdx, 1536",
        "ja {others}",
        // Going forwards is wrong only if the target starts inside the source.
        "push rax",
        "mov rax, rdi",
        "sub rax, rsi",
        "cmp rax, rdx",
        "pop rax",
        "jb {others}",
        ".irp r, rdi, rsi, rdx\n push \\r\n .endr",
        "6:",
        ".irp n, 16, 17, 18, 19\n vmovdqu64 ymm\\n, [rsi + 32 * (\\n - 16)]\n .endr",
        ".irp n, 16, 17, 18, 19\n vmovdqu64 [rdi + 32 * (\\n - 16)], ymm\\n\n .endr",
        "add rsi, 128",
        "add rdi, 128",
        "sub edx, 128",
        "cmp edx, 288",
        "ja 6b",
        "call {rest}",
        ".irp r, rdx, rsi, rdi\n pop \\r\n .endr",
        "ret",
        rest = sym copy_by_spare_vectors,
        others = sym copy_bytes,
    )
}

#[unsafe(naked)]
unsafe extern "sysv64" fn zero_by_spare_vectors(target: *mut u8, bytes: usize) {
    naked_asm!(
        "cmp rsi, 32",
        "jb {others}",
        "cmp rsi, 512",
        "ja {others}",
        "push rsi",
        "vpxord xmm16, xmm16, xmm16",
        "2: vmovdqu64 [rdi + rsi - 32], ymm16",
        "sub esi, 32",
        "cmp esi, 32",
        "ja 2b",
        "vmovdqu64 [rdi], ymm16",
        "pop rsi",
        "ret",
        others = sym zero_bytes,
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
        for (bytes, copy_bytes) in (0..600).flat_map(|bytes| [(bytes, copy_bytes as Copier), (bytes, copier())]) {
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
        for (bytes, zero_bytes) in (0..600).flat_map(|bytes| [(bytes, zero_bytes as Zeroer), (bytes, zeroer())]) {
            let (mut actual, mut expected) = (pattern(bytes), pattern(bytes));
            expected[MARGIN..MARGIN + bytes].fill(0);
            // SAFETY: the same range as above.
            unsafe { zero_bytes(actual.as_mut_ptr().add(MARGIN), bytes) };
            assert_eq!(actual, expected, "{bytes} bytes");
        }
    }
}
