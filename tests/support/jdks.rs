//! The JDKs on this machine, as class libraries and as rivals.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use cortado_library::sources::{Jdk, JdkChoice, Program, Target};

/// One JDK of each release, oldest first: those that `CORTADO_JDKS` lists, or else the default and all in `/usr/lib/jvm`.
pub fn installed() -> &'static [Jdk] {
    static JDKS: LazyLock<Vec<Jdk>> = LazyLock::new(|| {
        let choices: Vec<_> = match std::env::var_os("CORTADO_JDKS") {
            Some(list) => std::env::split_paths(&list).map(JdkChoice::Home).collect(),
            None => {
                let packaged = fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten();
                [JdkChoice::Installed].into_iter().chain(packaged.map(|entry| JdkChoice::Home(entry.path()))).collect()
            }
        };
        let found = choices.iter().filter_map(|choice| Jdk::find(choice).ok()?);
        let mut jdks = Vec::from_iter(found.filter(|jdk| jdk.tool("javac").exists()));
        jdks.sort_by_key(Jdk::version);
        jdks.dedup_by_key(|jdk| jdk.version());
        jdks
    });
    &JDKS
}

pub fn java(jdk: &Jdk) -> Command {
    Command::new(jdk.tool("java"))
}

/// The binary that `CORTADO_BINARY` names, such as an installed one, or else the one that was just built.
pub fn binary() -> OsString {
    std::env::var_os("CORTADO_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_cortado").into())
}

/// `cortado`, with no arguments yet.
pub fn cortado() -> Command {
    Command::new(binary())
}

/// `cortado`, as a stand-in for this JDK's `java`.
pub fn cortado_on(jdk: &Jdk) -> Command {
    let mut command = cortado();
    command.env("JAVA_HOME", jdk.home());
    command
}

/// Compiles a `.java` file, unless that has been done, and gives the arguments with which any JVM runs the result.
pub fn compile(source: &Path, jdk: &Jdk) -> Result<[OsString; 3], String> {
    let program =
        Program::open(&Target::Java(source.to_owned()), None, Some(jdk)).map_err(|error| error.to_string())?;
    Ok(["-cp".into(), program.class_path.property(), program.main_class.into()])
}
