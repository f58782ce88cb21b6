//! Brings the class library to the point where a program can run.

pub(crate) mod launcher;
mod platform;
pub(crate) mod properties;

use cortado_runtime::{JavaResult, Obj, Vm};

use crate::state::LibraryState;
use crate::{loading, modules, threads};

const SYSTEM: &str = "java/lang/System";
const PAGE_SIZE: i32 = 4096;
/// `VM.initLevel` once everything has started.
const BOOTED: i32 = 4;

/// Returns the main thread's object.
pub(crate) fn boot(vm: &Vm) -> JavaResult<Obj> {
    if vm.jdk().is_none() {
        let thread = vm.new_instance(vm.boot_class("java/lang/Thread")?)?;
        threads::adopt(vm, &thread)?;
        return Ok(thread);
    }
    let initialise = |name| vm.initialise(vm.boot_class(name)?);
    const UNSAFE_CONSTANTS: &str = "jdk/internal/misc/UnsafeConstants";
    vm.set_static(UNSAFE_CONSTANTS, "ADDRESS_SIZE0", size_of::<usize>() as i32)?;
    vm.set_static(UNSAFE_CONSTANTS, "PAGE_SIZE", PAGE_SIZE)?;
    vm.set_static(UNSAFE_CONSTANTS, "UNALIGNED_ACCESS", true)?;
    ["java/lang/String", SYSTEM, "java/lang/Class"].into_iter().try_for_each(initialise)?;
    let thread = threads::attach_main(vm)?;
    // Each of these registers something with `SharedSecrets`, which others take for granted.
    initialise("java/lang/reflect/AccessibleObject")?;
    initialise("java/lang/ref/Reference")?;
    vm.call_static::<()>(SYSTEM, "initPhase1", "()V", &[])?;

    let application_loader = loading::create_builtin_loaders(vm)?;
    if needs_modules_at_once(vm) {
        modules::start_by(vm, || match vm.call_static(SYSTEM, "initPhase2", "(ZZ)I", &[&true, &false])? {
            0 => Ok(()),
            _ => vm.halt(1),
        })?;
        vm.call_static::<()>(SYSTEM, "initPhase3", "()V", &[])?;
    } else {
        skip_later_phases(vm, &thread, &application_loader)?;
    }
    Ok(thread)
}

fn needs_modules_at_once(vm: &Vm) -> bool {
    let settings = vm.settings();
    let read_by_last_phase = ["java.security.manager", "java.system.class.loader"];
    settings.eager_modules
        || !settings.module_options.is_empty()
        || read_by_last_phase.iter().any(|name| settings.property(name).is_some())
}

/// Leaves things as `initPhase2` and `initPhase3` would, except for the boot layer.
fn skip_later_phases(vm: &Vm, thread: &Obj, application_loader: &Obj) -> JavaResult<()> {
    vm.set_static("java/lang/ClassLoader", "scl", application_loader)?;
    vm.set(thread, "contextClassLoader", application_loader)?;
    let system = vm.boot_class(SYSTEM)?;
    if let Some(field) = system.find_field_named("initialErrStream") {
        vm.set_field(None, field, vm.get_static::<Obj>(SYSTEM, "err")?)?;
    }
    if let Some(field) = system.find_field_named("allowSecurityManager") {
        vm.set_field(None, field, vm.get_static::<i32>(SYSTEM, if vm.release() > 17 { "NEVER" } else { "MAYBE" })?)?;
    }
    vm.set_static("jdk/internal/misc/VM", "initLevel", BOOTED)
}
