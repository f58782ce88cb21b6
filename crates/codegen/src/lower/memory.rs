//! Loads, stores, write barriers and profile counters.

use cortado_heap::layout::{ARRAY_LENGTH_OFFSET, HASH_SHIFT, HUB_OFFSET, STATUS_OFFSET, array_base};
use cortado_heap::{CARD_SHIFT, DIRTY, Hub, SUMMARY_SHIFT};
use cortado_ir::{Constant, Element, Kind, Op, Value};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::Lowering;
use super::emit::{ACCESS, Address, machine_type};
use crate::abi::Routine;
use crate::plan::split_index;

/// Constant indices up to here go in the displacement.
const MAX_CONSTANT_INDEX: i64 = 1 << 24;

/// An index `base + constant` that was used, and so lies in `0..2^31`. Another such index with the same
/// base differs from it by exactly the difference of the constants, with no wrapping.
pub(super) struct Anchor {
    base: Value,
    constant: i32,
    index: clif::Value,
}

impl Lowering<'_> {
    /// The address of an element, or of the end of the array.
    pub(super) fn element_address(&mut self, array: clif::Value, index: Value, element: Element) -> Address {
        let size = element.size();
        let first = Address::new(array, array_base(size));
        if let Some(constant @ 0..MAX_CONSTANT_INDEX) = self.graph.as_integer(index) {
            return first.plus(constant as u32 * size);
        }
        let (base, constant) = split_index(self.graph, index);
        let anchor = self.anchors.iter().rev().take(16).find(|anchor| anchor.base == base);
        let (index, distance) = match anchor {
            _ if self.plan.forms.is_displaced(index) => (self.wide_operand(base), constant),
            Some(anchor) if self.plan.forms.is_deferred(index) => (anchor.index, constant - anchor.constant),
            _ => {
                let index = self.wide_operand(index);
                if self.anchors.last().is_none_or(|last| last.index != index) {
                    self.anchors.push(Anchor { base, constant, index });
                }
                (index, 0)
            }
        };
        let scaled = self.scale(index, element);
        Address { base: self.builder.ins().iadd(array, scaled), offset: first.offset + distance * size as i32 }
    }

    /// A count of elements as a count of bytes.
    pub(super) fn scale(&mut self, count: clif::Value, element: Element) -> clif::Value {
        match element.size().ilog2() {
            0 => count,
            shift => self.builder.ins().ishl_imm_u(count, i64::from(shift)),
        }
    }

    /// What a load or store touches, and the object that holds it.
    fn access(&mut self, inst: Value) -> (Address, Element, Option<clif::Value>) {
        let (graph, args) = (self.graph, &self.graph[inst].args);
        let within = |this: &mut Self, offset, element| {
            let holder = this.operand(args[0]);
            (Address::new(holder, offset), element, Some(holder))
        };
        match graph[inst].op {
            Op::LoadField(field) | Op::StoreField { field, .. } => {
                within(self, graph.symbols[field].offset, graph.symbols[field].element)
            }
            Op::Length => within(self, ARRAY_LENGTH_OFFSET, Element::Int),
            Op::LoadHub => within(self, HUB_OFFSET, Element::Ref),
            Op::ElementHub => within(self, Hub::ELEMENT_OFFSET, Element::Ref),
            Op::LoadStatic(field) | Op::StoreStatic { field, .. } => {
                (self.absolute(graph.symbols[field].offset), graph.symbols[field].element, None)
            }
            Op::CurrentThread => (self.absolute(self.target.current_thread), Element::Ref, None),
            Op::LoadElement(element)
            | Op::StoreElement { element, .. }
            | Op::LoadVector(element)
            | Op::StoreVector(element) => {
                let array = self.operand(args[0]);
                (self.element_address(array, args[1], element), element, Some(array))
            }
            Op::LoadRaw(access) | Op::StoreRaw(access) => {
                let [base, offset] = self.operands(inst);
                (Address::new(self.builder.ins().iadd(base, offset), 0), access.element, Some(base))
            }
            op => unreachable!("{op:?} is not a load or a store"),
        }
    }

    pub(super) fn load_from_heap(&mut self, inst: Value) -> clif::Value {
        let (address, element, _) = self.access(inst);
        let (ty, Address { base, offset }) = (self.held_type(inst), address);
        match element {
            _ if ty.is_vector() => self.load(ty, address),
            Element::Boolean => self.builder.ins().uload8(ty, ACCESS, base, offset),
            Element::Byte => self.builder.ins().sload8(I32, ACCESS, base, offset),
            Element::Char => self.builder.ins().uload16(ty, ACCESS, base, offset),
            Element::Short => self.builder.ins().sload16(I32, ACCESS, base, offset),
            Element::Ref | Element::Int if ty != I32 => self.load_extended(address),
            _ => self.load(machine_type(element.kind()), address),
        }
    }

    /// Stores a value with no barrier, truncated to the element's width.
    pub(super) fn store_element(&mut self, value: Value, element: Element, address: Address) -> clif::Value {
        let held = match self.graph.as_constant(value) {
            Some(Constant::Float(bits)) => self.half_word(bits),
            Some(Constant::Double(bits)) => self.word(bits),
            Some(Constant::Null) => self.half_word(0),
            Some(Constant::Int(int)) if element.size() == 1 => self.builder.ins().iconst(I8, i64::from(int as u8)),
            _ => self.held(value),
        };
        let (ty, Address { base, offset }) = (self.type_of(held), address);
        match element.size() {
            size if ty.is_vector() || ty.bytes() == size => self.builder.ins().store(ACCESS, held, base, offset),
            1 => self.builder.ins().istore8(ACCESS, held, base, offset),
            2 => self.builder.ins().istore16(ACCESS, held, base, offset),
            _ => self.builder.ins().istore32(ACCESS, held, base, offset),
        };
        held
    }

    pub(super) fn store_to_heap(&mut self, inst: Value) {
        let value = *self.graph[inst].args.last().expect("a store has a value");
        let (address, element, holder) = self.access(inst);
        let stored = self.store_element(value, element, address);
        let wants_barrier = match self.graph[inst].op {
            Op::StoreField { barrier, .. } | Op::StoreStatic { barrier, .. } | Op::StoreElement { barrier, .. } => {
                barrier
            }
            _ => true,
        };
        if element != Element::Ref || !wants_barrier || self.graph.as_constant(value) == Some(Constant::Null) {
            return;
        }
        match holder {
            Some(holder) => {
                let is_old = self.compare_with_young_start(IntCC::UnsignedLessThan, holder);
                self.rarely(is_old, |this, done| {
                    let value_is_old = this.compare_with_young_start(IntCC::UnsignedLessThan, stored);
                    let skip = this.cold_block();
                    this.leave_if(value_is_old, skip);
                    this.dirty_card(address);
                    this.go_to(done, &[]);
                    this.builder.switch_to_block(skip);
                });
            }
            None => {
                let is_young = self.compare_with_young_start(IntCC::UnsignedGreaterThanOrEqual, stored);
                self.rarely(is_young, |this, _| this.dirty_card(address));
            }
        }
    }

    fn compare_with_young_start(&mut self, code: IntCC, object: clif::Value) -> clif::Value {
        let (object, young_start) = (self.narrow(object), self.half_word(self.target.barrier.young_start()));
        self.builder.ins().icmp(code, object, young_start)
    }

    fn dirty_card(&mut self, address: Address) {
        // Always a sum, so that Cranelift recomputes a scaled index here and does not keep it from the hot path.
        let slot = self.builder.ins().iadd_imm_s(address.base, i64::from(address.offset));
        let barrier = self.target.barrier;
        for (table, shift) in [(barrier.cards(), CARD_SHIFT), (barrier.summary(), SUMMARY_SHIFT)] {
            let (table, index) = (self.word(table as u64), self.builder.ins().ushr_imm_u(slot, i64::from(shift)));
            let entry = self.builder.ins().iadd(table, index);
            let dirty = self.builder.ins().iconst(I8, i64::from(DIRTY));
            self.store(dirty, Address::new(entry, 0));
        }
    }

    pub(super) fn array_copy(&mut self, inst: Value, element: Element) {
        let &[source, from, target, to, count] = &self.graph[inst].args[..] else { unreachable!("five operands") };
        let (source, target) = (self.operand(source), self.operand(target));
        let (from, to) = (self.element_address(source, from, element), self.element_address(target, to, element));
        self.copy_elements(to, from, count, element);
        if element == Element::Ref {
            let count = self.wide_operand(count);
            let is_old = self.compare_with_young_start(IntCC::UnsignedLessThan, target);
            self.rarely(is_old, |this, done| {
                this.leave_if_zero(count, done);
                let (start, bytes, barrier) = (this.materialize(to), this.scale(count, element), this.target.barrier);
                let (cards, summary) = (this.word(barrier.cards() as u64), this.word(barrier.summary() as u64));
                this.call_routine(Routine::DirtyCards, &[start, bytes, cards, summary], Kind::Void);
            });
        }
    }

    pub(super) fn mirror(&mut self, inst: Value) -> clif::Value {
        let [hub] = self.operands(inst);
        let slot = self.load_extended(Address::new(hub, Hub::MIRROR_OFFSET));
        let missing = self.cold_block();
        self.leave_if_zero(slot, missing);
        let mirror = self.load_extended(Address::new(slot, 0));
        self.join_with(mirror, missing, |this| this.word(0u32))
    }

    pub(super) fn identity_hash(&mut self, inst: Value) -> clif::Value {
        let [object] = self.operands(inst);
        let status = self.load(I32, Address::new(object, STATUS_OFFSET));
        self.builder.ins().ushr_imm_u(status, i64::from(HASH_SHIFT))
    }

    /// Adds one to a profile counter, and returns the new count.
    pub(super) fn count(&mut self, address: u64) -> clif::Value {
        let counter = self.absolute(address);
        let count = self.load(I32, counter);
        let count = self.builder.ins().iadd_imm_u(count, 1);
        self.store(count, counter);
        count
    }

    pub(super) fn count_receiver(&mut self, inst: Value, address: u64) {
        let [object] = self.operands(inst);
        let profile = self.word(address);
        self.call_routine(Routine::CountReceiver, &[profile, object], Kind::Void);
    }
}
