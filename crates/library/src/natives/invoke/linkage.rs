//! Asks the JDK to link call sites and polymorphic calls, and to make the constants that are objects of `java.lang.invoke`.

use cortado_classfile::{Constant, DynamicRef, FieldType, HandleKind, MethodType};

use cortado_runtime::{Arguments, ClassRef, FromJava, JavaResult, MethodRef, Obj, ToJava, Value, Vm};

use super::members::method_of;
use super::{METHOD_HANDLE_NATIVES, glue};
use crate::natives::reflect::boxing::{boxed, unboxed};
use crate::natives::reflect::members::load_type;

/// Runs the bootstrap method of the call site at `index` in the pool of `caller`.
pub(crate) fn link_call_site(vm: &Vm, caller: ClassRef, index: u16) -> JavaResult<MethodRef> {
    let site = vm.well_formed(caller, caller.class_file().pool().call_site(index))?;
    let call = vm.well_formed(caller, MethodType::parse(site.descriptor))?;
    let appendix = vm.new_array_of(vm.core().object, [None::<Obj>])?;
    let site_type = || method_type(vm, caller, call).map(Some);
    let member = bootstrap(vm, "linkCallSite", caller, index, site, &site_type, &[&appendix])?;
    glue::adapter(vm, false, call, method_of(vm, &member)?, vm.element(&appendix, 0)?)
}

pub(crate) fn link_polymorphic_call(
    vm: &Vm,
    caller: ClassRef,
    method: MethodRef,
    descriptor: &str,
) -> JavaResult<MethodRef> {
    let call = vm.well_formed(caller, MethodType::parse(descriptor))?;
    if let Some(linker) = glue::link_method(vm, method, call)? {
        return Ok(linker);
    }
    let appendix = vm.new_array_of(vm.core().object, [None::<Obj>])?;
    let (kind, call_type) = (HandleKind::InvokeVirtual as i32, method_type(vm, caller, call)?);
    let member = upcall(vm, "linkMethod", &[&caller, &kind, &method.class, &method.name, &call_type, &appendix])?;
    glue::adapter(vm, true, call, method_of(vm, &member)?, vm.element(&appendix, 0)?)
}

pub(crate) fn resolve_constant(vm: &Vm, class: ClassRef, index: u16) -> JavaResult<Value> {
    match vm.well_formed(class, class.class_file().pool().constant(index))? {
        Constant::MethodType(descriptor) => {
            method_type(vm, class, vm.well_formed(class, MethodType::parse(descriptor))?).to_value(vm)
        }
        Constant::MethodHandle(handle) => {
            let (member, holder) = (handle.member, load(vm, class, handle.member.class)?);
            let member_type = if handle.kind.is_field() {
                vm.mirror(load_type(vm, class, member.descriptor)?)?
            } else {
                method_type(vm, class, vm.well_formed(class, MethodType::parse(member.descriptor))?)?
            };
            let arguments: Arguments<'_> = &[&class, &(handle.kind as i32), &holder, &member.name, &member_type];
            upcall::<Obj>(vm, "linkMethodHandleConstant", arguments).to_value(vm)
        }
        Constant::Dynamic(constant) => dynamic_constant(vm, class, index, constant),
        _ => unreachable!("the runtime resolves the other constants"),
    }
}

fn dynamic_constant(vm: &Vm, class: ClassRef, index: u16, constant: DynamicRef<'_>) -> JavaResult<Value> {
    // A constant that is among its own arguments recurses with no Java frame in between.
    vm.check_stack()?;
    let value_type = load_type(vm, class, constant.descriptor)?;
    let mirror = || vm.mirror(value_type).map(Some);
    let value: Option<Obj> = bootstrap(vm, "linkDynamicConstant", class, index, constant, &mirror, &[])?;
    match value {
        Some(object)
            if value_type.is_primitive()
                && let Some((_, value)) = unboxed(vm, &object) =>
        {
            Ok(value)
        }
        value => Ok(Value::Object(value)),
    }
}

/// Resolves a bootstrap method, the type and the static arguments, in that order, and hands them to the JDK.
fn bootstrap<T: FromJava>(
    vm: &Vm,
    linker: &str,
    class: ClassRef,
    index: u16,
    site: DynamicRef<'_>,
    site_type: &dyn Fn() -> JavaResult<Option<Obj>>,
    more: Arguments<'_>,
) -> JavaResult<T> {
    let bootstrap = vm.well_formed(class, class.class_file().bootstrap_method(site.bootstrap))?;
    let (method, site_type) = (boxed_constant(vm, class, bootstrap.method_index)?, site_type()?);
    let static_arguments = bootstrap.argument_indices.iter().map(|&index| boxed_constant(vm, class, index));
    let static_arguments = vm.new_array_of(vm.core().object, static_arguments)?;

    let index = i32::from(index);
    let mut arguments: Vec<&dyn ToJava> = vec![&class, &method, &site.name, &site_type, &static_arguments];
    arguments.extend(more);
    // JDK 17 also takes the constant's index.
    if usize::from(upcall_method(vm, linker)?.argument_words) > arguments.len() {
        arguments.insert(1, &index);
    }
    upcall(vm, linker, &arguments)
}

fn boxed_constant(vm: &Vm, class: ClassRef, index: u16) -> JavaResult<Value> {
    let value = vm.constant(class, index)?;
    if let Value::Object(_) = value {
        return Ok(value);
    }
    let descriptor = match vm.well_formed(class, class.class_file().pool().constant(index))? {
        Constant::Dynamic(constant) => constant.descriptor,
        Constant::Long(_) => "J",
        Constant::Float(_) => "F",
        Constant::Double(_) => "D",
        _ => "I",
    };
    boxed(vm, load_type(vm, class, descriptor)?, value)
}

fn method_type(vm: &Vm, from: ClassRef, method_type: MethodType<'_>) -> JavaResult<Obj> {
    let class_of = |part: Option<FieldType<'_>>| match part.and_then(FieldType::class_name) {
        Some(name) => load(vm, from, name),
        None => vm.load_type(from.loader, part),
    };
    let parameters: Vec<_> =
        method_type.parameters().map(|parameter| class_of(Some(parameter))).collect::<JavaResult<_>>()?;
    let result = class_of(method_type.result())?;
    upcall(vm, "findMethodHandleType", &[&result, &vm.new_array_of(vm.core().class, parameters)?])
}

/// A hidden class can name itself, though its loader cannot.
fn load(vm: &Vm, from: ClassRef, name: &str) -> JavaResult<ClassRef> {
    if name == from.class_file().name() { Ok(from) } else { vm.load_class(from.loader, name) }
}

/// One of the methods that `MethodHandleNatives` has for the VM to call. None is overloaded.
fn upcall_method(vm: &Vm, name: &str) -> JavaResult<MethodRef> {
    let class = vm.boot_class(METHOD_HANDLE_NATIVES)?;
    let method = class.class_file().methods().find(|method| method.name() == name);
    vm.method(class, name, method.map_or("()V", |method| method.descriptor()))
}

fn upcall<T: FromJava>(vm: &Vm, name: &str, arguments: Arguments<'_>) -> JavaResult<T> {
    vm.call(upcall_method(vm, name)?, arguments)
}
