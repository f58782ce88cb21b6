//! Runs programs on `java`.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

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

/// What the `Main` in a folder does on `java`, and on Cortado with the same library. `timeout` exits with
/// [`TIME_IS_UP`](crate::run::TIME_IS_UP).
pub fn side_by_side(jdk: &Jdk, folder: &Path) -> io::Result<[Behaviour; 2]> {
    let run = |vm: &Path| -> io::Result<_> {
        let mut command = Command::new("timeout");
        command.arg("60").arg(vm).env("JAVA_HOME", jdk.home());
        let run = command.args(["-Xint", "-Xmx64m", "-cp"]).arg(folder).arg("Main").output()?;
        // Frames differ: Cortado's built-in loaders have none, and HotSpot blames `iload` for a `caload` that follows it.
        let lines = |bytes| {
            String::from_utf8_lossy(bytes)
                .split_inclusive('\n')
                .filter(|line| !line.starts_with("\tat ") && !line.starts_with("\t..."))
                .collect()
        };
        Ok(Behaviour { status: run.status, stdout: lines(&run.stdout), stderr: lines(&run.stderr) })
    };
    Ok([run(&jdk.tool("java"))?, run(Path::new(env!("CARGO_BIN_EXE_cortado")))?])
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
