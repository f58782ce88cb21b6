//! Prints one instruction, with its constants spelled out.

use super::spelling::{self, check_size, class_name, field_ref, method_ref};
use crate::bytecode::{Decoded, Format, Instruction, InvokeKind, Switch};
use crate::error::FormatError;
use crate::jasmin::vocabulary::MAX_NESTING;
use crate::read::{ClassFile, Constant, HandleKind, MethodHandle};

/// The instruction's lines. Only a switch has more than one.
pub(super) fn instruction(class: &ClassFile, decoded: &Decoded<'_>) -> Result<Vec<String>, FormatError> {
    use Instruction::*;
    let (pool, mnemonic) = (class.pool(), decoded.opcode.mnemonic());
    let operands = match decoded.instruction {
        _ if decoded.opcode.format() == Format::None => return Ok(vec![mnemonic.to_owned()]),
        Switch(switch) => return Ok(switch_lines(mnemonic, switch)),
        Int(value) => value.to_string(),
        Load(_, local) | Store(_, local) | Ret(local) => local.to_string(),
        Increment { local, amount } => format!("{local} {amount}"),
        Constant { index, .. } => constant(class, pool.constant(index)?, 0)?,
        If { target, .. } | Goto(target) | Jsr(target) => format!("L{target}"),
        GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => field_ref(pool.field_ref(index)?),
        Invoke { kind: InvokeKind::Interface, index } => {
            format!("{} {}", method_ref(pool.method_ref(index)?, true), decoded.instruction.stack_effect(pool)?.pops)
        }
        Invoke { index, .. } => method_ref(pool.method_ref(index)?, false),
        InvokeDynamic(index) => {
            let site = pool.call_site(index)?;
            format!("{} {}", spelling::method(None, site.name, site.descriptor), bootstrap(class, site.bootstrap, 0)?)
        }
        New(index) | NewReferenceArray(index) | CheckCast(index) | InstanceOf(index) => {
            class_name(pool.class_name(index)?).into()
        }
        NewArray(element) => element.name().to_owned(),
        NewMultiArray { index, dimensions } => format!("{} {dimensions}", class_name(pool.class_name(index)?)),
        _ => unreachable!("{mnemonic} has no operands"),
    };
    Ok(vec![format!("{mnemonic} {operands}")])
}

fn switch_lines(mnemonic: &str, switch: Switch<'_>) -> Vec<String> {
    let head = switch.low.map_or(mnemonic.to_owned(), |low| format!("{mnemonic} {low}"));
    let case = |(key, target)| if switch.low.is_some() { format!("L{target}") } else { format!("{key} : L{target}") };
    [head].into_iter().chain(switch.cases().map(case)).chain([format!("default : L{}", switch.default)]).collect()
}

pub(super) fn constant(class: &ClassFile, constant: Constant<'_>, depth: usize) -> Result<String, FormatError> {
    Ok(match constant {
        Constant::Int(value) => value.to_string(),
        Constant::Long(value) => format!("{value}L"),
        Constant::Float(value) => spelling::real(value, "Float", "F"),
        Constant::Double(value) => spelling::real(value, "Double", ""),
        Constant::String(literal) => spelling::quoted(literal.units()),
        Constant::Class(name) => format!("class {}", class_name(name)),
        Constant::MethodType(descriptor) => format!("methodtype {}", spelling::name(descriptor)),
        Constant::MethodHandle(handle) => format!("methodhandle {}", method_handle(handle)),
        Constant::Dynamic(_) if depth == MAX_NESTING => {
            return Err(FormatError::invalid("dynamic constants nest too deeply"));
        }
        Constant::Dynamic(dynamic) => {
            let (name, descriptor) = (spelling::name(dynamic.name), spelling::field_type(dynamic.descriptor));
            format!("dynamic {name} {descriptor} {}", bootstrap(class, dynamic.bootstrap, depth + 1)?)
        }
    })
}

fn method_handle(MethodHandle { kind, member }: MethodHandle<'_>) -> String {
    let member =
        if kind.is_field() { field_ref(member) } else { method_ref(member, kind == HandleKind::InvokeInterface) };
    format!("{} {member}", kind.name())
}

fn bootstrap(class: &ClassFile, index: u16, depth: usize) -> Result<String, FormatError> {
    let bootstrap = class.bootstrap_method(index)?;
    let mut text = method_handle(bootstrap.method) + " {";
    for argument in bootstrap.arguments {
        text.extend([" ", &constant(class, argument, depth)?]);
        check_size(text.len())?;
    }
    Ok(text + " }")
}
