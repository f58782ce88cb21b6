//! `Method.invoke`, `Constructor.newInstance`, and who is calling.

use cortado_runtime::{ClassRef, FromJava, JavaResult, MethodRef, Obj, Thrown, Value, Vm};

use super::{boxing, members};
use crate::natives::table::natives;
use crate::stack;
use crate::state::LibraryState;

natives! {
    "jdk/internal/reflect/NativeMethodAccessorImpl" | "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor" {
        "invoke0" => invoke,
    }
    "jdk/internal/reflect/NativeConstructorAccessorImpl"
    | "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor" {
        "newInstance0" => new_instance,
    }
    "jdk/internal/reflect/Reflection" {
        "getCallerClass" => caller_class,
        "getClassAccessFlags" => |_: &Vm, class: ClassRef| i32::from(class.flags.bits()),
        "areNestMates" => |vm: &Vm, first, second| JavaResult::Ok(vm.nest_host(first)? == vm.nest_host(second)?),
    }
}

/// The class that called the method which asks.
fn caller_class(vm: &Vm) -> Option<ClassRef> {
    let mut depth = 0;
    stack::find_frame(vm, |frame| {
        depth += 1;
        (depth > 2 && !stack::is_go_between(frame.method)).then_some(frame.method.class)
    })
}

fn illegal(vm: &Vm, message: impl AsRef<str>) -> Thrown {
    vm.throw("java/lang/IllegalArgumentException", message)
}

fn invoke(vm: &Vm, reflected: Obj, receiver: Option<Obj>, arguments: Option<Obj>) -> JavaResult<Value> {
    let mut method = members::method_of(vm, &reflected)?;
    let receiver = if method.is_static() {
        vm.initialise(method.class)?;
        None
    } else {
        let receiver = Obj::from_java(vm, receiver)?;
        if !receiver.is_instance_of(method.class) {
            return Err(wrong_receiver(vm, receiver.class(), method));
        }
        if !method.is_bound() {
            method = vm.select(receiver.class(), method).map_err(|error| wrap(vm, &vm.raise(error)))?;
        }
        Some(receiver)
    };
    let result = call(vm, &reflected, method, receiver, arguments)?;
    boxing::boxed(vm, vm.get(&reflected, "returnType")?, result)
}

fn wrong_receiver(vm: &Vm, class: ClassRef, method: MethodRef) -> Thrown {
    match vm.release() {
        ..22 => illegal(vm, "object is not an instance of declaring class"),
        _ => illegal(vm, format!("object of type {class} is not an instance of {}", method.class)),
    }
}

fn new_instance(vm: &Vm, reflected: Obj, arguments: Option<Obj>) -> JavaResult<Obj> {
    let constructor = members::method_of(vm, &reflected)?;
    let object = vm.new_instance(constructor.class)?;
    call(vm, &reflected, constructor, Some(object.clone()), arguments).map(|_| object)
}

fn call(
    vm: &Vm,
    reflected: &Obj,
    method: MethodRef,
    receiver: Option<Obj>,
    arguments: Option<Obj>,
) -> JavaResult<Value> {
    let types: Vec<ClassRef> = vm.elements(&vm.get(reflected, "parameterTypes")?)?;
    let arguments: Vec<Option<Obj>> = arguments.map_or(Ok(Vec::new()), |array| vm.elements(&array))?;
    if arguments.len() != types.len() {
        let counts = format!(": {} expected: {}", arguments.len(), types.len());
        return Err(illegal(vm, format!("wrong number of arguments{}", if vm.release() > 17 { &counts } else { "" })));
    }
    let mut values: Vec<_> = receiver.into_iter().map(|receiver| Value::Object(Some(receiver))).collect();
    for (argument, class) in arguments.into_iter().zip(types) {
        if argument.is_none() && class.is_primitive() {
            return Err(vm.throw_with("java/lang/IllegalArgumentException", "()V", &[]));
        }
        values.push(boxing::converted(vm, argument, class).ok_or_else(|| illegal(vm, "argument type mismatch"))?);
    }
    vm.call_with_values(method, &values).map_err(|thrown| wrap(vm, &thrown))
}

fn wrap(vm: &Vm, thrown: &Thrown) -> Thrown {
    vm.throw_with("java/lang/reflect/InvocationTargetException", "(Ljava/lang/Throwable;)V", &[&thrown.0])
}
