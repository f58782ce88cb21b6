//! Runs a class's static initialiser, once, before its first use (JVMS 5.5).

use std::cell::{Cell, RefCell};

use cortado_classfile::{Constant, MethodFlags};

use super::constant_pool::number;
use super::{Change, Class, ClassRef};
use crate::{JavaResult, Thrown, Value, Vm};

const INITIALISER_ERROR: &str = "java/lang/ExceptionInInitializerError";

#[derive(Clone, Copy, PartialEq)]
enum State {
    Pending,
    /// By the thread with this id.
    Running(u64),
    Done,
    Failed,
}

pub(super) struct Initialisation {
    state: Cell<State>,
    /// The ids of threads.
    waiting: RefCell<Vec<u64>>,
    /// The cause of the errors that later uses of a failed class get.
    failure: RefCell<Option<Thrown>>,
}

impl Initialisation {
    pub fn pending() -> Self {
        Self { state: Cell::new(State::Pending), waiting: RefCell::default(), failure: RefCell::default() }
    }

    pub fn done() -> Self {
        Self { state: Cell::new(State::Done), ..Self::pending() }
    }
}

impl Class {
    /// Whether its initialiser has returned.
    #[inline]
    pub fn is_initialised(&self) -> bool {
        self.initialisation.state.get() == State::Done
    }

    /// Whether some thread is running its initialiser.
    pub fn is_being_initialised(&self) -> bool {
        matches!(self.initialisation.state.get(), State::Running(_))
    }

    pub(crate) fn is_being_initialised_by(&self, thread_id: u64) -> bool {
        self.initialisation.state.get() == State::Running(thread_id)
    }
}

impl Vm {
    /// Returns once the class is initialised, or at once if this thread is the one initialising it.
    #[inline]
    pub fn initialise(&self, class: ClassRef) -> JavaResult<()> {
        if class.is_initialised() { Ok(()) } else { self.initialise_now(class) }
    }

    fn initialise_now(&self, class: ClassRef) -> JavaResult<()> {
        self.verify(class)?;
        let Initialisation { state, waiting, failure } = &class.initialisation;
        let this_thread = State::Running(self.thread().id());
        while class.is_being_initialised() && state.get() != this_thread {
            waiting.borrow_mut().push(self.thread().id());
            self.suspend(None);
        }
        match state.get() {
            State::Pending => state.set(this_thread),
            State::Failed => return Err(self.failed_before(class)),
            _ => return Ok(()),
        }

        // HotSpot has initialised much of the library before `main`, so a program's deep stack cannot make that fail there.
        let run = || self.run_initialiser(class);
        let outcome = if class.is_trusted() { self.with_room_to_spare(run) } else { run() };
        state.set(if outcome.is_ok() { State::Done } else { State::Failed });
        waiting.take().into_iter().for_each(|id| self.wake_by_id(id));
        self.classes_changed(Change::InitialiserEnded { failed: outcome.is_err() });
        outcome.map_err(|thrown| {
            failure.replace(Some(self.summarise_failure(&thrown)));
            if thrown.is("java/lang/Error") {
                return thrown;
            }
            self.throw_with(INITIALISER_ERROR, "(Ljava/lang/Throwable;)V", &[&thrown.0])
        })
    }

    fn run_initialiser(&self, class: ClassRef) -> JavaResult<()> {
        if !class.is_trusted() {
            self.check_stack()?;
        }
        self.decide_inlining(class);
        self.set_constant_fields(class)?;
        if !class.is_interface() {
            class.superclass.map_or(Ok(()), |superclass| self.initialise(superclass))?;
            self.initialise_interfaces_with_defaults(class, &mut Vec::new())?;
        }
        match self.find_declared_method(class, "<clinit>", "()V").filter(|method| method.is_static()) {
            Some(initialiser) => self.call_with_words(initialiser, &[]).map(drop),
            None => Ok(()),
        }
    }

    fn set_constant_fields(&self, class: ClassRef) -> JavaResult<()> {
        for &field in class.fields().iter().filter(|field| field.is_static()) {
            let value = match field.declaration().map(|declared| declared.constant_value()) {
                None | Some(Ok(None)) => continue,
                Some(Ok(Some(Constant::String(literal)))) if field.descriptor == "Ljava/lang/String;" => {
                    Some(Value::Object(Some(self.string_literal(literal)?)))
                }
                Some(constant) => constant.ok().flatten().and_then(number),
            };
            let Some(value) = value.filter(|value| value.kind() == Some(field.kind())) else {
                return Err(
                    self.throw("java/lang/ClassFormatError", format!("Inconsistent constant value type for {field}"))
                );
            };
            self.set_field_value(None, field, &value);
        }
        Ok(())
    }

    fn initialise_interfaces_with_defaults(&self, class: ClassRef, visited: &mut Vec<ClassRef>) -> JavaResult<()> {
        for &interface in class.direct_interfaces {
            if visited.contains(&interface) {
                continue;
            }
            visited.push(interface);
            self.initialise_interfaces_with_defaults(interface, visited)?;
            let is_default = |flags: MethodFlags| !flags.intersects(MethodFlags::STATIC | MethodFlags::ABSTRACT);
            if !interface.is_initialised() && interface.class_file().methods().any(|method| is_default(method.flags()))
            {
                self.initialise(interface)?;
            }
        }
        Ok(())
    }

    /// An error that names the exception but does not keep it, nor all that it refers to, alive.
    fn summarise_failure(&self, thrown: &Thrown) -> Thrown {
        let thread = self.thread().object().and_then(|thread| self.get::<String>(&thread, "name").ok());
        let thread = thread.as_deref().unwrap_or("main");
        let summary =
            self.throw(INITIALISER_ERROR, format!("Exception {} [in thread \"{thread}\"]", self.describe(thrown)));
        for name in ["backtrace", "depth"] {
            if let Some(field) = summary.0.class().find_field_named(name) {
                self.set_field_value(Some(&summary.0), field, &self.field_value(Some(&thrown.0), field));
            }
        }
        summary
    }

    fn failed_before(&self, class: ClassRef) -> Thrown {
        let (error, message) = ("java/lang/NoClassDefFoundError", format!("Could not initialize class {class}"));
        let cause = class.initialisation.failure.borrow().clone();
        match cause {
            Some(cause) => self.throw_caused_by(error, message, &cause),
            None => self.throw(error, message),
        }
    }
}
