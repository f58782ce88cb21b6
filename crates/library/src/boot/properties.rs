//! The system properties that come from the VM and the machine.

use std::env;

use cortado_classfile::Constant;
use cortado_runtime::{ClassRef, JavaResult, Obj, Tier, Vm};
use rustc_hash::FxHashMap;

use super::platform::Platform;
use crate::state::LibraryState;

/// `SystemProps$Raw.vmProperties`: names and values by turns. Of two with one name, the later wins.
pub(crate) fn of_vm(vm: &Vm) -> JavaResult<Obj> {
    let settings = vm.settings();
    let home = vm.jdk().map(|jdk| jdk.home().to_string_lossy()).unwrap_or_default();
    let library_path = env::var("LD_LIBRARY_PATH").into_iter().chain(["/usr/java/packages/lib:/lib:/usr/lib".into()]);
    let mode = if vm.options.tier == Tier::Interpreter { "interpreted mode" } else { "mixed mode" };
    let standard = [
        ("java.class.path", &*settings.class_path.property().to_string_lossy().into_owned()),
        ("java.home", &home),
        ("java.library.path", &library_path.collect::<Vec<_>>().join(":")),
        ("java.vm.info", mode),
        ("java.vm.name", "Cortado 64-Bit VM"),
        ("java.vm.specification.name", "Java Virtual Machine Specification"),
        ("java.vm.specification.vendor", "Oracle Corporation"),
        ("java.vm.specification.version", &vm.release().to_string()),
        ("java.vm.vendor", "Cortado"),
        ("java.vm.version", env!("CARGO_PKG_VERSION")),
        ("jdk.debug", "release"),
        ("sun.boot.library.path", &format!("{home}/lib")),
        ("sun.java.command", &settings.command),
        ("sun.java.launcher", "SUN_STANDARD"),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()));

    // `--add-opens X` is `jdk.module.addopens.0=X`.
    let mut counts = FxHashMap::<&str, usize>::default();
    let for_modules = settings.module_options.iter().map(|(option, value)| {
        let count = counts.entry(option).or_default();
        *count += 1;
        (
            format!("jdk.module.{}.{}", option.replace('-', "").replace("addmodules", "addmods"), *count - 1),
            value.clone(),
        )
    });
    let compiler = (vm.options.tier != Tier::Interpreter).then(|| ("sun.management.compiler".into(), "Cortado".into()));
    let all = standard.into_iter().chain(compiler).chain(for_modules).chain(settings.properties.iter().cloned());
    vm.new_array_of(vm.core().string, all.flat_map(|(name, value)| [name, value]).collect::<Vec<_>>())
}

/// `SystemProps$Raw.platformProperties`. The order differs between releases, so the class's own constants give it.
pub(crate) fn of_platform(vm: &Vm, raw: ClassRef) -> JavaResult<Obj> {
    if let Err(error) = env::current_dir() {
        vm.abort(format!("cannot find the current folder: {error}"));
    }
    let platform = Platform::detect();
    let slots = vm.new_array(vm.array_class(vm.core().string)?, vm.get_static(raw.name, "FIXED_LENGTH")?)?;
    for field in raw.class_file().fields() {
        if let Some(name) = field.name().strip_prefix('_').and_then(|name| name.strip_suffix("_NDX"))
            && let Ok(Some(Constant::Int(index))) = field.constant_value()
        {
            vm.set_element(&slots, index as usize, platform.property(name))?;
        }
    }
    Ok(slots)
}
