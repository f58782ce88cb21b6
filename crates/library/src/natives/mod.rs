//! The Rust bodies of the class library's methods, grouped by the Java package that they serve.
//!
//! A method is looked up by name when it is first linked, so a difference between releases is one more name in a row.

mod internal;
pub(crate) mod invoke;
mod io;
mod lang;
mod management;
mod nio;
mod os;
mod process;
mod reflect;
mod table;
mod unsupported;
mod util;
mod zip;

use std::sync::LazyLock;

use cortado_classfile::MethodFlags;
use cortado_runtime::Vm;
use cortado_runtime::classes::Class;
use cortado_runtime::natives::{NativeFn, native, variadic};
use rustc_hash::FxHashMap;

use self::table::{ClassNatives, Row};
use crate::modules;
use crate::state::State;

const PACKAGES: &[&[&[ClassNatives]]] = &[
    internal::FILES,
    invoke::FILES,
    io::FILES,
    lang::FILES,
    management::FILES,
    nio::FILES,
    process::FILES,
    reflect::FILES,
    unsupported::FILES,
    util::FILES,
    zip::FILES,
];

/// With these, a class tells JNI about itself.
const JNI_SET_UP: [&str; 3] = ["registerNatives", "initIDs", "initNative"];

static BY_CLASS: LazyLock<FxHashMap<&str, Vec<&[Row]>>> = LazyLock::new(|| {
    let mut by_class = FxHashMap::<_, Vec<_>>::default();
    for natives in PACKAGES.iter().copied().flatten().copied().flatten() {
        natives.classes.iter().for_each(|&class| by_class.entry(class).or_default().push(natives.rows));
    }
    by_class
});

pub(crate) fn find(state: &State, class: &Class, name: &str, descriptor: &str) -> Option<NativeFn> {
    if !class.is_trusted() {
        // The one native that is not the library's: it belongs to the driver of `cortado bench`.
        let is_counter = (class.name, name, descriptor) == ("cortado/bench/Driver", "allocatedOnCortado", "()J");
        let count = |vm: &Vm| vm.inspect_heap(|heap, buffer| heap.statistics(buffer)).allocated_bytes as i64;
        return is_counter.then_some(native(count));
    }
    let is_native = || {
        let declared = class.file.as_ref().and_then(|file| file.find_method(name, descriptor));
        declared.is_some_and(|method| method.flags().contains(MethodFlags::NATIVE))
    };
    let mut rows = BY_CLASS.get(class.name).into_iter().flatten().copied().flatten();
    if let Some(row) = rows.find(|row| row.matches(name, descriptor) && row.replaces != is_native()) {
        return Some(row.function);
    }
    if !state.modules_started.get() && modules::is_guarded(class, name) {
        return Some(variadic(|vm, method, arguments| {
            modules::before_guarded(vm, method, arguments)?;
            table::run_bytecode(vm, method, arguments)
        }));
    }
    if JNI_SET_UP.contains(&name) && descriptor == "()V" && is_native() {
        return Some(native(table::nothing));
    }
    unsupported::refusal(class.name).filter(|_| is_native())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_method_is_declared_twice() {
        for (class, groups) in BY_CLASS.iter() {
            let rows = groups.iter().copied().flatten();
            let mut names: Vec<_> = rows.flat_map(|row| row.names.iter().map(|name| (name, row.replaces))).collect();
            names.sort_unstable();
            assert_eq!(names.array_windows().find(|[first, second]| first == second), None, "in {class}");
        }
    }
}
