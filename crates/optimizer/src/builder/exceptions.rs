//! Routes exceptions to handlers.
//!
//! A call gets an edge for exceptions only if one has come out of it before. Otherwise it costs nothing, and should one
//! come after all, the runtime deoptimises the frame and lets the interpreter find the handler.

use cortado_classfile::{Bci, Instruction, StackOp};
use cortado_ir::{Constant, Detail, Op, Reason, Resume, Routine, TrapReason, Type, Value};

use super::parser::{Exits, Parser};
use crate::emit::{DeadEnd, Exit, Flow};

/// How likely a handler is to match an exception that gets as far as it.
const CATCHES: f32 = 0.9;

/// The class that a failed check throws, and then its superclasses below `RuntimeException`.
fn thrown_by(routine: Routine) -> &'static [&'static str] {
    match routine {
        Routine::ThrowNullPointer => &["NullPointerException"],
        Routine::ThrowIndexOutOfBounds => &["ArrayIndexOutOfBoundsException", "IndexOutOfBoundsException"],
        Routine::ThrowDivideByZero => &["ArithmeticException"],
        Routine::ThrowClassCast => &["ClassCastException"],
        Routine::ThrowArrayStore => &["ArrayStoreException"],
        Routine::ThrowNegativeArraySize => &["NegativeArraySizeException"],
        Routine::NewMultiArray => unreachable!("it is no check"),
    }
}

impl Parser<'_, '_, '_> {
    /// Whether this frame has work to do if the current bytecode throws.
    pub fn must_see_exception(&self) -> bool {
        self.lock.is_some() || self.code.handlers().any(|handler| handler.covers(self.emit.position.bci))
    }

    /// Whether a call at the current bytecode needs an edge for exceptions.
    pub fn expects_exception(&self) -> bool {
        self.caller.catches || (!self.may_bet(TrapReason::Exception) && self.must_see_exception())
    }

    pub fn throw(&mut self) -> Flow {
        let exception = self.check_not_null(self.peek(0))?;
        self.dispatch(&[self.emit.exit(Some(exception))]);
        Err(DeadEnd)
    }

    /// Handles the ways out of a call, and goes on with its result on the stack.
    pub fn resume_after(&mut self, exits: Exits) -> Flow {
        self.dispatch(&exits.throws);
        if let Some(result) = self.emit.merge(&exits.returns)? {
            self.push(result);
        }
        Ok(())
    }

    /// Sends on the exceptions that come out of the current bytecode. The frame is left as it was.
    pub fn dispatch(&mut self, throws: &[Exit]) {
        let Ok(Some(exception)) = self.emit.merge(throws) else { return };
        let whole = self.words.clone();
        if self.try_handlers(exception, &whole).is_ok() {
            self.exits.throws.push(self.emit.exit(Some(exception)));
        }
        self.words = whole;
    }

    /// Goes on in the case that no handler matches.
    fn try_handlers(&mut self, exception: Value, whole: &[Option<Value>]) -> Flow {
        let bci = self.emit.position.bci;
        for (index, handler) in self.code.handlers().enumerate().filter(|(_, handler)| handler.covers(bci)) {
            let class = self.method.body.catch_classes.get(index).copied().flatten();
            let matches = match class {
                Some(class) => self.emit.instance_of(exception, class, false),
                None if handler.catch_type.is_none() => self.emit.boolean(true),
                None => {
                    let state = self.state_of(whole.to_vec(), bci, Resume::InCall);
                    return Err(self.emit.end(Op::Throw, &[exception], Some(state)));
                }
            };
            let otherwise = match self.emit.truth(matches) {
                Some(false) => continue,
                Some(true) => None,
                None => {
                    let [caught, passed] = self.emit.fork(matches, CATCHES);
                    self.emit.block = caught;
                    Some(passed)
                }
            };
            let proof = otherwise.map(|_| self.emit.anchor());
            let ty = class.map_or(Type::REF, |class| self.emit.graph.symbols.tested_type(class));
            let caught = self.emit.narrow(exception, ty, proof);
            self.words.truncate(self.locals());
            self.push(caught);
            self.go_to(handler.target);
            self.emit.block = otherwise.ok_or(DeadEnd)?;
        }
        Ok(())
    }

    /// Goes straight to the handler for a failed check, if that is in this method and ignores its exception.
    pub fn catch_unmade(&mut self, routine: Routine) -> Flow {
        let target = self.handler_for(routine).filter(|_| self.emit.cx.optimizes("escape"));
        let Some(target) = target.filter(|&target| self.drops_exception(target)) else { return Ok(()) };
        self.emit.remark("escape", Reason::NeverMade, &[Detail::Text(thrown_by(routine)[0])]);
        let (whole, null) = (self.words.clone(), self.emit.graph.constant(Constant::Null));
        self.words.truncate(self.locals());
        self.push(null);
        self.go_to(target);
        self.words = whole;
        Err(DeadEnd)
    }

    /// None too if the class of a handler on the way is not resolved.
    fn handler_for(&self, routine: Routine) -> Option<Bci> {
        let bci = self.emit.position.bci;
        for (index, handler) in self.code.handlers().enumerate().filter(|(_, handler)| handler.covers(bci)) {
            let class = self.method.body.catch_classes.get(index).copied().flatten()?;
            // Only the class library can define a class in this package.
            let name = self.emit.graph.symbols[class].name.strip_prefix("java/lang/").unwrap_or_default();
            if matches!(name, "RuntimeException" | "Exception" | "Throwable") || thrown_by(routine).contains(&name) {
                return Some(handler.target);
            }
        }
        None
    }

    fn drops_exception(&self, handler: Bci) -> bool {
        let is_last_use = || self.method.liveness.last_uses(self.method.block_at(handler)).contains(&handler);
        match self.code.decode(handler).map(|first| first.instruction) {
            Ok(Instruction::Store(..)) => is_last_use(),
            first => matches!(first, Ok(Instruction::Stack(StackOp::Pop))),
        }
    }

    /// Takes the exceptions that no handler caught out of the method.
    pub fn finish_unwinding(&mut self) {
        for exit in std::mem::take(&mut self.exits.throws) {
            self.emit.block = exit.block;
            self.unlock_method();
            if self.caller.catches {
                self.exits.throws.push(exit);
            } else {
                self.emit.end(Op::Throw, exit.value.as_slice(), self.caller.state);
            }
        }
    }
}
