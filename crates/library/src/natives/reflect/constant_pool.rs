//! The view of a constant pool through which the library parses annotations.

use cortado_classfile::{Constant, mutf8};
use cortado_runtime::{ClassRef, JavaResult, Obj, Thrown, Unused, Vm};

use crate::natives::table::natives;

natives! {
    "java/lang/Class" {
        "getConstantPool" => constant_pool,
    }
    "jdk/internal/reflect/ConstantPool" {
        "getSize0" => |_: &Vm, _: Unused, class: ClassRef| class.class_file().pool().count(),
        "getUTF8At0" => text,
        "getIntAt0" => |vm: &Vm, _: Unused, class, index| match constant(class, index) {
            Some(Constant::Int(value)) => Ok(value),
            _ => Err(wrong_type(vm)),
        },
        "getLongAt0" => |vm: &Vm, _: Unused, class, index| match constant(class, index) {
            Some(Constant::Long(value)) => Ok(value),
            _ => Err(wrong_type(vm)),
        },
        "getFloatAt0" => |vm: &Vm, _: Unused, class, index| match constant(class, index) {
            Some(Constant::Float(value)) => Ok(value),
            _ => Err(wrong_type(vm)),
        },
        "getDoubleAt0" => |vm: &Vm, _: Unused, class, index| match constant(class, index) {
            Some(Constant::Double(value)) => Ok(value),
            _ => Err(wrong_type(vm)),
        },
    }
}

fn constant_pool(vm: &Vm, class: ClassRef) -> JavaResult<Option<Obj>> {
    if class.file.is_none() {
        return Ok(None);
    }
    let pool = vm.new_instance(vm.boot_class("jdk/internal/reflect/ConstantPool")?)?;
    vm.set(&pool, "constantPoolOop", class)?;
    Ok(Some(pool))
}

fn wrong_type(vm: &Vm) -> Thrown {
    vm.throw("java/lang/IllegalArgumentException", "Wrong type at constant pool index")
}

fn constant(class: ClassRef, index: i32) -> Option<Constant<'static>> {
    class.class_file().pool().constant(index.try_into().ok()?).ok()
}

fn text(vm: &Vm, _: Unused, class: ClassRef, index: i32) -> JavaResult<Obj> {
    let bytes = index.try_into().ok().and_then(|index| class.class_file().pool().raw_utf8(index).ok());
    vm.string_from_units(mutf8::decode(bytes.ok_or_else(|| wrong_type(vm))?))
}
