//! Removes block parameters that always get the same value, and sharpens the types of the rest.

use cortado_ir::{Block, Cfg, Constant, Graph, Inst, Kind, Op, Type, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// Drops the parameters for which `keep` is false, with their arguments. Says whether there were any.
pub fn retain_parameters(graph: &mut Graph, cfg: &Cfg, block: Block, keep: impl Fn(&Graph, Value) -> bool) -> bool {
    let kept: SmallVec<[bool; 16]> = graph[block].params.iter().map(|&param| keep(graph, param)).collect();
    if !kept.contains(&false) {
        return false;
    }
    let mut flags = kept.iter();
    graph[block].params.retain(|_| flags.next() == Some(&true));
    for incoming in cfg.predecessors(block) {
        let mut flags = kept.iter();
        incoming.edge_mut(graph).args.retain(|_| flags.next() == Some(&true));
    }
    true
}

fn arguments<'a>(graph: &'a Graph, cfg: &'a Cfg, block: Block, index: usize) -> impl Iterator<Item = Value> + 'a {
    cfg.predecessors(block).iter().map(move |incoming| graph.resolve(incoming.edge(graph).args[index]))
}

/// Like `Graph::unnarrowed`, while replacements are pending.
fn original(graph: &Graph, mut value: Value) -> Value {
    while graph[value].op == Op::Narrow {
        value = graph.resolve(graph[value].args[0]);
    }
    value
}

fn only(mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

pub fn remove_redundant(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut changed = false;
    // A round settles one more level of loop nesting.
    loop {
        let mut removed = false;
        for &block in &cfg.order[1..] {
            for index in 0..graph[block].params.len() {
                if let Some(value) = sole_value(graph, cfg, block, index) {
                    graph.replace(graph[block].params[index], value);
                }
            }
            removed |= retain_parameters(graph, cfg, block, |graph, param| graph.resolve(param) == param);
        }
        if !removed {
            return changed;
        }
        changed = true;
    }
}

/// The one value, other than itself, that a parameter gets.
fn sole_value(graph: &mut Graph, cfg: &Cfg, block: Block, index: usize) -> Option<Value> {
    let param = graph[block].params[index];
    let others = || arguments(graph, cfg, block, index).filter(|&value| original(graph, value) != param);
    if let Some(value) = only(others()) {
        return Some(value);
    }
    let object = only(others().map(|value| original(graph, value)))?;
    let ty = others().map(|value| graph[value].ty).reduce(|a, b| graph.symbols.union(a, b))?;
    if ty == graph[object].ty {
        return Some(object);
    }
    // Each path checked the object for itself, so what they proved holds from here on and no earlier.
    if cfg.predecessors(block).iter().any(|incoming| cfg.is_retreating(incoming.block, block)) {
        return None;
    }
    let position = graph[param].position;
    let anchor = graph.add(Inst::new(Op::Anchor, &[], Type::VOID, position));
    let narrow = graph.add(Inst::new(Op::Narrow, &[object], ty, position).depending_on(anchor));
    graph[block].insts.splice(..0, [anchor, narrow]);
    graph[block].state = None;
    Some(narrow)
}

/// What has been seen to flow into a reference parameter.
#[derive(Clone, Copy, Default, PartialEq)]
struct Inflow {
    objects: Option<Type>,
    null: bool,
}

/// Gives each reference parameter the union of its arguments' types. It starts from nothing and widens, so that a loop
/// variable keeps the type that it enters with unless the loop changes it.
pub fn sharpen_types(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut inflows = SecondaryMap::<Value, Option<Inflow>>::new();
    let mut references = Vec::new();
    for &block in &cfg.order[1..] {
        for (index, &param) in graph[block].params.iter().enumerate().filter(|(_, p)| graph.kind(**p) == Kind::Ref) {
            inflows[param] = Some(Inflow::default());
            references.push((block, index, param));
        }
    }
    let mut widened = true;
    while std::mem::take(&mut widened) {
        for &(block, index, param) in &references {
            let mut inflow = inflows[param].unwrap_or_default();
            for value in arguments(graph, cfg, block, index) {
                let more = inflow_of(graph, &inflows, value);
                inflow.null |= more.null;
                inflow.objects =
                    inflow.objects.into_iter().chain(more.objects).reduce(|a, b| graph.symbols.union(a, b));
            }
            widened |= inflows[param].replace(inflow) != Some(inflow);
        }
    }
    let mut changed = false;
    for (_, _, param) in references {
        if let Some(Inflow { objects: Some(ty), null }) = inflows[param] {
            let sharper = graph.symbols.intersection(graph[param].ty, Type { non_null: !null, ..ty });
            changed |= std::mem::replace(&mut graph[param].ty, sharper) != sharper;
        }
    }
    changed
}

fn inflow_of(graph: &Graph, inflows: &SecondaryMap<Value, Option<Inflow>>, value: Value) -> Inflow {
    let ty = graph[value].ty;
    match inflows[original(graph, value)] {
        Some(Inflow { objects, null }) => Inflow {
            objects: objects.map(|objects| graph.symbols.intersection(objects, ty)),
            null: null && !ty.non_null,
        },
        None if graph.as_constant(value) == Some(Constant::Null) => Inflow { objects: None, null: true },
        None => Inflow { objects: Some(ty), null: !ty.non_null },
    }
}
