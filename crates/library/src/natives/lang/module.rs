//! `Module`, and the boot loader's packages.

use cortado_runtime::{JavaResult, Obj, Ref, Vm};

use crate::loading;
use crate::modules::{self, NamedModule};
use crate::natives::table::{natives, nothing};
use crate::state::LibraryState;

natives! {
    "java/lang/Module" {
        "defineModule0" => define_module,
        // Who reads and exports what is kept by the library alone.
        "addReads0" | "addExports0" | "addExportsToAll0" | "addExportsToAllUnnamed0" => nothing,
    }
    "jdk/internal/loader/BootLoader" {
        "setBootLoaderUnnamedModule0" => modules::set_boot_unnamed,
        "getSystemPackageNames" => |vm: &Vm| vm.new_array_of(vm.core().string, boot_packages(vm)),
        "getSystemPackageLocation" => boot_package_location,
    }
}

fn define_module(vm: &Vm, object: Obj, _: bool, version: Option<String>, _: Ref, packages: Obj) -> JavaResult<()> {
    let loader = loading::loader_of(vm, vm.get::<Option<Obj>>(&object, "loader")?.as_ref())?;
    let module = NamedModule { name: vm.get(&object, "name")?, object, version, loader };
    modules::define(vm, module, vm.elements(&packages)?)
}

/// Those in which the boot loader has defined a class.
fn boot_packages(vm: &Vm) -> Vec<&'static str> {
    let classes = vm.loaded_classes().into_iter().filter(|class| class.loader.is_boot() && class.file.is_some());
    let mut packages: Vec<_> = classes.map(|class| class.package()).collect();
    packages.sort_unstable();
    packages.dedup();
    packages
}

fn boot_package_location(vm: &Vm, package: String) -> Option<String> {
    let module = vm.jdk()?.image().module_of(&package)?;
    boot_packages(vm).contains(&&*package).then(|| format!("jrt:/{module}"))
}
