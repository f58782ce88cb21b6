//! The checks that bytecodes make before they act.

use cortado_ir::{Callee, Condition, Op, Resume, Routine, TrapReason, Type, Value};

use super::calls::CallSite;
use super::parser::{Exits, Parser};
use crate::emit::{DeadEnd, Flow, RARE};
use crate::vm::Link;

impl Parser<'_, '_, '_> {
    /// Whether a bet of this sort is still open at the current bytecode.
    pub fn may_bet(&self, reason: TrapReason) -> bool {
        self.emit.cx.speculates() && !self.site().traps.contains(reason)
    }

    /// Runs the current bytecode in the interpreter unless the condition holds.
    pub fn guard(&mut self, condition: Value, reason: TrapReason) -> Flow<Option<Value>> {
        if self.emit.truth(condition) == Some(true) {
            return Ok(None);
        }
        let state = self.before();
        self.emit.guard(condition, true, reason, state)
    }

    /// Throws by way of `routine` unless the condition holds. Returns what later instructions must depend on.
    pub fn check(&mut self, holds: Value, reason: TrapReason, routine: Routine, args: &[Value]) -> Flow<Option<Value>> {
        let site = self.site();
        let has_thrown = site.traps.contains(TrapReason::Exception) && !matches!(site.link, Link::Call { .. });
        if self.emit.truth(holds) == Some(true) || !(has_thrown || site.traps.contains(reason)) {
            return self.guard(holds, reason);
        }
        if self.emit.truth(holds) == Some(false) {
            return Err(self.raise(routine, args));
        }
        let [passed, failed] = self.emit.fork(holds, 1.0 - RARE);
        self.emit.block = failed;
        self.raise(routine, args);
        self.emit.block = passed;
        Ok(Some(self.emit.anchor()))
    }

    fn raise(&mut self, routine: Routine, args: &[Value]) -> DeadEnd {
        if self.catch_unmade(routine).is_err() {
            return DeadEnd;
        }
        let catches = self.caller.catches || self.must_see_exception();
        let (callee, state) = (Callee::Runtime(routine), self.state(Resume::InCall));
        let site = CallSite { callee, args: args.into(), result: Type::VOID, state, frequency: 0.0, catches };
        let mut exits = Exits::default();
        self.emit.plain_call(&site, &mut exits);
        self.emit.end(Op::Unreachable, &[], None);
        self.dispatch(&exits.throws);
        DeadEnd
    }

    pub fn check_not_null(&mut self, object: Value) -> Flow<Value> {
        if self.emit.graph[object].ty.non_null {
            return Ok(object);
        }
        let is_object = self.emit.is_not_null(object);
        let proof = self.check(is_object, TrapReason::NullCheck, Routine::ThrowNullPointer, &[])?;
        Ok(self.narrow(object, Type::REF.not_null(), proof))
    }

    pub fn check_bounds(&mut self, array: Value, index: Value) -> Flow<Option<Value>> {
        let length = self.emit.length(array);
        let is_inside = self.emit.compare(Condition::ULt, index, length);
        self.check(is_inside, TrapReason::BoundsCheck, Routine::ThrowIndexOutOfBounds, &[index, length])
    }

    pub fn check_divisor(&mut self, divisor: Value) -> Flow<Option<Value>> {
        let is_not_zero = self.emit.compare_with(Condition::Ne, divisor, 0);
        self.check(is_not_zero, TrapReason::DivideByZero, Routine::ThrowDivideByZero, &[])
    }
}
