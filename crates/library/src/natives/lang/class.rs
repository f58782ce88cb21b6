//! `Class`: what a class is, and how it relates to others. Its members are in `reflect::members`.

use cortado_classfile::{Attributes, FormatError, Primitive};
use cortado_runtime::{ClassRef, JavaResult, Obj, Ref, Still, Vm};

use crate::mirrors;
use crate::natives::reflect::members::bytes_of;
use crate::natives::table::natives;
use crate::state::LibraryState;

natives! {
    "java/lang/Class" {
        "getPrimitiveClass" => |vm: &Vm, name: String| vm.primitive_class(Primitive::from_name(&name)),
        "initClassName" => name,
        leaf "isInstance" => is_instance,
        "isAssignableFrom" => |_: &Vm, class: ClassRef, other: ClassRef| other.is_subtype_of(class),
        "isInterface" => |_: &Vm, class: ClassRef| class.is_interface(),
        "isArray" => |_: &Vm, class: ClassRef| class.is_array(),
        "isPrimitive" => |_: &Vm, class: ClassRef| class.is_primitive(),
        "isHidden" => |_: &Vm, class: ClassRef| class.is_hidden,
        "isRecord0" => |_: &Vm, class: ClassRef| attributes(class).is_some_and(|it| it.get("Record").is_some()),
        "getSuperclass" => superclass,
        "getInterfaces0" => |vm: &Vm, class: ClassRef| vm.new_array_of(vm.core().class, class.direct_interfaces),
        "getModifiers" => |vm: &Vm, mirror: Obj| vm.get::<i32>(&mirror, "modifiers"),
        "getClassAccessFlagsRaw0" => |_: &Vm, class: ClassRef| i32::from(class.flags.bits()),
        "getClassFileVersion0" => file_version,
        "getSigners" => signers,
        "setSigners" => |vm: &Vm, mirror: Obj, signers: Option<Obj>| vm.set(&mirror, "signers", signers),
        "getGenericSignature0" => |vm: &Vm, class| read(vm, class, Attributes::signature),
        "getRawAnnotations" => |vm: &Vm, class| raw(vm, class, "RuntimeVisibleAnnotations"),
        "getRawTypeAnnotations" => |vm: &Vm, class| raw(vm, class, "RuntimeVisibleTypeAnnotations"),
        "getEnclosingMethod0" => enclosing_method,
        "getDeclaringClass0" => declaring_class,
        "getSimpleBinaryName0" => |_: &Vm, class| mirrors::inner_class_entry(class).and_then(|it| it.simple_name),
        "getDeclaredClasses0" => declared_classes,
        "getNestHost0" => Vm::nest_host,
        "getNestMembers0" => nest_members,
        "getPermittedSubclasses0" => permitted_subclasses,
        "desiredAssertionStatus0" => asserts,
    }
}

fn attributes(class: ClassRef) -> Option<Attributes<'static>> {
    Some(class.get().file.as_deref()?.attributes())
}

/// What `reader` finds in the class's attributes. An array or a primitive has none.
fn read<T: Default>(
    vm: &Vm,
    class: ClassRef,
    reader: impl FnOnce(Attributes<'static>) -> Result<T, FormatError>,
) -> JavaResult<T> {
    attributes(class).map_or_else(|| Ok(T::default()), |attributes| vm.well_formed(class, reader(attributes)))
}

fn raw(vm: &Vm, class: ClassRef, name: &str) -> JavaResult<Option<Obj>> {
    attributes(class).map_or(Ok(None), |attributes| bytes_of(vm, attributes, name))
}

fn name(vm: &Vm, class: ClassRef) -> JavaResult<Obj> {
    let name = vm.interned_string(&class.to_string())?;
    vm.set(&vm.mirror(class)?, "name", &name)?;
    Ok(name)
}

fn superclass(vm: &Vm, class: ClassRef) -> JavaResult<Option<ClassRef>> {
    let superclass = class.superclass.filter(|_| !class.is_interface());
    vm.set(&vm.mirror(class)?, mirrors::SUPERCLASS_FIELD, superclass)?;
    Ok(superclass)
}

fn is_instance(still: Still<'_>, mirror: Ref, object: Ref) -> bool {
    object
        .non_null()
        .zip(still.mirrored_class(mirror))
        .is_some_and(|(object, class)| ClassRef::of(object).is_subtype_of(class))
}

fn file_version(vm: &Vm, class: ClassRef) -> i32 {
    let version = class.file.as_deref().unwrap_or(vm.core().object.class_file()).version();
    i32::from(version.minor) << 16 | i32::from(version.major)
}

fn signers(vm: &Vm, mirror: Obj) -> JavaResult<Option<Obj>> {
    vm.get::<Option<Obj>>(&mirror, "signers")?.map(|signers| vm.clone_object(&signers)).transpose()
}

/// The class, the method's name and its descriptor.
fn enclosing_method(vm: &Vm, class: ClassRef) -> JavaResult<Option<Obj>> {
    let Some(enclosing) = read(vm, class, Attributes::enclosing_method)? else { return Ok(None) };
    let parts = vm.new_array(vm.array_class(vm.core().object)?, 3)?;
    vm.set_element(&parts, 0, vm.load_class(class.loader, enclosing.class)?)?;
    vm.set_element(&parts, 1, enclosing.method.map(|(name, _)| name))?;
    vm.set_element(&parts, 2, enclosing.method.map(|(_, descriptor)| descriptor))?;
    Ok(Some(parts))
}

fn declaring_class(vm: &Vm, class: ClassRef) -> JavaResult<Option<ClassRef>> {
    let outer = mirrors::inner_class_entry(class).and_then(|entry| entry.outer);
    outer.map(|outer| vm.load_class(class.loader, outer)).transpose()
}

fn declared_classes(vm: &Vm, class: ClassRef) -> JavaResult<Obj> {
    let mut entries = read(vm, class, Attributes::inner_classes)?;
    entries.retain(|entry| entry.outer == Some(class.name));
    vm.new_array_of(vm.core().class, entries.iter().map(|entry| vm.load_class(class.loader, entry.inner)))
}

/// Those of the named classes that can be loaded.
fn loadable(vm: &Vm, from: ClassRef, names: Vec<&str>) -> JavaResult<Vec<ClassRef>> {
    names.into_iter().filter_map(|name| vm.load_class_if_possible(from.loader, name).transpose()).collect()
}

fn nest_members(vm: &Vm, class: ClassRef) -> JavaResult<Obj> {
    let host = vm.nest_host(class)?;
    let mut members = vec![host];
    for member in loadable(vm, host, read(vm, host, Attributes::nest_members)?)? {
        members.extend((vm.nest_host(member)? == host).then_some(member));
    }
    vm.new_array_of(vm.core().class, members)
}

fn permitted_subclasses(vm: &Vm, class: ClassRef) -> JavaResult<Option<Obj>> {
    let names = read(vm, class, Attributes::permitted_subclasses)?;
    names.map(|names| vm.new_array_of(vm.core().class, loadable(vm, class, names)?)).transpose()
}

fn asserts(vm: &Vm, class: ClassRef) -> bool {
    let settings = vm.settings();
    !settings.assertions.is_empty() && settings.asserts_in(&class.to_string(), class.loader.is_boot())
}
