//! Everything that the class library keeps for one VM.

use std::any::{Any, TypeId};
use std::cell::{Cell, RefCell};
use std::time::Instant;

use cortado_runtime::Vm;
use rustc_hash::FxHashMap;

use crate::settings::Settings;
use crate::sources::Jdk;

/// The release whose natives and fields the embedded library copies.
const EMBEDDED_RELEASE: u32 = 17;

pub(crate) struct State {
    pub settings: Settings,
    pub created: Instant,
    pub modules_started: Cell<bool>,
    parts: RefCell<FxHashMap<TypeId, Box<dyn Any>>>,
}

impl State {
    pub fn new(settings: Settings) -> Self {
        Self { settings, created: Instant::now(), modules_started: Cell::new(false), parts: RefCell::default() }
    }

    pub fn release(&self) -> u32 {
        self.settings.jdk.as_ref().map_or(EMBEDDED_RELEASE, |jdk| jdk.version().into())
    }
}

pub(crate) trait LibraryState {
    fn state(&self) -> &State;

    fn settings(&self) -> &Settings {
        &self.state().settings
    }

    /// `None` on the embedded library.
    fn jdk(&self) -> Option<&Jdk> {
        self.settings().jdk.as_ref()
    }

    /// The Java release, such as 17.
    fn release(&self) -> u32 {
        self.state().release()
    }

    /// The VM's one `T`, made on first use. Each subject declares its own type, beside the code that uses it.
    fn part<T: Default + 'static>(&self) -> &T {
        let mut parts = self.state().parts.borrow_mut();
        let part = parts.entry(TypeId::of::<T>()).or_insert_with(|| Box::new(T::default()));
        let part: *const T = part.downcast_ref::<T>().expect("filed under its own type");
        // SAFETY: a part stays in its box, which is neither replaced nor lent mutably, for as long as the state lives.
        unsafe { &*part }
    }
}

impl LibraryState for Vm {
    fn state(&self) -> &State {
        self.library()
    }
}
