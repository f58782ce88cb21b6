//! Runs programs on `java`.

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

use cortado_classfile::jasmin;
use cortado_library::sources::{Jdk, JdkChoice};

use crate::program::Program;
use crate::run::Behaviour;

pub fn find_if(is_needed: bool) -> Result<Option<Jdk>, Box<dyn Error>> {
    if !is_needed {
        return Ok(None);
    }
    Ok(Some(Jdk::find(&JdkChoice::Installed)?.ok_or("--java needs a JDK")?))
}

/// What the `Main` in a folder does. `timeout` exits with [`TIME_IS_UP`](crate::run::TIME_IS_UP).
pub fn behaviour(jdk: &Jdk, folder: &Path) -> Result<Behaviour, Box<dyn Error>> {
    let mut command = Command::new("timeout");
    command.arg("60").arg(jdk.tool("java")).args(["-Xint", "-Xmx64m", "-XX:+UseSerialGC", "-cp"]).arg(folder);
    let run = command.arg("Main").output()?;
    Ok(Behaviour { status: run.status, stdout: String::from_utf8(run.stdout)?, stderr: String::from_utf8(run.stderr)? })
}

/// The line that each program prints. They share one process, each in a package of its own.
pub fn outputs(jdk: &Jdk, programs: &[&Program]) -> Result<Vec<String>, Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let mut classes = Vec::new();
    let mut driver = String::from(".class public All\n.method public static main([Ljava/lang/String;)V\n");
    for program in programs {
        let package = format!("program{}/", program.seed);
        fs::create_dir(folder.path().join(&package))?;
        classes.extend(program.assemble(&package));
        driver += &format!("aload_0\ninvokestatic {package}Main/main([Ljava/lang/String;)V\n");
    }
    classes.extend(jasmin::assemble("All.j", &(driver + "return\n.end method\n"))?);
    for class in classes {
        fs::write(folder.path().join(format!("{}.class", class.name())), class.bytes())?;
    }
    // Its interpreter is the safer oracle, and for such short programs no slower.
    let run = Command::new(jdk.tool("java")).args(["-Xint", "-cp"]).arg(folder.path()).arg("All").output()?;
    let lines = Vec::from_iter(String::from_utf8(run.stdout)?.split_inclusive('\n').map(String::from));
    if let Some(program) = programs.get(lines.len()) {
        let stderr = String::from_utf8_lossy(&run.stderr);
        let uncaught = &stderr[stderr.rfind("Exception in thread").unwrap_or(0)..];
        return Err(format!("java stopped at program {}: {uncaught}", program.seed).into());
    }
    Ok(lines)
}
