//! What each bytecode becomes. Those that need more than a few lines have files of their own.

use cortado_classfile::{self as classfile, Decoded, Instruction, MethodType, NanOrder, Primitive};
use cortado_ir::{
    BinaryOp, Callee, Constant, Element, Kind, LeafRoutine, Op, Resume, TrapReason, Type, UnaryOp, Value,
};

use super::calls::{CallSite, Stage};
use super::kind_of;
use super::parser::Parser;
use crate::emit::{DeadEnd, Flow};
use crate::range::narrow_result;
use crate::vm::Link;

impl Parser<'_, '_, '_> {
    pub fn instruction(&mut self, decoded: &Decoded<'_>) -> Flow {
        let result = match decoded.instruction {
            Instruction::Null => self.emit.graph.constant(Constant::Null),
            Instruction::Int(int) => self.emit.graph.int(int),
            Instruction::Long(long) => self.emit.graph.constant(Constant::Long(long)),
            Instruction::Float(float) => self.emit.graph.constant(Constant::float(float)),
            Instruction::Double(double) => self.emit.graph.constant(Constant::double(double)),
            Instruction::Constant { .. } => {
                let Link::Constant(constant) = self.site().link else { return Err(self.unresolved()) };
                self.emit.graph.constant(constant)
            }
            Instruction::Load(_, local) => self.local(local),
            Instruction::Binary(op, _) => self.arithmetic(op)?,
            Instruction::Negate(_) => self.unary(UnaryOp::Neg),
            Instruction::Narrow(Primitive::Byte) => self.unary(UnaryOp::ToByte),
            Instruction::Narrow(Primitive::Char) => self.unary(UnaryOp::ToChar),
            Instruction::Narrow(_) => self.unary(UnaryOp::ToShort),
            Instruction::Convert { to, .. } => {
                let x = self.pop();
                self.emit.convert(x, kind_of(to))
            }
            Instruction::Compare(_, nan) => {
                let (y, x) = (self.pop(), self.pop());
                self.emit.binary(if nan == NanOrder::Less { BinaryOp::Order } else { BinaryOp::OrderNanGreater }, x, y)
            }
            Instruction::ArrayLoad(element) => self.load_element(element)?,
            Instruction::ArrayLength => {
                self.check_not_null(self.peek(0))?;
                let array = self.pop();
                self.emit.length(array)
            }
            Instruction::GetStatic(_) => self.get_static()?,
            Instruction::GetField(_) => self.get_field()?,
            Instruction::New(_) => self.new_instance()?,
            Instruction::NewArray(_) | Instruction::NewReferenceArray(_) => self.new_array()?,
            Instruction::InstanceOf(_) => self.instance_of()?,
            _ => return self.statement(decoded),
        };
        self.push(result);
        Ok(())
    }

    fn statement(&mut self, decoded: &Decoded<'_>) -> Flow {
        match decoded.instruction {
            Instruction::Store(_, local) => self.words[usize::from(local)] = Some(self.pop()),
            Instruction::Increment { local, amount } => {
                let sum = self.emit.binary_with(BinaryOp::Add, self.local(local), amount.into());
                self.words[usize::from(local)] = Some(sum);
            }
            Instruction::Stack(op) => op.apply(&mut self.words),
            Instruction::ArrayStore(element) => self.store_element(element)?,
            Instruction::PutStatic(_) => self.put_static()?,
            Instruction::PutField(_) => self.put_field()?,
            Instruction::NewMultiArray { dimensions, .. } => self.new_multi_array(dimensions.into())?,
            Instruction::CheckCast(_) => self.check_cast()?,
            Instruction::MonitorEnter => self.monitor_enter(decoded.next)?,
            Instruction::MonitorExit => self.monitor_exit()?,
            Instruction::Invoke { .. } | Instruction::InvokeDynamic(_) => self.invoke()?,
            Instruction::If { condition, operands, target } => {
                return Err(self.branch(condition, operands, [target, decoded.next]));
            }
            Instruction::Switch(switch) => return Err(self.switch(switch)),
            Instruction::Goto(target) => {
                self.go_to(target);
                return Err(DeadEnd);
            }
            Instruction::Return(kind) => return Err(self.return_(kind.is_some())),
            Instruction::Throw => return self.throw(),
            Instruction::Nop => {}
            other => unreachable!("{other:?} has a result, or is refused before parsing"),
        }
        Ok(())
    }

    fn local(&self, local: u16) -> Value {
        self.words[usize::from(local)].expect("the method was analysed")
    }

    pub fn unresolved(&mut self) -> DeadEnd {
        let state = self.before();
        self.emit.trap(TrapReason::Unresolved, state)
    }

    fn unary(&mut self, op: UnaryOp) -> Value {
        let x = self.pop();
        self.emit.unary(op, x)
    }

    fn arithmetic(&mut self, op: classfile::BinaryOp) -> Flow<Value> {
        let op = match op {
            classfile::BinaryOp::Add => BinaryOp::Add,
            classfile::BinaryOp::Sub => BinaryOp::Sub,
            classfile::BinaryOp::Mul => BinaryOp::Mul,
            classfile::BinaryOp::Div => BinaryOp::Div,
            classfile::BinaryOp::Rem => BinaryOp::Rem,
            classfile::BinaryOp::Shl => BinaryOp::Shl,
            classfile::BinaryOp::Shr => BinaryOp::Shr,
            classfile::BinaryOp::Ushr => BinaryOp::UnsignedShr,
            classfile::BinaryOp::And => BinaryOp::And,
            classfile::BinaryOp::Or => BinaryOp::Or,
            classfile::BinaryOp::Xor => BinaryOp::Xor,
        };
        let kind = self.emit.graph.kind(self.peek(1));
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem) && kind.is_integer();
        let proof = if divides { self.check_divisor(self.peek(0))? } else { None };
        let (y, x) = (self.pop(), self.pop());
        if op == BinaryOp::Rem && kind.is_float() {
            let operands = [x, y].map(|operand| self.emit.convert(operand, Kind::Double));
            let remainder = self.emit.op(Op::Leaf(LeafRoutine::Remainder), &operands, Kind::Double);
            return Ok(self.emit.convert(remainder, kind));
        }
        Ok(self.emit.emit(self.emit.inst(Op::Binary(op), &[x, y], kind).depending_on(proof)))
    }

    /// An `int` as a field or a result of this sort holds it.
    pub fn truncate(&mut self, value: Value, element: Element) -> Value {
        if self.is_boolean(value) { value } else { self.emit.truncate(value, element) }
    }

    fn return_(&mut self, has_value: bool) -> DeadEnd {
        let mut value = has_value.then(|| self.pop());
        if let Some(element) = narrow_result(self.code.descriptor) {
            value = value.map(|value| self.truncate(value, element));
        }
        self.unlock_method();
        if self.caller.state.is_none() {
            return self.emit.end(Op::Return, value.as_slice(), None);
        }
        self.exits.returns.push(self.emit.exit(value));
        DeadEnd
    }

    fn invoke(&mut self) -> Flow {
        let site = self.site();
        let Link::Call { method, bound, result, .. } = site.link else { return Err(self.unresolved()) };
        let symbols = &self.emit.graph.symbols;
        let info = &symbols[method];
        let parameters = MethodType::parse(&info.descriptor).expect("the method was linked").parameters().count();
        let has_receiver = !info.is_static();
        let result = if info.result() == Kind::Ref { symbols.declared_type(result) } else { Type::of(info.result()) };
        if has_receiver {
            let receiver = self.check_not_null(self.peek(parameters))?;
            self.count_receiver(receiver);
        }
        self.count(0);
        let args = self.pop_many(parameters + usize::from(has_receiver));
        let callee = if bound { Callee::Direct(method) } else { Callee::Virtual(method) };
        let frequency = self.caller.frequency * self.method.body.calls_per_invocation(site);
        let (state, catches) = (self.state(Resume::InCall), self.expects_exception());
        let exits = self.emit.call(&CallSite { callee, args, result, state, frequency, catches }, Stage::Parsing);
        self.resume_after(exits)
    }

    /// In baseline code, adds one to a counter of the current bytecode.
    pub fn count(&mut self, index: usize) {
        let counters = self.site().counters;
        if self.emit.cx.profiles() && counters != 0 {
            self.emit.op(Op::Count(counters + 4 * index as u64), &[], Type::VOID);
        }
    }

    pub fn count_receiver(&mut self, object: Value) {
        if let Some(receivers) = self.site().receivers.as_ref().filter(|_| self.emit.cx.profiles()) {
            self.emit.op(Op::CountReceiver(receivers.address), &[object], Type::VOID);
        }
    }
}
