//! What the VM puts in a `java.lang.Class`.

use cortado_classfile::{ClassFlags, InnerClass};
use cortado_runtime::{ClassRef, JavaResult, LoaderRef, Obj, Vm};

use crate::state::LibraryState;
use crate::{loading, modules};

/// The first release in which `Class` has fields for what natives used to tell.
const FIELDS_FOR_NATIVES: u32 = 25;
/// Keeps the answer of `getSuperclass`, for compiled code.
pub(crate) const SUPERCLASS_FIELD: &str = "<superclass>";

pub(crate) fn hidden_fields(release: u32) -> &'static [(&'static str, &'static str)] {
    // Later releases declare all but the first themselves.
    const FIELDS: &[(&str, &str)] = &[
        (SUPERCLASS_FIELD, "Ljava/lang/Class;"),
        ("modifiers", "C"),
        ("primitive", "Z"),
        ("protectionDomain", "Ljava/security/ProtectionDomain;"),
        ("signers", "[Ljava/lang/Object;"),
    ];
    if release < FIELDS_FOR_NATIVES { FIELDS } else { &FIELDS[..1] }
}

pub(crate) fn fill(vm: &Vm, class: ClassRef, mirror: &Obj) -> JavaResult<()> {
    if let Some(component) = class.component {
        vm.set(mirror, "componentType", component)?;
    }
    vm.set(mirror, "modifiers", modifiers(class))?;
    vm.set(mirror, "primitive", class.is_primitive())?;
    if vm.jdk().is_none() {
        return Ok(());
    }
    vm.set(mirror, "classLoader", vm.loader_object(class.loader))?;
    vm.set(mirror, "module", modules::module_of(vm, class)?)
}

/// The class's own entry in its `InnerClasses` attribute.
pub(crate) fn inner_class_entry(class: ClassRef) -> Option<InnerClass<'static>> {
    let file = class.get().file.as_deref()?;
    file.attributes().inner_classes().ok()?.into_iter().find(|entry| entry.inner == file.name())
}

/// `Class.getModifiers`, which for a nested class are those of its source.
fn modifiers(class: ClassRef) -> i32 {
    let element = class.innermost();
    let mut flags = inner_class_entry(element).map_or(element.flags, |entry| entry.flags) - ClassFlags::SUPER;
    if class.is_array() {
        flags &= ClassFlags::PUBLIC | ClassFlags::PRIVATE | ClassFlags::PROTECTED;
        flags |= ClassFlags::FINAL | ClassFlags::ABSTRACT;
    }
    flags.bits().into()
}

pub(crate) fn describe_home(vm: &Vm, class: ClassRef) -> String {
    let module = match modules::named_module_of(vm, class) {
        Ok(Some(module)) => match module.version.as_ref().filter(|_| !module.is_fixed(vm)) {
            Some(version) => format!("module {}@{version}", module.name),
            None => format!("module {}", module.name),
        },
        _ if class.loader.is_boot() && vm.jdk().is_none() => format!("module {}", modules::BASE),
        _ => "unnamed module".into(),
    };
    format!("{module} of loader {}", describe_loader(vm, class.loader))
}

pub(crate) fn describe_loader(vm: &Vm, loader: LoaderRef) -> String {
    let name = vm.loader_object(loader).and_then(|object| vm.get(&object, "nameAndId").ok());
    name.unwrap_or_else(|| if loader == loading::application_loader(vm) { "'app'" } else { "'bootstrap'" }.into())
}
