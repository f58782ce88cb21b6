//! What one compilation has to say: the passes' remarks, and the checks and allocations that are left in its code.

use cortado_ir::{
    Callee, Cfg, Detail, Dominators, Flags, Graph, Loops, Op, Position, Reason, Remark, Routine, TrapReason, Value,
};
use cortado_runtime::Tier;
use cortado_runtime::classes::Frame;
use cortado_runtime::events::Invalidation;
use rustc_hash::FxHashSet;

use crate::jmh;
use crate::recording::{Compiled, is_own, site, spot};

const ESCAPE: &str = "escape";
const ABOUT_CALLS: [&str; 3] = ["inline", "devirtualize", "intrinsics"];
/// Passes that act on nearly every line, so that their remarks would bury the rest.
const ROUTINE: [&str; 7] = ["fold", "value-numbering", "speculate", "fresh-stores", "polls", "rotate", "loads"];
/// Passes that few loops suit, so that their refusals are no news.
const CHOOSY: [&str; 6] = ["unroll-fully", "induction", "selects", "peel", "unswitch", "sink"];
/// A check is in a hot loop if it runs at least this share of the times that the method's hottest block does.
const HOT_SHARE: f32 = 0.1;

#[derive(Clone)]
pub struct Finding {
    pub position: Position,
    /// Innermost first.
    pub frames: Vec<Frame>,
    pub pass: &'static str,
    pub kind: &'static str,
    pub applied: bool,
    pub text: String,
    /// Whether it is shown only on request.
    pub is_minor: bool,
}

impl Finding {
    pub fn is_about_allocation(&self) -> bool {
        self.pass == ESCAPE
    }

    pub fn is_about_call(&self) -> bool {
        ABOUT_CALLS.contains(&self.pass)
    }
}

pub fn of(compiled: &Compiled) -> Vec<Finding> {
    if compiled.task.tier != Tier::Optimized {
        return Vec::new();
    }
    let graph = &compiled.inspection.graph;
    // A pass may have several turns, and a loop several copies. What counts is that it acted once.
    let acted =
        FxHashSet::from_iter(graph.remarks.iter().filter(|it| it.reason.applied()).map(|it| (it.pass, it.position)));
    let is_overtaken = |it: &&Remark| {
        !it.reason.applied() && !matches!(it.pass, ESCAPE | "devirtualize") && acted.contains(&(it.pass, it.position))
    };
    let mut findings =
        Vec::from_iter(graph.remarks.iter().filter(|it| !is_overtaken(it)).map(|it| of_remark(compiled, it)));

    let remainder = |position, pass, kind, text: String| Finding {
        position,
        frames: compiled.frames(position),
        pass,
        kind,
        applied: false,
        text,
        is_minor: false,
    };
    let judged = FxHashSet::from_iter(graph.remarks.iter().filter(|it| it.pass == ESCAPE).map(|it| it.position));
    for position in allocations(graph).filter(|position| !judged.contains(position)) {
        findings.push(remainder(position, ESCAPE, "allocated", "this object is allocated on the heap".into()));
    }
    for (position, reason) in checks_in_hot_loops(graph) {
        let text = format!("the {} test stays in the loop", reason.name().trim_end_matches("-check"));
        let check = remainder(position, "checks", "check-in-loop", text);
        let looping = check.frames.iter().map(|frame| frame.method).find(|method| method.profile.back_edges.get() > 0);
        findings.push(Finding { is_minor: looping.is_some_and(|method| jmh::is_supplied(method.class.name)), ..check });
    }
    let mut seen = FxHashSet::default();
    findings.retain(|it| seen.insert((it.frames.clone(), it.pass, it.text.clone())));
    findings
}

fn of_remark(compiled: &Compiled, remark: &Remark) -> Finding {
    let (graph, frames) = (&compiled.inspection.graph, compiled.frames(remark.position));
    let written =
        |frames: &[Frame]| frames.iter().copied().find(|frame| is_own(frame.method.class)).unwrap_or(frames[0]);
    let here = written(&frames).method;
    let place = |position| match written(&compiled.frames(position)) {
        there if there.method == here => spot(there),
        there => site(there),
    };
    let (pass, reason, applied) = (remark.pass, remark.reason, remark.reason.applied());
    let is_root_class = |detail: &Detail| match *detail {
        Detail::Method(id) => {
            applied && &*graph.symbols[id].name == "<init>" && compiled.inspection.method(id).class.superclass.is_none()
        }
        _ => false,
    };
    let is_in_bench_loop = |detail: &Detail| match *detail {
        Detail::Position(at) => pass != ESCAPE && jmh::is_supplied(written(&compiled.frames(at)).method.class.name),
        _ => false,
    };
    let is_minor = ROUTINE.contains(&pass)
        || (!applied && CHOOSY.contains(&pass))
        || matches!(reason, Reason::ColdLoop | Reason::NoArrayWalk | Reason::RedundantCheck | Reason::RedundantBranch)
        || remark.details.iter().any(|detail| is_root_class(detail) || is_in_bench_loop(detail));
    let text = graph.message_naming(remark, place);
    Finding { position: remark.position, frames, pass, kind: reason.name(), applied, text, is_minor }
}

/// The calls that were bound to the only target among the loaded classes, of which the new class has another.
pub fn broken_calls(compiled: &Compiled, cause: Invalidation) -> impl Iterator<Item = Position> {
    let graph = &compiled.inspection.graph;
    let is_broken = move |remark: &&Remark| match (cause, remark.reason, &remark.details[..]) {
        (Invalidation::ClassLoaded(new), Reason::UniqueTarget, &[Detail::Method(target), Detail::Class(class)]) => {
            let (target, class) = (compiled.inspection.method(target), &*graph.symbols[class].name);
            let mut added = new
                .ancestors()
                .take_while(|&ancestor| ancestor != target.class)
                .filter_map(|it| it.get().file.as_ref());
            new.ancestors().chain(new.interfaces.iter().copied()).any(|it| it.name == class)
                && added.any(|file| file.find_method(target.name, target.descriptor).is_some())
        }
        _ => false,
    };
    graph.remarks.iter().filter(is_broken).map(|remark| remark.position)
}

/// Where the finished code allocates.
pub fn allocations(graph: &Graph) -> impl Iterator<Item = Position> + '_ {
    let instructions = graph.reverse_postorder().into_iter().flat_map(|block| graph[block].insts.iter().copied());
    let multi_array = Some(Callee::Runtime(Routine::NewMultiArray));
    let allocates = move |&inst: &Value| {
        graph.effects(inst).flags.contains(Flags::ALLOCATES) || graph[inst].op.callee() == multi_array
    };
    instructions.filter(allocates).map(|inst| graph[inst].position)
}

fn checks_in_hot_loops(graph: &Graph) -> Vec<(Position, TrapReason)> {
    let cfg = Cfg::new(graph);
    let (loops, blocks) = (Loops::new(&cfg, &Dominators::new(&cfg)), graph.reverse_postorder());
    let hottest = blocks.iter().map(|&block| graph[block].frequency).fold(0.0, f32::max);
    let hot =
        blocks.into_iter().filter(|&block| loops.depth(block) > 0 && graph[block].frequency >= hottest * HOT_SHARE);
    let check = |&inst: &Value| match graph[inst].op {
        // These stand for a branch, or are what is left of a check after it has left an inner loop.
        Op::Guard { reason: TrapReason::UntakenBranch | TrapReason::HoistedCheck | TrapReason::LoopLimit, .. } => None,
        Op::Guard { reason, .. } => Some((graph[inst].position, reason)),
        _ => None,
    };
    hot.flat_map(|block| &graph[block].insts).filter_map(check).collect()
}
