use std::process::ExitCode;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

// The unwinder is linked in, because loading it as a shared library would slow every start.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle,+whole-archive")]
unsafe extern "C" {}

fn main() -> ExitCode {
    // `java` does the same, and programs with many open files or a long class path count on it.
    let files = getrlimit(Resource::Nofile);
    _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
    cortado::command_line(std::env::args_os().skip(1).collect())
}
