//! Comparisons and subtype tests, lowered straight into the branches that use them.

use cortado_heap::{Hub, layout::HUB_OFFSET};
use cortado_ir::{Condition, Constant, Kind, Op, Value};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as clif, InstBuilder, types::I32};

use super::Lowering;
use super::emit::Address;
use super::sites::SiteSlots;
use crate::metadata::SiteKind;

fn integer_code(condition: Condition) -> IntCC {
    match condition {
        Condition::Eq => IntCC::Equal,
        Condition::Ne => IntCC::NotEqual,
        Condition::Lt => IntCC::SignedLessThan,
        Condition::Le => IntCC::SignedLessThanOrEqual,
        Condition::Gt => IntCC::SignedGreaterThan,
        Condition::Ge => IntCC::SignedGreaterThanOrEqual,
        Condition::ULt => IntCC::UnsignedLessThan,
        Condition::ULe => IntCC::UnsignedLessThanOrEqual,
        Condition::UGt => IntCC::UnsignedGreaterThan,
        Condition::UGe => IntCC::UnsignedGreaterThanOrEqual,
    }
}

fn float_code(condition: Condition) -> FloatCC {
    match condition {
        Condition::Eq => FloatCC::Equal,
        Condition::Ne => FloatCC::NotEqual,
        Condition::Lt => FloatCC::LessThan,
        Condition::Le => FloatCC::LessThanOrEqual,
        Condition::Gt => FloatCC::GreaterThan,
        Condition::Ge => FloatCC::GreaterThanOrEqual,
        Condition::ULt => FloatCC::UnorderedOrLessThan,
        Condition::ULe => FloatCC::UnorderedOrLessThanOrEqual,
        Condition::UGt => FloatCC::UnorderedOrGreaterThan,
        Condition::UGe => FloatCC::UnorderedOrGreaterThanOrEqual,
    }
}

/// Where a test goes, and which of the two is laid out next.
#[derive(Clone, Copy)]
struct Outcomes {
    yes: clif::Block,
    no: clif::Block,
    yes_falls_through: bool,
}

impl Lowering<'_> {
    pub(super) fn compare(&mut self, condition: Condition, x: clif::Value, y: clif::Value) -> clif::Value {
        match self.type_of(x).lane_type().is_float() {
            true => self.builder.ins().fcmp(float_code(condition), x, y),
            false => self.builder.ins().icmp(integer_code(condition), x, y),
        }
    }

    /// A hub in 32 bits, so that a constant one fits in the instruction.
    fn narrow_hub(&mut self, hub: Value) -> clif::Value {
        match self.graph.as_constant(hub) {
            Some(Constant::Hub(class)) => self.half_word(self.graph.symbols[class].hub),
            _ => {
                let hub = self.operand(hub);
                self.narrow(hub)
            }
        }
    }

    fn comparison(&mut self, inst: Value, condition: Condition, sense: bool) -> clif::Value {
        let args = &self.graph[inst].args;
        let kind = self.graph.kind(args[0]);
        let [x, y] = match kind {
            Kind::Hub => [self.narrow_hub(args[0]), self.narrow_hub(args[1])],
            _ => self.operands(inst),
        };
        self.compare(if sense { condition } else { condition.negated(kind.is_float()) }, x, y)
    }

    fn any_lane(&mut self, inst: Value, condition: Condition) -> clif::Value {
        let [x, y] = self.operands(inst);
        let mask = self.compare(condition, x, y);
        self.builder.ins().vany_true(mask)
    }

    /// A value that is not zero when the condition's truth is `sense`.
    fn test(&mut self, condition: Value, sense: bool) -> clif::Value {
        match self.graph[condition].op {
            Op::Compare(code) if self.plan.forms.is_deferred(condition) => self.comparison(condition, code, sense),
            Op::AnyLane(code) if sense => self.any_lane(condition, code),
            _ if sense => self.operand(condition),
            _ => {
                let value = self.operand(condition);
                self.builder.ins().icmp_imm_u(IntCC::Equal, value, 0)
            }
        }
    }

    pub(super) fn branch_on(&mut self, condition: Value, yes: clif::Block, no: clif::Block, yes_falls_through: bool) {
        match self.graph[condition].op {
            Op::InstanceOf { null_passes } if self.plan.forms.is_deferred(condition) => {
                self.instance_of(condition, null_passes, Outcomes { yes, no, yes_falls_through });
            }
            _ => {
                // Cranelift lays out a branch's second target next.
                let (taken, next) = if yes_falls_through { (no, yes) } else { (yes, no) };
                let leaves = self.test(condition, !yes_falls_through);
                self.builder.ins().brif(leaves, taken, [], next, []);
            }
        }
    }

    pub(super) fn condition_as_int(&mut self, inst: Value) -> clif::Value {
        match self.graph[inst].op {
            Op::AnyLane(code) => {
                let flag = self.any_lane(inst, code);
                self.builder.ins().uextend(I32, flag)
            }
            Op::Compare(code) => {
                let flag = self.comparison(inst, code, true);
                self.builder.ins().uextend(I32, flag)
            }
            op => {
                let outcomes = Outcomes { yes: self.new_block(), no: self.new_block(), yes_falls_through: true };
                self.instance_of(inst, op == Op::InstanceOf { null_passes: true }, outcomes);
                self.builder.switch_to_block(outcomes.yes);
                let one = self.half_word(1);
                self.join_with(one, outcomes.no, |this| this.half_word(0))
            }
        }
    }

    pub(super) fn select(&mut self, inst: Value) -> clif::Value {
        let args = &self.graph[inst].args;
        let (if_true, if_false) = (self.operand(args[1]), self.operand(args[2]));
        let condition = self.test(args[0], true);
        self.builder.ins().select(condition, if_true, if_false)
    }

    fn branch_on_equal(&mut self, x: clif::Value, y: clif::Value, outcomes: Outcomes) {
        let (code, taken, next) = match outcomes.yes_falls_through {
            true => (IntCC::NotEqual, outcomes.no, outcomes.yes),
            false => (IntCC::Equal, outcomes.yes, outcomes.no),
        };
        let leaves = self.builder.ins().icmp(code, x, y);
        self.builder.ins().brif(leaves, taken, [], next, []);
    }

    fn instance_of(&mut self, inst: Value, null_passes: bool, outcomes: Outcomes) {
        let graph = self.graph;
        let [object, supertype] = self.operands(inst);
        let tested = graph[graph[inst].args[0]].ty;
        if tested.kind == Kind::Ref && !tested.non_null {
            self.leave_if_zero(object, if null_passes { outcomes.yes } else { outcomes.no });
        }
        let hub = if tested.kind == Kind::Hub { object } else { self.load_extended(Address::new(object, HUB_OFFSET)) };
        let Some(Constant::Hub(class)) = graph.as_constant(graph[inst].args[1]) else {
            let check_offset = self.load_extended(Address::new(supertype, Hub::CHECK_OFFSET_OFFSET));
            let entry = self.builder.ins().iadd(hub, check_offset);
            let (entry, expected) = (self.load(I32, Address::new(entry, 0)), self.narrow(supertype));
            let unknown = self.cold_block();
            self.branch_on_equal(entry, expected, Outcomes { no: unknown, yes_falls_through: true, ..outcomes });
            self.builder.switch_to_block(unknown);
            return self.ask_runtime_for_subtype(hub, supertype, outcomes);
        };

        let info = &graph.symbols[class];
        let is_leaf = graph.symbols.is_leaf(class);
        let entry = if is_leaf { self.narrow(hub) } else { self.load(I32, Address::new(hub, info.check_offset)) };
        let expected = self.half_word(info.hub);
        if is_leaf || info.check_offset < Hub::SUBTYPE_CACHE_OFFSET {
            return self.branch_on_equal(entry, expected, outcomes);
        }
        let not_yes = if outcomes.yes_falls_through { self.cold_block() } else { self.new_block() };
        self.branch_on_equal(entry, expected, Outcomes { no: not_yes, ..outcomes });
        self.builder.switch_to_block(not_yes);
        let (cached_no, unknown) = (self.half_word(info.hub | 1), self.cold_block());
        self.branch_on_equal(entry, cached_no, Outcomes { yes: outcomes.no, no: unknown, yes_falls_through: true });
        self.builder.switch_to_block(unknown);
        let supertype = self.word(info.hub);
        self.ask_runtime_for_subtype(hub, supertype, outcomes);
    }

    fn ask_runtime_for_subtype(&mut self, hub: clif::Value, supertype: clif::Value, outcomes: Outcomes) {
        self.call_runtime(SiteKind::Subtype, &[hub, supertype], None, &mut SiteSlots::default());
        let answer = self.exchanged();
        // The edges get cold blocks of their own, or Cranelift would split them into warm ones.
        let (yes, no) = (self.cold_block(), self.cold_block());
        self.builder.ins().brif(answer, yes, [], no, []);
        for (edge, target) in [(yes, outcomes.yes), (no, outcomes.no)] {
            self.builder.switch_to_block(edge);
            self.go_to(target, &[]);
        }
    }
}
