//! One function per kind of op.
//!
//! A handler's last act is to call the next handler, which the compiler turns into a jump. That holds only while no
//! local's address is taken, so whatever is rare or needs the runtime goes through [`slow_path`].

pub(super) mod arithmetic;
pub(super) mod branches;
pub(super) mod calls;
pub(super) mod groups;
pub(super) mod memory;
pub(super) mod objects;
pub(super) mod unpaired_locks;
pub(super) mod watched;

/// Defines a handler that runs `body` with this activation's frames visible to the collector. `body` gives the cursor
/// to go on from, or the exception to throw.
macro_rules! slow_path {
    ($(#[$attribute:meta])* $visibility:vis fn $name:ident($at:ident, $vm:ident) $body:block) => {
        $(#[$attribute])*
        #[inline(never)]
        $visibility fn $name(at: Cursor, vm: &Vm) -> Cursor {
            #[inline(never)]
            fn work($at: Cursor, $vm: &Vm) -> Cursor {
                $at.attempt($vm, $crate::interpreter::frames::Stage::Before, || $body)
            }
            work(at, vm).run(vm)
        }
    };
}
pub(super) use slow_path;

/// Picks the instance of a generic handler for the storage of a field descriptor.
macro_rules! by_storage {
    ($descriptor:expr, $handler:ident) => {
        match $descriptor.as_bytes()[0] {
            b'Z' => $handler::<bool> as Handler,
            b'B' => $handler::<i8>,
            b'C' => $handler::<u16>,
            b'S' => $handler::<i16>,
            b'I' | b'F' => $handler::<i32>,
            b'J' | b'D' => $handler::<i64>,
            _ => $handler::<cortado_heap::Ref>,
        }
    };
}
pub(super) use by_storage;
