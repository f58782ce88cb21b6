//! The hand-written ways into and out of compiled code.
//!
//! A stub that leaves compiled code builds a frame and calls the [`Context`]'s handler, which answers
//! with the frame to return from. That is usually the stub's own. To throw or to finish a deoptimised
//! method it is an older one, and the frames in between are simply abandoned.

use std::arch::naked_asm;
use std::mem::offset_of;

use super::arguments::{ArgumentRegisters, Arguments, Register};
use super::context::Context;
use super::frame::FramePointer;
use super::handler::{Exit, Resume};

impl Resume {
    /// Returns `bits` from `frame` to its caller.
    #[inline]
    pub fn return_from(frame: FramePointer, bits: u64) -> Self {
        Self { frame, value: bits }
    }

    /// Pops `frame` and all newer ones, and calls the handler afresh from the site that made it.
    ///
    /// # Safety
    /// `frame` is on its stack, and compiled code called it.
    pub unsafe fn pop_to(frame: FramePointer) -> Self {
        // SAFETY: the caller's promise. The stub gets the true return address as the result, and pushes it back.
        unsafe {
            let site = frame.return_address();
            frame.set_return_address((after_pop as *const ()).addr());
            Self::return_from(frame, site as u64)
        }
    }

    /// Passes an [`Exit::Call`] on to compiled code, with the same arguments.
    #[inline]
    pub fn forward_to(entry: usize) -> Self {
        Self { frame: FramePointer::NONE, value: entry as u64 }
    }
}

/// Calls compiled code and returns the bits that it left in the `result` register.
///
/// # Safety
/// `entry` must be installed code that takes these arguments, and `context` must have a handler.
#[inline]
pub unsafe fn enter(entry: usize, context: &Context, arguments: &Arguments, result: Register) -> u64 {
    let stack = &arguments.stack;
    // SAFETY: the caller vouches for the code, and the stub reads `stack.len()` words.
    let returned = unsafe { entry_stub(entry, context, &arguments.registers, stack.as_ptr(), stack.len()) };
    match result {
        Register::Integer => returned.rax,
        Register::Float => returned.xmm0.to_bits(),
    }
}

#[repr(C)]
struct ResultRegisters {
    rax: u64,
    xmm0: f64,
}

/// Moves the argument registers from or to an [`ArgumentRegisters`] at `$base`.
#[rustfmt::skip]
macro_rules! argument_registers {
    (load $base:literal) => { concat!(
        ".set .Lat, 0\n",
        ".irp r, rdi, rsi, rdx, rcx, r8, r9\n mov \\r, [", $base, " + .Lat]\n .set .Lat, .Lat + 8\n .endr\n",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movq xmm\\n, qword ptr [", $base, " + 48 + 8 * \\n]\n .endr",
    ) };
    (save $base:literal) => { concat!(
        ".set .Lat, 0\n",
        ".irp r, rdi, rsi, rdx, rcx, r8, r9\n mov [", $base, " + .Lat], \\r\n .set .Lat, .Lat + 8\n .endr\n",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n movq qword ptr [", $base, " + 48 + 8 * \\n], xmm\\n\n .endr",
    ) };
}

/// Pushes or pops the registers that a System V function may overwrite, keeping the stack aligned.
#[rustfmt::skip]
macro_rules! volatile_registers {
    (save) => { concat!(
        ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n push \\r\n .endr\n",
        "sub rsp, 16 * 16 + 8\n",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n movaps [rsp + 16 * \\n], xmm\\n\n .endr",
    ) };
    (restore) => { concat!(
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n movaps xmm\\n, [rsp + 16 * \\n]\n .endr\n",
        "add rsp, 16 * 16 + 8\n",
        ".irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n pop \\r\n .endr",
    ) };
}
pub(super) use volatile_registers;

/// A stub's body: `$save`, the handler's call, `$resume`, and then the return from the frame in `rax`.
macro_rules! exit_stub {
    ($exit:expr, [$($save:expr),*], [$($resume:expr),*] $(, $name:ident = $value:expr)*) => {
        naked_asm!(
            "push rbp",
            "mov rbp, rsp",
            $($save,)*
            "mov rdi, [r15 + {runtime}]",
            "mov esi, {exit}",
            "mov rdx, rbp",
            "call qword ptr [r15 + {handler}]",
            $($resume,)*
            "mov rsp, rax",
            "mov rax, rdx",
            "movq xmm0, rdx",
            "pop rbp",
            "ret",
            runtime = const offset_of!(Context, runtime),
            handler = const offset_of!(Context, handler),
            exit = const $exit as u32,
            $($name = const $value,)*
        )
    };
}

#[unsafe(naked)]
unsafe extern "sysv64" fn entry_stub(
    entry: usize,
    context: &Context,
    registers: &ArgumentRegisters,
    stack: *const u64,
    stack_words: usize,
) -> ResultRegisters {
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        ".irp r, rbx, r12, r13, r14, r15\n push \\r\n .endr",
        // Five pushes leave the stack one word short of its alignment.
        "lea rax, [8 * r8]",
        "sub rsp, rax",
        "and rsp, -16",
        "jmp 3f",
        "2:",
        "mov rax, [rcx + 8 * r8]",
        "mov [rsp + 8 * r8], rax",
        "3:",
        "dec r8",
        "jns 2b",
        "mov r15, rsi",
        "mov r11, rdi",
        "mov rax, rdx",
        argument_registers!(load "rax"),
        "call r11",
        "lea rsp, [rbp - 40]",
        ".irp r, r15, r14, r13, r12, rbx\n pop \\r\n .endr",
        "pop rbp",
        "ret",
    )
}

#[unsafe(naked)]
pub(super) unsafe extern "sysv64" fn call_stub() {
    exit_stub!(
        Exit::Call,
        ["sub rsp, {size}", argument_registers!(save "rsp")],
        ["test rax, rax", "jnz 2f", "mov r11, rdx", argument_registers!(load "rsp"), "leave", "jmp r11", "2:"],
        size = size_of::<ArgumentRegisters>()
    )
}

#[unsafe(naked)]
pub(super) unsafe extern "sysv64" fn slow_path_stub() {
    exit_stub!(
        Exit::SlowPath,
        [volatile_registers!(save)],
        ["cmp rax, rbp", "jne 2f", volatile_registers!(restore), "pop rbp", "ret", "2:"]
    )
}

#[unsafe(naked)]
unsafe extern "sysv64" fn after_pop() {
    naked_asm!("push rax", "jmp {stub}", stub = sym popped_stub)
}

#[unsafe(naked)]
unsafe extern "sysv64" fn popped_stub() {
    exit_stub!(Exit::Popped, [], [])
}

/// Invalidation writes a five-byte call to this stub after each call in the code. Taking those five
/// bytes off the return address makes the frame look as it did during the original call.
#[unsafe(naked)]
pub(super) unsafe extern "sysv64" fn invalidated_stub() {
    exit_stub!(
        Exit::Invalidated,
        ["sub qword ptr [rbp + 8], 5", "mov [r15 + {exchange}], rax", "movq qword ptr [r15 + {exchange} + 8], xmm0"],
        [],
        exchange = offset_of!(Context, exchange)
    )
}
