//! `Field`, `Method`, `Constructor` and their kin. The `slot` of each is its place in the class file.

use cortado_classfile::{self as classfile, Attributes, FieldType, MethodFlags, Primitive};
use cortado_runtime::{ClassRef, FieldRef, JavaResult, MethodRef, Obj, Vm};

use crate::linkers;
use crate::natives::table::natives;

const ANNOTATIONS: &str = "RuntimeVisibleAnnotations";
const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";
const FIELD: &str = "java/lang/reflect/Field";
const METHOD: &str = "java/lang/reflect/Method";
const CONSTRUCTOR: &str = "java/lang/reflect/Constructor";

natives! {
    "java/lang/Class" {
        "getDeclaredFields0" => declared_fields,
        "getDeclaredMethods0" => |vm: &Vm, class, public_only| executables(vm, class, public_only, METHOD),
        "getDeclaredConstructors0" => |vm: &Vm, class, public_only| executables(vm, class, public_only, CONSTRUCTOR),
        "getRecordComponents0" => record_components,
    }
    "java/lang/reflect/Executable" {
        "getParameters0" => parameters,
        "getTypeAnnotationBytes0" => |vm: &Vm, method: Obj| {
            bytes_of(vm, method_of(vm, &method)?.declaration().attributes(), TYPE_ANNOTATIONS)
        },
    }
    "java/lang/reflect/Field" {
        "getTypeAnnotationBytes0" => |vm: &Vm, field: Obj| {
            bytes_of(vm, declaration(field_of(vm, &field)?).attributes(), TYPE_ANNOTATIONS)
        },
    }
    "java/io/ObjectStreamClass" {
        "hasStaticInitializer" => |vm: &Vm, class| vm.find_declared_method(class, "<clinit>", "()V").is_some(),
    }
}

/// The data of an attribute as a `byte[]`, for the library to parse.
pub(crate) fn bytes_of(vm: &Vm, attributes: Attributes<'_>, name: &str) -> JavaResult<Option<Obj>> {
    attributes.get(name).map(|data| vm.new_primitive_array(Primitive::Byte, data)).transpose()
}

/// What a `Method` or a `Constructor` stands for.
pub(crate) fn method_of(vm: &Vm, executable: &Obj) -> JavaResult<MethodRef> {
    Ok(vm.method_at(vm.get(executable, "clazz")?, vm.get::<i32>(executable, "slot")? as usize))
}

/// What a `Field` stands for.
pub(crate) fn field_of(vm: &Vm, field: &Obj) -> JavaResult<FieldRef> {
    Ok(vm.get::<ClassRef>(field, "clazz")?.fields()[vm.get::<i32>(field, "slot")? as usize])
}

fn declaration(field: FieldRef) -> classfile::Field<'static> {
    field.declaration().expect("reflection shows only declared fields")
}

/// A new object with the fields that all members have.
fn new_member(vm: &Vm, kind: &str, class: ClassRef, attributes: Attributes<'_>) -> JavaResult<Obj> {
    let member = vm.new_instance(vm.boot_class(kind)?)?;
    vm.set(&member, "clazz", class)?;
    vm.set(&member, "signature", vm.well_formed(class, attributes.signature())?)?;
    vm.set(&member, "annotations", bytes_of(vm, attributes, ANNOTATIONS)?)?;
    Ok(member)
}

pub(crate) fn load_type(vm: &Vm, from: ClassRef, descriptor: &str) -> JavaResult<ClassRef> {
    vm.load_type(from.loader, Some(vm.well_formed(from, FieldType::parse(descriptor))?))
}

pub(crate) fn new_field(vm: &Vm, field: FieldRef) -> JavaResult<Obj> {
    let declared = declaration(field);
    let object = new_member(vm, FIELD, field.class, declared.attributes())?;
    vm.set(&object, "slot", declared.index() as i32)?;
    vm.set(&object, "modifiers", i32::from(field.flags.bits()))?;
    vm.set(&object, "name", vm.interned_string(field.name)?)?;
    vm.set(&object, "type", load_type(vm, field.class, field.descriptor)?)?;
    vm.set(&object, "trustedFinal", field.is_truly_final())?;
    Ok(object)
}

/// A `Method` or a `Constructor`.
pub(crate) fn new_executable(vm: &Vm, class: ClassRef, method: classfile::Method<'_>) -> JavaResult<Obj> {
    let (attributes, is_constructor) = (method.attributes(), method.name() == "<init>");
    let method_type = vm.well_formed(class, method.method_type())?;
    let object = new_member(vm, if is_constructor { CONSTRUCTOR } else { METHOD }, class, attributes)?;
    let parameters = vm.load_parameter_types(class.loader, method_type)?;
    let exceptions = vm.well_formed(class, attributes.exceptions())?;
    let exceptions = exceptions.into_iter().map(|name| vm.load_class(class.loader, name));
    vm.set(&object, "slot", method.index() as i32)?;
    vm.set(&object, "modifiers", i32::from(method.flags().bits()))?;
    vm.set(&object, "parameterTypes", vm.new_array_of(vm.core().class, parameters)?)?;
    vm.set(&object, "exceptionTypes", vm.new_array_of(vm.core().class, exceptions)?)?;
    vm.set(&object, "parameterAnnotations", bytes_of(vm, attributes, "RuntimeVisibleParameterAnnotations")?)?;
    if !is_constructor {
        vm.set(&object, "name", vm.interned_string(method.name())?)?;
        vm.set(&object, "returnType", vm.load_type(class.loader, method_type.result())?)?;
        vm.set(&object, "annotationDefault", bytes_of(vm, attributes, "AnnotationDefault")?)?;
    }
    Ok(object)
}

fn declared_fields(vm: &Vm, class: ClassRef, public_only: bool) -> JavaResult<Obj> {
    vm.verify(class)?;
    let is_shown = |field: &FieldRef| {
        field.index.is_some() && (!public_only || field.flags.contains(classfile::FieldFlags::PUBLIC))
    };
    let fields: Vec<_> = class.fields().iter().copied().filter(is_shown).collect();
    vm.new_array_of(vm.boot_class(FIELD)?, fields.into_iter().map(|field| new_field(vm, field)))
}

fn executables(vm: &Vm, class: ClassRef, public_only: bool, kind: &str) -> JavaResult<Obj> {
    vm.verify(class)?;
    let is_shown = |method: &classfile::Method<'_>| {
        let of_kind = if kind == CONSTRUCTOR { method.name() == "<init>" } else { !method.name().starts_with('<') };
        let is_glue = class.is_hidden && method.name() == linkers::ENTRY;
        of_kind && !is_glue && (!public_only || method.flags().contains(MethodFlags::PUBLIC))
    };
    let methods: Vec<_> = class.file.iter().flat_map(|file| file.methods()).filter(is_shown).collect();
    vm.new_array_of(vm.boot_class(kind)?, methods.into_iter().map(|method| new_executable(vm, class, method)))
}

fn record_components(vm: &Vm, class: ClassRef) -> JavaResult<Option<Obj>> {
    let Some(file) = class.file.as_deref() else { return Ok(None) };
    let kind = "java/lang/reflect/RecordComponent";
    let new_component = |component: classfile::RecordComponent<'_>| {
        let object = new_member(vm, kind, class, component.attributes)?;
        let accessor = file.find_method(component.name, &format!("(){}", component.descriptor));
        vm.set(&object, "name", vm.interned_string(component.name)?)?;
        vm.set(&object, "type", load_type(vm, class, component.descriptor)?)?;
        vm.set(&object, "accessor", accessor.map(|accessor| new_executable(vm, class, accessor)))?;
        vm.set(&object, "typeAnnotations", bytes_of(vm, component.attributes, TYPE_ANNOTATIONS)?)?;
        Ok(object)
    };
    let components = vm.well_formed(class, file.attributes().record_components())?;
    components.map(|list| vm.new_array_of(vm.boot_class(kind)?, list.into_iter().map(new_component))).transpose()
}

/// From the `MethodParameters` attribute: a count, then a name's index and flags for each.
fn parameters(vm: &Vm, executable: Obj) -> JavaResult<Option<Obj>> {
    let method = method_of(vm, &executable)?;
    let Some([_, table @ ..]) = method.declaration().attributes().get("MethodParameters") else { return Ok(None) };
    let (kind, pool) = (vm.boot_class("java/lang/reflect/Parameter")?, method.class.class_file().pool());
    let new_parameter = |(position, &[a, b, c, d]): (usize, &[u8; 4])| {
        let name = Some(u16::from_be_bytes([a, b])).filter(|&index| index != 0).map(|index| pool.utf8(index));
        let name =
            name.transpose().map_err(|error| vm.throw("java/lang/IllegalArgumentException", error.to_string()))?;
        let descriptor = "(Ljava/lang/String;ILjava/lang/reflect/Executable;I)V";
        vm.construct(kind, descriptor, &[&name, &u16::from_be_bytes([c, d]), &executable, &(position as i32)])
    };
    vm.new_array_of(kind, table.as_chunks().0.iter().enumerate().map(new_parameter)).map(Some)
}
