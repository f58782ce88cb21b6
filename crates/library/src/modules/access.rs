//! Which modules' public classes a class may link to (JVMS 5.4.4). The library keeps its own copy of this for reflection.

use std::cell::{Cell, RefCell};

use cortado_runtime::{ClassRef, Obj, Vm};
use rustc_hash::FxHashMap;

use super::{BASE, NamedModule, module_of, named_module_of};
use crate::state::LibraryState;

/// A set of modules.
#[derive(Default)]
pub(crate) struct Audience {
    pub everyone: Cell<bool>,
    pub all_unnamed: Cell<bool>,
    pub listed: RefCell<Vec<Obj>>,
}

impl Audience {
    fn includes(&self, module: &Obj, is_named: bool) -> bool {
        self.everyone.get() || !is_named && self.all_unnamed.get() || self.listed.borrow().contains(module)
    }
}

#[derive(Default)]
pub(crate) struct Relations {
    pub is_open: bool,
    pub reads: Audience,
    /// By package, such as `java.sql`.
    pub exports: RefCell<FxHashMap<String, Audience>>,
}

/// Why `from` may not use the public class `target`, if it may not. Moves no object.
pub(crate) fn refusal(vm: &Vm, from: ClassRef, target: ClassRef) -> Option<String> {
    let target = target.innermost();
    let (home, target_home) = (named_module_of(vm, from).ok()?, named_module_of(vm, target).ok()?);
    // `java.base` is read by all, and exports just its standard packages to all.
    let is_standard = || target.is_primitive() || target.name.starts_with("java/") || target.name.starts_with("javax/");
    match &target_home {
        Some(module) if module.name == BASE && is_standard() => return None,
        None if home.is_none() => return None,
        _ => {}
    }
    let (module, target_module) = (module_of(vm, from).ok()??, module_of(vm, target).ok()??);
    let describe = |named: Option<&NamedModule>, object| match named {
        Some(named) => format!("module {}", named.name),
        None => format!("unnamed module @{:#x}", vm.identity_hash(object)),
    };
    let names = || (describe(home.as_deref(), &module), describe(target_home.as_deref(), &target_module));
    let package = target.package().replace('/', ".");
    let reads = |home: &NamedModule| {
        target_home.as_ref().is_some_and(|it| it.name == BASE)
            || home.relations.reads.includes(&target_module, target_home.is_some())
    };
    let exports = |Relations { is_open, exports, .. }: &Relations| {
        *is_open || exports.borrow().get(&package).is_some_and(|audience| audience.includes(&module, home.is_some()))
    };
    let reason = if module == target_module || vm.jdk().is_none() {
        return None;
    } else if !home.as_deref().is_none_or(reads) {
        format!("{} does not read {}", names().0, names().1)
    } else if !target_home.as_ref().is_none_or(|it| exports(&it.relations)) {
        format!("{} does not export {package} to {}", names().1, names().0)
    } else {
        return None;
    };
    let (name, target_name) = names();
    Some(format!("class {from} (in {name}) cannot access class {target} (in {target_name}) because {reason}"))
}
