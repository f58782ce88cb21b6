//! What a pass has at hand besides the graph.

use std::rc::Rc;

use cortado_ir::{
    Assumption, ClassId, Detail, Graph, MethodId, ObjectId, Op, Position, Reason, Remark, Symbols, TrapReason, TrapSet,
    Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::call_history::CallHistory;
use crate::request::{Request, Tier};
use crate::vm::{Body, Vm};

pub struct Context<'a> {
    pub vm: &'a dyn Vm,
    pub request: Request<'a>,
    /// The name that remarks are filed under.
    pub pass: &'static str,
    /// How many more times the running pass appears in the pipeline.
    pub(crate) turns_left: usize,
    pub(crate) calls: CallHistory,
    /// The constant arrays whose elements never change once they are not zero.
    pub(crate) stable_arrays: FxHashSet<ObjectId>,
    bodies: FxHashMap<MethodId, Option<Rc<Body>>>,
    selections: FxHashMap<(ClassId, MethodId), Option<MethodId>>,
    unique_targets: FxHashMap<(ClassId, MethodId), Option<MethodId>>,
    traps: FxHashMap<(MethodId, u32), TrapSet>,
}

impl<'a> Context<'a> {
    pub fn new(vm: &'a dyn Vm, request: Request<'a>) -> Context<'a> {
        Context {
            vm,
            request,
            pass: "",
            turns_left: 0,
            calls: CallHistory::default(),
            stable_arrays: FxHashSet::default(),
            bodies: FxHashMap::default(),
            selections: FxHashMap::default(),
            unique_targets: FxHashMap::default(),
            traps: FxHashMap::default(),
        }
    }

    pub fn is_enabled(&self, pass: &str) -> bool {
        !self.request.disabled.iter().any(|name| name == pass)
    }

    /// Whether this is the optimized tier, and the pass is enabled.
    pub fn optimizes(&self, pass: &str) -> bool {
        !self.profiles() && self.is_enabled(pass)
    }

    /// Whether the code may bet that the future will be like the past.
    pub fn speculates(&self) -> bool {
        self.optimizes("speculate")
    }

    /// Whether the code is to count what it does.
    pub fn profiles(&self) -> bool {
        self.request.tier == Tier::Baseline
    }

    /// The method's body. The VM is asked once, so that one compilation sees one profile.
    pub fn body(&mut self, symbols: &mut Symbols, method: MethodId) -> Option<Rc<Body>> {
        if let Some(known) = self.bodies.get(&method) {
            return known.clone();
        }
        let body = self.vm.body(symbols, method).map(Rc::new);
        for site in body.iter().flat_map(|body| &body.sites).filter(|site| site.traps != TrapSet::default()) {
            *self.traps_at(method, site.bci) = site.traps;
        }
        self.bodies.insert(method, body.clone());
        body
    }

    /// [`Vm::select`], asked once.
    pub fn select(&mut self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId> {
        *self.selections.entry((class, method)).or_insert_with(|| self.vm.select(symbols, class, method))
    }

    /// [`Vm::unique_target`], asked once.
    pub fn unique_target(&mut self, symbols: &mut Symbols, class: ClassId, method: MethodId) -> Option<MethodId> {
        *self.unique_targets.entry((class, method)).or_insert_with(|| self.vm.unique_target(symbols, class, method))
    }

    /// The bets that have failed at a bytecode.
    pub fn traps_at(&mut self, method: MethodId, bci: u32) -> &mut TrapSet {
        self.traps.entry((method, bci)).or_default()
    }

    /// Whether this bet has failed before at the position, which is that of the guard's state.
    pub fn has_trapped(&self, graph: &Graph, position: Position, reason: TrapReason) -> bool {
        self.traps.get(&(graph.method_at(position), position.bci)).is_some_and(|traps| traps.contains(reason))
    }

    /// If `load` reads a field that only constructors have set, bets that it stays so.
    pub fn bet_unchanged(&self, graph: &mut Graph, load: Value) -> bool {
        let Op::LoadField(field) = graph[load].op else { return false };
        let bets = graph.symbols[field].is_written_once && self.speculates() && self.is_enabled("write-once");
        if bets {
            graph.assume(Assumption::Unchanged(field));
            self.remark_as("write-once", graph, graph[load].position, Reason::WrittenOnce, &[Detail::Field(field)]);
        }
        bets
    }

    pub fn remark(&self, graph: &mut Graph, position: Position, reason: Reason, details: &[Detail]) {
        self.remark_as(self.pass, graph, position, reason, details);
    }

    /// Records a remark for an optimisation that has a name of its own, but is made in the course of another pass.
    pub fn remark_as(&self, pass: &'static str, graph: &mut Graph, at: Position, reason: Reason, details: &[Detail]) {
        if self.request.remarks {
            graph.remarks.push(Remark { pass, position: at, reason, details: details.into() });
        }
    }
}
