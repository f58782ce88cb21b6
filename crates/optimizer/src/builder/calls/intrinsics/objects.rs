//! Questions about objects and classes, which a load or a constant answers.

use cortado_ir::{ClassId, ClassInfo, Condition, Constant, Op, Type, Value};

use super::{Expanded, Expansion, Intrinsic, Stop, numbers};
use crate::emit::RARE;

/// How often an object that is asked for its identity hash is taken to have one already.
const HASHED_BEFORE: f32 = 0.9;

pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    Some(match (class, name) {
        ("java/lang/Object", "getClass") => get_class,
        ("java/lang/Object", "hashCode") | ("java/lang/System", "identityHashCode") => identity_hash,
        ("java/lang/Thread", "currentThread") => {
            |call| Ok(Some(call.emit.op(Op::CurrentThread, &[], call.site.result.not_null())))
        }
        ("java/lang/Thread", "onSpinWait") => |_| Ok(None),
        ("java/lang/Class", "isInstance") => is_instance,
        ("java/lang/Class", "cast") => cast,
        ("java/lang/Class", "isAssignableFrom") => is_assignable_from,
        ("java/lang/Class", "isArray") => |call| ask_of_class(call, |class| class.element.is_some()),
        ("java/lang/Class", "isInterface") => |call| ask_of_class(call, |class| class.is_interface),
        ("java/lang/Class", "isPrimitive") => |call| ask_of_class(call, |_| false),
        ("jdk/internal/util/Preconditions", "checkIndex") if descriptor.ends_with(['I', 'J']) => numbers::check_index,
        _ => return None,
    })
}

fn get_class(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (object, ty) = (call.arg(0), call.site.result);
    let hub = call.load_hub(object);
    let mirror = call.op(Op::Mirror, &[hub], ty);
    if call.graph[mirror].ty.non_null || call.may_guard().is_ok() {
        return call.require_not_null(mirror).map(Some);
    }
    let exists = call.is_not_null(mirror);
    let proof = call.call_unless(exists, 1.0 - RARE);
    Ok(Some(call.narrow(mirror, ty.not_null(), Some(proof))))
}

fn identity_hash(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let mut object = call.arg(0);
    if !call.graph[object].ty.non_null {
        call.may_guard()?;
        object = call.require_not_null(object)?;
    }
    let hash = call.op(Op::IdentityHash, &[object], Type::INT);
    let exists = call.compare_with(Condition::Ne, hash, 0);
    call.call_unless(exists, HASHED_BEFORE);
    Ok(Some(hash))
}

impl Expansion<'_, '_, '_> {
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
    let hub = call.mirrored_hub(mirror).ok_or(Stop::Declined)?;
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

fn ask_of_class(call: &mut Expansion<'_, '_, '_>, question: fn(&ClassInfo) -> bool) -> Expanded {
    let answer = question(&call.graph.symbols[call.constant_class(call.arg(0))?]);
    Ok(Some(call.boolean(answer)))
}
