//! `Integer.valueOf` and its kin, as one operation that escape analysis can remove. See `passes/copies/boxes.rs`.

use cortado_ir::{Constant, Op, Type};

use super::{Expanded, Expansion, Intrinsic, Stop};
use crate::vm::Link;

/// The other boxes are always shared or always new, so their own bytecode is as good.
pub fn find(class: &str, name: &str, descriptor: &str) -> Option<Intrinsic> {
    let boxed = (class.strip_prefix("java/lang/")?, descriptor.get(..3)?);
    let has_cache = matches!(boxed, ("Integer", "(I)") | ("Long", "(J)") | ("Short", "(S)") | ("Character", "(C)"));
    (has_cache && name == "valueOf").then_some(value_of)
}

fn value_of(call: &mut Expansion<'_, '_, '_>) -> Expanded {
    let body = call.emit.cx.body(&mut call.emit.graph.symbols, call.target).ok_or(Stop::Declined)?;
    let symbols = &mut call.emit.graph.symbols;
    let cache = body.sites.iter().find_map(|site| match site.link {
        Link::Field { value: Some(cache @ Constant::Object(array)), .. } => symbols[array].length.map(|_| cache),
        _ => None,
    });
    let class = symbols[call.target].holder;
    let (Some(cache), &[field]) = (cache, &call.emit.cx.vm.instance_fields(symbols, class)[..]) else {
        return Err(Stop::Declined);
    };
    let (args, state) = ([call.arg(0), call.graph.constant(cache)], call.emit.state_before(call.site));
    Ok(Some(call.emit.emit(call.inst(Op::Box(field), &args, Type::exactly(class)).with_state(state))))
}
