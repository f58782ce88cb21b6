//! From a command line to a running VM.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use cortado_inspect::jmh::{self, Suite};
use cortado_inspect::statistics::Counter;
use cortado_inspect::{log, perf_map, text};
use cortado_library::sources::{ClassPath, Jdk, JdkChoice, Program};
use cortado_library::{Jvm, Settings};
use cortado_runtime::{Options, Vm};

use crate::arguments::Invocation;
use crate::error::{Error, Result};
use crate::messages;

/// A program that has been found, and compiled if need be.
pub struct Launch<'a> {
    invocation: &'a Invocation,
    jdk: Option<Jdk>,
    pub program: Program,
    arguments: Vec<OsString>,
    pub options: Options,
}

/// A VM in which no Java has run yet. It is never dropped, because ending the process is quicker.
pub struct Session {
    pub jvm: ManuallyDrop<Jvm>,
    main_class: String,
    arguments: Vec<OsString>,
    statistics: Option<(Counter, File, PathBuf)>,
}

/// `option` is the value of `--jdk`.
pub fn find_jdk(option: Option<&OsStr>) -> Result<Option<Jdk>> {
    let jdk = Jdk::find(&option.map(JdkChoice::from).unwrap_or_default())?;
    jdk.iter().filter_map(Jdk::warning).for_each(messages::warning);
    Ok(jdk)
}

/// The benchmarks that the program's arguments choose, if it is written for JMH.
pub fn open_suite(invocation: &Invocation, jdk: Option<&Jdk>) -> Result<Option<Suite>> {
    let target = invocation.target();
    let Some(source) = jmh::source_of(&target) else { return Ok(None) };
    let mut suite = Suite::open(source, invocation.class_path.as_deref(), jdk)?;
    suite.filter(&invocation.arguments)?;
    Ok(Some(suite))
}

impl<'a> Launch<'a> {
    pub fn new(invocation: &'a Invocation) -> Result<Self> {
        Self::on(invocation, find_jdk(invocation.jdk.as_deref())?)
    }

    fn on(invocation: &'a Invocation, jdk: Option<Jdk>) -> Result<Self> {
        let target = invocation.target();
        let program = Program::open(&target, invocation.class_path.as_deref(), jdk.as_ref());
        let program = program.map_err(|error| match jmh::source_of(&target) {
            Some(path) if invocation.class_path.is_none() => {
                Error::Other(format!("{} is written for JMH: run it with `cortado bench`", path.display()))
            }
            _ => error.into(),
        })?;
        Ok(Self { invocation, jdk, program, arguments: invocation.arguments.clone(), options: invocation.vm_options() })
    }

    /// For a look at the program's classes, which may be written for JMH.
    pub fn for_classes(invocation: &'a Invocation) -> Result<Self> {
        let (jdk, target) = (find_jdk(invocation.jdk.as_deref())?, invocation.target());
        let Some(source) = jmh::source_of(&target) else { return Self::on(invocation, jdk) };
        let program = jmh::compile(source, invocation.class_path.as_deref(), jdk.as_ref())?;
        Ok(Self { invocation, jdk, program, arguments: Vec::new(), options: invocation.vm_options() })
    }

    /// For a report on the program. Of one written for JMH, each benchmark runs briefly in place of `main`.
    pub fn for_report(invocation: &'a Invocation) -> Result<Self> {
        let jdk = find_jdk(invocation.jdk.as_deref())?;
        let Some(mut suite) = open_suite(invocation, jdk.as_ref())? else { return Self::on(invocation, jdk) };
        suite.trials.iter_mut().for_each(|trial| trial.settings.shorten());
        let mut options = invocation.vm_options();
        options.dont_inline.extend(suite.dont_inline.iter().map(|(class, method)| format!("{class}.{method}")));
        let arguments = Suite::arguments(&suite.trials, Path::new("/dev/null"));
        Ok(Self { invocation, jdk, program: suite.program, arguments, options })
    }

    /// If the program is part of the JDK, as `javac` is, a pattern for the methods in and under its package.
    pub fn methods_of_jdk_tool(&self) -> Option<String> {
        let class = &self.program.main_class;
        self.jdk.as_ref()?.image().class(class)?;
        Some(format!("{}.*.*", class.rsplit_once('/')?.0.replace('/', ".")))
    }

    pub fn start(self) -> Result<Session> {
        let Self { invocation, jdk, program, arguments, options } = self;
        let Program { main_class, class_path, manifest, .. } = program;
        let asked_heap = options.max_heap;
        let jvm = Jvm::new(options, settings(invocation, jdk, class_path).with_manifest(&manifest));
        let jvm = jvm.map_err(|error| Error::Other(error.to_string()))?;
        let vm = jvm.vm();
        warn_if_capped(vm, asked_heap);
        if !invocation.log.is_empty() {
            log::attach(vm, invocation.log.clone());
        }
        if invocation.perf_map {
            let path = perf_map::path();
            perf_map::attach(vm, &path).map_err(Error::writing(&path))?;
        }
        // The file is made now, so that a wrong path does not cost a whole run.
        let statistics = match &invocation.stats {
            Some(path) => Some((Counter::attach(vm), File::create(path).map_err(Error::writing(path))?, path.clone())),
            None => None,
        };
        Ok(Session { jvm: ManuallyDrop::new(jvm), main_class, arguments, statistics })
    }
}

fn settings(invocation: &Invocation, jdk: Option<Jdk>, class_path: ClassPath) -> Settings {
    let words = [&invocation.program].into_iter().chain(&invocation.arguments).map(OsString::as_os_str);
    Settings {
        properties: invocation.system_properties(),
        assertions: invocation.assertion_choices(),
        module_options: invocation.module_options(),
        command: Vec::from_iter(words).join(OsStr::new(" ")).display().to_string(),
        handle_signals: true,
        eager_modules: invocation.eager_modules,
        ..Settings::new(jdk, class_path)
    }
}

fn warn_if_capped(vm: &Vm, asked: Option<usize>) {
    let granted = vm.inspect_heap(|heap, _| heap.max_size());
    if asked.is_some_and(|asked| asked >> 20 > granted >> 20) {
        messages::warning(format_args!(
            "the heap is capped at {} MiB, which is all that 32-bit references reach",
            granted >> 20
        ));
    }
}

impl Session {
    pub fn vm(&self) -> &Vm {
        self.jvm.vm()
    }

    /// Runs the program to its end, and gives its exit code.
    pub fn run(&mut self) -> Result<ExitCode> {
        let status = self.jvm.run_main(&self.main_class, &self.arguments).map_err(Error::Fatal)?;
        if let Some((counter, mut file, path)) = self.statistics.take() {
            file.write_all(text::json(&counter.finish(self.vm())).as_bytes()).map_err(Error::writing(&path))?;
        }
        Ok(ExitCode::from(status as u8))
    }
}
