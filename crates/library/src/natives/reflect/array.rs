//! `java.lang.reflect.Array`.

use cortado_classfile::{FieldType, Primitive};
use cortado_runtime::{ClassRef, JavaResult, MethodRef, Obj, Thrown, Value, Vm};

use super::boxing;
use crate::natives::table::natives;

natives! {
    "java/lang/reflect/Array" {
        "getLength" => |vm: &Vm, array: Obj| component_of(vm, &array).map(|_| array.length() as i32),
        "newArray" => |vm: &Vm, component, length| vm.new_array(array_class(vm, component, &[length])?, length),
        "multiNewArray" => new_multi_array,
        "get" => get,
        "set" => set,
        variadic "getBoolean" | "getByte" | "getChar" | "getShort" | "getInt" | "getLong" | "getFloat" | "getDouble"
            => get_primitive,
        variadic "setBoolean" | "setByte" | "setChar" | "setShort" | "setInt" | "setLong" | "setFloat" | "setDouble"
            => set_primitive,
    }
}

fn illegal(vm: &Vm, message: Option<&str>) -> Thrown {
    vm.throw_with("java/lang/IllegalArgumentException", "(Ljava/lang/String;)V", &[&message])
}

fn mismatch(vm: &Vm) -> Thrown {
    illegal(vm, Some("argument type mismatch"))
}

fn component_of(vm: &Vm, array: &Obj) -> JavaResult<ClassRef> {
    array.class().component.ok_or_else(|| illegal(vm, Some("Argument is not an array")))
}

fn checked_index(vm: &Vm, array: &Obj, index: i32) -> JavaResult<usize> {
    let index = usize::try_from(index).ok().filter(|&index| index < array.length());
    index.ok_or_else(|| vm.throw_with("java/lang/ArrayIndexOutOfBoundsException", "()V", &[]))
}

fn array_class(vm: &Vm, component: ClassRef, lengths: &[i32]) -> JavaResult<ClassRef> {
    lengths.iter().try_for_each(|&length| vm.checked_length(length).map(drop))?;
    let inner = component.name.bytes().take_while(|&byte| byte == b'[').count();
    if component.kind().is_none() || inner + lengths.len() > FieldType::MAX_DIMENSIONS {
        return Err(illegal(vm, None));
    }
    lengths.iter().try_fold(component, |class, _| vm.array_class(class))
}

fn new_multi_array(vm: &Vm, component: ClassRef, lengths: Obj) -> JavaResult<Obj> {
    match &lengths.to_vec::<i32>()[..] {
        [] => Err(illegal(vm, Some("Wrong number of dimensions"))),
        lengths => vm.new_multi_array(array_class(vm, component, lengths)?, lengths),
    }
}

fn get(vm: &Vm, array: Obj, index: i32) -> JavaResult<Value> {
    let component = component_of(vm, &array)?;
    boxing::boxed(vm, component, vm.element_value(&array, checked_index(vm, &array, index)?))
}

fn set(vm: &Vm, array: Obj, index: i32, object: Option<Obj>) -> JavaResult<()> {
    let component = component_of(vm, &array)?;
    if component.is_primitive() && object.is_none() {
        return Err(illegal(vm, None));
    }
    let index = checked_index(vm, &array, index)?;
    match boxing::converted(vm, object, component) {
        Some(value) => vm.set_element(&array, index, value),
        None if component.is_primitive() => Err(mismatch(vm)),
        None => Err(illegal(vm, Some("array element type mismatch"))),
    }
}

/// The array, its type of element and the index that a typed `get` or `set` starts with.
fn primitive_place(vm: &Vm, arguments: &[Value]) -> JavaResult<(Obj, Primitive, usize)> {
    let array: Obj = arguments[0].to(vm)?;
    let primitive = component_of(vm, &array)?.primitive;
    let primitive = primitive.ok_or_else(|| illegal(vm, Some("Argument is not an array of primitive type")))?;
    let index = checked_index(vm, &array, arguments[1].to(vm)?)?;
    Ok((array, primitive, index))
}

fn get_primitive(vm: &Vm, method: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
    let (array, stored, index) = primitive_place(vm, arguments)?;
    let wanted = method.method_type().result().and_then(FieldType::primitive);
    wanted
        .and_then(|wanted| boxing::widened(stored, vm.element_value(&array, index), wanted))
        .ok_or_else(|| mismatch(vm))
}

fn set_primitive(vm: &Vm, method: MethodRef, arguments: &[Value]) -> JavaResult<Value> {
    let (array, stored, index) = primitive_place(vm, arguments)?;
    let given = method.method_type().parameters().last().and_then(FieldType::primitive);
    let widened = given.and_then(|given| boxing::widened(given, arguments[2].clone(), stored));
    vm.set_element(&array, index, widened.ok_or_else(|| mismatch(vm))?).map(|()| Value::Void)
}
