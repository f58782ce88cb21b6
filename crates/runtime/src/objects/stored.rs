//! Reading and writing a Java value in memory, be it a field, an element or a static.

use cortado_heap::{Barrier, Ref};

use crate::values::Word;

/// A type as it is stored. `base` is the object, or null if `offset` is the address of a static field.
pub trait Stored: Word {
    /// # Safety
    /// A `Self` is stored at `offset` from `base`.
    #[inline(always)]
    unsafe fn load(base: Ref, offset: u32) -> Self {
        // SAFETY: the caller's promise.
        unsafe { base.pointer::<Self>(offset).read() }
    }

    /// # Safety
    /// A `Self` is stored at `offset` from `base`, in the heap that `barrier` belongs to.
    #[inline(always)]
    unsafe fn store(self, _barrier: &Barrier, base: Ref, offset: u32) {
        // SAFETY: the caller's promise.
        unsafe { base.pointer::<Self>(offset).write(self) }
    }
}

macro_rules! primitives {
    ($($type:ty),*) => {$(
        impl Stored for $type {}

    )*};
}
primitives!(i8, u8, i16, u16, i32, i64, f32, f64);

impl Stored for bool {
    #[inline(always)]
    unsafe fn load(base: Ref, offset: u32) -> Self {
        // SAFETY: the caller's promise. `Unsafe` can put any byte in a boolean, so it is read as one.
        unsafe { u8::load(base, offset) != 0 }
    }
}

impl Stored for Ref {
    #[inline(always)]
    unsafe fn store(self, barrier: &Barrier, base: Ref, offset: u32) {
        // SAFETY: the caller's promise.
        unsafe { barrier.store_ref(base, offset, self) }
    }
}
