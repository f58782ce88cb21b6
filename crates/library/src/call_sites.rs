//! Puts the classes that the [`linkers`] generate into the VM.

use std::cell::Cell;

use cortado_runtime::classes::Origin;
use cortado_runtime::{JavaResult, MethodRef, Vm};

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
    let origin = Origin {
        trusted: true,
        hidden: true,
        nest_host: Some(vm.nest_host(caller.class)),
        ..Origin::new(caller.class.loader, None)
    };
    let class = vm.define_class(file.bytes().clone(), origin)?;
    Ok(vm.declared_methods(class).find(|method| method.name == linkers::ENTRY))
}
