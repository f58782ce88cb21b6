//! `SwitchBootstraps`: finds the first label of a pattern switch that a value matches.
//!
//! The entry method takes the value and the label to start from, which is not 0 after a guard has failed. It returns
//! the label's position, the number of labels if none matches, or -1 for null.

use cortado_classfile::{
    ClassBuilder, ClassFile, Constant, DynamicRef, Kind, Label, MethodBuilder, Opcode, Primitive, StringLiteral,
};

use super::convert::{box_class, take_from_box};
use super::{CallSite, Calls, STRING};

const ENUM: &str = "java/lang/Enum";

enum Case<'a> {
    Type(&'a str),
    Text(StringLiteral<'a>),
    Number(i32),
    /// Compared by name, so that the enum is not initialised early and may since have lost the constant.
    EnumConstant {
        class: String,
        name: StringLiteral<'a>,
    },
}

pub fn link_type_switch(site: &CallSite<'_>) -> Option<ClassBuilder> {
    link(site, |label, _| match label {
        Constant::Class(class) => Some(Case::Type(class)),
        Constant::String(text) => Some(Case::Text(text)),
        Constant::Int(number) => Some(Case::Number(number)),
        Constant::Dynamic(description) => enum_constant(site.caller, description),
        _ => None,
    })
}

pub fn link_enum_switch(site: &CallSite<'_>) -> Option<ClassBuilder> {
    link(site, |label, selector| match label {
        Constant::Class(class) if class == selector => Some(Case::Type(class)),
        Constant::String(name) => Some(Case::EnumConstant { class: selector.to_owned(), name }),
        _ => None,
    })
}

/// Reads the dynamic constant `EnumDesc.of(ClassDesc.of(class), name)`.
fn enum_constant<'a>(caller: &'a ClassFile, constant: DynamicRef<'a>) -> Option<Case<'a>> {
    let arguments_of = |constant: DynamicRef<'a>, factory: &str| {
        let bootstrap = caller.bootstrap_method(constant.bootstrap).ok()?;
        let [Constant::MethodHandle(target), ref arguments @ ..] = *bootstrap.arguments else { return None };
        let (invoker, target) = (bootstrap.method.member, target.member);
        let is_invoked = (invoker.class, invoker.name) == ("java/lang/invoke/ConstantBootstraps", "invoke");
        (is_invoked && (target.class, target.name) == (factory, "of")).then(|| arguments.to_vec())
    };
    let [Constant::Dynamic(class), Constant::String(name)] = *arguments_of(constant, "java/lang/Enum$EnumDesc")? else {
        return None;
    };
    let [Constant::String(class)] = *arguments_of(class, "java/lang/constant/ClassDesc")? else { return None };
    Some(Case::EnumConstant { class: class.to_string_lossy().replace('.', "/"), name })
}

/// `read_case` is given a label and the class of the value.
fn link<'a>(site: &CallSite<'a>, read_case: impl Fn(Constant<'a>, &str) -> Option<Case<'a>>) -> Option<ClassBuilder> {
    let selector = site.method_type.parameters().next()?;
    if site.descriptor != format!("({}I)I", selector.descriptor()) {
        return None;
    }
    let selector = selector.class_name()?;
    let cases: Vec<_> = site.arguments.iter().map(|&label| read_case(label, selector)).collect::<Option<_>>()?;
    Some(site.class_with_entry("Switch", |code| {
        let starts: Vec<_> = (0..=cases.len()).map(|_| code.label()).collect();
        let (null, out_of_range) = (code.label(), code.label());
        code.load(Kind::Reference, 0).jump(Opcode::Ifnull, null);
        code.load(Kind::Int, 1).table_switch(0, &starts, out_of_range);
        for (position, case) in cases.iter().enumerate() {
            case.test(code.bind(starts[position]), starts[position + 1]);
            code.int(position as i32).ret(Some(Kind::Int));
        }
        code.bind(starts[cases.len()]).int(cases.len() as i32).ret(Some(Kind::Int));
        code.bind(null).int(-1).ret(Some(Kind::Int));
        code.bind(out_of_range).load(Kind::Int, 1).int(starts.len() as i32);
        code.call_static("java/util/Objects", "checkIndex", "(II)I").ret(Some(Kind::Int));
    }))
}

impl Case<'_> {
    /// Falls through if the value matches, and otherwise jumps to `next`.
    fn test(&self, code: &mut MethodBuilder<'_>, next: Label) {
        let require_instance = |code: &mut MethodBuilder<'_>, class: &str, otherwise: Label| {
            code.load(Kind::Reference, 0).class(Opcode::Instanceof, class).jump(Opcode::Ifeq, otherwise);
        };
        let require_equal = |code: &mut MethodBuilder<'_>| {
            code.call_virtual(STRING, "equals", "(Ljava/lang/Object;)Z").jump(Opcode::Ifeq, next);
        };
        match *self {
            Self::Type(class) => require_instance(code, class, next),
            Self::Text(text) => require_equal(code.utf16(text.units()).load(Kind::Reference, 0)),
            Self::EnumConstant { ref class, name } => {
                require_instance(code, class, next);
                code.utf16(name.units()).load(Kind::Reference, 0).class(Opcode::Checkcast, ENUM);
                require_equal(code.call_virtual(ENUM, "name", "()Ljava/lang/String;"));
            }
            Self::Number(number) => {
                let unbox = |code: &mut MethodBuilder<'_>, class: &str, content: Primitive, otherwise: Label| {
                    require_instance(code, class, otherwise);
                    take_from_box(code.load(Kind::Reference, 0).class(Opcode::Checkcast, class), class, content);
                };
                let (not_number, compare) = (code.label(), code.label());
                unbox(code, "java/lang/Number", Primitive::Int, not_number);
                code.jump(Opcode::Goto, compare).bind(not_number);
                unbox(code, box_class(Primitive::Char), Primitive::Char, next);
                code.bind(compare).int(number).jump(Opcode::IfIcmpne, next);
            }
        }
    }
}
