//! Bytecode to IR, by abstract interpretation: a frame holds the SSA value of each local and stack word.
//!
//! Blocks are parsed once each, in reverse postorder. Inlining parses the callee straight into the caller's graph, with
//! the real arguments, so their constants and types prune it as it goes.
//!
//! Baseline code counts what the interpreter counts. Optimized code bets on those counts: what never happened becomes an
//! uncommon trap. In both, a run-time check is a guard until it fails once, and from then on a branch that throws.

mod branches;
pub mod calls;
mod checks;
mod exceptions;
mod instructions;
mod objects;
mod parser;
mod switches;

use cortado_classfile::MethodType;
use cortado_ir::{Graph, Kind, Position, Resume, Scope, Type, Values};

use crate::context::Context;
use crate::emit::Emitter;
use crate::method::Method;
use parser::{Caller, Parser};

fn kind_of(kind: cortado_classfile::Kind) -> Kind {
    use cortado_classfile::Kind::*;
    match kind {
        Int => Kind::Int,
        Long => Kind::Long,
        Float => Kind::Float,
        Double => Kind::Double,
        Reference => Kind::Ref,
    }
}

/// Fills an empty graph with the method that it is for.
pub fn build(graph: &mut Graph, cx: &mut Context<'_>, method: &Method) {
    let (entry, osr_bci) = (graph.entry, graph.osr_bci);
    let mut emit = Emitter::new(graph, cx, entry, Position { bci: osr_bci.unwrap_or(0), ..Position::START });
    let args = if osr_bci.is_none() { parameters(emit.graph, method) } else { Values::new() };
    let mut parser = Parser::new(&mut emit, method, Scope::ROOT, Caller::NONE);
    if osr_bci.is_some() {
        parser.take_over_interpreter_frame();
        parser.poll(Resume::Before, None);
    } else {
        parser.receive(&args);
        parser.poll(Resume::Entry, Some(method.body.invocation_counter));
        parser.lock_method();
    }
    parser.run();
}

fn parameters(graph: &mut Graph, method: &Method) -> Values {
    let symbols = &graph.symbols;
    let info = &symbols[method.id];
    let receiver = (!info.is_static()).then(|| symbols.declared_type(Some(info.holder)).not_null());
    let declared = MethodType::parse(&info.descriptor).expect("the method was analysed").parameters();
    let others = declared.enumerate().map(|(index, parameter)| match kind_of(parameter.kind()) {
        Kind::Ref => symbols.declared_type(method.body.parameter_classes.get(index).copied().flatten()),
        kind => Type::of(kind),
    });
    let types: Vec<Type> = receiver.into_iter().chain(others).collect();
    types.into_iter().map(|ty| graph.add_param(graph.entry, ty, Position::START)).collect()
}
