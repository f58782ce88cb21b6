//! The form in which each file declares its natives.

use cortado_runtime::natives::NativeFn;
use cortado_runtime::{JavaResult, MethodRef, Value, Vm};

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
///         before "getName" => prepare,          runs ahead of it, and takes what `run_before` passes
///         or_else "getId" => shortcut,          the same, but the bytecode runs only if this answers `None`
///         raw "dumpThreads" => dump,            is a `NativeFn` already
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
    (@row [before] $names:expr, $function:expr) => {
        $crate::natives::table::natives!(@row [or_else] $names, |vm, method, arguments| {
            $function(vm, method, arguments).map(|()| None)
        })
    };
    (@row [or_else] $names:expr, $function:expr) => {
        $crate::natives::table::Row {
            names: $names,
            replaces: true,
            function: |vm, method, words| $crate::natives::table::run_before(vm, method, words, $function),
        }
    };
}
pub(crate) use natives;

/// Calls `prologue` with the method and its arguments, and then the method's own bytecode unless that gave a result.
pub(crate) fn run_before(
    vm: &Vm,
    method: MethodRef,
    words: &[u64],
    prologue: fn(&Vm, MethodRef, &[Value]) -> JavaResult<Option<Value>>,
) -> JavaResult<u64> {
    let arguments = vm.argument_values(method, words);
    let result = prologue(vm, method, &arguments)?;
    Ok(result.map_or_else(|| vm.call_with_values(vm.without_native(method), &arguments), Ok)?.word())
}

/// For a native whose whole job belongs to a feature that this VM lacks, or has no need of.
pub(crate) fn nothing(_: &Vm) {}

pub(crate) fn no(_: &Vm) -> bool {
    false
}

pub(crate) fn yes(_: &Vm) -> bool {
    true
}

pub(crate) fn null(_: &Vm) -> cortado_runtime::Ref {
    cortado_runtime::Ref::NULL
}
