//! The least runtime that compiled code can run on: a heap, and a handler that keeps a log.

use std::cell::RefCell;
use std::sync::atomic::Ordering;

use cortado_codegen::abi::{self, Arguments, Context, Exit, FramePointer, IncomingArguments, Register, Resume};
use cortado_codegen::metadata::{Location, Site, SiteKind};
use cortado_codegen::{CodeMemory, Compiler, Dumps, Installed, Listings, MachineCode, Target};
use cortado_heap::{AllocationBuffer, Cause, Config, FieldKind, Heap, Hub, InstanceLayout, Kind, Ref, Shape};
use cortado_ir::{Element, Graph};

/// What a trap returns in place of the method's result.
pub const TRAPPED: u64 = 0xdead;
/// A callee sums its arguments, and throws this if the sum is negative.
const EXCEPTION: u64 = 0x7770;

pub struct Machine {
    pub dumps: Dumps,
    /// The words of each frame at the last trap, innermost frame first.
    pub trap_frames: RefCell<Vec<Vec<u64>>>,
    pub exits: RefCell<Vec<SiteKind>>,
    /// Whether a callee invalidates the code.
    pub invalidates: bool,
    graph: Graph,
    context: Context,
    heap: RefCell<Heap>,
    memory: RefCell<CodeMemory>,
    code: MachineCode,
    installed: Installed,
}

fn field_kind(element: Element) -> FieldKind {
    match element {
        Element::Ref => FieldKind::Reference,
        _ => {
            [FieldKind::Bits8, FieldKind::Bits16, FieldKind::Bits32, FieldKind::Bits64][element.size().ilog2() as usize]
        }
    }
}

/// Gives the graph's classes real hubs, and its fields real offsets.
fn lay_out(graph: &mut Graph, heap: &mut Heap) {
    let symbols = &mut graph.symbols;
    for class in symbols.classes.keys() {
        let fields: Vec<_> = symbols.fields.keys().filter(|&field| symbols[field].holder == class).collect();
        let kinds: Vec<_> = fields.iter().map(|&field| field_kind(symbols[field].element)).collect();
        let (layout, offsets) = InstanceLayout::default().extend(&kinds);
        fields.into_iter().zip(offsets).for_each(|(field, offset)| symbols[field].offset = offset);
        let array = symbols[class].element.map(|element| Shape::array(field_kind(element)));
        symbols[class].hub = heap.new_hub(array.unwrap_or(Shape::instance(&layout, Kind::Plain))).unwrap().address();
        symbols[class].size = layout.size();
    }
}

impl Machine {
    pub fn new(text: &str) -> Self {
        let mut graph = cortado_ir::parse(text).unwrap();
        let config = Config { max_size: 8 << 20, stress_seed: Some(1), ..Config::default() };
        let (mut heap, buffer) = Heap::new(&config).unwrap();
        lay_out(&mut graph, &mut heap);
        let target = Target { barrier: heap.barrier(), current_thread: 0, fails_guards: false };
        let (code, dumps) = Compiler::new(target).unwrap().compile(&graph, Some(Listings::All)).unwrap();
        let mut memory = CodeMemory::new(1 << 20).unwrap();
        let installed = memory.install(&code, |_| None).unwrap();
        let context = Context::default();
        context.allocation_top.set(buffer.top);
        context.allocation_end.set(buffer.end);
        context.handler.set(Some(handler));
        Self {
            dumps: dumps.unwrap(),
            trap_frames: RefCell::default(),
            exits: RefCell::default(),
            invalidates: false,
            graph,
            context,
            heap: heap.into(),
            memory: memory.into(),
            code,
            installed,
        }
    }

    /// Makes every poll stop, and collect.
    pub fn stop_at_polls(&self) {
        self.context.stack_limit.store(Context::SAFEPOINT, Ordering::Relaxed);
    }

    pub fn call(&self, words: &[u64]) -> u64 {
        let register = |kind: cortado_ir::Kind| if kind.is_float() { Register::Float } else { Register::Integer };
        let mut arguments = Arguments::default();
        for (&param, &word) in self.graph[self.graph.entry].params.iter().zip(words) {
            arguments.push(register(self.graph.kind(param)), word);
        }
        self.context.runtime.set(std::ptr::from_ref(self).expose_provenance());
        let result = register(self.graph.symbols[self.graph.method()].result());
        // SAFETY: the code is installed, and the arguments follow its parameters.
        unsafe { abi::enter(self.installed.entry(), &self.context, &arguments, result) }
    }

    pub fn call_ints(&self, ints: &[i32]) -> i32 {
        self.call(&ints.iter().map(|&int| int as u64).collect::<Vec<_>>()) as i32
    }

    /// Collects, and then allocates if there is a hub.
    fn collect(&self, site: &Site, frame: FramePointer, hub: Option<&Hub>) -> Option<Ref> {
        let (context, mut heap) = (&self.context, self.heap.borrow_mut());
        let mut buffer = AllocationBuffer { top: context.allocation_top.get(), end: context.allocation_end.get() };
        let roots = |visit: &mut dyn FnMut(&mut Ref)| {
            for &slot in &site.references {
                // SAFETY: the frame is stopped at the site, and the slot starts with a reference.
                visit(unsafe { &mut *self.code.metadata.slot_address(frame, slot).cast() });
            }
        };
        heap.collect(&mut buffer, Cause::Requested, &mut |visit| roots(visit));
        let length = context.exchange[1].get() as u32;
        let object = hub.map(|hub| heap.allocate(&mut buffer, hub, length, &mut |visit| roots(visit)).unwrap());
        context.allocation_top.set(buffer.top);
        context.allocation_end.set(buffer.end.min(buffer.top + 256));
        object
    }

    fn record_frames(&self, site: &Site, frame: FramePointer) {
        let metadata = &self.code.metadata;
        let read = |location: &Location| match *location {
            // SAFETY: the frame is stopped at the site.
            Location::Slot(slot) => u64::from(unsafe { metadata.slot_address(frame, slot).cast::<u32>().read() }),
            Location::Bits(bits) => bits.into(),
            Location::Wide(index) => metadata.wide_constant(index),
            Location::Root(index) | Location::Virtual(index) => index.into(),
        };
        self.trap_frames.replace(metadata.frames(site).map(|frame| frame.words.iter().map(read).collect()).collect());
    }
}

unsafe extern "sysv64" fn handler(machine: usize, exit: Exit, stub: FramePointer) -> Resume {
    // SAFETY: `Machine::call` is running, and the stub was called from its code.
    let (machine, frame, address) = unsafe { (&*(machine as *const Machine), stub.caller(), stub.return_address()) };
    let (metadata, entry, exchange) = (&machine.code.metadata, machine.installed.entry(), &machine.context.exchange);
    let site = &metadata.sites[metadata.site_index((address - entry) as u32).unwrap()];
    machine.exits.borrow_mut().push(site.kind);
    match site.kind {
        _ if exit == Exit::Invalidated => {
            machine.record_frames(site, frame);
            Resume::return_from(frame, exchange[1].get())
        }
        SiteKind::Trap(_) => {
            machine.record_frames(site, frame);
            Resume::return_from(frame, TRAPPED)
        }
        SiteKind::Poll | SiteKind::Allocate => {
            // SAFETY: an allocation passes its hub.
            let hub = (site.kind == SiteKind::Allocate).then(|| unsafe { Hub::at(exchange[0].get() as u32) });
            exchange[0].set(machine.collect(site, frame, hub).map_or(0, |object| object.raw().into()));
            Resume::return_from(stub, 0)
        }
        SiteKind::Call { method } => {
            let callee = &machine.graph.symbols[machine.graph.symbols.find_method(method).unwrap()];
            // SAFETY: this is an `Exit::Call`, and the descriptor says what it passed.
            let mut incoming = unsafe { IncomingArguments::new(stub) };
            let argument = |letter| match letter {
                'D' => f64::from_bits(incoming.take(Register::Float)),
                _ => f64::from(incoming.take(Register::Integer) as i32),
            };
            let sum: f64 = callee.descriptor[1..].chars().take_while(|&letter| letter != ')').map(argument).sum();
            machine.collect(site, frame, None);
            if machine.invalidates {
                machine.memory.borrow_mut().invalidate(&machine.installed, metadata);
            }
            if let Some(landing) = site.landing.filter(|_| sum < 0.0) {
                exchange[0].set(EXCEPTION);
                // SAFETY: it is the landing pad of this call.
                unsafe { stub.set_return_address(entry + landing as usize) };
            }
            Resume::return_from(stub, if callee.result().is_float() { sum.to_bits() } else { sum as i64 as u64 })
        }
        kind => panic!("no test leaves by {kind:?}"),
    }
}
