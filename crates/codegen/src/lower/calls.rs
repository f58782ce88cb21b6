//! Calls and returns.

use cortado_heap::{Hub, layout::HUB_OFFSET};
use cortado_ir::{Callee, Graph, Kernel, Kind, LeafRoutine, Value};
use cranelift_codegen::ir::{
    self as clif, BlockArg, ExceptionTableData, ExceptionTableItem, InstBuilder, Signature, types::I64,
};
use cranelift_codegen::isa::CallConv;
use smallvec::SmallVec;

use super::emit::{Address, machine_type, signature};
use super::sites::SiteSlots;
use super::{Lowering, Role};
use crate::abi::Routine;
use crate::metadata::SiteKind;

/// On x86-64 this is System V with no callee-saved registers. It is named after the compiler it was added for.
const JAVA: CallConv = CallConv::Winch;

/// An OSR entry takes the address of the interpreter's words, and the object that the frame has locked.
pub(super) fn own_signature(graph: &Graph) -> Signature {
    let result = graph.symbols[graph.method()].result();
    match graph.osr_bci {
        Some(_) => signature(JAVA, [I64, I64].into_iter(), result),
        None => signature(JAVA, graph[graph.entry].params.iter().map(|&param| machine_type(graph.kind(param))), result),
    }
}

#[derive(Clone, Copy)]
enum Destination {
    /// A relocation points it at the call stub, or at the callee if that is already compiled.
    Direct(clif::FuncRef),
    Indirect(clif::SigRef, clif::Value),
}

impl Lowering<'_> {
    pub(super) fn function_parameter(&self, index: usize) -> clif::Value {
        let entry = self.builder.func.layout.entry_block().expect("the entry block comes first");
        self.builder.block_params(entry)[index]
    }

    pub(super) fn osr_word(&mut self, inst: Value, index: u32) -> clif::Value {
        let word = Address::new(self.function_parameter(0), 8 * index);
        match self.graph.kind(inst) {
            Kind::Ref => self.load_extended(word),
            kind => self.load(machine_type(kind), word),
        }
    }

    pub(super) fn return_(&mut self, inst: Value) {
        let result = self.graph[inst].args.first().map(|&value| self.operand(value));
        self.builder.ins().return_(result.as_slice());
    }

    pub(super) fn call_leaf(&mut self, inst: Value, routine: LeafRoutine) -> clif::Value {
        let args: SmallVec<[_; 4]> = self.graph[inst].args.iter().map(|&arg| self.operand(arg)).collect();
        let call = self.call_routine(Routine::Leaf(routine), &args, self.graph.kind(inst));
        self.builder.inst_results(call)[0]
    }

    pub(super) fn call_kernel(&mut self, inst: Value, kernel: Kernel) -> clif::Value {
        let (places, numbers) = self.graph[inst].args.split_at(2 * kernel.arrays().len());
        let mut args = SmallVec::<[_; 4]>::new();
        for (place, &element) in places.chunks(2).zip(kernel.arrays()) {
            let array = self.operand(place[0]);
            let address = self.element_address(array, place[1], element);
            args.push(self.materialize(address));
        }
        args.extend(numbers.iter().map(|&number| self.operand(number)));
        let call = self.call_routine(Routine::Kernel(kernel), &args, Kind::Int);
        self.builder.inst_results(call)[0]
    }

    fn result_kind(&self, callee: Callee) -> Kind {
        match callee {
            Callee::Direct(method) | Callee::Virtual(method) => self.graph.symbols[method].result(),
            Callee::Runtime(cortado_ir::Routine::NewMultiArray) => Kind::Ref,
            Callee::Runtime(_) => Kind::Void,
        }
    }

    /// Emits all that comes before the call instruction. Afterwards no value is in a register.
    fn prepare_call(&mut self, inst: Value, callee: Callee) -> (Destination, SmallVec<[clif::Value; 8]>) {
        let graph = self.graph;
        let args: SmallVec<[_; 8]> = graph[inst].args.iter().map(|&arg| self.operand(arg)).collect();
        let mut survivors = self.places.live();
        survivors.retain(|&value| self.places.outlives_current(value) && self.can_save(value));
        survivors.iter().for_each(|&value| self.save(value));
        let mut slots = SiteSlots::default();
        for &value in survivors.iter().filter(|&&value| !graph[value].op.is_floating()) {
            self.slot_for(value, &mut slots);
        }

        let signature = signature(JAVA, args.iter().map(|&arg| self.type_of(arg)), self.result_kind(callee));
        let kind = match callee {
            Callee::Direct(method) => SiteKind::Call { method: graph.symbols[method].key },
            Callee::Virtual(method) => SiteKind::VirtualCall { method: graph.symbols[method].key },
            Callee::Runtime(routine) => SiteKind::Runtime { routine, arguments: args.len() as u16 },
        };
        let destination = match callee {
            Callee::Virtual(method) => {
                let selector = graph.symbols[method].selector.expect("a virtual call has a selector");
                let hub = self.load_extended(Address::new(args[0], HUB_OFFSET));
                let table = self.load(I64, Address::new(hub, Hub::DISPATCH_OFFSET));
                let entry = self.load(I64, Address::new(table, 8 * selector));
                Destination::Indirect(self.builder.import_signature(signature), entry)
            }
            _ => Destination::Direct(self.declare(Routine::CallStub, signature)),
        };
        self.record_site(kind, graph[inst].state, &mut slots);
        let integers = args.iter().filter(|&&arg| self.type_of(arg).is_int()).count();
        self.metadata.sites.last_mut().expect("just recorded").integer_arguments =
            integers.try_into().unwrap_or(u8::MAX);

        survivors.iter().for_each(|&value| self.places.set_register(value, None));
        self.anchors.clear();
        self.trap_exits.clear();
        (destination, args)
    }

    pub(super) fn call(&mut self, inst: Value, callee: Callee) -> Option<clif::Value> {
        let call = match self.prepare_call(inst, callee) {
            (Destination::Direct(function), args) => self.builder.ins().call(function, &args),
            (Destination::Indirect(signature, entry), args) => {
                self.builder.ins().call_indirect(signature, entry, &args)
            }
        };
        self.mark(Role::Ordinary);
        self.builder.inst_results(call).first().copied()
    }

    pub(super) fn invoke(&mut self, inst: Value, callee: Callee) {
        let edges = &self.graph[self.block].edges;
        let blocks = [self.edge_block(&edges[0]), self.edge_block(&edges[1])];
        // Cranelift would lay a warm handler out first, between the call and its usual continuation.
        self.builder.set_cold_block(blocks[1]);
        let result = self.result_kind(callee);
        let returned = (result != Kind::Void).then(|| {
            self.builder.append_block_param(blocks[0], machine_type(result));
            BlockArg::TryCallRet(0)
        });

        let (destination, args) = self.prepare_call(inst, callee);
        let dfg = &mut self.builder.func.dfg;
        let signature = match destination {
            Destination::Direct(function) => dfg.ext_funcs[function].signature,
            Destination::Indirect(signature, _) => signature,
        };
        let (normal, handler) = (dfg.block_call(blocks[0], &returned), dfg.block_call(blocks[1], []));
        let table = ExceptionTableData::new(signature, normal, [ExceptionTableItem::Default(handler)]);
        let table = dfg.exception_tables.push(table);
        match destination {
            Destination::Direct(function) => self.builder.ins().try_call(function, &args, table),
            Destination::Indirect(_, entry) => self.builder.ins().try_call_indirect(entry, &args, table),
        };
        self.mark(Role::Ordinary);
        self.take_edges(edges.iter().zip(blocks));
    }

    pub(super) fn returned(&mut self) -> clif::Value {
        self.builder.block_params(self.builder.current_block().expect("a block is being filled"))[0]
    }
}
