//! Lowers a switch to a tree of comparisons with jump tables at its leaves.
//!
//! The keys are cut into runs that share a target. A run that takes most of the traffic is tested first, dense runs
//! share a table, and the rest are halved by weight, so that frequent keys are near the root.

use cortado_classfile::{Bci, Switch};
use cortado_ir::{BinaryOp, Block, Condition, Detail, Edge, Op, Reason, TrapReason, Type, Value};
use rustc_hash::FxHashMap;

use super::parser::Parser;
use crate::emit::{DeadEnd, Emitter};

/// With fewer runs than this, comparisons beat an indirect jump.
const FEWEST_RUNS_IN_TABLE: usize = 4;
/// How many entries a table may have for each run.
const SPARSEST_TABLE: i64 = 8;
/// The share of the traffic that earns a run a test of its own.
const DOMINANT: f32 = 0.6;
/// The weight of a case that has never run.
const UNSEEN: f32 = 0.01;

/// The keys from `low` to `high`, inclusive.
#[derive(Clone, Copy)]
struct Run {
    low: i64,
    high: i64,
    target: Block,
    weight: f32,
}

/// The block that some cases jump to, on their way to a bytecode.
struct Arm {
    block: Block,
    target: Bci,
    case: usize,
    count: u64,
}

impl Parser<'_, '_, '_> {
    pub fn switch(&mut self, switch: Switch<'_>) -> DeadEnd {
        let key = self.pop();
        let default = switch.cases().len();
        if let Some(key) = self.emit.graph.as_integer(key) {
            let found = switch.cases().enumerate().find(|(_, (case, _))| i64::from(*case) == key);
            self.count(found.map_or(default, |(case, _)| case));
            self.go_to(found.map_or(switch.default, |(_, (_, target))| target));
            return DeadEnd;
        }

        let (counts, profiles) = (&self.site().counts, self.emit.cx.profiles());
        let uses_profile = self.emit.cx.is_enabled("switches") && !profiles;
        let weight = |case| UNSEEN + counts.get(case).filter(|_| uses_profile).map_or(0.0, |&count| count as f32);
        let (mut arms, mut shared) = (Vec::new(), FxHashMap::default());
        let mut arm_for = |case: usize, target: Bci| {
            // Baseline code counts each case, so there none can share an arm.
            let index = *shared.entry((target, profiles.then_some(case))).or_insert_with(|| {
                arms.push(Arm { block: self.emit.new_block(), target, case, count: 0 });
                arms.len() - 1
            });
            arms[index].count += u64::from(counts.get(case).copied().unwrap_or(0));
            arms[index].block
        };
        let otherwise = arm_for(default, switch.default);
        let cases = switch.cases().enumerate().map(|(case, (key, target))| Run {
            low: key.into(),
            high: key.into(),
            target: arm_for(case, target),
            weight: weight(case),
        });
        let runs = cover_all_keys(cases.collect(), otherwise, weight(default));
        if let Some(index) = dominant(&runs) {
            let first = switch.cases().find(|case| (runs[index].low..=runs[index].high).contains(&case.0.into()));
            let case = first.map_or(Detail::Text("default"), |(key, _)| Detail::Number(key.into()));
            self.emit.remark("switches", Reason::FrequentCase, &[case]);
        }
        self.emit.choose(key, &runs);

        let total = arms.iter().map(|arm| arm.count).sum();
        for arm in arms {
            self.emit.block = arm.block;
            if arm.count == 0 && self.may_leave_out(arm.target, total) {
                let state = self.state_at(arm.target);
                self.emit.trap(TrapReason::UntakenBranch, state);
            } else {
                self.count(arm.case);
                self.go_to(arm.target);
            }
        }
        DeadEnd
    }
}

/// Fills the gaps between the cases with the default, and joins neighbours that have one target.
fn cover_all_keys(cases: Vec<Run>, default: Block, default_weight: f32) -> Vec<Run> {
    let gaps = 2 + cases.windows(2).filter(|pair| pair[0].high + 1 < pair[1].low).count();
    let gap = |low, high| Run { low, high, target: default, weight: default_weight / gaps as f32 };
    let mut runs: Vec<Run> = Vec::new();
    let mut add = |run: Run| match runs.last_mut() {
        _ if run.low > run.high => {}
        Some(last) if last.target == run.target => {
            *last = Run { high: run.high, weight: last.weight + run.weight, ..*last }
        }
        _ => runs.push(run),
    };
    let mut next = i32::MIN.into();
    for case in cases {
        add(gap(next, case.low - 1));
        add(case);
        next = case.high + 1;
    }
    add(gap(next, i32::MAX.into()));
    runs
}

fn weight_of(runs: &[Run]) -> f32 {
    runs.iter().map(|run| run.weight).sum()
}

/// The run that takes most of the traffic, if one does.
fn dominant(runs: &[Run]) -> Option<usize> {
    let least = (DOMINANT * weight_of(runs)).max(1.0);
    runs.iter().position(|run| run.weight > least)
}

impl Emitter<'_, '_> {
    /// Ends the current block with a choice among the runs, one of which holds the key.
    fn choose(&mut self, key: Value, runs: &[Run]) {
        let total = weight_of(runs);
        if runs.iter().all(|run| run.target == runs[0].target) {
            return self.graph.jump(self.block, runs[0].target, &[], self.position);
        }
        let is_enclosed = runs.len() == 3 && runs[0].target == runs[2].target;
        if let Some(index) = is_enclosed.then_some(1).or_else(|| dominant(runs)) {
            return self.test_first(key, runs, index);
        }
        if self.cx.is_enabled("switches") && self.jump_through_table(key, runs) {
            return;
        }
        // Each run counts for something, which keeps the tree shallow whatever the profile.
        let share = |run: &Run| run.weight / total + 0.25 / runs.len() as f32;
        let sums = runs.iter().scan(0.0, |sum, run| Some(std::mem::replace(sum, *sum + share(run)) + share(run) / 2.0));
        let middle = sums.take_while(|&sum| sum < 1.25 / 2.0).count().clamp(1, runs.len() - 1);
        let (lower, upper) = runs.split_at(middle);
        let is_lower = self.compare_with(Condition::Lt, key, upper[0].low);
        for (block, half) in self.fork(is_lower, (weight_of(lower) / total).min(1.0)).into_iter().zip([lower, upper]) {
            self.block = block;
            self.choose(key, half);
        }
    }

    fn test_first(&mut self, key: Value, runs: &[Run], index: usize) {
        let run = runs[index];
        let is_inside = if run.low == run.high {
            self.compare_with(Condition::Eq, key, run.low)
        } else {
            let offset = self.binary_with(BinaryOp::Sub, key, run.low);
            self.compare_with(Condition::ULe, offset, run.high - run.low)
        };
        let [inside, outside] = self.fork(is_inside, (run.weight / weight_of(runs)).min(1.0));
        self.graph.jump(inside, run.target, &[], self.position);
        // Its keys cannot come again, so a neighbour may as well take them.
        let mut rest = runs.to_vec();
        rest.remove(index);
        match index.checked_sub(1) {
            Some(previous) => rest[previous].high = run.high,
            None => rest[0].low = run.low,
        }
        self.block = outside;
        self.choose(key, &rest);
    }

    /// False if the runs are too few or too sparse.
    fn jump_through_table(&mut self, key: Value, runs: &[Run]) -> bool {
        let (first, last) = (runs[0], runs[runs.len() - 1]);
        // The table's bounds check serves the last run, and the first too if it goes to the same place.
        let inner = &runs[usize::from(first.target == last.target)..runs.len() - 1];
        if inner.len() < FEWEST_RUNS_IN_TABLE || last.low - inner[0].low > SPARSEST_TABLE * inner.len() as i64 {
            return false;
        }
        let total = weight_of(runs);
        let entries = inner.iter().flat_map(|run| {
            let probability = run.weight / total / (run.high - run.low + 1) as f32;
            (run.low..=run.high).map(move |_| Edge::new(run.target, &[], probability))
        });
        let outside = Edge::new(last.target, &[], (1.0 - weight_of(inner) / total).max(0.0));
        let index = self.binary_with(BinaryOp::Sub, key, inner[0].low);
        self.remark("switches", Reason::JumpTable, &[Detail::Number(last.low - inner[0].low)]);
        self.graph.terminate(self.block, self.inst(Op::Switch, &[index], Type::VOID), entries.chain([outside]));
        true
    }
}
