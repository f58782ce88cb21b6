//! Questions about objects, which a load or a constant answers.

use cortado_ir::{Condition, Op, Type};

use super::{Expanded, Expansion, Intrinsic, numbers};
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
        ("java/lang/ref/Reference" | "java/lang/ref/PhantomReference", "refersTo0") => refers_to,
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

fn refers_to(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let (reference, object, field) = (call.arg(0), call.arg(1), call.receiver_field("referent")?);
    let referent = call.load_field(reference, field);
    Ok(Some(call.compare(Condition::Eq, referent, object)))
}
