//! Removes guards and branches whose outcome earlier ones have settled.
//!
//! ```text
//! before                                 after
//!   v2: int = ult v1, 8                    v2: int = ult v1, 8
//!   guard v2, bounds-check                 guard v2, bounds-check
//!   v3: int = ge v1, 0
//!   guard v3, negative-size
//! ```
//!
//! A walk down the dominator tree gathers what each test shows about nulls, classes and the order of numbers. What
//! depended on a removed guard comes to depend on the test that made it needless, so no later pass can move it above
//! that. Range checks that need an induction variable to prove are left to the loop passes.

use cortado_ir::{BinaryOp, Block, Callee, Cfg, Detail, Dominators, Graph, Inst, Op, Reason, Type, Value};
use cranelift_entity::SecondaryMap;

use super::facts::{Facts, Proof};
use crate::context::Context;

pub fn run(graph: &mut Graph, cx: &mut Context<'_>) -> bool {
    let cfg = Cfg::new(graph);
    let dominators = Dominators::new(&cfg);
    let mut walk = Walk { graph, cx, facts: Facts::default(), anchors: SecondaryMap::new(), changed: false };
    let mut marks = Vec::new();
    let mut decided = Vec::new();
    for &block in &dominators.preorder {
        if let Some(mark) = marks.drain(dominators.depth(block) as usize..).next() {
            walk.facts.forget_since(mark);
        }
        marks.push(walk.facts.mark());
        if let &[edge] = cfg.predecessors(block)
            && let branch = &walk.graph[walk.graph.terminator(edge.block)]
            && branch.op == Op::Branch
        {
            let condition = branch.args[0];
            walk.facts.learn(walk.graph, condition, edge.index == 0, Proof::Edge(block));
        }
        for inst in std::mem::take(&mut walk.graph[block].insts) {
            let op = walk.graph[inst].op;
            match op {
                Op::Branch => decided.extend(walk.branch(inst).map(|index| (block, index))),
                Op::Guard { .. } if !walk.guard(inst) => continue,
                Op::Call(Callee::Virtual(_)) | Op::Invoke(Callee::Virtual(_)) => walk.sharpen_receiver(block, inst),
                Op::Binary(op @ (BinaryOp::Div | BinaryOp::Rem)) => walk.drop_sign_handling(inst, op),
                _ => {}
            }
            walk.graph[block].insts.push(inst);
        }
    }
    let Walk { graph, anchors, changed, .. } = walk;
    for (block, anchor) in anchors.iter() {
        graph[block].insts.splice(..0, *anchor);
    }
    decided.iter().for_each(|&(block, index)| graph.keep_only_edge(block, index));
    changed || !decided.is_empty()
}

struct Walk<'a, 'vm> {
    graph: &'a mut Graph,
    cx: &'a Context<'vm>,
    facts: Facts,
    /// The anchors to put at the starts of blocks, to stand for the branches that lead there.
    anchors: SecondaryMap<Block, Option<Value>>,
    changed: bool,
}

impl Walk<'_, '_> {
    /// None if the proof has no one place.
    fn dependency(&mut self, proof: Proof, inst: Value) -> Option<Value> {
        match proof {
            Proof::Guard(guard) => Some(guard),
            Proof::Edge(block) => {
                let anchor = Inst::new(Op::Anchor, &[], Type::VOID, self.graph[inst].position);
                Some(*self.anchors[block].get_or_insert_with(|| self.graph.add(anchor)))
            }
            Proof::Several => None,
        }
    }

    /// Says whether the instruction stays in its block.
    fn guard(&mut self, guard: Value) -> bool {
        let Inst { op: Op::Guard { expect, reason }, position, .. } = self.graph[guard] else { return true };
        let condition = self.graph[guard].args[0];
        let Some((truth, proof)) = self.facts.decide(self.graph, condition) else {
            self.facts.learn(self.graph, condition, expect, Proof::Guard(guard));
            return true;
        };
        self.changed = true;
        if truth != expect {
            self.graph[guard].args[0] = self.graph.int(truth.into());
            return true;
        }
        self.cx.remark(self.graph, position, Reason::RedundantCheck, &[Detail::Trap(reason)]);
        let dependency = self.dependency(proof, guard);
        match dependency {
            Some(dependency) => self.graph.replace(guard, dependency),
            None => self.graph.demote_to_anchor(guard),
        }
        dependency.is_none()
    }

    /// The edge that the branch is sure to take.
    fn branch(&mut self, branch: Value) -> Option<usize> {
        let (truth, _) = self.facts.decide(self.graph, self.graph[branch].args[0])?;
        self.cx.remark(self.graph, self.graph[branch].position, Reason::RedundantBranch, &[]);
        Some(usize::from(!truth))
    }

    /// Lets the inliner see what tests have shown about the receiver of a virtual call.
    fn sharpen_receiver(&mut self, block: Block, call: Value) {
        let (receiver, position) = (self.graph[call].args[0], self.graph[call].position);
        let Some((shown, proof)) = self.facts.type_of(self.graph, receiver) else { return };
        let ty = self.graph.symbols.intersection(self.graph[receiver].ty, shown);
        if ty != self.graph[receiver].ty {
            let anchor = Inst::new(Op::Anchor, &[], Type::VOID, position);
            let dependency = self.dependency(proof, call).unwrap_or_else(|| self.graph.append(block, anchor));
            let narrow = Inst::new(Op::Narrow, &[receiver], ty, position).depending_on(dependency);
            self.graph[call].args[0] = self.graph.append(block, narrow);
            self.changed = true;
        }
    }

    /// Dividing a number that is not negative by a power of two is a shift, and the remainder is a mask.
    fn drop_sign_handling(&mut self, inst: Value, op: BinaryOp) {
        let (dividend, divisor) = (self.graph[inst].args[0], self.graph[inst].args[1]);
        let power = self.graph.as_integer(divisor).filter(|&divisor| divisor > 0 && divisor.count_ones() == 1);
        if let Some(power) = power.filter(|_| self.facts.range(self.graph, dividend).is_non_negative()) {
            let (op, operand) = match op {
                BinaryOp::Div => (BinaryOp::Shr, self.graph.int(power.trailing_zeros() as i32)),
                _ => (BinaryOp::And, self.graph.integer(self.graph.kind(inst), power - 1)),
            };
            (self.graph[inst].op, self.graph[inst].args[1]) = (Op::Binary(op), operand);
            self.changed = true;
        }
    }
}
