//! The VM as code sees it that holds bare addresses.

use cortado_heap::{Kind, Ref};

use crate::{ClassRef, Vm};

/// The part of the VM that never moves an object. Code that has this, and no [`Vm`], may keep a [`Ref`] as long as it runs.
#[derive(Clone, Copy)]
pub struct Still<'vm>(pub(crate) &'vm Vm);

impl Still<'_> {
    /// Zero for null.
    #[inline]
    pub fn identity_hash(self, object: Ref) -> i32 {
        self.0.identity_hash_of(object)
    }

    /// `String.intern`, for a string that is not null.
    pub fn intern(self, string: Ref) -> Ref {
        self.0.intern(string)
    }

    /// The class that `object` stands for, if it is a `java.lang.Class`.
    #[inline]
    pub fn mirrored_class(self, object: Ref) -> Option<ClassRef> {
        self.0.class_mirrored_at(object.non_null()?)
    }

    /// What a soft, weak or phantom reference refers to. `None` for any other object.
    #[inline]
    pub fn referent(self, reference: Ref) -> Option<Ref> {
        let (Kind::Soft { referent_offset } | Kind::Weak { referent_offset } | Kind::Phantom { referent_offset }) =
            reference.non_null()?.hub().shape.kind()
        else {
            return None;
        };
        // SAFETY: the object's shape says that the field is there.
        Some(Ref::from_raw(unsafe { self.0.load_word(None, reference, referent_offset.into()) } as u32))
    }

    /// Counts a read at `offset` from `base`, if the VM is [watched](crate::watch).
    #[inline]
    pub fn show_read_at(self, base: Ref, offset: u32) {
        self.0.show_read_at(base, offset);
    }

    /// # Safety
    /// `base` has a reference at `offset`, or is null and `offset` is the address of a static one.
    #[inline]
    pub unsafe fn store_reference(self, base: Ref, offset: u32, value: Ref) {
        // SAFETY: the caller's promise.
        unsafe { self.0.store_word(None, base, offset, value.raw().into()) }
    }
}

impl Vm {
    /// Runs `work`, whose caller holds addresses that no collection would update. A debug build checks that it neither
    /// allocates nor lets another thread run.
    pub(crate) fn keeping_still<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_still = self.must_keep_still.replace(true);
        let result = work();
        self.must_keep_still.set(was_still);
        result
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn check_may_move(&self) {
        debug_assert!(!self.must_keep_still.get(), "objects must not move here");
    }
}
