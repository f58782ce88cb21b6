//! Chooses how a reflective call is made.
//!
//! The library's quick way, a generated class (17) or a method handle (21 on), can be compiled like any other code, but
//! costs more to set up than most methods get back. So a method's first calls go through the natives in `calls`.

use std::cell::RefCell;

use cortado_classfile::ClassFlags;
use cortado_runtime::{JavaResult, MethodRef, Obj, Value, Vm};
use rustc_hash::FxHashMap;

use super::members;
use crate::natives::table::{natives, no};
use crate::stack;
use crate::state::LibraryState;

const NATIVE_CALLS: i32 = 2000;

natives! {
    "jdk/internal/reflect/ReflectionFactory" {
        replace "inflationThreshold" => |_: &Vm| NATIVE_CALLS,
        // Release 21 still has the accessors that use `Unsafe`, which are quick from the start.
        replace "useFieldHandleAccessor" => no,
    }
    "java/lang/reflect/Method" | "java/lang/reflect/Constructor" {
        or_else "acquireMethodAccessor" | "acquireConstructorAccessor" => native_while_cold,
    }
    "jdk/internal/reflect/MethodHandleAccessorFactory" {
        before "newMethodAccessor" | "newConstructorAccessor" | "newSerializableConstructorAccessor"
            | "newFieldAccessor" => start_method_handles,
    }
}

/// For each method, its native accessor and how often that has been handed out.
#[derive(Default)]
struct Accessors(RefCell<FxHashMap<MethodRef, (Obj, i32)>>);

/// The library asks again for each call, since this leaves its own cache empty.
fn native_while_cold(vm: &Vm, _: MethodRef, arguments: &[Value]) -> JavaResult<Option<Value>> {
    let [Value::Object(Some(reflected))] = arguments else { return Ok(None) };
    let (method, accessors) = (members::method_of(vm, reflected)?, &vm.part::<Accessors>().0);
    let class = method.class;
    let is_refused = !class.is_concrete() || class.flags.contains(ClassFlags::ENUM) || class == vm.core().class;
    // The library's native accessor puts the caller in the wrong place among the arguments.
    if vm.release() == 17 || method.is_constructor() && is_refused || stack::is_caller_sensitive(method) {
        return Ok(None);
    }
    if let Some((accessor, uses)) = accessors.borrow_mut().get_mut(&method) {
        *uses = uses.saturating_add(1);
        return Ok((*uses < NATIVE_CALLS).then(|| Value::Object(Some(accessor.clone()))));
    }
    let accessor: Obj = if method.is_constructor() {
        let descriptor = "(Ljava/lang/reflect/Constructor;)Ljdk/internal/reflect/ConstructorAccessorImpl;";
        vm.call_static(
            "jdk/internal/reflect/DirectConstructorHandleAccessor",
            "nativeAccessor",
            descriptor,
            &[reflected],
        )?
    } else {
        let descriptor = "(Ljava/lang/reflect/Method;Z)Ljdk/internal/reflect/MethodAccessorImpl;";
        vm.call_static(
            "jdk/internal/reflect/DirectMethodHandleAccessor",
            "nativeAccessor",
            descriptor,
            &[reflected, &false],
        )?
    };
    accessors.borrow_mut().insert(method, (accessor.clone(), 0));
    Ok(Some(Value::Object(Some(accessor))))
}

/// HotSpot does this while it boots.
fn start_method_handles(vm: &Vm, _: MethodRef, _: &[Value]) -> JavaResult<()> {
    vm.initialise(vm.boot_class("java/lang/invoke/MethodHandleNatives")?)
}
