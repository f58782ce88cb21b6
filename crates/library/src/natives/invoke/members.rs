//! `MethodHandleNatives`: ties a `java.lang.invoke.MemberName` to one of the runtime's methods or fields.

use cortado_classfile::{HandleKind, MethodType};
use cortado_runtime::classes::LinkError;
use cortado_runtime::{ClassRef, FieldRef, JavaResult, MethodRef, Obj, Vm};

use super::glue;
use crate::natives::reflect::members as reflection;
use crate::natives::table::{natives, nothing, null};
use crate::stack;

/// The class and the position in it of the member. They differ from `clazz` and `name` for a polymorphic method.
const HOLDER: &str = "vm$holder";
const INDEX: &str = "vm$index";
/// The JDK clones a `MemberName` to call it another way, so each way has its own invoker.
pub(super) const DIRECT_INVOKER: &str = "vm$direct";
pub(super) const DISPATCHING_INVOKER: &str = "vm$dispatching";

pub(crate) const MEMBER_NAME_FIELDS: &[(&str, &str)] = &[
    (HOLDER, "Ljava/lang/Class;"),
    (INDEX, "I"),
    (DIRECT_INVOKER, "Ljava/lang/Object;"),
    (DISPATCHING_INVOKER, "Ljava/lang/Object;"),
];

// The bits of `MemberName.flags` above the modifiers.
const IS_METHOD: i32 = 0x1_0000;
const IS_CONSTRUCTOR: i32 = 0x2_0000;
const IS_FIELD: i32 = 0x4_0000;
const CALLER_SENSITIVE: i32 = 0x10_0000;
const TRUSTED_FINAL: i32 = 0x20_0000;
const KIND_SHIFT: u32 = 24;

natives! {
    "java/lang/invoke/MethodHandleNatives" {
        "init" => init,
        "expand" => expand,
        "resolve" => resolve,
        "objectFieldOffset" | "staticFieldOffset" => |vm: &Vm, member: Obj| {
            field_of(vm, &member).map(|field| vm.expose_offset(field))
        },
        "staticFieldBase" => null,
        "getMemberVMInfo" => vm_info,
        "getNamedCon" => |_: &Vm| 0,
        "setCallSiteTargetNormal" | "setCallSiteTargetVolatile" => set_target,
        "clearCallSiteContext" => nothing,
    }
}

fn place_of(vm: &Vm, member: &Obj) -> JavaResult<(ClassRef, usize)> {
    let holder = vm.get::<Option<ClassRef>>(member, HOLDER)?;
    let holder = holder.ok_or_else(|| vm.throw("java/lang/InternalError", "the member is not resolved"))?;
    Ok((holder, vm.get::<i32>(member, INDEX)? as usize))
}

pub(super) fn method_of(vm: &Vm, member: &Obj) -> JavaResult<MethodRef> {
    place_of(vm, member).map(|(holder, index)| vm.method_at(holder, index))
}

fn field_of(vm: &Vm, member: &Obj) -> JavaResult<FieldRef> {
    place_of(vm, member).map(|(holder, index)| holder.fields()[index])
}

fn kind_of(vm: &Vm, member: &Obj) -> JavaResult<Option<HandleKind>> {
    Ok(HandleKind::from_number((vm.get::<i32>(member, "flags")? >> KIND_SHIFT) as u8 & 0xf))
}

fn fill(
    vm: &Vm,
    member: &Obj,
    class: ClassRef,
    flags: i32,
    kind: HandleKind,
    place: (ClassRef, u16),
) -> JavaResult<()> {
    vm.set(member, "clazz", class)?;
    vm.set(member, "flags", flags | (kind as i32) << KIND_SHIFT)?;
    vm.set(member, HOLDER, place.0)?;
    vm.set(member, INDEX, i32::from(place.1))?;
    [DIRECT_INVOKER, DISPATCHING_INVOKER].into_iter().try_for_each(|invoker| vm.set(member, invoker, None::<Obj>))
}

/// `method` was found from the class `named`, and `body` is what a call runs: the same, unless it is polymorphic.
fn fill_method(
    vm: &Vm,
    member: &Obj,
    named: ClassRef,
    method: MethodRef,
    body: MethodRef,
    special: bool,
) -> JavaResult<()> {
    let (class, kind) = match () {
        () if method.is_static() => (method.class, HandleKind::InvokeStatic),
        () if special || method.is_bound() => (method.class, HandleKind::InvokeSpecial),
        () if !method.class.is_interface() => (method.class, HandleKind::InvokeVirtual),
        () if named.is_interface() => (method.class, HandleKind::InvokeInterface),
        () => (named, HandleKind::InvokeVirtual),
    };
    let sort = if method.is_constructor() { IS_CONSTRUCTOR } else { IS_METHOD };
    let sensitive = if stack::is_caller_sensitive(method) { CALLER_SENSITIVE } else { 0 };
    fill(vm, member, class, i32::from(method.flags.bits()) | sort | sensitive, kind, (body.class, body.index))
}

fn fill_field(vm: &Vm, member: &Obj, field: FieldRef, writes: bool) -> JavaResult<()> {
    let kind = match (field.is_static(), writes) {
        (false, false) => HandleKind::GetField,
        (true, false) => HandleKind::GetStatic,
        (false, true) => HandleKind::PutField,
        (true, true) => HandleKind::PutStatic,
    };
    let flags = i32::from(field.flags.bits()) | IS_FIELD | if field.is_truly_final() { TRUSTED_FINAL } else { 0 };
    fill(vm, member, field.class, flags, kind, (field.class, field.index.expect("a declared field")))
}

/// Fills in a member from a `Method`, a `Constructor` or a `Field`. The JDK expects a polymorphic method to stay empty.
fn init(vm: &Vm, member: Obj, reflected: Obj) -> JavaResult<()> {
    if reflected.class().name == "java/lang/reflect/Field" {
        return fill_field(vm, &member, reflection::field_of(vm, &reflected)?, false);
    }
    let method = reflection::method_of(vm, &reflected)?;
    if vm.find_polymorphic_method(method.class, method.name).is_some() {
        return Ok(());
    }
    fill_method(vm, &member, method.class, method, method, false)
}

fn expand(vm: &Vm, member: Obj) -> JavaResult<()> {
    if vm.get::<i32>(&member, "flags")? & IS_FIELD != 0 {
        let field = field_of(vm, &member)?;
        return describe(vm, &member, field.class, field.name, field.descriptor);
    }
    let method = method_of(vm, &member)?;
    describe(vm, &member, method.class, method.name, method.descriptor)
}

fn describe(vm: &Vm, member: &Obj, class: ClassRef, name: &str, descriptor: &str) -> JavaResult<()> {
    for (field, value) in
        [("clazz", vm.mirror(class)?), ("name", vm.interned_string(name)?), ("type", vm.new_string(descriptor)?)]
    {
        if vm.get::<Option<Obj>>(member, field)?.is_none() {
            vm.set(member, field, value)?;
        }
    }
    Ok(())
}

/// Finds the member that a class, a name and a type describe. The JDK checks access itself.
fn resolve(vm: &Vm, member: Obj, _caller: Option<ClassRef>, _mode: i32, speculative: bool) -> JavaResult<Option<Obj>> {
    if vm.get::<Option<Obj>>(&member, HOLDER)?.is_some() {
        return Ok(Some(member));
    }
    let (class, name): (ClassRef, String) = (vm.get(&member, "clazz")?, vm.get(&member, "name")?);
    let (descriptor, kind) = (descriptor_of(vm, &vm.get(&member, "type")?)?, kind_of(vm, &member)?);
    let kind = kind.ok_or_else(|| vm.throw("java/lang/InternalError", "the member has no reference kind"))?;
    let failure = if kind.is_field() {
        resolve_field(vm, &member, class, &name, &descriptor, kind)?
    } else {
        resolve_method(vm, &member, class, &name, &descriptor, kind)?
    };
    match failure {
        None => Ok(Some(member)),
        Some(_) if speculative => Ok(None),
        Some(error) => Err(vm.raise(error)),
    }
}

fn resolve_field(
    vm: &Vm,
    member: &Obj,
    class: ClassRef,
    name: &str,
    descriptor: &str,
    kind: HandleKind,
) -> JavaResult<Option<LinkError>> {
    let Some(field) = class.find_field(name, descriptor).filter(|field| field.index.is_some()) else {
        return Ok(Some(LinkError::NoSuchField { class, name: name.into(), descriptor: descriptor.into() }));
    };
    fill_field(vm, member, field, matches!(kind, HandleKind::PutField | HandleKind::PutStatic)).map(|()| None)
}

fn resolve_method(
    vm: &Vm,
    member: &Obj,
    class: ClassRef,
    name: &str,
    descriptor: &str,
    kind: HandleKind,
) -> JavaResult<Option<LinkError>> {
    let found = match (vm.find_polymorphic_method(class, name), MethodType::parse(descriptor)) {
        (Some(method), Ok(call)) => glue::link_method(vm, method, call)?.map(|body| (method, body)),
        _ => vm.find_method(class, name, descriptor).filter(|_| name != "<clinit>").map(|method| (method, method)),
    };
    let Some((method, body)) = found else {
        return Ok(Some(LinkError::NoSuchMethod { class, name: name.into(), descriptor: descriptor.into() }));
    };
    if method.is_static() != (kind == HandleKind::InvokeStatic) {
        return Ok(Some(LinkError::WrongSortOfMethod(method)));
    }
    fill_method(vm, member, class, method, body, kind == HandleKind::InvokeSpecial).map(|()| None)
}

/// The descriptor that a `MethodType`, a `Class` or a `String` stands for.
fn descriptor_of(vm: &Vm, member_type: &Obj) -> JavaResult<String> {
    if let Some(class) = vm.mirrored_class(member_type) {
        return Ok(class.descriptor());
    }
    if member_type.class() == vm.core().string {
        return Ok(vm.string_text(member_type));
    }
    let parameters = vm.elements::<ClassRef>(&vm.get(member_type, "ptypes")?)?;
    let parameters: String = parameters.iter().map(|parameter| parameter.descriptor()).collect();
    Ok(format!("({parameters}){}", vm.get::<ClassRef>(member_type, "rtype")?.descriptor()))
}

/// For the JDK's assertions: an index, negative if a call does not dispatch, and the holder of a field or else the member.
fn vm_info(vm: &Vm, member: Obj) -> JavaResult<Obj> {
    let (kind, (holder, index)) = (kind_of(vm, &member)?, place_of(vm, &member)?);
    let is_field = kind.is_some_and(HandleKind::is_field);
    let indexed = is_field || matches!(kind, Some(HandleKind::InvokeVirtual | HandleKind::InvokeInterface));
    let index = if indexed { index as i64 } else { -1 };
    let index: Obj = vm.call_static("java/lang/Long", "valueOf", "(J)Ljava/lang/Long;", &[&index])?;
    vm.new_array_of(vm.core().object, [index, if is_field { vm.mirror(holder)? } else { member }])
}

fn set_target(vm: &Vm, site: Obj, target: Obj) -> JavaResult<()> {
    vm.set(&site, "target", target)
}
