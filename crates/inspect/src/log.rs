//! `--log`: a line on standard error for each event.

use std::io::{self, Write};
use std::time::Instant;

use cortado_runtime::{Event, Vm};

use crate::statistics::milliseconds;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Compile,
    Deopt,
    Gc,
    Class,
}

impl Topic {
    pub const ALL: [Topic; 4] = [Topic::Compile, Topic::Deopt, Topic::Gc, Topic::Class];

    pub fn name(self) -> &'static str {
        match self {
            Topic::Compile => "compile",
            Topic::Deopt => "deopt",
            Topic::Gc => "gc",
            Topic::Class => "class",
        }
    }
}

pub fn attach(vm: &Vm, topics: Vec<Topic>) {
    let start = Instant::now();
    vm.listen(move |_, event| {
        let log = |topic: Topic, message: std::fmt::Arguments<'_>| {
            if topics.contains(&topic) {
                // One write, so that the program's own lines cannot come in the middle.
                let line = format!("[{:9.3} ms] {:7} {message}\n", milliseconds(start.elapsed()), topic.name());
                _ = io::stderr().write_all(line.as_bytes());
            }
        };
        match event {
            Event::ClassLoaded(class) => log(Topic::Class, format_args!("{class}")),
            Event::Collected(report) => log(Topic::Gc, format_args!("{report}")),
            Event::OutOfMemory => log(Topic::Gc, format_args!("out of memory")),
            Event::Compiled(it) => {
                let (size, time) = (it.code.len(), milliseconds(it.time));
                log(Topic::Compile, format_args!("{}: {size} bytes in {time:.2} ms", it.task));
            }
            Event::CompilationFailed(task, failure) => log(Topic::Compile, format_args!("{task}: {failure}")),
            Event::Invalidated(task, cause) => log(Topic::Deopt, format_args!("{task} is invalidated: {cause}")),
            Event::Deoptimized(it) => {
                let (at, cause) = (it.frames[0], it.cause);
                log(Topic::Deopt, format_args!("{} at {}@{}: {} ({cause})", it.task, at.method, at.bci, cause.name()));
            }
        }
    });
}
