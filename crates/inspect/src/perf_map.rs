//! `--perf-map`: the names of compiled code, where Linux's `perf` looks for them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cortado_runtime::{Event, Vm};

pub fn path() -> PathBuf {
    format!("/tmp/perf-{}.map", std::process::id()).into()
}

pub fn attach(vm: &Vm, path: &Path) -> io::Result<()> {
    // The folder is shared, so what is there already, which might be a link, is never written through.
    _ = fs::remove_file(path);
    let file = File::create_new(path)?;
    vm.listen(move |_, event| {
        if let Event::Compiled(it) = event {
            let name = it.task.to_string().replace(char::is_control, "?");
            _ = (&file).write_all(format!("{:x} {:x} {name}\n", it.code.start, it.code.len()).as_bytes());
        }
    });
    Ok(())
}
