//! The environment, and starting a child process.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, pipe};
use std::os::fd::{AsFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use cortado_classfile::Primitive;
use cortado_runtime::{JavaResult, MethodRef, Obj, Value, Vm};
use rustix::fs::{Access, access};
use rustix::io::Errno;

use crate::natives::os::{Fd, HasErrno, byte_array, error_text, io_exception};
use crate::natives::table::{natives, nothing};
use crate::state::LibraryState;

natives! {
    "java/lang/ProcessEnvironment" {
        "environ" => environment,
    }
    "java/lang/ProcessImpl" {
        "init" => nothing,
        variadic "forkAndExec" => start,
    }
}

/// Names and values alternate.
fn environment(vm: &Vm) -> JavaResult<Obj> {
    let texts = Vec::from_iter(env::vars_os().flat_map(|(name, value)| [name, value]));
    vm.new_array_of(vm.primitive_array_class(Primitive::Byte), texts.iter().map(|text| byte_array(vm, text.as_bytes())))
}

struct Launch {
    program: OsString,
    arguments: Vec<OsString>,
    /// Each is `NAME=value`. `None` inherits ours.
    environment: Option<Vec<OsString>>,
    directory: Option<PathBuf>,
    merges_errors: bool,
}

fn start(vm: &Vm, _: MethodRef, values: &[Value]) -> JavaResult<Value> {
    use Value::{Int, Object};

    let [
        _,
        _,
        _,
        Object(program),
        Object(arguments),
        _,
        Object(environment),
        _,
        Object(directory),
        Object(Some(fds)),
        Int(merges_errors),
    ] = values
    else {
        return Err(vm.throw("java/lang/NullPointerException", "the child's standard streams"));
    };
    let first_string = |block: &Option<Obj>| block.as_ref().and_then(|block| strings_in(block).into_iter().next());
    let launch = Launch {
        program: first_string(program).unwrap_or_default(),
        arguments: arguments.as_ref().map(strings_in).unwrap_or_default(),
        environment: environment.as_ref().map(strings_in),
        directory: first_string(directory).map(PathBuf::from),
        merges_errors: *merges_errors != 0,
    };
    fds.with_elements(|fds| launch.start(fds)).map(|id| Int(id.cast_signed())).map_err(|error| {
        let (number, text) = (error.errno().raw_os_error(), error_text(error.errno()));
        match vm.release() {
            ..21 => io_exception(vm, format!("error={number}, {text}")),
            _ => io_exception(vm, format!("Exec failed, error: {number} ({text}) ")),
        }
    })
}

/// The C strings that a byte array holds end to end.
fn strings_in(block: &Obj) -> Vec<OsString> {
    let bytes: Vec<u8> = block.to_vec();
    let strings = bytes.split_inclusive(|&byte| byte == 0).map(|text| text.strip_suffix(b"\0").unwrap_or(text));
    strings.map(|text| OsString::from_vec(text.to_vec())).collect()
}

impl Launch {
    /// Each of the three `fds` is the child's standard stream, or -1 for a pipe. It becomes our end of the pipe, or -1.
    fn start(&self, fds: &mut [i32]) -> io::Result<u32> {
        let (mut theirs, mut ours) = (Vec::<OwnedFd>::new(), Vec::<Option<OwnedFd>>::new());
        for (stream, fd) in fds.iter().copied().map(Fd).enumerate() {
            let (their_end, our_end) = match fd.is_closed().then(pipe).transpose()? {
                Some((source, sink)) if stream == 0 => (source.into(), Some(sink.into())),
                Some((source, sink)) => (sink.into(), Some(source.into())),
                None => (fd.as_fd().try_clone_to_owned()?, None),
            };
            theirs.push(their_end);
            ours.push(our_end);
        }
        let spawn = |command: &mut Command| {
            let errors = &theirs[if self.merges_errors { 1 } else { 2 }];
            self.configure(command);
            command.stdin(theirs[0].try_clone()?).stdout(theirs[1].try_clone()?).stderr(errors.try_clone()?).spawn()
        };
        let path = self.locate()?;
        let child = match spawn(Command::new(&path).arg0(&self.program)) {
            // A script with no `#!` line.
            Err(error) if error.errno() == Errno::NOEXEC => spawn(Command::new("/bin/sh").arg(&path)),
            child => child,
        }?;
        fds.iter_mut().zip(ours).for_each(|(fd, end)| *fd = end.map_or(Fd::CLOSED.0, OwnedFd::into_raw_fd));
        Ok(child.id())
    }

    /// Java searches the parent's `PATH`, whatever the child's will be.
    fn locate(&self) -> io::Result<PathBuf> {
        if self.program.as_bytes().contains(&b'/') {
            return Ok(self.program.clone().into());
        }
        let search_path = env::var_os("PATH").unwrap_or_else(|| ":/bin:/usr/bin".into());
        let is_program = |path: &PathBuf| {
            let path = self.directory.as_deref().unwrap_or(Path::new(".")).join(path);
            path.is_file() && access(&path, Access::EXEC_OK).is_ok()
        };
        let mut candidates =
            env::split_paths(&search_path).map(|folder| Path::new(".").join(folder).join(&self.program));
        Ok(candidates.find(is_program).ok_or(Errno::NOENT)?)
    }

    fn configure(&self, command: &mut Command) {
        command.args(&self.arguments);
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        if let Some(environment) = &self.environment {
            command.env_clear().envs(environment.iter().filter_map(|entry| {
                let mut parts = entry.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
                parts.next().zip(parts.next())
            }));
        }
    }
}
