//! Metadata that lives, unmoved, as long as its VM: classes, methods, profiles and translated code.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::ptr::NonNull;

use bumpalo::Bump;

/// A pointer to permanent metadata, compared by identity. It must not be used once its VM is dropped.
#[repr(transparent)]
pub struct Perm<T: ?Sized>(NonNull<T>);

impl<T: ?Sized + 'static> Perm<T> {
    /// Borrows the value for as long as the VM lives, rather than for as long as this pointer does.
    #[inline(always)]
    pub fn get(self) -> &'static T {
        // SAFETY: the arena neither moves nor frees its values before the VM is dropped.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Perm<T> {
    /// The address, for storing in machine code, interpreter instructions or Java objects.
    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// # Safety
    /// `address` must come from [`Perm::address`] on a `Perm<T>` of a VM that is still alive.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: the address of an arena value is not null.
        Self(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)) })
    }
}

impl<T: ?Sized + 'static> Deref for Perm<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.get()
    }
}

impl<T: ?Sized> Clone for Perm<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Perm<T> {}

impl<T: ?Sized> PartialEq for Perm<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::addr_eq(self.0.as_ptr(), other.0.as_ptr())
    }
}

impl<T: ?Sized> Eq for Perm<T> {}

impl<T: ?Sized> Hash for Perm<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.addr().hash(state);
    }
}

impl<T: ?Sized + fmt::Display + 'static> fmt::Display for Perm<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

impl<T: ?Sized + fmt::Display + 'static> fmt::Debug for Perm<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

trait Droppable {}
impl<T> Droppable for T {}

/// Owns everything that a [`Perm`] points to.
#[derive(Default)]
pub(crate) struct Arena {
    bump: Bump,
    to_drop: RefCell<Vec<NonNull<dyn Droppable>>>,
}

impl Arena {
    pub fn keep<T: 'static>(&self, value: T) -> Perm<T> {
        let pointer = NonNull::from(self.bump.alloc(value));
        if std::mem::needs_drop::<T>() {
            self.to_drop.borrow_mut().push(pointer);
        }
        Perm(pointer)
    }

    pub fn keep_all<T: 'static>(&self, values: impl ExactSizeIterator<Item = T>) -> &'static [T] {
        const { assert!(!std::mem::needs_drop::<T>()) };
        Perm(NonNull::from(self.bump.alloc_slice_fill_iter(values))).get()
    }

    pub fn keep_text(&self, text: &str) -> &'static str {
        Perm(NonNull::from(self.bump.alloc_str(text))).get()
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for value in self.to_drop.get_mut().drain(..) {
            // SAFETY: each value was registered once, and `bump` still holds its memory.
            unsafe { value.drop_in_place() };
        }
    }
}
