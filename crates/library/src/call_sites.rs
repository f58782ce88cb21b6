//! Puts the classes that the [`linkers`] generate into the VM.

use std::cell::Cell;

use cortado_classfile::{Constant, HandleKind, InvokeKind};
use cortado_runtime::classes::Origin;
use cortado_runtime::{ClassRef, JavaResult, MethodRef, Vm};

use crate::linkers::{self, Environment};
use crate::state::LibraryState;

#[derive(Default)]
struct Serials(Cell<u32>);

/// The method that stands for one of `javac`'s call sites, or `None` if its bootstrap method has to run.
pub(crate) fn link_standard(vm: &Vm, caller: MethodRef, index: u16) -> JavaResult<Option<MethodRef>> {
    // Generated code names its caller, and no name finds a hidden class.
    if caller.class.is_hidden {
        return Ok(None);
    }
    let serials = &vm.part::<Serials>().0;
    serials.set(serials.get() + 1);
    let environment = Environment { release: vm.jdk().map(|_| vm.release()), serial: serials.get() };
    let Some(file) = linkers::link(caller.class.class_file(), index, environment) else { return Ok(None) };
    if !caller.class.is_trusted() {
        link_handles(vm, caller.class, index)?;
        // A trusted class's supertypes go unchecked, and the caller takes a lambda for an instance of each.
        for name in file.interfaces() {
            if !vm.load_class(caller.class.loader, name)?.is_interface() {
                return Ok(None);
            }
        }
    }
    let origin = Origin {
        trusted: true,
        hidden: true,
        nest_host: Some(vm.nest_host(caller.class)?),
        ..Origin::new(caller.class.loader, None)
    };
    let class = vm.define_class(file.bytes().clone(), origin)?;
    Ok(vm.declared_methods(class).find(|method| method.name == linkers::ENTRY))
}

/// The generated class may call anything, so the caller must show that it could call what it refers to.
fn link_handles(vm: &Vm, caller: ClassRef, index: u16) -> JavaResult<()> {
    let (file, pool) = (caller.class_file(), caller.class_file().pool());
    let Ok(bootstrap) = pool.call_site(index).and_then(|site| file.bootstrap_method(site.bootstrap)) else {
        return Ok(());
    };
    for (argument, index) in bootstrap.arguments.into_iter().zip(bootstrap.argument_indices) {
        let (Constant::MethodHandle(handle), Ok(member)) = (argument, pool.method_handle_member_index(index)) else {
            continue;
        };
        let kind = match handle.kind {
            HandleKind::InvokeVirtual => InvokeKind::Virtual,
            HandleKind::InvokeStatic => InvokeKind::Static,
            HandleKind::InvokeSpecial | HandleKind::NewInvokeSpecial => InvokeKind::Special,
            HandleKind::InvokeInterface => InvokeKind::Interface,
            // Those of a record, whose linker has checked that they are its own.
            _ => continue,
        };
        vm.link_call(caller, kind, member)?;
    }
    Ok(())
}
