//! The form in which each file declares its natives.

use cortado_runtime::natives::NativeFn;
use cortado_runtime::{JavaResult, MethodRef, Null, Value, Vm};

/// The natives of one Java class, or of several that releases move them between.
pub(crate) struct ClassNatives {
    pub classes: &'static [&'static str],
    pub rows: &'static [Row],
}

pub(crate) struct Row {
    /// What the method is called in any release. A name may go on with the start of the descriptor, as in `wait(J`.
    pub names: &'static [&'static str],
    /// Whether the row is for a method that has bytecode.
    pub replaces: bool,
    pub function: NativeFn,
}

impl Row {
    pub fn matches(&self, name: &str, descriptor: &str) -> bool {
        let rests = self.names.iter().filter_map(|pattern| pattern.strip_prefix(name));
        rests.into_iter().any(|rest| descriptor.starts_with(rest))
    }
}

/// Declares `NATIVES`. A function is anything that [`cortado_runtime::natives::native`] takes.
///
/// ```text
/// natives! {
///     "java/lang/Thread" {
///         "yield" | "yield0" => yield_now,      the body of a native method, under the names that releases give it
///         replace "onSpinWait" => yield_now,    runs instead of a method's bytecode
///         before "getName" => prepare,          runs ahead of it, and takes what a variadic one does
///         or_else "getId" => shortcut,          the same, but the bytecode runs only if this answers `None`
///         leaf "holdsLock" => holds,            takes bare addresses, and cannot allocate
///         replace_leaf "interrupted" => ask,    the same, instead of bytecode
///         variadic "getInt" | "getLong" => get, takes the method, and its arguments as values
///         raw "arraycopy" => COPY_ARRAY,        is a `NativeFn` already
///     }
/// }
/// ```
macro_rules! natives {
    ($($($class:literal)|+ { $($($mode:ident)? $($name:literal)|+ => $function:expr,)* })*) => {
        pub(crate) const NATIVES: &[$crate::natives::table::ClassNatives] = &[$(
            $crate::natives::table::ClassNatives {
                classes: &[$($class),+],
                rows: &[$($crate::natives::table::natives!(@row [$($mode)?] &[$($name),+], $function)),*],
            }
        ),*];
    };
    (@row [] $names:expr, $function:expr) => {
        $crate::natives::table::natives!(@row [raw] $names, cortado_runtime::natives::native($function))
    };
    (@row [leaf] $names:expr, $function:expr) => {
        $crate::natives::table::natives!(@row [raw] $names, cortado_runtime::natives::leaf($function))
    };
    (@row [variadic] $names:expr, $function:expr) => {
        $crate::natives::table::natives!(@row [raw] $names, cortado_runtime::natives::variadic($function))
    };
    (@row [raw] $names:expr, $function:expr) => {
        $crate::natives::table::Row { names: $names, replaces: false, function: $function }
    };
    (@row [replace] $names:expr, $function:expr) => {
        $crate::natives::table::Row {
            names: $names,
            replaces: true,
            function: cortado_runtime::natives::native($function),
        }
    };
    (@row [replace_leaf] $names:expr, $function:expr) => {
        $crate::natives::table::Row { replaces: true, ..$crate::natives::table::natives!(@row [leaf] $names, $function) }
    };
    (@row [before] $names:expr, $function:expr) => {
        $crate::natives::table::natives!(@row [or_else] $names, |vm, method, arguments| {
            $function(vm, method, arguments).map(|()| None)
        })
    };
    (@row [or_else] $names:expr, $function:expr) => {
        $crate::natives::table::Row {
            names: $names,
            replaces: true,
            function: cortado_runtime::natives::variadic(|vm, method, arguments| {
                $crate::natives::table::run_before(vm, method, arguments, $function)
            }),
        }
    };
}
pub(crate) use natives;

/// Calls `prologue` with the method and its arguments, and then the method's own bytecode unless that gave a result.
pub(crate) fn run_before(
    vm: &Vm,
    method: MethodRef,
    arguments: &[Value],
    prologue: fn(&Vm, MethodRef, &[Value]) -> JavaResult<Option<Value>>,
) -> JavaResult<Value> {
    prologue(vm, method, arguments)?.map_or_else(|| run_bytecode(vm, method, arguments), Ok)
}

pub(crate) fn run_bytecode(vm: &Vm, method: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
    vm.call_with_values(vm.without_native(method), arguments)
}

/// For a native whose whole job belongs to a feature that this VM lacks, or has no need of.
pub(crate) fn nothing(_: &Vm) {}

pub(crate) fn no(_: &Vm) -> bool {
    false
}

pub(crate) fn yes(_: &Vm) -> bool {
    true
}

pub(crate) fn null(_: &Vm) -> Null {
    Null
}
