use std::process::ExitCode;

// The unwinder is linked in, because loading it as a shared library would slow every start.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle,+whole-archive")]
unsafe extern "C" {}

fn main() -> ExitCode {
    cortado::command_line(std::env::args_os().skip(1).collect())
}
