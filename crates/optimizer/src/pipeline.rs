//! The pass table, and the driver that runs it.

use std::time::Instant;

use cortado_ir::{Graph, update_frequencies};
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::passes::{cleanup, copies, escape, inline, loops, memory, motion, values};
use crate::request::Observer;

/// Changes the graph, and says whether it did.
pub type Run = fn(&mut Graph, &mut Context<'_>) -> bool;

/// An optimisation that `--disable` can name.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    /// None for an optimisation that is made in the course of other steps, which ask whether it is enabled.
    run: Option<Run>,
    /// The passes that must have had their turn before this one has its first.
    pub after: &'static [&'static str],
    turn: Turn,
}

/// When a pass is worth running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Turn {
    /// If the graph has changed since it last ran.
    AfterChange,
    /// The same, if the graph has a loop.
    OnLoops,
    /// If some other sort of pass has changed the graph. It reads no block frequencies.
    CleanUp,
}

impl Pass {
    const fn new(name: &'static str, run: Run, summary: &'static str) -> Pass {
        Pass { name, summary, run: Some(run), after: &[], turn: Turn::AfterChange }
    }

    const fn on_loops(name: &'static str, run: Run, summary: &'static str) -> Pass {
        Pass { turn: Turn::OnLoops, ..Pass::new(name, run, summary) }
    }

    const fn clean_up(name: &'static str, run: Run, summary: &'static str) -> Pass {
        Pass { turn: Turn::CleanUp, ..Pass::new(name, run, summary) }
    }

    const fn switch(name: &'static str, summary: &'static str) -> Pass {
        Pass { name, summary, run: None, after: &[], turn: Turn::AfterChange }
    }

    const fn after(self, after: &'static [&'static str]) -> Pass {
        Pass { after, ..self }
    }

    /// Whether it runs by itself, and not in the course of another step.
    pub const fn is_step(&self) -> bool {
        self.run.is_some()
    }

    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().find(|pass| pass.name == name)
    }
}

#[rustfmt::skip]
pub const PASSES: &[Pass] = &[
    // Calls
    Pass::switch("speculate", "turn branches never taken, and classes never seen, into uncommon traps"),
    Pass::switch("devirtualize", "find the targets of virtual calls, by type, class hierarchy or profile"),
    Pass::switch("intrinsics", "replace hot methods of the class library with a few instructions"),
    Pass::new("inline", inline::run, "replace hot calls with the callee's body"),

    // Values and checks
    Pass::clean_up("fold", values::fold::run, "compute constants, constant fields and algebra at compile time"),
    Pass::clean_up("value-numbering", values::numbering::run, "compute each expression once"),
    Pass::clean_up("checks", values::checks::run, "drop checks and branches that earlier ones settle").after(&["value-numbering"]),
    Pass::new("selects", values::selects::run, "replace unpredictable branches with conditional moves"),
    Pass::new("strength", values::strength::run, "divide and multiply by constants with cheaper instructions"),
    Pass::switch("switches", "test a switch's frequent cases first, and jump through tables for the rest"),

    // Clean-up
    Pass::clean_up("simplify-flow", cleanup::simplify_flow::run, "merge blocks, thread jumps and drop needless parameters"),
    Pass::clean_up("dead-code", cleanup::dead_code::run, "drop what nothing uses").after(&["simplify-flow"]),

    // Allocation and memory
    Pass::new("loads", memory::loads::run, "reuse what was stored or loaded before, across blocks and round loops"),
    Pass::new("copy-constructors", copies::constructors::run, "make a block move of a constructor that copies field by field"),
    Pass::new("escape", escape::run, "keep objects in registers, and allocate only where they escape").after(&["loads"]),
    Pass::switch("split-joins", "copy the code after a join, so that an object need not be allocated to get there"),
    Pass::new("copies", copies::fusion::run, "clone and copy by block moves, with no call and no zeroing first"),
    Pass::new("boxes", copies::boxes::run, "keep boxing whole until escape analysis has seen it").after(&["escape"]),
    Pass::new("object-inlining", memory::object_inlining::run, "keep an object inside the one whose constructor makes it")
        .after(&["escape"]),
    Pass::switch("write-once", "bet that calls leave alone a field that only constructors have set"),
    Pass::new("dead-stores", memory::dead_stores::run, "drop stores that nothing can observe"),
    Pass::on_loops("promote", memory::promote::run, "store a field that a loop updates once, when the loop ends").after(&["loads"]),
    Pass::new("fresh-stores", memory::fresh_stores::run, "drop the barriers of stores into new objects").after(&["escape"]),

    // Loops and code motion
    Pass::on_loops("unroll-fully", loops::unroll_fully::run, "write out every iteration of a short loop with a constant count"),
    Pass::on_loops("hoist", motion::hoist::run, "move invariant arithmetic, loads and guards out of loops"),
    Pass::new("sink", motion::sink::run, "move work into the branch that uses it"),
    Pass::new("factor", motion::factor::run, "do once what both sides of a branch begin with"),
    Pass::on_loops("induction", loops::induction::run, "merge counters, and compute the results of loops that only count"),
    Pass::on_loops("strip-mine", loops::strip_mine::run, "run a loop with a long counter in strips that an int counts"),
    Pass::on_loops("unswitch", loops::unswitch::run, "make two loops of one that branches on an invariant").after(&["hoist"]),
    Pass::on_loops("range-checks", loops::range_checks::run, "check an index once for a whole loop").after(&["hoist"]),
    Pass::on_loops("peel", loops::peel::run, "run a special first iteration ahead of its loop").after(&["hoist"]),
    Pass::on_loops("polls", loops::polls::run, "drop the poll from a loop that is known to be short"),
    Pass::on_loops("split-range", loops::split_range::run, "run the iterations around a special case without its test")
        .after(&["range-checks", "peel", "polls"]),
    Pass::on_loops("vectorize", loops::vectorize::run, "run array loops and integer reductions on 128-bit vectors")
        .after(&["split-range"]),
    Pass::on_loops("unroll", loops::unroll::run, "run several iterations for each test").after(&["vectorize"]),
    Pass::on_loops("reassociate", loops::reassociate::run, "add up an iteration's terms apart from the running total")
        .after(&["unroll"]),
    Pass::on_loops("rotate", loops::rotate::run, "move a loop's test to its bottom").after(&["unroll"]),

    // Lowering
];

const CLEAN_UP: &[&str] = &["simplify-flow", "fold", "value-numbering", "checks", "simplify-flow", "dead-code"];

/// The order in which passes run. One whose turn comes again is skipped if nothing has changed since its last.
#[rustfmt::skip]
const PIPELINE: &[&[&str]] = &[
    // Calls
    CLEAN_UP,
    &["inline", "loads"], CLEAN_UP,
    &["inline", "loads"], CLEAN_UP,
    &["inline", "loads"], CLEAN_UP,
    &["inline", "loads"], CLEAN_UP,
    &["inline"], CLEAN_UP,

    // Allocation and memory
    &["loads"], CLEAN_UP, &["unroll-fully"], CLEAN_UP,
    &["copy-constructors", "escape"], CLEAN_UP, &["unroll-fully"], CLEAN_UP,
    &["escape", "boxes", "loads"], CLEAN_UP, &["object-inlining", "copies", "dead-stores"], CLEAN_UP,

    // Loops and code motion
    &["factor", "hoist", "induction", "unswitch"], CLEAN_UP,
    &["hoist", "unswitch", "hoist", "strip-mine", "peel"], CLEAN_UP,
    &["loads", "hoist", "range-checks", "hoist", "polls", "dead-stores", "promote", "sink", "split-range"], CLEAN_UP,
    &["selects"], CLEAN_UP,
    &["polls", "vectorize", "unroll"], CLEAN_UP,
    &["loads", "reassociate", "sink", "rotate"], CLEAN_UP,

    // Lowering
    &["strength", "simplify-flow", "fold", "value-numbering", "dead-code"],
    &["fresh-stores"],
];

pub(crate) fn pipeline() -> impl Iterator<Item = &'static Pass> {
    PIPELINE.iter().copied().flatten().filter_map(|name| Pass::named(name))
}

/// Runs steps on a graph. After each it tidies up, shows the graph to the observer and, in debug builds, checks it.
pub struct Driver<'a, 'vm> {
    pub cx: Context<'vm>,
    observer: Option<Observer<'a>>,
    /// Whether the graph has a loop. None if it has changed since its frequencies were last derived.
    has_loops: Option<bool>,
}

impl<'a, 'vm> Driver<'a, 'vm> {
    pub fn new(cx: Context<'vm>, observer: Option<Observer<'a>>) -> Driver<'a, 'vm> {
        Driver { cx, observer, has_loops: None }
    }

    pub fn run_passes(&mut self, graph: &mut Graph, passes: impl IntoIterator<Item = &'static Pass>) {
        let mut changes = 0;
        let mut changes_at_last_turn = FxHashMap::default();
        let passes = Vec::from_iter(passes);
        let (mut needs_clean_up, mut is_cleaning_up) = (true, false);
        for (index, pass) in passes.iter().enumerate() {
            let is_clean_up = pass.turn == Turn::CleanUp;
            is_cleaning_up = is_clean_up && (is_cleaning_up || std::mem::take(&mut needs_clean_up));
            let Some(run) = pass.run.filter(|_| self.cx.is_enabled(pass.name)) else { continue };
            if is_clean_up != is_cleaning_up || changes_at_last_turn.insert(pass.name, changes) == Some(changes) {
                continue;
            }
            if !is_clean_up && !self.refresh(graph) && pass.turn == Turn::OnLoops {
                continue;
            }
            self.cx.turns_left = passes[index + 1..].iter().filter(|later| later.name == pass.name).count();
            if self.step(graph, pass.name, run) {
                changes += 1;
                // These two decide tests, which gives the other clean-up passes more to do.
                needs_clean_up |= !is_clean_up || matches!(pass.name, "fold" | "checks");
            }
        }
        self.refresh(graph);
    }

    /// Brings block frequencies up to date, and says whether the graph has a loop.
    pub(crate) fn refresh(&mut self, graph: &mut Graph) -> bool {
        *self.has_loops.get_or_insert_with(|| update_frequencies(graph))
    }

    /// # Panics
    /// In a debug build, if the step leaves the graph malformed.
    pub(crate) fn step(
        &mut self,
        graph: &mut Graph,
        name: &'static str,
        run: impl FnOnce(&mut Graph, &mut Context<'vm>) -> bool,
    ) -> bool {
        let start = Instant::now();
        self.cx.pass = name;
        let changed = run(graph, &mut self.cx);
        if changed {
            graph.apply_replacements();
            self.has_loops = None;
        }
        let time = start.elapsed();
        if let Some(observer) = &mut self.observer {
            self.has_loops.get_or_insert_with(|| update_frequencies(graph));
            observer(name, graph, time);
        }
        if cfg!(debug_assertions)
            && changed
            && let Err(error) = cortado_ir::check(graph)
        {
            panic!("{name} broke {}: {error}\n{graph}", graph.symbols.method_name(graph.method()));
        }
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pipeline_names_every_pass_and_nothing_else() {
        assert_eq!(pipeline().count(), PIPELINE.concat().len());
        for pass in PASSES {
            assert_eq!(pass.run.is_some(), PIPELINE.concat().contains(&pass.name), "{}", pass.name);
        }
    }

    #[test]
    fn each_pass_follows_those_that_it_needs() {
        let first_turn = |name| pipeline().position(|pass| pass.name == name).expect(name);
        for pass in PASSES {
            for &earlier in pass.after {
                assert!(first_turn(earlier) < first_turn(pass.name), "{} must follow {earlier}", pass.name);
            }
        }
    }
}
