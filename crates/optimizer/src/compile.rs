//! One compilation, from bytecode to a graph that the back end can lower.

use cortado_ir::{Callee, Graph, Inst, Op, Symbols, Type};

use crate::builder;
use crate::context::Context;
use crate::method::Method;
use crate::pipeline::{Driver, Pass, pipeline};
use crate::request::{Bailout, Observer, Request, Tier};
use crate::vm::Vm;

/// The most bytes of bytecode that the optimized tier takes on. Baseline takes any method.
pub const LARGEST_OPTIMIZED_METHOD: u32 = 16_000;

/// Compiles the method that `request` names, which `symbols` must hold.
pub fn compile(
    vm: &dyn Vm,
    mut symbols: Symbols,
    request: Request<'_>,
    observer: Option<Observer<'_>>,
) -> Result<Graph, Bailout> {
    let size = symbols[request.method].code_size;
    if request.tier == Tier::Optimized && size > LARGEST_OPTIMIZED_METHOD {
        return Err(Bailout::TooLarge { size, limit: LARGEST_OPTIMIZED_METHOD });
    }
    let mut cx = Context::new(vm, request);
    let body = cx.body(&mut symbols, request.method).ok_or(Bailout::NoBytecode)?;
    let method = Method::new(request.method, body, request.osr_bci)?;
    let mut graph = Graph::new(symbols, request.method);
    graph.osr_bci = request.osr_bci;

    let mut driver = Driver::new(cx, observer);
    driver.step(&mut graph, "build", |graph, cx| {
        builder::build(graph, cx, &method);
        true
    });
    if request.tier == Tier::Optimized {
        driver.run_passes(&mut graph, pipeline());
    } else {
        driver.run_passes(&mut graph, Pass::named("object-inlining"));
    }
    driver.refresh(&mut graph);
    driver.step(&mut graph, "finish", finish);
    Ok(graph)
}

/// Drops what only the passes need, now that nothing will move, and settles the calls that remain.
fn finish(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let mut calls = Vec::new();
    for block in graph.reverse_postorder() {
        graph[block].state = None;
        for inst in std::mem::take(&mut graph[block].insts) {
            graph[inst].dependency = None;
            calls.extend(graph[inst].op.callee().map(|callee| (graph[inst].position, callee)));
            match graph[inst].op {
                Op::Narrow => graph.replace(inst, graph[inst].args[0]),
                Op::Anchor => {}
                // Without its narrowing, the object would be tested for null again.
                Op::InstanceOf { .. } if graph[graph[inst].args[0]].ty.non_null => {
                    let load = Inst::new(Op::LoadHub, &graph[inst].args[..1], Type::HUB, graph[inst].position);
                    graph[inst].args[0] = graph.append(block, load);
                    graph[block].insts.push(inst);
                }
                _ => graph[block].insts.push(inst),
            }
        }
    }
    if calls.is_empty() {
        drop_stack_check(graph);
    }
    let mut dispatched = Vec::new();
    for call in calls {
        if let Some(refusal) = cx.calls.refusals.remove(&call) {
            cx.remark_as("inline", graph, call.0, refusal.reason, &refusal.details);
        }
        if let (_, Callee::Virtual(method)) = call {
            dispatched.push(method);
        }
    }
    if !dispatched.is_empty() {
        dispatched.sort_unstable();
        dispatched.dedup();
        cx.vm.assign_selectors(&mut graph.symbols, &dispatched);
    }
    true
}

/// A method that calls nothing fits in the slack below the stack's limit, and its loops poll for themselves.
fn drop_stack_check(graph: &mut Graph) {
    let entry = graph.entry;
    if let Some(index) = graph[entry].insts.iter().position(|&inst| graph[inst].op == Op::Poll) {
        graph[entry].insts.remove(index);
    }
}
