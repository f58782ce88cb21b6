//! `java.io.Console`.

use std::io::{IsTerminal, stderr, stdin, stdout};

use cortado_runtime::{JavaResult, Obj, Vm};
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};

use crate::natives::os::OrThrow;
use crate::natives::table::natives;

natives! {
    "java/io/Console" {
        "istty" => |_: &Vm| stdin().is_terminal() && stdout().is_terminal(),
        "ttyStatus" => terminals,
        "encoding" => |_: &Vm| SAME_ENCODING_AS_OUTPUT,
        "echo" => set_echo,
    }
    "jdk/internal/io/JdkConsoleImpl" {
        "echo" => set_echo,
    }
}

const SAME_ENCODING_AS_OUTPUT: Option<Obj> = None;

/// A bit for each standard stream that is a terminal.
fn terminals(_: &Vm) -> i32 {
    i32::from(stdin().is_terminal()) | i32::from(stdout().is_terminal()) << 1 | i32::from(stderr().is_terminal()) << 2
}

/// Returns whether typing was echoed before.
fn set_echo(vm: &Vm, echo: bool) -> JavaResult<bool> {
    let mut settings = tcgetattr(stdin()).or_io(vm)?;
    let echoed = settings.local_modes.contains(LocalModes::ECHO);
    settings.local_modes.set(LocalModes::ECHO, echo);
    tcsetattr(stdin(), OptionalActions::Now, &settings).or_io(vm)?;
    Ok(echoed)
}
