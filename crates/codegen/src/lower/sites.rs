//! The places where code calls the runtime, and the records that let the runtime read the frame there.

use std::mem::offset_of;

use cortado_heap::layout::array_base;
use cortado_ir::{Constant, FrameState, Kind, Op, State, TrapReason, Value};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types::I64};
use smallvec::SmallVec;

use super::{Lowering, Role};
use crate::abi::{Context, Routine};
use crate::metadata::{Frame, FrameIndex, Location, Site, SiteKind, Slot, VirtualField, VirtualObject};

/// A value that frame states mention this often is stored once on the hot path, and not in each exit.
const STATE_USES_WORTH_A_STORE: u32 = 12;

/// The slots of one site. A value that is not saved gets a slot for the length of the call alone.
#[derive(Default)]
pub(super) struct SiteSlots {
    temporaries: SmallVec<[(Value, Slot); 8]>,
    references: Vec<Slot>,
}

impl Lowering<'_> {
    /// Puts a value where the runtime can find it.
    pub(super) fn slot_for(&mut self, value: Value, slots: &mut SiteSlots) -> Slot {
        let temporary = || slots.temporaries.iter().find(|entry| entry.0 == value).map(|entry| entry.1);
        let slot = self.places.home(value).or_else(temporary).unwrap_or_else(|| {
            let slot = self.places.free_slot(slots.temporaries.last().map_or(0, |last| usize::from(last.1.0) + 1));
            let held = self.held(value);
            self.store(held, self.slot_address(slot));
            slots.temporaries.push((value, slot));
            slot
        });
        if self.graph.kind(value) == Kind::Ref {
            slots.references.push(slot);
        }
        slot
    }

    fn locate(&mut self, value: Value, objects: &[cortado_ir::VirtualObject], slots: &mut SiteSlots) -> Location {
        let wide = |this: &mut Self, bits: u64| {
            u32::try_from(bits).map(Location::Bits).unwrap_or_else(|_| {
                let constants = &mut this.metadata.wide_constants;
                if constants.last() != Some(&bits) {
                    constants.push(bits);
                }
                Location::Wide(constants.len() as u32 - 1)
            })
        };
        match self.graph[value].op {
            Op::Const(Constant::Int(int)) => Location::Bits(int as u32),
            Op::Const(Constant::Float(bits)) => Location::Bits(bits),
            Op::Const(Constant::Long(long)) => wide(self, long as u64),
            Op::Const(Constant::Double(bits)) => wide(self, bits),
            Op::Const(Constant::Null) => Location::Bits(0),
            Op::Const(Constant::Object(object)) => Location::Root(self.root_slot(object)),
            Op::Virtual => {
                let index = objects.iter().position(|object| object.name == value);
                Location::Virtual(index.expect("a state describes its virtual objects") as u32)
            }
            _ => Location::Slot(self.slot_for(value, slots)),
        }
    }

    fn record_frame(
        &mut self,
        state: State,
        objects: &[cortado_ir::VirtualObject],
        slots: &mut SiteSlots,
    ) -> FrameIndex {
        let graph = self.graph;
        let FrameState { caller, position, resume, ref words, locals, lock, .. } = graph[state];
        let caller = caller.map(|caller| self.record_frame(caller, objects, slots));
        let mut locate = |value| self.locate(value, objects, slots);
        let frame = Frame {
            method: graph.symbols[graph.method_at(position)].key,
            bci: position.bci,
            resume,
            words: words.iter().map(|word| word.map_or(Location::Bits(0), &mut locate)).collect(),
            locals,
            lock: lock.map(locate),
            caller,
        };
        let frames = &mut self.metadata.frames;
        let index = self.last_frames[state].filter(|last| frames[last.0 as usize] == frame).unwrap_or_else(|| {
            frames.push(frame);
            FrameIndex(frames.len() as u32 - 1)
        });
        self.last_frames[state] = Some(index);
        index
    }

    fn record_objects(&mut self, objects: &[cortado_ir::VirtualObject], slots: &mut SiteSlots) -> Box<[VirtualObject]> {
        let graph = self.graph;
        let mut record = |object: &cortado_ir::VirtualObject| {
            let shape = &graph[object.shape];
            let cache = object.cache.map(|cache| Location::Root(self.root_slot(cache)));
            let class = &graph.symbols[shape.class];
            let fields = object.values.iter().enumerate().map(|(index, &value)| {
                let (offset, element) = match class.element {
                    Some(element) => (array_base(element.size()) + index as u32 * element.size(), element),
                    None => (graph.symbols[shape.fields[index]].offset, graph.symbols[shape.fields[index]].element),
                };
                VirtualField { offset, element, value: self.locate(value, objects, slots) }
            });
            let length = class.element.map_or(0, |_| object.values.len() as u32);
            let trace = object.traced_at.into_iter().flat_map(|position| graph.inlining_chain(position));
            let trace = trace.map(|position| (graph.symbols[graph.method_at(position)].key, position.bci)).collect();
            VirtualObject { hub: class.hub, length, fields: fields.collect(), locks: object.locks, cache, trace }
        };
        objects.iter().map(&mut record).collect()
    }

    /// Stores what the state needs and records the site, whose call must be the next instruction.
    pub(super) fn record_site(&mut self, kind: SiteKind, state: Option<State>, slots: &mut SiteSlots) {
        let described = state.map_or(&[][..], |state| &self.graph[state].objects);
        let innermost = state.map(|state| self.record_frame(state, described, slots));
        let objects = self.record_objects(described, slots);
        let mut references = std::mem::take(&mut slots.references);
        references.sort_unstable_by_key(|slot| slot.0);
        references.dedup();
        self.mark(Role::Site(self.metadata.sites.len()));
        let references = references.into();
        self.metadata.sites.push(Site {
            return_offset: 0,
            kind,
            landing: None,
            references,
            objects,
            integer_arguments: 0,
            innermost,
        });
    }

    /// Calls the slow-path stub from a side path. Only a site that lists every live reference may collect.
    pub(super) fn call_runtime(
        &mut self,
        kind: SiteKind,
        operands: &[clif::Value],
        state: Option<State>,
        slots: &mut SiteSlots,
    ) {
        for (index, &operand) in operands.iter().enumerate() {
            self.store_context(operand, offset_of!(Context, exchange) + 8 * index);
        }
        self.aside(|this| this.record_site(kind, state, slots));
        self.call_routine(Routine::SlowPathStub, &[], Kind::Void);
        self.mark(Role::Ordinary);
    }

    /// Ends an instruction's fast path, emits the safepoint in `slow`, and joins the two. References in
    /// registers are reloaded on the slow side only. The runtime's answer stands in for `result`.
    pub(super) fn rejoin_safepoint(
        &mut self,
        inst: Value,
        slow: clif::Block,
        kind: SiteKind,
        operands: impl FnOnce(&mut Self) -> SmallVec<[clif::Value; 2]>,
        result: Option<clif::Value>,
    ) -> Option<clif::Value> {
        let graph = self.graph;
        let mut references = self.places.live();
        references.retain(|&value| graph.kind(value) == Kind::Ref);
        let mut still_needed = SmallVec::<[Value; 8]>::new();
        if graph.effects(inst).allocates() {
            for &arg in &graph[inst].args {
                self.plan.forms.held_parts(graph, arg, &mut |value| still_needed.push(value));
            }
        }
        references.retain(|value| self.places.outlives_current(*value) || still_needed.contains(value));
        let keeps_register = |&value: &Value| {
            let place = self.places.get(value);
            place.register.is_some() && (!place.saved || self.is_pinned(value))
        };
        let kept: SmallVec<[Value; 8]> = references.iter().copied().filter(keeps_register).collect();

        let join = self.new_block();
        let mut args: SmallVec<[clif::Value; 8]> = kept.iter().map(|&value| self.held(value)).chain(result).collect();
        let params: SmallVec<[_; 8]> = args.iter().map(|_| self.builder.append_block_param(join, I64)).collect();
        self.go_to(join, &args);

        self.builder.switch_to_block(slow);
        let mut slots = SiteSlots::default();
        for &value in references.iter().filter(|&&value| !graph[value].op.is_floating()) {
            self.slot_for(value, &mut slots);
        }
        let operands = self.aside(operands);
        self.call_runtime(kind, &operands, graph[inst].state, &mut slots);
        args.clear();
        for &value in &kept {
            args.push(match graph[value].op.is_floating() {
                true => self.reload(value),
                false => {
                    let slot = self.slot_for(value, &mut slots);
                    self.load(I64, self.slot_address(slot))
                }
            });
        }
        args.extend(result.map(|_| self.exchanged()));
        self.go_to(join, &args);

        self.builder.switch_to_block(join);
        self.trap_exits.clear();
        for &value in &references {
            self.places.set_register(value, None);
        }
        for (&value, &param) in kept.iter().zip(&params) {
            self.places.set_register(value, Some(param));
        }
        result.and(params.last().copied())
    }

    /// Stops at a safepoint if the condition holds.
    fn stop_if(&mut self, condition: clif::Value, inst: Value, kind: SiteKind) {
        let slow = self.cold_block();
        self.leave_if(condition, slow);
        self.rejoin_safepoint(inst, slow, kind, |_| SmallVec::new(), None);
    }

    pub(super) fn poll(&mut self, inst: Value) {
        let limit = self.load_context(offset_of!(Context, stack_limit));
        let stack = self.builder.ins().get_stack_pointer(I64);
        let must_stop = self.builder.ins().icmp(IntCC::UnsignedLessThan, stack, limit);
        self.stop_if(must_stop, inst, SiteKind::Poll);
    }

    pub(super) fn count_heat(&mut self, inst: Value, address: u64) {
        let count = self.count(address);
        let remainder = self.builder.ins().band_imm_u(count, i64::from(crate::metadata::HEAT_INTERVAL - 1));
        let is_due = self.builder.ins().icmp_imm_u(IntCC::Equal, remainder, 0);
        self.stop_if(is_due, inst, SiteKind::Heat);
    }

    pub(super) fn guard(&mut self, inst: Value, expect: bool, reason: TrapReason) {
        let graph = self.graph;
        let state = graph[inst].state.expect("a guard has a state");
        let shared = self.trap_exits.iter().rev().take(8).find(|exit| (exit.0, exit.1) == (state, reason));
        let shared = shared.map(|exit| exit.2);
        if shared.is_none() && self.plan.regions.tight_loop(self.block).is_none() {
            for value in graph.state_values(state) {
                if self.plan.liveness.state_uses(value) >= STATE_USES_WORTH_A_STORE && !graph[value].op.is_floating() {
                    self.save(value);
                }
            }
        }

        let (exit, next) = (shared.unwrap_or_else(|| self.cold_block()), self.new_block());
        let (if_true, if_false) = if expect { (next, exit) } else { (exit, next) };
        self.mark(Role::Guard(reason));
        self.branch_on(graph[inst].args[0], if_true, if_false, expect);
        self.mark(Role::Ordinary);
        if shared.is_none() {
            self.builder.switch_to_block(exit);
            self.trap(inst, reason);
            self.trap_exits.push((state, reason, exit));
        }
        self.builder.switch_to_block(next);
        // This comes last, because the exit may use what the test has reloaded.
        // The state of an untaken branch is at its target, which is right only if the branch really goes there.
        if self.target.fails_guards && reason != TrapReason::UntakenBranch {
            self.count_down_to(exit);
        }
    }

    fn count_down_to(&mut self, exit: clif::Block) {
        let count = self.load_context(offset_of!(Context, guard_countdown));
        let count = self.builder.ins().iadd_imm_s(count, -1);
        self.store_context(count, offset_of!(Context, guard_countdown));
        self.leave_if_zero(count, exit);
    }

    pub(super) fn trap(&mut self, inst: Value, reason: TrapReason) {
        self.call_runtime(SiteKind::Trap(reason), &[], self.graph[inst].state, &mut SiteSlots::default());
        self.unreachable();
    }

    pub(super) fn throw(&mut self, inst: Value) {
        let exception: [_; 1] = self.operands(inst);
        self.call_runtime(SiteKind::Throw, &exception, self.graph[inst].state, &mut SiteSlots::default());
        self.unreachable();
    }
}
