//! Methods whose body is a Rust function.
//!
//! A native takes the VM, then the receiver if there is one, then the parameters. Each may have any [`FromJava`] type, and
//! those at the end may be left out. It returns any [`ToJava`] type, or a [`JavaResult`] of one.
//!
//! ```
//! use cortado_runtime::natives::{NativeFn, native};
//! use cortado_runtime::{ClassRef, Obj, Vm};
//!
//! fn is_instance(_: &Vm, class: ClassRef, object: Option<Obj>) -> bool {
//!     object.is_some_and(|object| object.is_instance_of(class))
//! }
//! const IS_INSTANCE: NativeFn = native(is_instance);
//! ```

use crate::{FromJava, JavaResult, MethodRef, ToJava, Vm};

/// The raw form of a native. It gets the arguments as the bytecode pushed them, so a `long` takes two words, and must put
/// references in handles before it allocates.
pub type NativeFn = fn(&Vm, MethodRef, &[u64]) -> JavaResult<u64>;

/// The raw form of a function, or of a closure that captures nothing.
pub const fn native<F: TypedNative<Parameters>, Parameters>(_: F) -> NativeFn {
    F::call
}

pub trait TypedNative<Parameters>: Copy {
    fn call(vm: &Vm, method: MethodRef, words: &[u64]) -> JavaResult<u64>;
}

macro_rules! typed_natives {
    () => { typed_natives!(@with); };
    ($first:ident $($rest:ident)*) => {
        typed_natives!(@with $first $($rest)*);
        typed_natives!($($rest)*);
    };
    (@with $($parameter:ident)*) => {
        impl<Function, Output, $($parameter: FromJava),*> TypedNative<($($parameter,)*)> for Function
        where
            Function: Fn(&Vm $(, $parameter)*) -> Output + Copy,
            Output: ToJava,
        {
            fn call(vm: &Vm, method: MethodRef, words: &[u64]) -> JavaResult<u64> {
                const { assert!(size_of::<Function>() == 0, "a native captures nothing") };
                debug_assert!(
                    method.argument_kinds().zip([$($parameter::KIND),*]).all(|(a, b): (_, Option<_>)| Some(a) == b),
                    "the native for {method} has other parameters",
                );
                // SAFETY: the type has no bytes, and `native` was given a value of it, which may be copied.
                let function: Function = unsafe { std::mem::zeroed() };
                #[allow(unused_mut, unused_variables)]
                let mut words = words;
                function(vm $(, take::<$parameter>(vm, &mut words)?)*).to_word(vm)
            }
        }
    };
}
typed_natives!(A B C D E F G H I J);

#[inline(always)]
fn take<T: FromJava>(vm: &Vm, words: &mut &[u64]) -> JavaResult<T> {
    let word = words[0];
    *words = &words[T::KIND.map_or(0, |kind| kind.words().into())..];
    T::from_word(vm, word)
}
