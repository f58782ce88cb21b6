//! The conversions of reflection: boxing, unboxing and widening (JLS 5.1.2).

use std::cell::RefCell;

use cortado_classfile::{Kind, Primitive};
use cortado_runtime::{ClassRef, JavaResult, MethodRef, Obj, Value, Vm};
use rustc_hash::FxHashMap;

use crate::state::LibraryState;

const BOXES: [(Primitive, &str); 8] = [
    (Primitive::Int, "java/lang/Integer"),
    (Primitive::Long, "java/lang/Long"),
    (Primitive::Double, "java/lang/Double"),
    (Primitive::Boolean, "java/lang/Boolean"),
    (Primitive::Char, "java/lang/Character"),
    (Primitive::Float, "java/lang/Float"),
    (Primitive::Byte, "java/lang/Byte"),
    (Primitive::Short, "java/lang/Short"),
];

/// Each primitive class's `valueOf`.
#[derive(Default)]
struct Boxers(RefCell<FxHashMap<ClassRef, MethodRef>>);

/// A value of type `class` as an object. That of `void` is null.
pub(crate) fn boxed(vm: &Vm, class: ClassRef, value: Value) -> JavaResult<Value> {
    let Some(&(primitive, name)) = BOXES.iter().find(|(primitive, _)| class.primitive == Some(*primitive)) else {
        return Ok(if value == Value::Void { Value::Object(None) } else { value });
    };
    let boxers = &vm.part::<Boxers>().0;
    let known = boxers.borrow().get(&class).copied();
    let find = || vm.method(vm.boot_class(name)?, "valueOf", &format!("({})L{name};", primitive.descriptor()));
    let boxer = known.map_or_else(find, Ok)?;
    boxers.borrow_mut().insert(class, boxer);
    vm.call_with_values(boxer, &[value])
}

/// The type and value in a box, or `None` for any other object.
pub(crate) fn unboxed(vm: &Vm, object: &Obj) -> Option<(Primitive, Value)> {
    let class = object.class();
    let &(primitive, _) = BOXES.iter().find(|(_, name)| class.name == *name && class.loader.is_boot())?;
    Some((primitive, vm.field_value(Some(object), class.find_field_named("value")?)))
}

/// `None` unless `to` is `from` or wider.
pub(crate) fn widened(from: Primitive, value: Value, to: Primitive) -> Option<Value> {
    use Primitive::{Boolean, Byte, Char, Double, Float, Int, Long, Short};
    let rank = |primitive| match primitive {
        Boolean | Byte => 0,
        Char | Short => 1,
        Int => 2,
        Long => 3,
        Float => 4,
        Double => 5,
    };
    if from != to && (from == Boolean || to == Char || rank(from) >= rank(to)) {
        return None;
    }
    Some(match (value, to.kind()) {
        (Value::Int(value), Kind::Long) => Value::Long(value.into()),
        (Value::Int(value), Kind::Float) => Value::Float(value as f32),
        (Value::Int(value), Kind::Double) => Value::Double(value.into()),
        (Value::Long(value), Kind::Float) => Value::Float(value as f32),
        (Value::Long(value), Kind::Double) => Value::Double(value as f64),
        (Value::Float(value), Kind::Double) => Value::Double(value.into()),
        (value, _) => value,
    })
}

/// `object` as a value of type `class`, if it can be one.
pub(crate) fn converted(vm: &Vm, object: Option<Obj>, class: ClassRef) -> Option<Value> {
    match class.primitive {
        Some(primitive) => unboxed(vm, &object?).and_then(|(from, value)| widened(from, value, primitive)),
        None => object.as_ref().is_none_or(|object| object.is_instance_of(class)).then_some(Value::Object(object)),
    }
}
