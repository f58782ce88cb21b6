//! Methods whose body is a Rust function.
//!
//! A native takes the VM, then the receiver if there is one, then the parameters. Each may have any [`FromJava`] type, and
//! those at the end may be left out. It returns any [`ToJava`] type, or a [`JavaResult`] of one.
//!
//! ```
//! use cortado_runtime::natives::{NativeFn, native};
//! use cortado_runtime::{Obj, Vm};
//!
//! const AFTER_A_COLLECTION: NativeFn = native(|vm: &Vm, object: Obj| {
//!     vm.collect();
//!     object
//! });
//! ```
//!
//! # No native can keep an address while objects move
//!
//! One that has the [`Vm`] gets objects only in handles. It cannot take a bare address:
//!
//! ```compile_fail,E0277
//! # use cortado_runtime::natives::{NativeFn, native};
//! # use cortado_runtime::{Ref, Vm};
//! const STALE: NativeFn = native(|vm: &Vm, _: Ref| vm.collect());
//! ```
//!
//! Nor can it ask a handle for one:
//!
//! ```compile_fail,E0624
//! # fn stale(object: cortado_runtime::Obj) {
//! let address = object.raw();
//! # }
//! ```
//!
//! A [`leaf`] is spared the cost of handles. It gets addresses, and in place of the VM a [`Still`], which can neither
//! allocate, throw, call Java code nor wait.
//!
//! ```
//! # use cortado_runtime::natives::{NativeFn, leaf};
//! # use cortado_runtime::{Ref, Still};
//! const HASH: NativeFn = leaf(|still: Still<'_>, object: Ref| still.identity_hash(object));
//! ```
//!
//! ```compile_fail,E0599
//! # use cortado_runtime::natives::{NativeFn, leaf};
//! # use cortado_runtime::{Ref, Still};
//! const STALE: NativeFn = leaf(|still: Still<'_>, _: Ref| still.collect());
//! ```
//!
//! [`Obj::with_elements`](crate::Obj::with_elements) does the same for the inside of an array.

use cortado_classfile::Kind;
use cortado_heap::Ref;

use self::sealed::{Bare, Leaf, Typed};
use crate::classes::NativeBody;
pub use crate::classes::NativeFn;
use crate::objects::Held;
use crate::values::Word;
use crate::{FromJava, JavaResult, MethodRef, Still, ToJava, Value, Vm};

/// From a function, or a closure that captures nothing.
pub const fn native<F: Typed<Parameters>, Parameters>(_: F) -> NativeFn {
    NativeFn { body: NativeBody::General(F::call), parameters: F::PARAMETERS }
}

/// From a function that takes a [`Still`], and takes and returns only numbers and [`Ref`]s.
pub const fn leaf<F: Leaf<Parameters>, Parameters>(_: F) -> NativeFn {
    NativeFn { body: NativeBody::Leaf(F::call), parameters: F::PARAMETERS }
}

/// From a function that serves methods of several types. A result of [`Value::Void`] stands for the zero of any.
pub const fn variadic<F: Fn(&Vm, MethodRef, &[Value]) -> JavaResult<Value> + Copy>(_: F) -> NativeFn {
    let body = NativeBody::General(|vm, method, words| {
        // SAFETY: `variadic` was given an `F`.
        let result = unsafe { conjure::<F>() }(vm, method, &vm.argument_values(method, words))?;
        assert!(result.kind().is_none() || result.kind() == method.result, "the result of {method}");
        Ok(result.word())
    });
    NativeFn { body, parameters: &[] }
}

/// `System.arraycopy`, which needs no handles although it may throw.
pub const COPY_ARRAY: NativeFn = NativeFn {
    body: NativeBody::General(|vm, _, words| {
        let (array, int) = (|index: usize| Ref::from_word(words[index]), |index: usize| i32::from_word(words[index]));
        vm.copy_array(array(0), int(1), array(2), int(3), int(4)).map(|()| 0)
    }),
    parameters: &[Ref::KIND, <i32 as Bare>::KIND, Ref::KIND, <i32 as Bare>::KIND, <i32 as Bare>::KIND],
};

/// No other crate can name these, so none can call a native on words of its own.
mod sealed {
    use super::{JavaResult, Kind, MethodRef, Vm};

    pub trait Typed<Parameters>: Copy {
        const PARAMETERS: &[Option<Kind>];

        fn call(vm: &Vm, method: MethodRef, words: &[u64]) -> JavaResult<u64>;
    }

    pub trait Leaf<Parameters>: Copy {
        const PARAMETERS: &[Option<Kind>];

        fn call(vm: &Vm, method: MethodRef, words: &[u64]) -> u64;
    }

    /// What a leaf takes and returns.
    pub trait Bare {
        const KIND: Option<Kind>;
        fn from_bits(word: u64) -> Self;
        fn into_bits(self) -> u64;
    }
}

macro_rules! bare_types {
    ($($type:ty: $kind:ident),*) => {$(
        impl Bare for $type {
            const KIND: Option<Kind> = Some(Kind::$kind);

            #[inline]
            fn from_bits(word: u64) -> Self {
                Word::from_word(word)
            }

            #[inline]
            fn into_bits(self) -> u64 {
                Word::to_word(self)
            }
        }
    )*};
}
bare_types!(bool: Int, i8: Int, u16: Int, i16: Int, i32: Int, i64: Long, f32: Float, f64: Double, Ref: Reference);

impl Bare for () {
    const KIND: Option<Kind> = None;

    fn from_bits(_: u64) {}

    fn into_bits(self) -> u64 {
        0
    }
}

macro_rules! arities {
    () => {
        arities!(@with);
    };
    ($first:ident $($rest:ident)*) => {
        arities!(@with $first $($rest)*);
        arities!($($rest)*);
    };
    (@with $($parameter:ident)*) => {
        #[allow(non_snake_case, unused_mut, unused_variables)]
        impl<Function, Output: ToJava, $($parameter: FromJava),*> Typed<($($parameter,)*)> for Function
        where
            Function: Fn(&Vm $(, $parameter)*) -> Output + Copy,
        {
            const PARAMETERS: &[Option<Kind>] = &[$($parameter::KIND),*];

            fn call(vm: &Vm, _: MethodRef, mut words: &[u64]) -> JavaResult<u64> {
                // A conversion may allocate, so every argument is held before the first is converted.
                $(let $parameter = <$parameter::Held as Held>::hold(vm, take(&mut words, $parameter::KIND));)*
                // SAFETY: only `native` hands this function out, and it was given a `Function`.
                let function = unsafe { conjure::<Function>() };
                Ok(function(vm $(, <$parameter as FromJava>::from_java(vm, $parameter)?)*).to_result(vm)?.0)
            }
        }

        #[allow(unused_mut, unused_variables)]
        impl<Function, Output: Bare, $($parameter: Bare),*> Leaf<($($parameter,)*)> for Function
        where
            Function: Fn(Still<'_> $(, $parameter)*) -> Output + Copy,
        {
            const PARAMETERS: &[Option<Kind>] = &[$($parameter::KIND),*];

            fn call(vm: &Vm, _: MethodRef, mut words: &[u64]) -> u64 {
                // SAFETY: only `leaf` hands this function out, and it was given a `Function`.
                let function = unsafe { conjure::<Function>() };
                function(Still(vm) $(, $parameter::from_bits(take(&mut words, $parameter::KIND)))*).into_bits()
            }
        }
    };
}
arities!(A B C D E F G H I J);

/// # Safety
/// A value of the type has existed.
#[inline(always)]
unsafe fn conjure<Function: Copy>() -> Function {
    const { assert!(size_of::<Function>() == 0, "a native captures nothing") };
    // SAFETY: the type has no bytes, so this is a copy of that value.
    unsafe { std::mem::zeroed() }
}

#[inline(always)]
fn take(words: &mut &[u64], kind: Option<Kind>) -> u64 {
    let word = words[0];
    *words = &words[kind.map_or(0, |kind| kind.words().into())..];
    word
}
