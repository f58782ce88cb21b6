//! `ObjectMethods`: a record's `equals`, `hashCode` and `toString`.
//!
//! Calls on components are made here, not through `Objects`, so that each has a profile of its own.

use cortado_classfile::{
    ClassBuilder, ClassFile, Constant, FieldType, HandleKind, Kind, MemberRef, MethodBuilder, MethodHandle, Opcode,
};

use super::concat::Template;
use super::convert::box_class;
use super::{CallSite, Calls, OBJECT, in_locals};

/// A component's field, and its type.
type Component<'a> = (MemberRef<'a>, FieldType<'a>);

pub fn link(site: &CallSite<'_>) -> Option<ClassBuilder> {
    let [Constant::Class(record), Constant::String(names), ref getters @ ..] = *site.arguments else { return None };
    if record != site.caller.name() {
        return None;
    }
    let component = |getter| match getter {
        Constant::MethodHandle(MethodHandle { kind: HandleKind::GetField, member })
            if member.class == record && site.caller.find_field(member.name, member.descriptor).is_some() =>
        {
            Some((member, FieldType::parse(member.descriptor).ok()?))
        }
        _ => None,
    };
    let components: Vec<_> = getters.iter().copied().map(component).collect::<Option<_>>()?;
    match (site.name, site.descriptor.strip_prefix(&format!("(L{record};"))?) {
        ("equals", "Ljava/lang/Object;)Z") => {
            Some(site.class_with_entry("Equals", |code| equals(code, record, &components)))
        }
        ("hashCode", ")I") => Some(site.class_with_entry("HashCode", |code| hash_code(code, &components))),
        ("toString", ")Ljava/lang/String;") => to_string(site, &names.to_string_lossy(), &components),
        _ => None,
    }
}

/// Compares the last component first, as the JDK does.
fn equals(code: &mut MethodBuilder<'_>, record: &str, components: &[Component<'_>]) {
    let (same, different) = (code.label(), code.label());
    code.load(Kind::Reference, 0).load(Kind::Reference, 1).jump(Opcode::IfAcmpeq, same);
    code.load(Kind::Reference, 1).class(Opcode::Instanceof, record).jump(Opcode::Ifeq, different);
    code.load(Kind::Reference, 1).class(Opcode::Checkcast, record).store(Kind::Reference, 1);
    for &(field, field_type) in components.iter().rev() {
        for side in [0, 1] {
            code.load(Kind::Reference, side).field(Opcode::Getfield, field);
        }
        match field_type.primitive() {
            Some(primitive) if primitive.kind() == Kind::Int => code.jump(Opcode::IfIcmpne, different),
            Some(primitive) => {
                let descriptor = format!("({0}{0})I", primitive.descriptor());
                code.call_static(box_class(primitive), "compare", &descriptor).jump(Opcode::Ifne, different)
            }
            None => {
                let next = code.label();
                code.store(Kind::Reference, 3).store(Kind::Reference, 2);
                code.load(Kind::Reference, 2).load(Kind::Reference, 3).jump(Opcode::IfAcmpeq, next);
                code.load(Kind::Reference, 2).jump(Opcode::Ifnull, different);
                code.load(Kind::Reference, 2).load(Kind::Reference, 3);
                code.call_virtual(OBJECT, "equals", "(Ljava/lang/Object;)Z").jump(Opcode::Ifeq, different).bind(next)
            }
        };
    }
    code.bind(same).int(1).ret(Some(Kind::Int));
    code.bind(different).int(0).ret(Some(Kind::Int));
}

fn hash_code(code: &mut MethodBuilder<'_>, components: &[Component<'_>]) {
    code.int(0);
    for &(field, field_type) in components {
        code.int(31).op(Opcode::Imul).load(Kind::Reference, 0).field(Opcode::Getfield, field);
        if let Some(primitive) = field_type.primitive() {
            code.call_static(box_class(primitive), "hashCode", &format!("({})I", primitive.descriptor()));
            code.op(Opcode::Iadd);
        } else {
            let null = code.label();
            code.op(Opcode::Dup).store(Kind::Reference, 1).jump(Opcode::Ifnull, null);
            code.load(Kind::Reference, 1).call_virtual(OBJECT, "hashCode", "()I").op(Opcode::Iadd).bind(null);
        }
    }
    code.ret(Some(Kind::Int));
}

fn to_string(site: &CallSite<'_>, names: &str, components: &[Component<'_>]) -> Option<ClassBuilder> {
    let names: Vec<_> = names.split_terminator(';').collect();
    if names.len() != components.len() {
        return None;
    }
    let simple_name = simple_name(site.caller)?;
    Some(site.class_with_entry("ToString", |code| {
        let mut template = Template::default();
        template.text(format!("{simple_name}[").encode_utf16());
        // The record is in local 0 until its components have been read. Then that local is free.
        let values = in_locals(components.iter().map(|&(_, field_type)| field_type), 1);
        for (index, (field_type, local)) in values.enumerate() {
            code.load(Kind::Reference, 0).field(Opcode::Getfield, components[index].0).store(field_type.kind(), local);
            template.text(format!("{}{}=", if index == 0 { "" } else { ", " }, names[index]).encode_utf16());
            template.value((field_type, local));
        }
        template.text("]".encode_utf16());
        template.emit(code, 0, site.environment);
    }))
}

/// What `Class.getSimpleName` returns.
fn simple_name(class: &ClassFile) -> Option<&str> {
    let inner_classes = class.attributes().inner_classes().ok()?;
    match inner_classes.into_iter().find(|inner| inner.inner == class.name()) {
        Some(inner) => inner.simple_name,
        None => class.name().rsplit('/').next(),
    }
}
