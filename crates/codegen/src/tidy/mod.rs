//! Tidies the machine code that Cranelift has emitted.
//!
//! Cranelift copies `r15` and `rsp` before each use, its register allocator leaves moves behind, and it gives every
//! jump and most immediates four bytes. None of that can be asked away, so it is undone here:
//!
//! ```text
//! before                          after
//!   mov  rax, r15
//!   mov  rax, [rax+0x10]
//!   mov  rcx, rsp
//!   cmp  rcx, rax                   cmp  rsp, [r15+0x10]
//!   jb   slow      (6 bytes)        jb   slow      (2 bytes, if it is near)
//! ```
//!
//! Only the common integer instructions are understood ([`form`]). Any other is kept byte for byte, and is taken to
//! read and to write every register that it might. No value that the runtime looks for is in a register, so frames and
//! their metadata are as they were, apart from offsets.

mod copies;
mod dead;
mod form;
mod layout;
mod program;

use crate::machine_code::MachineCode;
use program::Program;

pub(crate) fn tidy(code: &mut MachineCode) {
    let mut program = Program::read(code);
    copies::propagate(&mut program);
    dead::remove(&mut program);
    layout::write(&program, code);
}
