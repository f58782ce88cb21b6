//! Shows a tool every field read and every store of a reference.
//!
//! The interpreter links watched versions of its ops, so an unwatched VM runs the same ops as ever. Compiled code shows
//! nothing. Copying between arrays is not shown either: whatever is copied was shown when it first went into an array.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cortado_classfile::Kind;
use cortado_heap::{Ref, Tag};
use rustc_hash::FxHashMap;

use crate::{ClassRef, FieldRef, Perm, Tier, Vm};

/// An instance field that has been used.
pub struct WatchedField {
    pub field: FieldRef,
    /// Its position in [`Vm::watched_fields`].
    pub index: usize,
    pub reads: Cell<u64>,
}

/// Where a reference is about to be stored.
#[derive(Clone, Copy)]
pub enum Destination {
    Field { container: Ref, field: Perm<WatchedField>, old: Ref },
    Static,
    Element,
}

/// Is given the destination and the value, which may be null. It must not allocate or run Java code.
type Watcher = Box<dyn Fn(&Vm, Destination, Ref)>;

pub(crate) struct Watch {
    watcher: Watcher,
    fields: RefCell<FxHashMap<FieldRef, Perm<WatchedField>>>,
    /// The instance fields of each class that natives have touched.
    layouts: RefCell<FxHashMap<ClassRef, Rc<[Perm<WatchedField>]>>>,
}

impl Vm {
    /// Starts counting reads, and showing stores to `watcher`.
    ///
    /// # Panics
    /// Unless the VM only interprets, has run nothing yet, and has no other watcher.
    pub fn watch_fields(&self, watcher: impl Fn(&Vm, Destination, Ref) + 'static) {
        assert_eq!(self.options.tier, Tier::Interpreter, "compiled code cannot be watched");
        let watch = Watch { watcher: Box::new(watcher), fields: RefCell::default(), layouts: RefCell::default() };
        assert!(self.watch.set(watch).is_ok(), "a VM has one watcher");
        self.heap.borrow_mut().start_tagging();
    }

    pub fn watched_fields(&self) -> Vec<Perm<WatchedField>> {
        let mut fields =
            self.watch.get().map_or_else(Vec::new, |watch| watch.fields.borrow().values().copied().collect());
        fields.sort_by_key(|field| field.index);
        fields
    }

    /// The number by which a watcher knows an object, wherever it moves.
    pub fn tag(&self, object: Ref) -> Tag {
        self.heap.borrow_mut().tag(object)
    }

    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        self.watch.get().is_some()
    }

    /// `None` unless the VM is watched.
    pub(crate) fn watched_field(&self, field: FieldRef) -> Option<Perm<WatchedField>> {
        let mut fields = self.watch.get()?.fields.borrow_mut();
        let index = fields.len();
        Some(
            *fields.entry(field).or_insert_with(|| self.arena.keep(WatchedField { field, index, reads: Cell::new(0) })),
        )
    }

    pub(crate) fn show_store(&self, destination: Destination, value: Ref) {
        if let Some(watch) = self.watch.get() {
            (watch.watcher)(self, destination, value);
        }
    }

    /// Counts a read by native code, at `offset` from `base`.
    #[inline]
    pub(crate) fn show_read_at(&self, base: Ref, offset: u32) {
        if self.is_watched()
            && let Some(field) = self.watched_field_at(base, offset)
        {
            field.reads.update(|reads| reads + 1);
        }
    }

    /// # Safety
    /// A reference is stored at `offset` from `base`, which is null for a static field.
    #[cold]
    pub(crate) unsafe fn show_store_at(&self, base: Ref, offset: u32, value: Ref) {
        let destination = match self.watched_field_at(base, offset) {
            // SAFETY: the caller's promise.
            Some(field) => Destination::Field { container: base, field, old: unsafe { base.load(offset) } },
            None if base.is_null() => Destination::Static,
            None if ClassRef::of(base).is_array() => Destination::Element,
            None => return,
        };
        self.show_store(destination, value);
    }

    /// A clone has read each field of the original, and stored it in `copy`.
    #[cold]
    pub(crate) fn show_clone(&self, copy: Ref) {
        for &field in self.watched_layout(copy).iter() {
            field.reads.update(|reads| reads + 1);
            if field.field.kind() == Kind::Reference {
                // SAFETY: it is a reference field of the object's class.
                let value = unsafe { copy.load(field.field.offset) };
                self.show_store(Destination::Field { container: copy, field, old: Ref::NULL }, value);
            }
        }
    }

    #[cold]
    fn watched_field_at(&self, base: Ref, offset: u32) -> Option<Perm<WatchedField>> {
        self.watched_layout(base.non_null()?).iter().copied().find(|field| field.field.offset == offset)
    }

    /// The fields that the VM adds for itself are left out.
    fn watched_layout(&self, object: Ref) -> Rc<[Perm<WatchedField>]> {
        let Some(watch) = self.watch.get() else { return Rc::default() };
        let make = |class: &ClassRef| {
            let declared = class.instance_fields().into_iter().filter(|field| field.index.is_some());
            declared.filter_map(|field| self.watched_field(field)).collect()
        };
        watch.layouts.borrow_mut().entry(ClassRef::of(object)).or_insert_with_key(make).clone()
    }
}
