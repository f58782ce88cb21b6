//! One function for each command.

mod about;
mod assembler;

use std::process::ExitCode;

use crate::arguments::Command;
use crate::error::Result;
use crate::launch;

pub fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(invocation) => return launch::run(&invocation),
        Command::Asm(arguments) => assembler::assemble(&arguments),
        Command::Disasm(arguments) => assembler::disassemble(&arguments),
        Command::Passes(arguments) => about::passes(arguments.format),
        Command::Completions { shell } => about::completions(shell),
        Command::JavaVersion { jdk } => about::version(jdk.as_deref()),
    }?;
    Ok(ExitCode::SUCCESS)
}
