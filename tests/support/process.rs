//! Runs a child process to its end, or to a time limit.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const TIME_LIMIT_SECONDS: u32 = 180;
const LINES_SHOWN: usize = 25;

#[derive(Clone, Debug)]
pub struct Finished {
    pub command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    #[allow(dead_code, reason = "only the benchmarks read it")]
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "only the benchmarks read it")]
pub struct Cost {
    pub wall_time: Duration,
    pub peak_bytes: u64,
}

impl Finished {
    /// The command, how it ended, and the start of its standard error.
    pub fn describe(&self) -> String {
        let ending = match self.status.signal() {
            Some(libc::SIGALRM) => format!("stopped after {TIME_LIMIT_SECONDS} s"),
            _ => self.status.to_string(),
        };
        let stderr = Vec::from_iter(self.stderr.lines().take(LINES_SHOWN)).join("\n");
        format!("{}\n{ending}\n{stderr}", self.command)
    }

    pub fn succeeded(self) -> Result<Self, String> {
        if self.status.success() { Ok(self) } else { Err(self.describe()) }
    }
}

pub fn run(command: &mut Command) -> Result<Finished, String> {
    try_run(command).map_err(|error| format!("cannot run {command:?}: {error}"))
}

fn try_run(command: &mut Command) -> io::Result<Finished> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    // SAFETY: `alarm` is safe to call between fork and exec. Its timer outlives the exec, and ends the child.
    unsafe {
        command.pre_exec(|| {
            libc::alarm(TIME_LIMIT_SECONDS);
            Ok(())
        })
    };
    let start = Instant::now();
    let child = command.spawn()?.id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: `rusage` holds only integers, both pointers are to locals, and nothing else waits for this child.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        if libc::wait4(child, &mut status, 0, &mut usage) != child {
            return Err(io::Error::last_os_error());
        }
        usage
    };
    Ok(Finished {
        cost: Cost { wall_time: start.elapsed(), peak_bytes: usage.ru_maxrss as u64 * 1024 },
        command: format!("{command:?}").replace('"', ""),
        status: ExitStatus::from_raw(status),
        stdout: text_of(stdout)?,
        stderr: text_of(stderr)?,
    })
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Says where two outputs first part, if they do.
pub fn compare_lines(expected: &str, actual: &str) -> Result<(), String> {
    let (mut expected, mut actual) = (expected.split_inclusive('\n'), actual.split_inclusive('\n'));
    for number in 1.. {
        match (expected.next(), actual.next()) {
            (None, None) => break,
            (wanted, got) if wanted != got => {
                let show = |line: Option<&str>| line.map_or("the end of the output".into(), |line| format!("{line:?}"));
                return Err(format!("line {number} differs\n  expected {}\n       got {}", show(wanted), show(got)));
            }
            _ => {}
        }
    }
    Ok(())
}
