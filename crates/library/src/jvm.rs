//! A VM together with its class library.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::pin::Pin;

use cortado_heap::CreateError;
use cortado_runtime::{JavaResult, Obj, Options, Stopped, Vm};

use crate::boot::launcher::Main;
use crate::settings::Settings;
use crate::state::{LibraryState, State};
use crate::{boot, stack, threads};

/// Why [`Jvm::run`] has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The class and message of an exception.
    #[error("{0}")]
    Exception(String),
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

pub struct Jvm {
    vm: Pin<Box<Vm>>,
}

#[derive(Default)]
struct MainThread(OnceCell<Obj>);

impl Jvm {
    /// Runs no Java code, so a listener that is attached next hears everything.
    pub fn new(options: Options, settings: Settings) -> Result<Self, CreateError> {
        Ok(Self { vm: Vm::new(options, Box::new(State::new(settings)))? })
    }

    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    /// Does `work` as the main thread, after starting the class library if this is the first time. Threads that it leaves
    /// behind get turns only during later calls.
    pub fn run<T: 'static>(&self, work: impl FnOnce(&Vm) -> JavaResult<T> + 'static) -> Result<T, Failure> {
        self.vm.run(|vm| {
            become_main_thread(vm);
            work(vm).map_err(|thrown| Failure::Exception(vm.describe(&thrown)))
        })?
    }

    /// Does what `java` does: calls `main`, reports what it throws, waits for the threads that are not daemons, and runs
    /// the shutdown hooks. Returns the exit code, or what to tell the user if the program could not be run.
    pub fn run_main(&self, main_class: &str, arguments: &[OsString]) -> Result<i32, String> {
        let (main_class, arguments) = (main_class.to_owned(), arguments.to_vec());
        let outcome = self.vm.run(move |vm| {
            let thread = become_main_thread(vm);
            let outcome =
                Main::find(vm, &main_class).map_err(|problem| format!("Error: {problem}"))?.call(vm, &arguments);
            let status = outcome.map_err(|thrown| threads::report_uncaught(vm, thread, &thrown)).map_or(1, |()| 0);
            // As on HotSpot, a failure this late changes nothing.
            drop(threads::close_down(vm, thread));
            Ok(status)
        });
        match outcome {
            Ok(outcome) => outcome,
            Err(Stopped::Exit(status)) => Ok(status),
            Err(Stopped::Fatal(message)) => Err(message),
        }
    }
}

fn become_main_thread(vm: &Vm) -> &Obj {
    let main = &vm.part::<MainThread>().0;
    let thread = match main.get() {
        Some(thread) => threads::adopt(vm, thread).map(|()| thread),
        None => boot::boot(vm).map(|thread| main.get_or_init(|| thread)),
    };
    thread.unwrap_or_else(|thrown| {
        vm.abort(format!("Error occurred during initialization of VM\n{}", stack::describe_with_trace(vm, &thrown)))
    })
}
