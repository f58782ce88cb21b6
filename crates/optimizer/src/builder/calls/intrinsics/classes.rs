//! The methods of `java.lang.Class` that libraries call in their inner loops, and reflective creation of arrays.

use cortado_classfile::ClassFlags;
use cortado_ir::{BinaryOp, ClassId, Condition, Constant, Element, Op, Type, UnaryOp, Value};

use super::{Expanded, Expansion, Intrinsic, Stop};
use crate::emit::RARE;

/// The hidden field in which the VM keeps the address of the hub of the class that a `Class` stands for.
const HUB_FIELD: &str = "<hub>";
/// The one in which the native `getSuperclass` leaves its answer.
const SUPERCLASS_FIELD: &str = "<superclass>";
const COMPONENT_FIELD: &str = "componentType";

pub fn find(class: &str, name: &str, _descriptor: &str) -> Option<Intrinsic> {
    Some(match (class, name) {
        ("java/lang/Class", "isInstance") => is_instance,
        ("java/lang/Class", "cast") => cast,
        ("java/lang/Class", "isAssignableFrom") => is_assignable_from,
        ("java/lang/Class", "isArray") => is_array,
        ("java/lang/Class", "isInterface") => is_interface,
        ("java/lang/Class", "getSuperclass") => superclass,
        ("java/lang/Class", "isPrimitive") => |call| call.read_mirror("primitive").map(Some),
        ("java/lang/Class", "getModifiers") => |call| call.read_mirror("modifiers").map(Some),
        ("jdk/internal/reflect/Reflection", "getCallerClass") => caller_class,
        ("java/lang/reflect/Array", "newArray") => new_array,
        _ => return None,
    })
}

impl Expansion<'_, '_, '_> {
    /// A field of the receiver, be it one that the VM added.
    fn read_mirror(&mut self, name: &str) -> Result<Value, Stop> {
        let (mirror, field) = (self.arg(0), self.receiver_field(name)?);
        Ok(self.load_field(mirror, field))
    }

    /// The class that a constant `java.lang.Class` stands for.
    fn constant_class(&self, mirror: Value) -> Result<ClassId, Stop> {
        match self.graph.as_constant(self.graph.unnarrowed(mirror)) {
            Some(Constant::Object(object)) => self.graph.symbols[object].mirror_of.ok_or(Stop::Declined),
            _ => Err(Stop::Declined),
        }
    }
}

fn is_instance(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (mirror, object) = (call.arg(0), call.arg(1));
    let hub = match call.mirrored_hub(mirror) {
        Some(hub) => hub,
        None => {
            // The other passes may yet show that the class is a constant.
            call.put_off()?;
            let field = call.receiver_field(HUB_FIELD)?;
            let address = call.load_field(mirror, field);
            call.op(Op::Unary(UnaryOp::ZeroExtend), &[address], Type::HUB)
        }
    };
    Ok(Some(call.op(Op::InstanceOf { null_passes: false }, &[object, hub], Type::INT)))
}

fn cast(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (class, object) = (call.constant_class(call.arg(0))?, call.arg(1));
    call.may_guard()?;
    let passes = call.instance_of(object, class, true);
    let (proof, ty) = (call.require(passes)?, call.graph.symbols.tested_type(class));
    Ok(Some(call.narrow(object, ty, proof)))
}

fn is_assignable_from(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (to, from) = (call.constant_class(call.arg(0))?, call.constant_class(call.arg(1))?);
    let is_assignable = call.graph.symbols.is_subtype(from, to);
    Ok(Some(call.boolean(is_assignable)))
}

fn is_array(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let component = call.read_mirror(COMPONENT_FIELD)?;
    Ok(Some(call.is_not_null(component)))
}

fn is_interface(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    if let Ok(class) = call.constant_class(call.arg(0)) {
        let answer = call.graph.symbols[class].is_interface;
        return Ok(Some(call.boolean(answer)));
    }
    let modifiers = call.read_mirror("modifiers")?;
    let bit = call.binary_with(BinaryOp::And, modifiers, ClassFlags::INTERFACE.bits().into());
    Ok(Some(call.compare_with(Condition::Ne, bit, 0)))
}

fn superclass(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let answer = call.read_mirror(SUPERCLASS_FIELD)?;
    let is_known = call.is_not_null(answer);
    call.call_unless(is_known, 1.0 - RARE);
    Ok(Some(answer))
}

/// The answer is known if the method that asks has been inlined, unless into one that only passes calls on.
fn caller_class(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let asker = call.graph[call.site.state].position.scope;
    let caller = call.graph[asker].caller.ok_or(Stop::Declined)?;
    let class = call.graph.symbols[call.graph[caller.scope].method].holder;
    let go_betweens = ["java/lang/invoke/", "java/lang/reflect/", "jdk/internal/reflect/"];
    if go_betweens.iter().any(|package| call.graph.symbols[class].name.starts_with(package)) {
        return Err(Stop::Declined);
    }
    let mirror = call.emit.cx.vm.mirror(&mut call.emit.graph.symbols, class).ok_or(Stop::Declined)?;
    Ok(Some(call.graph.constant(Constant::Object(mirror))))
}

/// `(component, length)`, for a constant class or for the idiom `array.getClass().getComponentType()`.
fn new_array(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (component, length) = (call.arg(0), call.arg(1));
    call.may_guard()?;
    let (hub, ty) = match call.constant_class(component) {
        Ok(class) => {
            let array = call.emit.cx.vm.array_class(&mut call.emit.graph.symbols, Element::Ref, Some(class));
            let array = array.ok_or(Stop::Declined)?;
            (call.hub(array), Type::exactly(array))
        }
        Err(_) => hub_of_model_array(call, component).ok_or(Stop::Declined)?,
    };
    let is_valid = call.compare_with(Condition::Ge, length, 0);
    let (proof, state) = (call.require(is_valid)?, call.emit.state_before(call.site));
    let allocation = call.inst(Op::NewArray(Element::Ref), &[hub, length], ty).with_state(state).depending_on(proof);
    Ok(Some(call.emit.emit(allocation)))
}

/// If `component` was read from the class of an array of references, that array's hub and type.
fn hub_of_model_array(call: &mut Expansion<'_, '_, '_>, component: Value) -> Option<(Value, Type)> {
    let graph = &*call.graph;
    let load = &graph[graph.unnarrowed(component)];
    let Op::LoadField(field) = load.op else { return None };
    let mirror = (&*graph.symbols[field].name == COMPONENT_FIELD).then_some(load.args[0])?;
    let hub = call.mirrored_hub(mirror)?;
    let graph = &*call.graph;
    let model = (graph[hub].op == Op::LoadHub).then(|| graph[graph[hub].args[0]].ty)?;
    graph.symbols[model.class?].element_class.map(|_| (hub, model.not_null()))
}
