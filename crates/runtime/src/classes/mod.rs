//! Classes, from their bytes to their first use: defining, resolving, selecting and initialising (JVMS chapter 5).

mod access;
mod bodies;
mod class;
mod constant_pool;
mod constraints;
mod constructors;
mod core;
mod define;
mod errors;
mod groups;
mod initialise;
mod loaders;
mod lookup;
mod members;
mod mirrors;
mod profile;
mod selection;
mod subtypes;
mod verification;
mod write_once;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use bodies::NativeFn;
pub(crate) use bodies::{CompiledBody, InterpretedBody, LeafFn, NativeBody};
pub use class::{Class, ClassRef};
pub use constant_pool::Binding;
pub(crate) use constant_pool::Constant;
pub use define::Origin;
pub use errors::{Implicit, LinkError};
pub(crate) use groups::renew;
pub use groups::{Child, Group};
pub use loaders::{Loader, LoaderRef};
pub use members::{Field, FieldRef, Frame, Method, MethodRef};
pub use profile::{BranchProfile, Counter, DirectCall, MethodProfile, SiteProfile, TypeProfile, TypeTest, VirtualCall};
pub(crate) use subtypes::is_known_element;

pub use self::core::Core;
use crate::perm::Arena;

/// What compiled code may have counted on not happening. [`Vm::classes_changed`](crate::Vm::classes_changed) hears of
/// each before the program can tell.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// A class or an array class, which has no instance yet.
    Defined(ClassRef),
    /// Something may be about to store to a field that only constructors have stored to.
    FieldOpened(FieldRef),
    InliningStopped(ClassRef),
    InitialiserEnded {
        failed: bool,
    },
}

/// What the VM knows about all its classes.
pub(crate) struct Classes {
    boot_loader: LoaderRef,
    core: OnceCell<Core>,
    /// In order of definition.
    all: RefCell<Vec<ClassRef>>,
    hidden_count: Cell<u32>,
    constraints: constraints::Constraints,
    constructors: RefCell<FxHashMap<MethodRef, Option<Rc<constructors::Summary>>>>,
    numbered_methods: RefCell<Vec<MethodRef>>,
    recent_fields: lookup::RecentFields,
    without_natives: RefCell<FxHashMap<MethodRef, MethodRef>>,
    stand_ins: RefCell<FxHashMap<(ClassRef, MethodRef), MethodRef>>,
}

impl Classes {
    pub fn new(arena: &Arena) -> Self {
        let boot_loader = arena.keep(Loader::boot());
        Self {
            boot_loader,
            core: OnceCell::new(),
            all: RefCell::default(),
            hidden_count: Cell::new(0),
            constraints: Default::default(),
            constructors: RefCell::default(),
            numbered_methods: RefCell::default(),
            recent_fields: lookup::RecentFields::new(),
            without_natives: RefCell::default(),
            stand_ins: RefCell::default(),
        }
    }
}

impl crate::Vm {
    /// Every class and array class so far, in order of definition.
    pub fn loaded_classes(&self) -> Vec<ClassRef> {
        self.classes.all.borrow().clone()
    }
}
