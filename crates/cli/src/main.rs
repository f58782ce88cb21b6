use std::process::ExitCode;

fn main() -> ExitCode {
    cortado::command_line(std::env::args_os().skip(1).collect())
}
