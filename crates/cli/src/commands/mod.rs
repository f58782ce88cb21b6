//! One function for each command.

mod about;
mod assembler;
mod bench;
mod compiler;
mod memory;
mod verify;

use std::process::ExitCode;

use crate::arguments::Command;
use crate::error::Result;
use crate::launch::Launch;

pub fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(invocation) => return Launch::new(&invocation)?.start()?.run(),
        Command::Dump(arguments) => return compiler::dump(&arguments),
        Command::Explain(arguments) => return compiler::explain(&arguments),
        Command::Heap(arguments) => return memory::heap(&arguments),
        Command::Fields(arguments) => return memory::fields(&arguments),
        Command::Verify(arguments) => return verify::verify(&arguments),
        Command::Bench(arguments) => bench::bench(&arguments),
        Command::Layout(arguments) => memory::layout(&arguments),
        Command::Asm(arguments) => assembler::assemble(&arguments),
        Command::Disasm(arguments) => assembler::disassemble(&arguments),
        Command::Passes(arguments) => about::passes(arguments.format),
        Command::Completions { shell } => about::completions(shell),
        Command::JavaVersion { jdk } => about::version(jdk.as_deref()),
    }?;
    Ok(ExitCode::SUCCESS)
}
