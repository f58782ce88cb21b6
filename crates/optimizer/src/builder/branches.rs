//! Conditional branches.
//!
//! The guard for a branch that was never taken resumes at the branch's target, where the operands are already dead.

use cortado_classfile::{self as classfile, Bci, Comparands};
use cortado_ir::{Condition, Constant, Reason, TrapReason};

use super::parser::Parser;
use crate::emit::{DeadEnd, RARE};

/// How often a branch must have run before its profile is worth a bet.
const LEAST_EVIDENCE: u64 = 20;
/// How often a loop that has not run yet, such as the second in a method that got hot in its first, is taken to turn.
const UNSEEN_TRIPS: f32 = 64.0;

impl Parser<'_, '_, '_> {
    /// `targets` are where control goes if the branch is taken, and if it is not.
    pub fn branch(&mut self, condition: classfile::Condition, operands: Comparands, targets: [Bci; 2]) -> DeadEnd {
        let y = match operands {
            Comparands::IntAndZero => self.emit.graph.int(0),
            Comparands::ReferenceAndNull => self.emit.graph.constant(Constant::Null),
            Comparands::Ints | Comparands::References => self.pop(),
        };
        let x = self.pop();
        // `sides` are the indices of the targets for a test that holds, and for one that does not.
        let (condition, sides) = match condition {
            classfile::Condition::Eq => (Condition::Ne, [1, 0]),
            classfile::Condition::Ne => (Condition::Ne, [0, 1]),
            classfile::Condition::Lt => (Condition::Lt, [0, 1]),
            classfile::Condition::Ge => (Condition::Lt, [1, 0]),
            classfile::Condition::Gt => (Condition::Le, [1, 0]),
            classfile::Condition::Le => (Condition::Le, [0, 1]),
        };
        let test = self.emit.compare(condition, x, y);
        if let Some(holds) = self.emit.truth(test) {
            return self.take(sides[usize::from(!holds)], targets);
        }

        let counts = sides.map(|side| u64::from(self.site().counts.get(side).copied().unwrap_or(0)));
        let total = counts[0] + counts[1];
        if let Some(unused) = counts.iter().position(|&count| count == 0)
            && let (never, always) = (targets[sides[unused]], targets[sides[1 - unused]])
            && self.may_leave_out(never, total)
            && !self.is_loop_test(always, never)
        {
            self.emit.remark("speculate", Reason::UntakenBranch, &[]);
            let state = self.state_at(never);
            if self.emit.guard(test, unused == 1, TrapReason::UntakenBranch, state).is_ok() {
                self.go_to(always);
            }
            return DeadEnd;
        }
        let weights = [0, 1].map(|side| {
            let has_yet_to_end =
                counts[1 - side] == 0 && self.is_loop_test(targets[sides[side]], targets[sides[1 - side]]);
            counts[side] as f32 + if has_yet_to_end { UNSEEN_TRIPS / 2.0 } else { 0.5 }
        });
        let probability = weights[0] / (weights[0] + weights[1]);
        for (block, side) in
            self.emit.fork(test, probability.clamp(RARE / 10.0, 1.0 - RARE / 10.0)).into_iter().zip(sides)
        {
            self.emit.block = block;
            self.take(side, targets);
        }
        DeadEnd
    }

    fn take(&mut self, side: usize, targets: [Bci; 2]) -> DeadEnd {
        self.count(side);
        self.go_to(targets[side]);
        DeadEnd
    }

    /// Whether to bet that `target` is never jumped to, when it was not in `total` runs of the current bytecode.
    pub fn may_leave_out(&self, target: Bci, total: u64) -> bool {
        let has_failed = self.method.body.site(target).traps.contains(TrapReason::UntakenBranch);
        self.emit.cx.speculates() && self.method.has_steady_branches && total >= LEAST_EVIDENCE && !has_failed
    }

    /// Whether the branch is the test at the top or the bottom of a loop. The loop will end some day, and the loop
    /// passes need to see how.
    fn is_loop_test(&self, stays: Bci, leaves: Bci) -> bool {
        let ends = |header: usize| {
            let found = self.method.plan.nodes[header].heads.as_ref();
            found.is_some_and(|found| found.contains(self.node) && !found.contains(self.node_at(leaves)))
        };
        ends(self.node) || ends(self.node_at(stays))
    }
}
