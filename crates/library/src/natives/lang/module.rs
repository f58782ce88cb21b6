//! `Module`, and the boot loader's packages.

use cortado_runtime::{ClassRef, JavaResult, Obj, Unused, Vm};

use crate::loading;
use crate::modules::access::{Audience, Relations};
use crate::modules::{self, NamedModule};
use crate::natives::table::natives;
use crate::state::LibraryState;

natives! {
    "java/lang/Module" {
        "defineModule0" => define_module,
        "addReads0" => add_reads,
        "addExports0" => |vm: &Vm, module, package, to: Obj| export(vm, module, package, |audience| audience.listed.borrow_mut().push(to)),
        "addExportsToAll0" => |vm: &Vm, module, package| export(vm, module, package, |audience| audience.everyone.set(true)),
        "addExportsToAllUnnamed0" => |vm: &Vm, module, package| {
            export(vm, module, package, |audience| audience.all_unnamed.set(true))
        },
    }
    "jdk/internal/loader/BootLoader" {
        "setBootLoaderUnnamedModule0" => modules::set_boot_unnamed,
        "getSystemPackageNames" => |vm: &Vm| vm.new_array_of(vm.core().string, boot_packages(vm)),
        "getSystemPackageLocation" => boot_package_location,
    }
}

fn define_module(
    vm: &Vm,
    object: Obj,
    is_open: bool,
    version: Option<String>,
    _: Unused,
    packages: Obj,
) -> JavaResult<()> {
    let loader = loading::loader_of(vm, vm.get::<Option<Obj>>(&object, "loader")?.as_ref())?;
    let module = NamedModule {
        name: vm.get(&object, "name")?,
        object,
        version,
        loader,
        relations: Relations { is_open, ..Relations::default() },
    };
    modules::define(vm, module, vm.elements(&packages)?)
}

/// No `other` stands for all unnamed modules.
fn add_reads(vm: &Vm, module: Obj, other: Option<Obj>) -> JavaResult<()> {
    if let Some(module) = modules::named(vm, &module)? {
        let reads = &module.relations.reads;
        other.map_or_else(|| reads.all_unnamed.set(true), |other| reads.listed.borrow_mut().push(other));
    }
    Ok(())
}

fn export(vm: &Vm, module: Obj, package: String, widen: impl FnOnce(&Audience)) -> JavaResult<()> {
    if let Some(module) = modules::named(vm, &module)? {
        widen(module.relations.exports.borrow_mut().entry(package).or_default());
    }
    Ok(())
}

/// Those of the JDK in which the boot loader has defined a class.
fn boot_packages(vm: &Vm) -> Vec<&'static str> {
    let classes = vm.loaded_classes().into_iter().filter(|class| class.loader.is_boot() && class.file.is_some());
    let mut packages: Vec<_> = classes.map(|class| class.package()).collect();
    packages.sort_unstable();
    packages.dedup();
    packages.retain(|package| vm.jdk().is_some_and(|jdk| jdk.image().module_of(package).is_some()));
    packages
}

fn boot_package_location(vm: &Vm, package: String) -> Option<String> {
    let module = vm.jdk()?.image().module_of(&package)?;
    let is_in_it = |class: &ClassRef| class.loader.is_boot() && class.package() == package;
    vm.loaded_classes().iter().any(is_in_it).then(|| format!("jrt:/{module}"))
}
