//! Translates branches and switches, and patches their distances once every label is known.

use cortado_classfile::{Bci, Comparands, Condition, Instruction, Kind, NanOrder, Switch};

use super::Translator;
use crate::interpreter::handlers::branches::{self, Outcomes, SwitchTable, SwitchTarget};
use crate::interpreter::op::{Op, jump_distance};

/// The longest loop test, in bytes, that is copied to the bottom of its loop.
const LONGEST_REPEATED_TEST: Bci = 24;

/// What a conditional branch compares: values of `kind` on the stack, or one of them and zero.
pub(super) struct Test {
    pub kind: Kind,
    pub with_zero: bool,
    pub nan: Option<NanOrder>,
    pub condition: Condition,
}

impl Test {
    pub fn new(operands: Comparands, condition: Condition) -> Self {
        let with_zero = matches!(operands, Comparands::IntAndZero | Comparands::ReferenceAndNull);
        Self { kind: Kind::Int, with_zero, nan: None, condition }
    }
}

pub(super) enum Patch {
    Jump(Bci),
    Switch(Switch<'static>),
}

impl Translator<'_> {
    /// Emits the branch at `self.out.bci`, which is followed by the instruction at `next`.
    pub(super) fn branch(&mut self, test: &Test, target: Bci, next: Bci) {
        let profile = self.method.profile.branch(&self.vm.arena, self.out.bci);
        let Some(header) = self.repeating_test_of else {
            return self.compare_and_jump(test, target, target, profile.taken.address());
        };
        let stay = Test { condition: test.condition.negated(), ..*test };
        self.compare_and_jump(&stay, next, header, profile.not_taken.address());
        self.jump_to(Op::new(branches::jump, []), 0, target);
    }

    fn compare_and_jump(&mut self, test: &Test, target: Bci, header: Bci, counter: usize) {
        let words = test.kind.words();
        let pops = if test.with_zero { words } else { 2 * words };
        self.out.settle_beneath(pops);
        let constant = if test.with_zero { Some(0) } else { self.small_constant(test.kind) };
        let left = self.out.operand(pops);
        let right = if constant.is_some() { 0 } else { self.out.operand(words) };
        let handler = branches::conditional(test.kind, Outcomes::new(test.condition, test.nan), constant.is_some());
        let op = Op::new(handler, [left, right, 0, header as u16]).with_comparand(constant.unwrap_or(0));
        self.jump_to(op.with_address(counter), pops, target);
    }

    /// The top of the stack, if it is a constant that compares just as some int would.
    fn small_constant(&self, kind: Kind) -> Option<i32> {
        let bits = self.out.constant(kind.words())?;
        let whole =
            |value: f64| Some(value as i32).filter(|&int| f64::from(int) == value && int.unsigned_abs() < 1 << 24);
        match kind {
            Kind::Int | Kind::Reference => Some(bits as i32),
            Kind::Long => i32::try_from(bits as i64).ok(),
            Kind::Float => whole(f32::from_bits(bits as u32).into()),
            Kind::Double => whole(f64::from_bits(bits)),
        }
    }

    pub(super) fn goto(&mut self, target: Bci) -> Result<(), super::Failure> {
        let bci = self.out.bci;
        self.out.settle_beneath(0);
        if target > bci {
            self.jump_to(Op::new(branches::jump, []), 0, target);
        } else if let Some(test_end) = self.repeatable_test(target, bci) {
            self.repeating_test_of = Some(target);
            self.translate_range(target..test_end)?;
            self.repeating_test_of = None;
        } else {
            let counter = self.method.profile.branch(&self.vm.arena, bci).taken.address();
            self.jump_to(Op::new(branches::counted_jump, [0, 0, 0, target as u16]).with_address(counter), 0, target);
        }
        Ok(())
    }

    /// `javac` tests at the top of a loop and jumps back from the bottom. Testing again at the bottom saves that jump.
    /// The test must have no effects, since a loop that moves to compiled code there starts again at the header.
    fn repeatable_test(&self, header: Bci, bottom: Bci) -> Option<Bci> {
        use Instruction::*;

        let block = self.flow.blocks()[self.flow.block_index(header)?];
        let short = block.end - header <= LONGEST_REPEATED_TEST;
        if !(self.fuses() && short && self.out.depth() == 0 && self.flow.depth_at(block.end) == Some(0)) {
            return None;
        }
        let harmless = self.code.instructions_in(block.range()).flatten().all(|decoded| match decoded.instruction {
            If { target, .. } => target > bottom,
            Null
            | Int(_)
            | Long(_)
            | Constant { .. }
            | Load(..)
            | GetField(_)
            | GetStatic(_)
            | ArrayLength
            | ArrayLoad(_)
            | Binary(..)
            | Convert { .. }
            | Compare(..) => decoded.bci != block.last,
            _ => false,
        });
        harmless.then_some(block.end)
    }

    pub(super) fn switch(&mut self, switch: Switch<'static>) {
        self.out.settle_beneath(1);
        let key = self.out.operand(1);
        let op = match switch.low {
            Some(low) => Op::new(branches::table_switch, [key]).with_imm(low),
            None => Op::new(branches::lookup_switch, [key]),
        };
        self.patches.push((self.out.ops.len(), Patch::Switch(switch)));
        self.out.emit(op, 1);
    }

    fn jump_to(&mut self, op: Op, pops: u16, target: Bci) {
        self.patches.push((self.out.ops.len(), Patch::Jump(target)));
        self.out.emit(op, pops);
    }

    pub(super) fn patch_jumps(&mut self) {
        let arena = &self.vm.arena;
        for (index, patch) in &self.patches {
            let distance = |target: Bci| {
                let label = self.labels.partition_point(|&(bci, _)| Bci::from(bci) < target);
                jump_distance(*index, self.labels[label].1 as usize)
            };
            match *patch {
                Patch::Jump(target) => self.out.ops[*index].imm = distance(target),
                Patch::Switch(switch) => {
                    let counters =
                        self.method.profile.switch(arena, self.out.origins[*index].bci.into(), switch.cases().len());
                    let bcis: Vec<Bci> = switch.cases().map(|(_, target)| target).chain([switch.default]).collect();
                    let targets = bcis.into_iter().zip(counters);
                    let table = SwitchTable {
                        keys: arena.keep_all(switch.cases().map(|(key, _)| key)),
                        targets: arena.keep_all(targets.map(|(bci, count)| SwitchTarget {
                            distance: distance(bci),
                            bci,
                            count,
                        })),
                    };
                    self.out.ops[*index].data = arena.keep(table).address() as u64;
                }
            }
        }
    }
}
