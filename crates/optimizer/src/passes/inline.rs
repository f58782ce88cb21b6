//! Replaces calls with the bodies of their callees, the most rewarding first.
//!
//! ```text
//! before                                   after
//!   v2: int = call Shape.area v0             v2: hub = load_hub v0
//!                                            v3: int = eq v2, hub Square
//!                                            guard v3, receiver-type
//!                                            v4: int = load_field Square.side v0
//!                                            v5: int = mul v4, v4
//! ```
//!
//! The builder has already inlined the small callees. This pass spends the budget on the rest, and runs again after
//! passes that sharpen types, because a call that was virtual may by then have one target. The callee's frame states
//! name the call's state as their caller, so deoptimisation and stack traces see every frame.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cortado_ir::{Block, Callee, Graph, Op, Position, Type, Value};
use cranelift_entity::SecondaryMap;

use crate::builder::calls::{CallSite, Stage};
use crate::call_history::Emitted;
use crate::context::Context;
use crate::emit::{Emitter, Exit};

/// What a call costs, in bytes of bytecode, and so what inlining it saves.
const CALL_SIZE: u32 = 30;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    cx.calls.is_last_turn = cx.turns_left == 0;
    let changed = inline_calls(graph, cx);
    // With nothing changed, there will be no next turn.
    cx.calls.is_last_turn = true;
    changed || inline_calls(graph, cx)
}

fn inline_calls(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let entry = graph.entry;
    let mut queue = Queue::default();
    for block in graph.reverse_postorder() {
        for &call in graph[block].insts.iter().filter(|&&inst| graph[inst].op.callee().is_some()) {
            queue.add(graph, Emitted { call, block, frequency: graph[block].frequency });
        }
    }
    cx.calls.emitted.clear();
    let mut emit = Emitter::new(graph, cx, entry, Position::START);
    let mut changed = false;
    while let Some(Emitted { call, block, frequency }) = queue.pop() {
        emit.position = emit.graph[call].position;
        let Some(site) = describe(emit.graph, call, block, frequency).filter(|site| emit.can_improve(site)) else {
            continue;
        };
        emit.block = block;
        if site.catches {
            replace_invoke(&mut emit, &site);
        } else {
            let rest = replace_call(&mut emit, &site, call);
            emit.graph[rest].insts.iter().for_each(|&inst| queue.blocks[inst] = Some(rest));
        }
        for emitted in std::mem::take(&mut emit.cx.calls.emitted) {
            let inst = &emit.graph[emitted.call];
            if (inst.op.callee(), inst.state) != (Some(site.callee), Some(site.state)) {
                queue.add(emit.graph, emitted);
            }
        }
        changed = true;
    }
    changed
}

#[derive(Default)]
struct Queue {
    /// By benefit, then by age. The bits of floats that are not negative sort as the floats do.
    calls: BinaryHeap<(u32, Reverse<Value>, u32)>,
    blocks: SecondaryMap<Value, Option<Block>>,
}

impl Queue {
    fn add(&mut self, graph: &Graph, Emitted { call, block, frequency }: Emitted) {
        if let Some(Callee::Direct(method) | Callee::Virtual(method)) = graph[call].op.callee() {
            let benefit = frequency / (CALL_SIZE + graph.symbols[method].code_size) as f32;
            self.calls.push((benefit.to_bits(), Reverse(call), frequency.to_bits()));
            self.blocks[call] = Some(block);
        }
    }

    fn pop(&mut self) -> Option<Emitted> {
        let (_, Reverse(call), frequency) = self.calls.pop()?;
        Some(Emitted { call, block: self.blocks[call]?, frequency: f32::from_bits(frequency) })
    }
}

fn describe(graph: &mut Graph, call: Value, block: Block, frequency: f32) -> Option<CallSite> {
    let args = graph[call].args.clone().into_iter().map(|arg| refreshed(graph, arg)).collect();
    let (callee, catches) = (graph[call].op.callee()?, graph[call].op.is_terminator());
    let result = match callee {
        Callee::Direct(method) | Callee::Virtual(method) if catches => {
            let returned = &graph[graph[graph[block].edges[0].target].insts[0]];
            if returned.op == Op::Returned { returned.ty } else { Type::of(graph.symbols[method].result()) }
        }
        _ => graph[call].ty,
    };
    Some(CallSite { callee, args, result, state: graph[call].state?, frequency, catches })
}

/// An argument may be the result of a call that has been inlined since, and so have a sharper type.
fn refreshed(graph: &mut Graph, value: Value) -> Value {
    let value = graph.resolve(value);
    if graph[value].op != Op::Narrow {
        return value;
    }
    let source = refreshed(graph, graph[value].args[0]);
    graph[value].args[0] = source;
    graph[value].ty = graph.symbols.intersection(graph[source].ty, graph[value].ty);
    value
}

/// Returns the block that now holds what came after the call.
fn replace_call(emit: &mut Emitter<'_, '_>, site: &CallSite, call: Value) -> Block {
    let index = emit.graph[emit.block].insts.iter().rposition(|&inst| inst == call).expect("the queue tracks blocks");
    let rest = emit.graph.split_block(emit.block, index + 1);
    emit.graph[emit.block].insts.pop();
    let exits = emit.call(site, Stage::Inlining);
    connect(emit, &exits.returns, rest, Some(call));
    rest
}

fn replace_invoke(emit: &mut Emitter<'_, '_>, site: &CallSite) {
    emit.graph[emit.block].insts.pop();
    let edges = std::mem::take(&mut emit.graph[emit.block].edges);
    let exits = emit.call(site, Stage::Inlining);
    for (edge, exits) in edges.iter().zip([exits.returns, exits.throws]) {
        let has_result = emit.graph.first_insertion_point(edge.target) > 0;
        let result = has_result.then(|| emit.graph[edge.target].insts.remove(0));
        connect(emit, &exits, edge.target, result);
    }
}

fn connect(emit: &mut Emitter<'_, '_>, exits: &[Exit], target: Block, result: Option<Value>) {
    let Ok(value) = emit.merge(exits) else { return };
    emit.graph.jump(emit.block, target, &[], emit.position);
    if let Some((old, new)) = result.zip(value) {
        emit.graph.replace(old, new);
    }
}
