//! An exception that is caught in the same compiled code seldom needs its stack trace.
//!
//! The trace is the inlined frames at the place where it is taken, which are known now, and the callers of the compiled
//! frame, which cannot change. So deoptimisation can still take it. An exception that escapes takes it as written.

use cortado_ir::{Callee, FieldId, Graph, Op, Symbols};

use crate::builder::calls::takes_stack_trace;

/// Whether the operation is the call that fills in its receiver's stack trace.
pub fn is_trace_call(graph: &Graph, op: Op) -> bool {
    matches!(op, Op::Call(Callee::Direct(method)) if takes_stack_trace(&graph.symbols, method))
}

/// Whether that call sets the field.
pub fn holds_trace(symbols: &Symbols, field: FieldId) -> bool {
    matches!(&*symbols[field].name, "backtrace" | "depth")
        && &*symbols[symbols[field].holder].name == "java/lang/Throwable"
}
