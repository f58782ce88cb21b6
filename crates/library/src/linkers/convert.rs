//! The casts, boxing and widening that adapt a value between a functional interface and its implementation.

use cortado_classfile::{FieldType, MethodBuilder, Opcode, Primitive};

use super::{Calls, OBJECT};

/// The class of a primitive's boxes.
pub fn box_class(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::Boolean => "java/lang/Boolean",
        Primitive::Char => "java/lang/Character",
        Primitive::Float => "java/lang/Float",
        Primitive::Double => "java/lang/Double",
        Primitive::Byte => "java/lang/Byte",
        Primitive::Short => "java/lang/Short",
        Primitive::Int => "java/lang/Integer",
        Primitive::Long => "java/lang/Long",
    }
}

fn boxed_by(class: &str) -> Option<Primitive> {
    Primitive::ALL.into_iter().find(|&primitive| box_class(primitive) == class)
}

/// A type as conversions see it.
#[derive(Clone, Copy, PartialEq)]
pub enum Type<'a> {
    Primitive(Primitive),
    /// The internal name of a class, or the descriptor of an array.
    Class(&'a str),
}

impl<'a> From<FieldType<'a>> for Type<'a> {
    fn from(field_type: FieldType<'a>) -> Self {
        field_type.primitive().map_or(Self::Class(field_type.class_name().unwrap_or_default()), Self::Primitive)
    }
}

/// Converts the value on top of the stack, or gives `None` if no method call could.
pub fn convert(code: &mut MethodBuilder<'_>, from: Type<'_>, to: Type<'_>) -> Option<()> {
    match (from, to) {
        (Type::Primitive(from), Type::Primitive(to)) => widen(code, from, to)?,
        (Type::Primitive(from), Type::Class(to)) => {
            let content = boxed_by(to).unwrap_or(from);
            widen(code, from, content)?;
            put_in_box(code, content);
            cast(code, box_class(content), to);
        }
        (Type::Class(from), Type::Primitive(to)) => match boxed_by(from) {
            Some(content) => {
                take_from_box(code, from, content);
                widen(code, content, to)?;
            }
            None => {
                let is_number = !matches!(to, Primitive::Boolean | Primitive::Char);
                let class = if is_number { "java/lang/Number" } else { box_class(to) };
                cast(code, from, class);
                take_from_box(code, class, to);
            }
        },
        (Type::Class(from), Type::Class(to)) => cast(code, from, to),
    }
    Some(())
}

pub fn put_in_box(code: &mut MethodBuilder<'_>, primitive: Primitive) {
    let class = box_class(primitive);
    code.call_static(class, "valueOf", &format!("({})L{class};", primitive.descriptor()));
}

pub fn take_from_box(code: &mut MethodBuilder<'_>, class: &str, primitive: Primitive) {
    code.call_virtual(class, &format!("{}Value", primitive.name()), &format!("(){}", primitive.descriptor()));
}

fn cast(code: &mut MethodBuilder<'_>, from: &str, to: &str) {
    if from != to && to != OBJECT {
        code.class(Opcode::Checkcast, to);
    }
}

fn widen(code: &mut MethodBuilder<'_>, from: Primitive, to: Primitive) -> Option<()> {
    use Primitive::*;
    let is_widening = match from {
        Byte => matches!(to, Short | Int | Long | Float | Double),
        Short | Char => matches!(to, Int | Long | Float | Double),
        Int => matches!(to, Long | Float | Double),
        Long => matches!(to, Float | Double),
        Float => to == Double,
        Double | Boolean => false,
    };
    (from == to || is_widening).then(|| _ = code.convert(from.kind(), to.kind()))
}
