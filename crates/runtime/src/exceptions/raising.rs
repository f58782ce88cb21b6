//! The exceptions that the VM itself throws. Their messages are HotSpot's, since programs print them.

use std::cell::{Cell, OnceCell};

use cortado_heap::{OutOfMemory, Ref};

use crate::classes::Implicit;
use crate::{Arguments, ClassRef, Event, JavaResult, Obj, Thrown, Vm};

/// Failures this deep, each in building the last one's exception, mean that the class library is broken.
const DEEPEST_FAILURE: u32 = 16;
/// After this many, every `OutOfMemoryError` is one shared object with no stack trace, as on HotSpot.
const TRACED_OUT_OF_MEMORY_ERRORS: u32 = 4;

const OUT_OF_MEMORY_ERROR: &str = "java/lang/OutOfMemoryError";
const STACK_OVERFLOW_ERROR: &str = "java/lang/StackOverflowError";

#[derive(Default)]
pub(crate) struct Exceptions {
    out_of_memory_errors: Cell<u32>,
    shared_out_of_memory_error: OnceCell<Thrown>,
    /// Whether an `OutOfMemoryError` is being built, which may itself run out of memory.
    reporting_shortage: Cell<bool>,
}

impl Vm {
    /// A new exception of a class that the boot loader finds, or whatever went wrong in making it.
    #[cold]
    pub fn throw(&self, class: &str, message: impl AsRef<str>) -> Thrown {
        let message = message.as_ref();
        self.raising(class, message, || self.construct(self.boot_class(class)?, "(Ljava/lang/String;)V", &[&message]))
    }

    /// Like [`Vm::throw`], by any constructor.
    #[cold]
    pub fn throw_with(&self, class: &str, descriptor: &str, arguments: Arguments<'_>) -> Thrown {
        self.raising(class, "", || self.construct(self.boot_class(class)?, descriptor, arguments))
    }

    #[cold]
    pub fn throw_caused_by(&self, class: &str, message: impl AsRef<str>, cause: &Thrown) -> Thrown {
        let thrown = self.throw(class, message);
        self.set(&thrown.0, "cause", &cause.0).err().unwrap_or(thrown)
    }

    fn raising(&self, class: &str, message: &str, build: impl FnOnce() -> JavaResult<Obj>) -> Thrown {
        let depth = &self.thread().exceptions_being_built;
        if depth.replace(depth.get() + 1) == DEEPEST_FAILURE || !self.is_bootstrapped() {
            self.abort(format!("cannot throw {}: {message}", class.replace('/', ".")));
        }
        let built = build();
        depth.set(depth.get() - 1);
        built.map_or_else(|failure| failure, Thrown)
    }

    #[cold]
    pub fn throw_implicit(&self, cause: Implicit) -> Thrown {
        match cause {
            Implicit::NullPointer => self.throw_with("java/lang/NullPointerException", "()V", &[]),
            Implicit::DivisionByZero => self.throw("java/lang/ArithmeticException", "/ by zero"),
            Implicit::IndexOutOfBounds { index, length } => self.throw(
                "java/lang/ArrayIndexOutOfBoundsException",
                format!("Index {index} out of bounds for length {length}"),
            ),
            Implicit::ArrayStore(class) => self.throw("java/lang/ArrayStoreException", class.to_string()),
            Implicit::ClassCast { from, to } => self.throw(
                "java/lang/ClassCastException",
                format!("class {from} cannot be cast to class {to} ({})", self.describe_homes(from, to)),
            ),
        }
    }

    /// Throws `NullPointerException` for null.
    #[inline]
    pub(crate) fn non_null(&self, object: Ref) -> JavaResult<Obj> {
        self.handle(object).ok_or_else(|| self.throw_implicit(Implicit::NullPointer))
    }

    pub(crate) fn describe_homes(&self, first: ClassRef, second: ClassRef) -> String {
        match [first, second].map(|class| self.library.describe_home(self, class)) {
            [home, other] if home == other => format!("{first} and {second} are in {home}"),
            [home, other] => format!("{first} is in {home}; {second} is in {other}"),
        }
    }

    #[cold]
    pub(crate) fn stack_overflow(&self) -> Thrown {
        self.with_stack_reserve(|| self.throw_with(STACK_OVERFLOW_ERROR, "()V", &[]))
            .unwrap_or_else(|| self.unconstructed(STACK_OVERFLOW_ERROR).map_or_else(|failure| failure, Thrown))
    }

    #[cold]
    pub(crate) fn out_of_memory(&self, shortage: OutOfMemory) -> Thrown {
        let state = &self.exceptions;
        self.open_reserve();
        if state.reporting_shortage.replace(true) {
            let shared = state.shared_out_of_memory_error.get().cloned();
            return shared.unwrap_or_else(|| self.abort(format!("out of memory: {shortage}")));
        }
        if shortage == OutOfMemory::Heap {
            self.announce(Event::OutOfMemory);
            state.out_of_memory_errors.set(state.out_of_memory_errors.get().saturating_add(1));
        }
        let shared = state.shared_out_of_memory_error.get_or_init(|| {
            let error = self.unconstructed(OUT_OF_MEMORY_ERROR);
            let described =
                |error: Obj| self.set(&error, "detailMessage", OutOfMemory::Heap.to_string()).map(|()| error);
            error.and_then(described).map_or_else(|failure| failure, Thrown)
        });
        let traced = shortage != OutOfMemory::Heap || state.out_of_memory_errors.get() <= TRACED_OUT_OF_MEMORY_ERRORS;
        let thrown = if traced { self.throw(OUT_OF_MEMORY_ERROR, shortage.to_string()) } else { shared.clone() };
        state.reporting_shortage.set(false);
        thrown
    }

    /// A throwable with no message and no stack trace, made without running any Java code.
    fn unconstructed(&self, class: &str) -> JavaResult<Obj> {
        self.non_null(self.allocate(self.boot_class(class)?, 0)?)
    }

    /// Like `Throwable.toString`, but it runs no Java code.
    pub fn describe(&self, thrown: &Thrown) -> String {
        match self.message_of(thrown) {
            Some(message) => format!("{}: {message}", thrown.0.class()),
            None => thrown.0.class().to_string(),
        }
    }

    pub fn message_of(&self, thrown: &Thrown) -> Option<String> {
        self.get::<Option<String>>(&thrown.0, "detailMessage").ok()?
    }
}
