//! Turns a call into the best thing that it can be: an intrinsic, the callee's body, a direct call or a virtual one.
//!
//! The parser offers each call once, when only the obvious is inlined. The `inline` pass offers those that remain again,
//! hottest first, and with whatever the other passes have learnt about their arguments.

mod devirtualize;
mod intrinsics;
mod policy;

use cortado_ir::{
    Callee, Detail, Edge, Kind, MethodFlags, MethodId, Op, Reason, ScopeData, State, Symbols, Type, Values,
};

pub use super::parser::Exits;
use super::parser::{Caller, Parser};
use crate::call_history::Emitted;
use crate::emit::{Emitter, RARE};
use crate::method::Method;

#[derive(Clone)]
pub struct CallSite {
    pub callee: Callee,
    /// The receiver, which is not null, comes first.
    pub args: Values,
    pub result: Type,
    /// The caller's state during the call.
    pub state: State,
    /// How often it runs for each entry to the compiled method.
    pub frequency: f32,
    /// Whether it needs an edge for exceptions.
    pub catches: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Parsing,
    /// The `inline` pass.
    Inlining,
}

/// Whether it is the native behind `Throwable.fillInStackTrace`.
pub fn takes_stack_trace(symbols: &Symbols, method: MethodId) -> bool {
    symbols[method].flags.contains(MethodFlags::LIBRARY | MethodFlags::NATIVE)
        && &*symbols[method].name == "fillInStackTrace"
}

impl Emitter<'_, '_> {
    pub fn call(&mut self, site: &CallSite, stage: Stage) -> Exits {
        let mut exits = Exits::default();
        match site.callee {
            Callee::Direct(target) => self.direct_call(site, target, stage, &mut exits),
            Callee::Virtual(method) => self.virtual_call(site, method, stage, &mut exits),
            Callee::Runtime(_) => self.plain_call(site, &mut exits),
        }
        exits
    }

    /// Whether [`Self::call`] may make something better of the call than it already is.
    pub fn can_improve(&mut self, site: &CallSite) -> bool {
        match site.callee {
            Callee::Direct(target) => {
                self.may_expand_now(site, target) || self.inlinable(site, target, Stage::Inlining).is_some()
            }
            Callee::Virtual(method) => self.dispatch_for(site, method, Stage::Inlining).is_some(),
            Callee::Runtime(_) => false,
        }
    }

    fn direct_call(&mut self, site: &CallSite, target: MethodId, stage: Stage, exits: &mut Exits) {
        let site = &CallSite { callee: Callee::Direct(target), ..site.clone() };
        if self.expand_intrinsic(site, target, exits) {
            return;
        }
        match self.inlinable(site, target, stage) {
            Some(method) => self.inline(site, &method, exits),
            None => self.plain_call(site, exits),
        }
    }

    /// Emits the call as it is, and goes on in the block that it returns to.
    pub fn plain_call(&mut self, site: &CallSite, exits: &mut Exits) {
        let has_result = site.result.kind != Kind::Void;
        let block = self.block;
        let (call, result);
        // It throws nothing of its own, and escape analysis can only remove a call that does not end its block.
        let is_trace = matches!(site.callee, Callee::Direct(method) if takes_stack_trace(&self.graph.symbols, method));
        if site.catches && !is_trace {
            let (returned, caught) = (self.new_block(), self.new_block());
            let edges = [Edge::new(returned, &[], 1.0 - RARE), Edge::new(caught, &[], RARE)];
            let invoke = self.inst(Op::Invoke(site.callee), &site.args, Type::VOID).with_state(site.state);
            call = self.graph.terminate(self.block, invoke, edges);
            self.block = caught;
            let exception = self.op(Op::Caught, &[], Type::REF.not_null());
            exits.throws.push(self.exit(Some(exception)));
            self.block = returned;
            result = has_result.then(|| self.op(Op::Returned, &[], site.result));
        } else {
            call = self.emit(self.inst(Op::Call(site.callee), &site.args, site.result).with_state(site.state));
            result = has_result.then_some(call);
        }
        self.cx.calls.emitted.push(Emitted { call, block, frequency: site.frequency });
        exits.returns.push(self.exit(result));
    }

    fn inline(&mut self, site: &CallSite, method: &Method, exits: &mut Exits) {
        self.remark("inline", Reason::Inlined, &[Detail::Method(method.id)]);
        let position = self.position;
        let mut args = site.args.clone();
        // An array's class spares its stores their checks, and may be declared here when the caller does not know it.
        for (arg, &class) in args.iter_mut().rev().zip(method.body.parameter_classes.iter().rev()) {
            let is_array = class.is_some_and(|class| self.graph.symbols[class].element.is_some());
            if is_array && self.graph[*arg].ty.class.is_none() {
                *arg = self.narrow(*arg, self.graph.symbols.declared_type(class), None);
            }
        }
        let scope = self.graph.scopes.push(ScopeData { method: method.id, caller: Some(position) });
        let caller = Caller { state: Some(site.state), frequency: site.frequency, catches: site.catches };
        let mut parser = Parser::new(self, method, scope, caller);
        parser.receive(&args);
        parser.lock_method();
        let Exits { returns, throws } = parser.run();
        exits.returns.extend(returns);
        exits.throws.extend(throws);
        self.position = position;
    }

    /// The state from which the interpreter makes the call itself.
    pub fn state_before(&mut self, site: &CallSite) -> State {
        self.graph.state_before_call(site.state, &site.args)
    }
}
