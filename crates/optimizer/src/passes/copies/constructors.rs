//! Makes a block move of a constructor that copies most of an object field by field.
//!
//! ```text
//! before                                 after
//!   v1 = new Wide {} before @0             guard v2 before @0
//!   guard v2 before @5 [v1]                v1 = clone Wide v0 before @0
//!   v3 = load_field Wide.a v0              store_field Wide.z v1, 7
//!   store_field Wide.a v1, v3
//!   ...
//!   store_field Wide.z v1, 7
//! ```
//!
//! The allocation moves down to the last store. Nothing in between may have an effect or use the new object, so a guard
//! there can resume at the allocation. A few fields are left alone: single moves cost no more, and never wait for a recent
//! narrow store to reach the cache.

use cortado_ir::{Constant, Detail, Element, FieldId, Graph, Inst, Op, Reason, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::delay::{can_pass, resume_at_allocation};
use crate::context::Context;

const FEWEST_FIELDS: usize = 6;

/// What follows a `New`, up to the last store that fills it in.
#[derive(Default)]
struct Construction {
    length: usize,
    source: Option<Value>,
    /// The last value of each field. None if it is the source's.
    fields: FxHashMap<FieldId, Option<Value>>,
}

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let mut changed = false;
    for block in graph.reverse_postorder() {
        let old = std::mem::take(&mut graph[block].insts);
        let (mut insts, mut rest) = (Vec::with_capacity(old.len()), &old[..]);
        while let [inst, after @ ..] = rest {
            match rewrite(graph, cx, *inst, after, &mut insts) {
                Some(length) => (rest, changed) = (&after[length..], true),
                None => {
                    insts.push(*inst);
                    rest = after;
                }
            }
        }
        graph[block].insts = insts;
    }
    changed
}

/// If it acts, returns how many of the instructions after the allocation it has dealt with.
fn rewrite(graph: &mut Graph, cx: &Context<'_>, object: Value, after: &[Value], out: &mut Vec<Value>) -> Option<usize> {
    let Inst { op: Op::New(shape), position, .. } = graph[object] else { return None };
    if graph.symbols.may_be_in_group(graph[shape].class) {
        return None;
    }
    let class = graph[object].args.is_empty().then_some(graph[shape].class)?;
    let Construction { length, source, fields } = follow(graph, cx, object, after);
    let copied = fields.values().filter(|value| value.is_none()).count();
    let source = source.filter(|_| copied >= FEWEST_FIELDS && !graph.symbols[class].is_special)?;
    let all = cx.vm.instance_fields(&mut graph.symbols, class);
    let is_instance = graph[source].ty.class.is_some_and(|known| graph.symbols.is_subtype(known, class));
    let counts = [copied, all.len()].map(|count| Detail::Number(count as i64));
    if !is_instance || 4 * copied < 3 * all.len() {
        cx.remark(graph, position, Reason::PartialCopy, &counts);
        return None;
    }

    let first = out.len();
    out.extend(after[..length].iter().filter(|&&inst| graph[inst].args.first() != Some(&object)));
    resume_at_allocation(graph, &out[first..], object);
    graph[object].op = Op::Clone(class);
    graph[object].args.push(source);
    out.push(object);
    for field in all {
        let element = graph.symbols[field].element;
        let Some(value) = fields.get(&field).copied().unwrap_or(Some(graph.constant(Constant::zero(element)))) else {
            continue;
        };
        let store = Op::StoreField { field, barrier: element == Element::Ref };
        out.push(graph.add(Inst::new(store, &[object, value], Type::VOID, position)));
    }
    cx.remark(graph, position, Reason::CopyConstructor, &counts);
    Some(length)
}

/// It stops at the next allocation at the latest, so the whole pass looks at each instruction twice at most.
fn follow(graph: &Graph, cx: &Context<'_>, object: Value, after: &[Value]) -> Construction {
    let mut construction = Construction::default();
    let mut loads = FxHashSet::default();
    for (index, &inst) in after.iter().enumerate() {
        match (graph[inst].op, &graph[inst].args[..]) {
            (Op::StoreField { field, .. }, &[holder, value])
                if holder == object && !graph.symbols[field].is_volatile =>
            {
                let is_copy = graph[value].op == Op::LoadField(field) && loads.contains(&value) && {
                    let from = graph[value].args[0];
                    graph.unnarrowed(*construction.source.get_or_insert(from)) == graph.unnarrowed(from)
                };
                construction.fields.insert(field, (!is_copy).then_some(value));
                construction.length = index + 1;
            }
            (op, _) if can_pass(graph, cx, object, inst) => {
                loads.extend(matches!(op, Op::LoadField(_)).then_some(inst))
            }
            _ => break,
        }
    }
    construction
}
