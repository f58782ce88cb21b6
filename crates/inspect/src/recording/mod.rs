//! The events of one run, kept for `dump` and `explain`. Nothing here may outlive the VM.

mod sampler;
mod sources;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use cortado_heap::Report;
use cortado_ir::Position;
use cortado_runtime::classes::Frame;
use cortado_runtime::events::{Compilation, Deoptimization, Failure, Inspection, Invalidation, Task};
use cortado_runtime::{ClassRef, Event, Inspect, Listings, MethodRef, Options, Tier, Vm, pattern};
use rustc_hash::FxHashMap;

use crate::text::counted;
pub(crate) use sampler::{Place, Sampler};
pub use sources::Sources;
pub(crate) use sources::{SourceFile, instruction_at, instructions};

/// Once the kept steps have this many IR values, which is some hundreds of megabytes, only final graphs are kept.
const MOST_STEP_VALUES: usize = 3_000_000;

/// Something that ended at a time since the start of the run.
pub(crate) struct Timed<T> {
    pub at: Duration,
    pub event: T,
}

pub struct Recording {
    pub(crate) start: Instant,
    pub(crate) length: Duration,
    tier: Tier,
    pub(crate) classes: Vec<ClassRef>,
    pub(crate) compilations: Vec<Compiled>,
    /// For each method that was inlined, where, in order of compilation.
    hosts: FxHashMap<MethodRef, Vec<MethodRef>>,
    step_values: usize,
    failures: Vec<(Task, Failure)>,
    pub(crate) invalidations: Vec<Timed<(Task, Invalidation)>>,
    pub(crate) deoptimizations: Vec<Timed<Deoptimization>>,
    pub(crate) collections: Vec<Timed<Report>>,
}

pub(crate) struct Compiled {
    pub at: Duration,
    pub task: Task,
    pub time: Duration,
    pub code: std::ops::Range<usize>,
    pub inspection: Rc<Inspection>,
}

pub struct Recorder(Rc<RefCell<Option<Recording>>>);

impl Recorder {
    /// Makes a VM compile in the same way on every run, and keep what a recorder needs.
    /// Listings, and steps if asked for, are made only of the methods that match `detailed`.
    pub fn prepare(options: &mut Options, detailed: &str, listings: Listings, steps: bool) {
        options.compile_synchronously = true;
        options.inspect =
            Inspect { methods: vec!["*".into()], detailed: detailed.into(), listings: Some(listings), steps };
    }

    /// The graph after each step is large, so it is kept only if `wants_steps` says so of the method.
    pub fn attach(vm: &Vm, wants_steps: impl Fn(MethodRef) -> bool + 'static) -> Self {
        let recording = Rc::new(RefCell::new(Some(Recording {
            start: Instant::now(),
            length: Duration::ZERO,
            tier: vm.options.tier,
            classes: Vec::new(),
            compilations: Vec::new(),
            hosts: FxHashMap::default(),
            step_values: 0,
            failures: Vec::new(),
            invalidations: Vec::new(),
            deoptimizations: Vec::new(),
            collections: Vec::new(),
        })));
        let this = Self(recording.clone());
        vm.listen(move |_, event| recording.borrow_mut().iter_mut().for_each(|it| it.add(event, &wants_steps)));
        this
    }

    pub fn finish(self) -> Recording {
        let recording = self.0.take().expect("only `finish` takes the recording");
        Recording { length: recording.start.elapsed(), ..recording }
    }
}

impl Recording {
    fn add(&mut self, event: Event<'_>, wants_steps: impl Fn(MethodRef) -> bool) {
        let at = self.start.elapsed();
        match event {
            Event::ClassLoaded(class) => self.classes.push(class),
            Event::Collected(&event) => self.collections.push(Timed { at, event }),
            Event::Compiled(&Compilation { task, time, ref code, inspection: Some(ref whole) }) => {
                let size: usize = whole.steps.iter().map(|step| step.graph.values.len()).sum();
                let inspection = if size == 0 || (wants_steps(task.method) && self.step_values < MOST_STEP_VALUES) {
                    self.step_values += size;
                    whole.clone()
                } else {
                    Rc::new(Inspection { graph: whole.graph.clone(), dumps: whole.dumps.clone(), steps: Vec::new() })
                };
                let compiled = Compiled { at, task, time, code: code.clone(), inspection };
                for inlined in compiled.methods().filter(|&method| method != task.method) {
                    self.hosts.entry(inlined).or_default().push(task.method);
                }
                self.compilations.push(compiled);
            }
            Event::CompilationFailed(task, failure) => self.failures.push((task, failure.clone())),
            Event::Invalidated(task, cause) => self.invalidations.push(Timed { at, event: (task, cause) }),
            Event::Deoptimized(event) => self.deoptimizations.push(Timed { at, event: event.clone() }),
            Event::Compiled(_) | Event::OutOfMemory => {}
        }
    }

    /// The loaded methods with bytecode or without, that a pattern names.
    pub(crate) fn methods_matching(&self, vm: &Vm, wanted: &str) -> Vec<MethodRef> {
        let mut found = Vec::new();
        for &class in &self.classes {
            let declared = class.file.iter().flat_map(|file| file.methods());
            let matching = declared.filter(|method| pattern::matches(wanted, class.name, method.name()));
            found.extend(matching.map(|method| vm.method_at(class, method.index())));
        }
        found
    }

    /// The other methods whose code has a copy of this one, latest first.
    pub(crate) fn inlined_into(&self, method: MethodRef) -> Vec<MethodRef> {
        crate::distinct(self.hosts.get(&method).into_iter().flatten().rev().copied())
    }

    /// Why the optimizer never compiled a method by itself, and what to do about it.
    pub(crate) fn why_not_optimized(&self, method: MethodRef) -> String {
        if let Some((_, failure)) = self.failures.iter().rfind(|(task, _)| task.method == method) {
            return format!("the compiler gave up: {failure}");
        }
        if !method.has_code() {
            return format!(
                "it is {}",
                if method.is_abstract() { "abstract" } else { "native, or replaced by the VM's own code" }
            );
        }
        if let Some(host) = self.inlined_into(method).first() {
            return format!(
                "it was inlined into its callers: see --method '{host}', or keep it apart with --dont-inline '{method}'"
            );
        }
        if self.tier != Tier::Optimized {
            return format!("--tier is {}", self.tier);
        }
        match (method.profile.invocations.get(), method.profile.back_edges.get()) {
            (0, 0) => "it was never called".into(),
            (calls, turns) => format!(
                "it never got hot, with about {} and {}: run it for longer, or compile early with --stress compile",
                counted(calls.into(), "call"),
                counted(turns.into(), "loop iteration"),
            ),
        }
    }
}

impl Compiled {
    /// The frame at a position, then those that it is inlined into.
    pub fn frames(&self, position: Position) -> Vec<Frame> {
        let graph = &self.inspection.graph;
        let frame = |at: Position| Frame { method: self.inspection.method(graph.method_at(at)), bci: at.bci };
        graph.inlining_chain(position).map(frame).collect()
    }

    /// The compiled method and those inlined into it, with repeats.
    pub fn methods(&self) -> impl Iterator<Item = MethodRef> {
        self.inspection.graph.scopes.values().map(|scope| self.inspection.method(scope.method))
    }

    pub fn contains(&self, method: MethodRef) -> bool {
        self.methods().any(|it| it == method)
    }

    pub fn bytecode_size(&self) -> usize {
        self.task.method.code().map_or(0, |code| code.bytes.len())
    }

    /// `optimized, entered at the loop on line 7`
    pub fn kind(&self) -> String {
        let Task { method, tier, osr_bci } = self.task;
        osr_bci.map_or_else(
            || tier.to_string(),
            |bci| format!("{tier}, entered at the loop on {}", spot(Frame { method, bci })),
        )
    }
}

/// Whether a class is the program's own: not the class library's, nor made by the VM or by `bench`.
pub fn is_own(class: ClassRef) -> bool {
    !class.is_trusted() && !class.is_hidden && !crate::jmh::is_supplied(class.name)
}

/// `line 7`, or failing that `bytecode 12`
pub(crate) fn spot(frame: Frame) -> String {
    frame.line().map_or_else(|| format!("bytecode {}", frame.bci), |line| format!("line {line}"))
}

/// `Outer$Inner.method:7`, or with no line numbers `Outer$Inner.method@12`
pub(crate) fn site(frame: Frame) -> String {
    let name = format!("{}.{}", frame.method.class.name.rsplit('/').next().unwrap_or_default(), frame.method.name);
    frame.line().map_or_else(|| format!("{name}@{}", frame.bci), |line| format!("{name}:{line}"))
}
