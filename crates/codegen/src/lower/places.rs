//! Where each live value is: in a register, in its home slot on the stack, or both.
//!
//! The collector and the deoptimiser can read only slots. A value is stored to its home once, when a
//! call first needs it there, and reloaded at its first use after each call. So nothing is in a
//! register across a call, and Cranelift never spills a second copy. A constant has no slot: it
//! counts as saved, and is made again when it is needed.

use cortado_ir::{Block, Constant, Kind, ObjectId, Value};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, InstBuilder, types::I64};
use cranelift_entity::SecondaryMap;

use super::Lowering;
use super::emit::{Address, machine_type};
use crate::metadata::Slot;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Place {
    /// A register, as far as lowering knows; under pressure Cranelift may spill it.
    pub register: Option<clif::Value>,
    pub saved: bool,
}

pub(super) type Snapshot = std::rc::Rc<[(Value, Place)]>;

#[derive(Default)]
pub(super) struct Places {
    /// The time of the instruction being lowered.
    pub now: u32,
    current: SecondaryMap<Value, Place>,
    /// The values that may still be live in this block.
    live: Vec<Value>,
    last_uses: SecondaryMap<Value, u32>,
    homes: SecondaryMap<Value, Option<Slot>>,
    /// For each slot, the last time at which its latest owner is live.
    busy_until: Vec<u32>,
    /// Set while a side path is emitted, whose reloads the main path must not rely on.
    aside: bool,
}

impl Places {
    pub fn get(&self, value: Value) -> Place {
        self.current[value]
    }

    pub fn set(&mut self, value: Value, place: Place) {
        self.current[value] = place;
    }

    pub fn set_register(&mut self, value: Value, register: Option<clif::Value>) {
        self.current[value].register = register;
    }

    /// The slot that holds the value now.
    pub fn home(&self, value: Value) -> Option<Slot> {
        self.homes[value].filter(|_| self.current[value].saved)
    }

    /// The values that the current instruction or a later one uses.
    pub fn live(&mut self) -> Vec<Value> {
        self.live.retain(|&value| self.last_uses[value] >= self.now);
        self.live.clone()
    }

    pub fn outlives_current(&self, value: Value) -> bool {
        self.last_uses[value] > self.now
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.live().into_iter().map(|value| (value, self.current[value])).collect()
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        for &(value, place) in snapshot.iter() {
            self.current[value] = place;
        }
    }

    /// The first slot from `first` on that no live value owns.
    pub fn free_slot(&mut self, first: usize) -> Slot {
        let free = (first..self.busy_until.len()).find(|&slot| self.busy_until[slot] < self.now);
        let slot = free.unwrap_or_else(|| {
            self.busy_until.push(0);
            self.busy_until.len() - 1
        });
        // A frame anywhere near this size is refused before its code can be installed.
        Slot(slot.min(usize::from(u16::MAX)) as u16)
    }

    pub fn slot_count(&self) -> usize {
        self.busy_until.len()
    }
}

impl Lowering<'_> {
    /// Learns when each of the block's values dies.
    pub(super) fn start_liveness(&mut self, block: Block) {
        let (data, liveness) = (&self.graph[block], &self.plan.liveness);
        let places = &mut self.places;
        places.now = liveness.block(block).start;
        places.live.clone_from(&liveness.block(block).live_in);
        for &value in places.live.iter().chain(&data.params).chain(&data.insts) {
            places.last_uses[value] = 0;
        }
        for &(value, time) in &liveness.block(block).last_uses {
            places.last_uses[value] = time;
        }
        let mut successors: smallvec::SmallVec<[Block; 2]> = self.graph.successors(block).collect();
        successors.dedup();
        for &value in successors.iter().flat_map(|&successor| &liveness.block(successor).live_in) {
            places.last_uses[value] = u32::MAX;
        }
    }

    pub(super) fn held_type(&self, value: Value) -> clif::Type {
        if self.plan.forms.is_wide(value) { I64 } else { machine_type(self.graph.kind(value)) }
    }

    /// Converts an `int` between its two forms.
    pub(super) fn convert_to(&mut self, ty: clif::Type, value: clif::Value) -> clif::Value {
        match ty {
            clif::types::I32 => self.narrow(value),
            _ => self.widen(value),
        }
    }

    pub(super) fn define(&mut self, value: Value, result: clif::Value) {
        let register = Some(self.convert_to(self.held_type(value), result));
        self.places.set(value, Place { register, saved: false });
        self.places.live.push(value);
    }

    /// The value, in the form in which it is held. Call this before an instruction makes blocks of its own.
    pub(super) fn held(&mut self, value: Value) -> clif::Value {
        if !self.plan.forms.is_held(self.graph, value) {
            return match self.graph.as_constant(value) {
                Some(constant) => self.constant(constant),
                None => self.lower_value(value),
            };
        }
        self.places.get(value).register.unwrap_or_else(|| {
            let register = self.reload(value);
            if !self.places.aside {
                self.places.set_register(value, Some(register));
            }
            register
        })
    }

    /// The value in the machine type of its kind.
    pub(super) fn operand(&mut self, value: Value) -> clif::Value {
        let held = self.held(value);
        if self.graph.kind(value) == Kind::Int { self.narrow(held) } else { held }
    }

    pub(super) fn operands<const N: usize>(&mut self, inst: Value) -> [clif::Value; N] {
        std::array::from_fn(|index| self.operand(self.graph[inst].args[index]))
    }

    /// An `int` that is not negative, in 64 bits.
    pub(super) fn wide_operand(&mut self, value: Value) -> clif::Value {
        if let Some(constant) = self.graph.as_integer(value) {
            return self.word(constant as u32);
        }
        let held = self.held(value);
        self.widen(held)
    }

    /// Reads a saved value, whatever a register may hold.
    pub(super) fn reload(&mut self, value: Value) -> clif::Value {
        match (self.graph.as_constant(value), self.places.home(value)) {
            (Some(constant), _) => self.constant(constant),
            (None, Some(home)) => {
                // A load that Cranelift merges into its user keeps its base in a register, so each has its own.
                let base = self.builder.ins().stack_addr(I64, self.slot_area, 0);
                self.load(self.held_type(value), Address { base, ..self.slot_address(home) })
            }
            (None, None) => unreachable!("{value} is neither in a register nor saved"),
        }
    }

    /// Vectors are in no frame state, so they are left to Cranelift.
    pub(super) fn can_save(&self, value: Value) -> bool {
        !matches!(self.graph.kind(value), Kind::Vector(_))
    }

    /// Makes sure that the value is in its home slot.
    pub(super) fn save(&mut self, value: Value) {
        let place = self.places.get(value);
        if place.saved {
            return;
        }
        let home = self.places.homes[value].unwrap_or_else(|| {
            let home = self.places.free_slot(0);
            self.places.busy_until[usize::from(home.0)] = self.plan.liveness.end(value).max(self.places.now);
            self.places.homes[value] = Some(home);
            home
        });
        self.store(place.register.expect("a value that is not saved is in a register"), self.slot_address(home));
        self.places.set(value, Place { saved: true, ..place });
    }

    /// Whether the value is worth a register all through the current loop, even though it is saved.
    pub(super) fn is_pinned(&self, value: Value) -> bool {
        let tight_loop = self.plan.regions.tight_loop(self.block);
        tight_loop.is_some_and(|header| self.plan.liveness.is_loop_operand(header, value))
    }

    pub(super) fn slot_address(&self, slot: Slot) -> Address {
        Address::new(self.slots, 8 * u32::from(slot.0))
    }

    /// Emits a side path, which leaves every value where it was.
    pub(super) fn aside<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.places.aside, true);
        let result = emit(self);
        self.places.aside = before;
        result
    }

    pub(super) fn root_slot(&mut self, object: ObjectId) -> u32 {
        let slot = self.graph.symbols[object].slot;
        self.metadata.roots.insert(slot);
        slot
    }

    fn constant(&mut self, constant: Constant) -> clif::Value {
        match constant {
            Constant::Int(int) => self.half_word(int as u32),
            Constant::Long(long) => self.word(long as u64),
            Constant::Float(bits) => self.builder.ins().f32const(Ieee32::with_bits(bits)),
            Constant::Double(bits) => self.builder.ins().f64const(Ieee64::with_bits(bits)),
            Constant::Null => self.word(0u32),
            Constant::Hub(class) => self.word(self.graph.symbols[class].hub),
            Constant::Object(object) => {
                let slot = self.root_slot(object);
                let slot = self.absolute(slot);
                self.load_extended(slot)
            }
        }
    }
}
