//! Expands each box that escape analysis could not remove.
//!
//! ```text
//! before                                 after
//!   v1 = box Integer.value v0, cache       v2 = add v0, 128
//!                                          branch ult v2, 256 -> b1, b2
//!                                        b1: jump -> b3(load_element cache, v2)
//!                                        b2: jump -> b3(new Integer {Integer.value} v0)
//! ```
//!
//! `valueOf` gives a shared object for a small value and a new one otherwise. Inlined as written, that is a join of a real
//! object with a new one, which must then be allocated. So the builder keeps it as one operation until here. With this pass
//! disabled, the builder makes none.

use cortado_ir::{BinaryOp, Condition, Constant, Detail, Element, FieldId, Graph, Inst, Kind, Op, Reason, Value};

use crate::context::Context;
use crate::emit::Emitter;

/// Nothing is known about the values, because the profile of `valueOf` is shared by all its callers.
const CACHED: f32 = 0.5;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let mut changed = false;
    for block in graph.reverse_postorder() {
        if !graph[block].insts.iter().any(|&inst| matches!(graph[inst].op, Op::Box(_))) {
            continue;
        }
        let (insts, edges) = (std::mem::take(&mut graph[block].insts), std::mem::take(&mut graph[block].edges));
        let position = graph[insts[0]].position;
        let mut emit = Emitter::new(graph, cx, block, position);
        for inst in insts {
            match emit.graph[inst].op {
                Op::Box(field) => {
                    let object = expand(&mut emit, inst, field);
                    emit.graph.replace(inst, object);
                }
                _ => emit.graph[emit.block].insts.push(inst),
            }
        }
        emit.graph[emit.block].edges = edges;
        changed = true;
    }
    changed
}

fn expand(emit: &mut Emitter<'_, '_>, inst: Value, field: FieldId) -> Value {
    let Inst { ref args, ty, state, position, .. } = emit.graph[inst];
    let (value, cache) = (args[0], args[1]);
    let (class, element) = (emit.graph.symbols[field].holder, emit.graph.symbols[field].element);
    emit.position = position;
    emit.remark("boxes", Reason::BoxFromCache, &[Detail::Class(class)]);
    if let Some(Constant::Object(cache)) = emit.graph.as_constant(cache) {
        emit.cx.stable_arrays.insert(cache);
    }
    let index = emit.binary_with(BinaryOp::Sub, value, element.first_cached().into());
    let length = emit.length(cache);
    let length = emit.convert(length, element.kind());
    let is_cached = emit.compare(Condition::ULt, index, length);
    let [shared, fresh] = emit.fork(is_cached, CACHED);

    emit.block = shared;
    let (proof, index) = (emit.anchor(), emit.convert(index, Kind::Int));
    let object = emit.emit(emit.inst(Op::LoadElement(Element::Ref), &[cache, index], ty).depending_on(proof));
    let shared = emit.exit(Some(object));

    emit.block = fresh;
    let shape = emit.graph.shape(class, vec![field]);
    let object = emit.emit(emit.inst(Op::New(shape), &[value], ty).with_state(state));
    emit.merge(&[shared, emit.exit(Some(object))]).ok().flatten().expect("both ways give an object")
}
