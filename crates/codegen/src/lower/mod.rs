//! IR to Cranelift IR, block by block in reverse postorder.
//!
//! This file holds the state and the walk. `places` tracks whether each value is in a register or a
//! stack slot, `edges` reconciles that where paths meet, and `sites` records it for the runtime.
//! The other files each lower one family of operations.

mod allocation;
mod arithmetic;
mod calls;
mod conditions;
mod edges;
mod emit;
mod locks;
mod memory;
mod places;
mod sites;

use cortado_heap::Barrier;
use cortado_ir::{Block, Graph, Kind, Op, Position, State, TrapReason, Value};
use cranelift_codegen::ir::{self as clif, InstBuilder, StackSlotData, StackSlotKind, types::I64};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_entity::SecondaryMap;
use cranelift_frontend::FunctionBuilder;

use crate::metadata::{FrameIndex, Metadata};
use crate::plan::Plan;

/// The addresses that compiled code embeds, which differ from one VM to the next.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub barrier: Barrier,
    /// The root slot that holds the running `java.lang.Thread`.
    pub current_thread: u32,
    /// Whether guards also fail when the runtime says so, to test deoptimisation.
    pub fails_guards: bool,
}

/// What a stretch of machine code is for. A Cranelift source location is an index into a table of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub position: Position,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Ordinary,
    /// The branch of a guard.
    Guard(TrapReason),
    /// The call of the site with this index.
    Site(usize),
    /// An indirect jump, and its table.
    JumpTable,
}

/// What Cranelift's output must be read with.
pub(crate) struct Lowered {
    /// Its sites are in the order of lowering, and have no offsets yet.
    pub metadata: Metadata,
    pub marks: Vec<Mark>,
    pub slots: clif::StackSlot,
}

struct Lowering<'a> {
    graph: &'a Graph,
    plan: &'a Plan,
    target: &'a Target,
    builder: FunctionBuilder<'a>,
    imports: emit::Imports,
    places: places::Places,
    joins: SecondaryMap<Block, edges::Join>,
    slot_area: clif::StackSlot,
    /// The address of slot 0. Every store folds it into an addressing mode.
    slots: clif::Value,
    block: Block,
    position: Position,
    /// The indices that this block has used, for neighbouring elements to be addressed from.
    anchors: Vec<memory::Anchor>,
    /// The exits made since the last safepoint in this block, for later guards to share.
    trap_exits: Vec<(State, TrapReason, clif::Block)>,
    /// The record last made of each state, for the next site to share.
    last_frames: SecondaryMap<State, Option<FrameIndex>>,
    metadata: Metadata,
    marks: Vec<Mark>,
}

pub(crate) fn lower<'a>(
    graph: &'a Graph,
    plan: &'a Plan,
    target: &'a Target,
    mut builder: FunctionBuilder<'a>,
    config: TargetFrontendConfig,
) -> Lowered {
    builder.func.signature = calls::own_signature(graph);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let slots = builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3));
    let mut lowering = Lowering {
        graph,
        plan,
        target,
        slot_area: slots,
        slots: builder.ins().stack_addr(I64, slots, 0),
        builder,
        imports: emit::Imports::default(),
        places: places::Places::default(),
        joins: SecondaryMap::new(),
        block: graph.entry,
        position: Position::START,
        anchors: Vec::new(),
        trap_exits: Vec::new(),
        last_frames: SecondaryMap::new(),
        metadata: Metadata::default(),
        marks: Vec::new(),
    };
    for &block in plan.regions.order() {
        lowering.lower_block(block);
    }

    let Lowering { mut builder, places, metadata, marks, .. } = lowering;
    // Retiring code overwrites its first five bytes, which must not reach past the prologue while a frame is stopped.
    let least = usize::from(!metadata.sites.is_empty());
    builder.func.sized_stack_slots[slots].size = 8 * places.slot_count().max(least) as u32;
    builder.seal_all_blocks();
    builder.finalize(config);
    Lowered { metadata, marks, slots }
}

impl Lowering<'_> {
    fn lower_block(&mut self, block: Block) {
        let graph = self.graph;
        self.block = block;
        self.anchors.clear();
        self.trap_exits.clear();
        self.position = graph[graph[block].insts[0]].position;
        self.mark(Role::Ordinary);
        self.enter_block(block);
        for &inst in &graph[block].insts {
            self.places.now += 1;
            if self.plan.forms.is_deferred(inst) {
                continue;
            }
            self.position = graph[inst].position;
            self.mark(Role::Ordinary);
            if graph.kind(inst) == Kind::Void || graph[inst].op.is_terminator() {
                self.lower_effect(inst);
            } else {
                let result = self.lower_value(inst);
                self.define(inst, result);
            }
        }
    }

    /// Lowers an instruction that has a result. An `int` may come back in 32 bits, or zero-extended.
    fn lower_value(&mut self, inst: Value) -> clif::Value {
        match self.graph[inst].op {
            Op::OsrWord(index) => self.osr_word(inst, index),
            Op::OsrLock => self.function_parameter(1),
            Op::Unary(op) => self.unary(inst, op),
            Op::Binary(op) => self.binary(inst, op),
            Op::Fma => self.fused_multiply_add(inst),
            Op::Compare(_) | Op::AnyLane(_) | Op::InstanceOf { .. } => self.condition_as_int(inst),
            Op::Select => self.select(inst),
            Op::Leaf(routine) => self.call_leaf(inst, routine),
            Op::Kernel(kernel) => self.call_kernel(inst, kernel),
            Op::Splat => self.splat(inst),
            Op::Lanes => self.lanes(inst),
            Op::Widen { high } => self.widen_lanes(inst, high),
            Op::Blend(condition) => self.blend(inst, condition),
            Op::Reduce(op) => self.reduce(inst, op),
            Op::LoadField(_)
            | Op::LoadStatic(_)
            | Op::LoadElement(_)
            | Op::LoadVector(_)
            | Op::LoadRaw(_)
            | Op::Length
            | Op::LoadHub
            | Op::ElementHub
            | Op::CurrentThread => self.load_from_heap(inst),
            Op::Mirror => self.mirror(inst),
            Op::IdentityHash => self.identity_hash(inst),
            Op::New(shape) => self.new_instance(inst, shape),
            Op::NewArray(element) => self.new_array(inst, element),
            Op::NewGroup(class) => self.new_group(inst, class),
            Op::Child(field) => self.child(inst, field),
            Op::RenewChild(field) => self.renew_child(inst, field),
            Op::Clone(class) => self.clone_instance(inst, class),
            Op::CopyOf(element) => self.copy_of(inst, element),
            Op::Call(callee) => self.call(inst, callee).expect("the call has a result"),
            Op::Returned => self.returned(),
            Op::Caught => self.exchanged(),
            op => unreachable!("{op:?} has no result, or does not reach the back end"),
        }
    }

    fn lower_effect(&mut self, inst: Value) {
        match self.graph[inst].op {
            Op::Guard { expect, reason } => self.guard(inst, expect, reason),
            Op::StoreField { .. }
            | Op::StoreStatic { .. }
            | Op::StoreElement { .. }
            | Op::StoreVector(_)
            | Op::StoreRaw(_) => self.store_to_heap(inst),
            Op::ArrayCopy(element) => self.array_copy(inst, element),
            Op::Fence | Op::Returned => {}
            Op::MonitorEnter => self.monitor_enter(inst),
            Op::MonitorExit => self.monitor_exit(inst),
            Op::Poll => self.poll(inst),
            Op::Call(callee) => drop(self.call(inst, callee)),
            Op::Count(address) => drop(self.count(address)),
            Op::CountReceiver(address) => self.count_receiver(inst, address),
            Op::CountHeat(address) => self.count_heat(inst, address),
            Op::Jump => self.jump(),
            Op::Branch => self.branch(inst),
            Op::Switch => self.switch(inst),
            Op::Invoke(callee) => self.invoke(inst, callee),
            Op::Return => self.return_(inst),
            Op::Throw => self.throw(inst),
            Op::Trap(reason) => self.trap(inst, reason),
            Op::Unreachable => self.unreachable(),
            op => unreachable!("{op:?} has a result, or does not reach the back end"),
        }
    }

    /// Attributes the instructions that follow to the current position.
    fn mark(&mut self, role: Role) {
        let mark = Mark { position: self.position, role };
        if self.marks.last() != Some(&mark) {
            self.builder.set_srcloc(clif::SourceLoc::new(self.marks.len() as u32));
            self.marks.push(mark);
        }
    }
}
