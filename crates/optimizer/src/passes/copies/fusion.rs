//! Makes one operation of allocating an array and copying into it, so that what is copied is not zeroed first.
//!
//! ```text
//! before                                      after
//!   v3 = new_array int hub, v1 before @2        guard v4 before @2
//!   guard v4 before @9 [v3]                     v3 = copy_of int hub, v1, v0, 0, v2 before @2
//!   array_copy int v0, 0, v3, 0, v2
//! ```
//!
//! The allocation moves down to the copy. Only guards and instructions without effects may lie between the two, so a guard
//! that fails can resume at the allocation and run that stretch again.
//!
//! The builder makes the copies themselves, from `clone`, `Arrays.copyOf` and `System.arraycopy`, and asks whether this pass
//! is enabled. The calls that it had to leave are reported here.

use cortado_ir::{Callee, Detail, Graph, MethodFlags, Op, Reason, Value};

use super::delay::{can_pass, resume_at_allocation};
use crate::context::Context;

/// How far back from a copy its allocation is looked for.
const FURTHEST: usize = 48;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let mut changed = false;
    for block in graph.reverse_postorder() {
        let mut insts = Vec::with_capacity(graph[block].insts.len());
        for inst in std::mem::take(&mut graph[block].insts) {
            match allocation_for(graph, cx, &insts, inst) {
                Some(index) => {
                    fuse(graph, &mut insts[index..], inst);
                    cx.remark(graph, graph[inst].position, Reason::NotZeroed, &[]);
                    changed = true;
                }
                None => insts.push(inst),
            }
            report_call(graph, cx, inst);
        }
        graph[block].insts = insts;
    }
    changed
}

/// The index among the earlier instructions of the allocation that the instruction, if it is a copy, can be fused with.
fn allocation_for(graph: &Graph, cx: &Context<'_>, earlier: &[Value], copy: Value) -> Option<usize> {
    let (Op::ArrayCopy(_), &[source, _, array, to, _]) = (graph[copy].op, &graph[copy].args[..]) else { return None };
    let is_blank = matches!(graph[array].op, Op::NewArray(_)) && graph[array].args.len() == 2;
    if !is_blank || graph.as_integer(to) != Some(0) || graph.unnarrowed(source) == array {
        return None;
    }
    let index = earlier.len() - 1 - earlier.iter().rev().take(FURTHEST).position(|&inst| inst == array)?;
    earlier[index + 1..].iter().all(|&inst| can_pass(graph, cx, array, inst)).then_some(index)
}

/// `stretch` starts with the allocation, and ends just before the copy.
fn fuse(graph: &mut Graph, stretch: &mut [Value], copy: Value) {
    let array = stretch[0];
    resume_at_allocation(graph, &stretch[1..], array);
    stretch.rotate_left(1);
    let (Op::NewArray(element), &[source, from, _, _, count]) = (graph[array].op, &graph[copy].args[..]) else {
        return;
    };
    graph[array].op = Op::CopyOf(element);
    graph[array].args.extend([source, from, count]);
}

fn report_call(graph: &mut Graph, cx: &Context<'_>, call: Value) {
    let Some(Callee::Direct(method)) = graph[call].op.callee().filter(|_| cx.request.remarks) else { return };
    let info = &graph.symbols[method];
    let why = match &*info.name {
        _ if !info.flags.contains(MethodFlags::LIBRARY | MethodFlags::NATIVE) => return,
        "clone" => "objects whose class is not known",
        "arraycopy" => "arrays of unknown class, elements that need checking, and bad ranges",
        _ => return,
    };
    cx.remark(graph, graph[call].position, Reason::CopiedByCall, &[Detail::Method(method), Detail::Text(why)]);
}
