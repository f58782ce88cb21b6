//! Turns a method's bytecode into ops.

mod control;
mod emitter;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use cortado_classfile::flow::{ControlFlow, TypeFlow, has_paired_locks};
use cortado_classfile::{
    Bci, BinaryOp, Code, CodeError, Comparands, Constant, Decoded, Element, FormatError, Instruction, Kind, Primitive,
};

use self::control::{Patch, Test};
use self::emitter::{Emitter, Operand};
use super::body::Body;
use super::cursor::HEADER_WORDS;
use super::handlers::arithmetic::{self, Forms};
use super::handlers::{calls, memory, objects, unpaired_locks};
use super::link::{link, link_type_test};
use super::op::{Handler, Op, Register};
use crate::perm::Perm;
use crate::values::Word;
use crate::{JavaResult, MethodRef, Vm};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// As few ops as possible.
    Fused,
    /// Every instruction has a label, so that a deoptimised frame can resume at any bci.
    Resumable,
}

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Code(#[from] CodeError),
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error("its locals and operand stack together need more than {} words", Register::MAX)]
    FrameTooLarge,
    #[error("its subroutines were not inlined")]
    Subroutine,
}

pub(super) fn translate(vm: &Vm, method: MethodRef, style: Style) -> JavaResult<Perm<Body>> {
    let code = method.code().expect("only a method with code is interpreted");
    let body = Translator::new(vm, method, code, style).and_then(Translator::finish);
    body.map(|body| vm.arena.keep(body))
        .map_err(|failure| vm.throw("java/lang/VerifyError", format!("{}: {failure}", method.signature())))
}

struct Translator<'a> {
    vm: &'a Vm,
    method: MethodRef,
    code: Code<'static>,
    flow: ControlFlow,
    style: Style,
    has_paired_locks: bool,
    out: Emitter,
    labels: Vec<(u16, u32)>,
    patches: Vec<(usize, Patch)>,
    /// The header of the loop whose test is being repeated at its bottom.
    repeating_test_of: Option<Bci>,
}

impl<'a> Translator<'a> {
    fn new(vm: &'a Vm, method: MethodRef, code: Code<'static>, style: Style) -> Result<Self, Failure> {
        let flow = ControlFlow::new(&code)?;
        code.max_locals
            .checked_add(flow.max_stack())
            .and_then(|words| words.checked_add(1))
            .ok_or(Failure::FrameTooLarge)?;
        if !method.class.is_trusted() {
            TypeFlow::new(&code, &flow)?;
        }
        let out = Emitter::new(code.max_locals, code.bytes.len());
        Ok(Self {
            vm,
            method,
            code,
            has_paired_locks: method.class.is_trusted() || has_paired_locks(&code, &flow),
            flow,
            style,
            out,
            labels: Vec::new(),
            patches: Vec::new(),
            repeating_test_of: None,
        })
    }

    /// One more than the bytecode needs, so that a call has a register to name even when it returns nothing.
    fn register_count(&self) -> usize {
        usize::from(self.code.max_locals + self.flow.max_stack()) + 1
    }

    fn fuses(&self) -> bool {
        self.style == Style::Fused
    }

    fn finish(mut self) -> Result<Body, Failure> {
        if self.method.is_synchronized() {
            let handler: Handler = if self.method.is_static() { objects::lock_class } else { objects::lock_receiver };
            self.out.emit(Op::new(handler, []).with_address(self.method.class.hub.address() as usize), 0);
        }
        for index in 0..self.flow.blocks().len() {
            let block = self.flow.blocks()[index];
            self.label(block.start);
            self.translate_range(block.range())?;
            if self.code.decode(block.last)?.instruction.falls_through() {
                self.out.settle_beneath(0);
            }
        }
        self.patch_jumps();
        let arena = &self.vm.arena;
        Ok(Body {
            method: self.method,
            code: self.code,
            register_count: self.register_count(),
            has_paired_locks: self.has_paired_locks,
            ops: arena.keep_all(self.out.ops.into_iter().map(Cell::new)),
            origins: arena.keep_all(self.out.origins.into_iter()),
            labels: arena.keep_all(self.labels.into_iter()),
            flow: OnceCell::new(),
            references: RefCell::default(),
        })
    }

    fn label(&mut self, bci: Bci) {
        self.out.start_block(self.flow.depth_at(bci).expect("blocks are reachable"));
        self.labels.push((bci as u16, self.out.ops.len() as u32));
    }

    fn translate_range(&mut self, range: Range<Bci>) -> Result<(), Failure> {
        let mut bci = range.start;
        while bci < range.end {
            if !self.fuses() && bci != range.start {
                self.out.settle_beneath(0);
                self.label(bci);
            }
            let decoded = self.code.decode(bci)?;
            self.out.bci = bci;
            bci = match self.fuse_comparison(&decoded, range.end)? {
                Some(after_branch) => after_branch,
                None => self.instruction(&decoded).map(|()| decoded.next)?,
            };
        }
        Ok(())
    }

    /// Makes one op of `lcmp` or its kin and the branch after it. Returns the bci that follows both.
    fn fuse_comparison(&mut self, decoded: &Decoded<'static>, block_end: Bci) -> Result<Option<Bci>, Failure> {
        let Instruction::Compare(kind, nan) = decoded.instruction else { return Ok(None) };
        if !self.fuses() || decoded.next == block_end {
            return Ok(None);
        }
        let branch = self.code.decode(decoded.next)?;
        let Instruction::If { condition, operands: Comparands::IntAndZero, target } = branch.instruction else {
            return Ok(None);
        };
        self.out.bci = branch.bci;
        let nan = (kind != Kind::Long).then_some(nan);
        self.branch(&Test { kind, with_zero: false, nan, condition }, target, branch.next);
        Ok(Some(branch.next))
    }

    fn instruction(&mut self, decoded: &Decoded<'static>) -> Result<(), Failure> {
        use Instruction::*;

        let effect = decoded.instruction.stack_effect(self.code.pool)?;
        let (pops, pushes) = (effect.pops, effect.pushes);
        match decoded.instruction {
            Nop => {}
            Null => self.push_constant(0, 1),
            Int(value) => self.push_constant(value, 1),
            Long(value) => self.push_constant(value, 2),
            Float(value) => self.push_constant(value, 1),
            Double(value) => self.push_constant(value, 2),
            Constant { index, words } => self.pool_constant(index, words)?,
            Load(kind, local) => self.out.push(Operand::In(local), kind.words()),
            Store(kind, local) => self.out.store(kind, local),
            Increment { local, amount } => {
                self.out.release_local(local, 1);
                let add = arithmetic::binary(BinaryOp::Add, Kind::Int).constant;
                self.out.emit(Op::new(add, [local, local]).with_data(amount.to_word()), 0);
            }
            Stack(op) => self.out.shuffle(op),

            Binary(op, kind) => self.binary(&arithmetic::binary(op, kind), pops, pops - kind.words(), pushes),
            Compare(kind, nan) => self.binary(&arithmetic::compare(kind, nan), pops, kind.words(), pushes),
            Negate(kind) => self.unary(arithmetic::negate(kind), pops, pushes),
            Convert { from, to } => self.unary(arithmetic::convert(from, to), pops, pushes),
            Narrow(to) => self.unary(arithmetic::narrow(to), pops, pushes),

            If { condition, operands, target } => self.branch(&Test::new(operands, condition), target, decoded.next),
            Goto(target) => self.goto(target)?,
            Switch(switch) => self.switch(switch),
            Jsr(_) | Ret(_) => return Err(Failure::Subroutine),
            Return(_) => self.return_(pops),
            Invoke { .. } | InvokeDynamic(_) => self.call(pops, pushes),
            Throw => self.consume_object(objects::throw),

            GetStatic(_) | New(_) => self.out.produce(Op::new(link, []), 0, pushes),
            GetField(_) | NewReferenceArray(_) => self.unary(link, pops, pushes),
            PutStatic(_) => {
                let op = Op::new(link, [self.out.operand(pops)]);
                self.out.emit(op, pops);
            }
            PutField(_) => {
                let op = Op::new(link, [self.out.operand(pops - 1), self.out.operand(pops)]);
                self.out.emit(op, pops);
            }
            ArrayLength => self.unary(memory::array_length, pops, pushes),
            ArrayLoad(element) => {
                let op = Op::new(load_element(element), [0, self.out.operand(2), self.out.operand(1)]);
                self.out.produce(op, pops, pushes);
            }
            ArrayStore(element) => {
                let operands = [pops - 2, pops, pops - 1].map(|words| self.out.operand(words));
                let booleans = self.vm.primitive_array_class(Primitive::Boolean).hub.address();
                self.out.emit(
                    Op::new(store_element(element, self.vm.is_watched()), operands).with_imm(booleans as i32),
                    pops,
                );
            }
            NewArray(_) if self.method.child_site(decoded.bci).is_some() => self.unary(link, pops, pushes),
            NewArray(element) => {
                let hub = self.vm.primitive_array_class(element).hub.address() as usize;
                let op = Op::new(objects::new_array, [0, self.out.operand(1)]).with_address(hub);
                self.out.produce(op, pops, pushes);
            }
            NewMultiArray { .. } => {
                let op = Op::new(link, [0, self.out.consecutive_operands(pops), pops]);
                self.out.produce(op, pops, pushes);
            }
            InstanceOf(_) => self.unary(link_type_test::<false>, pops, pushes),
            CheckCast(_) => {
                let op = Op::new(link_type_test::<true>, [0, self.out.operand(1)]);
                self.out.emit(op, 0);
            }
            MonitorEnter if self.has_paired_locks => self.consume_object(objects::lock),
            MonitorExit if self.has_paired_locks => self.consume_object(objects::unlock),
            MonitorEnter => self.consume_object(unpaired_locks::lock),
            MonitorExit => self.consume_object(unpaired_locks::unlock),
        }
        Ok(())
    }

    fn push_constant(&mut self, value: impl Word, words: u16) {
        self.out.push(Operand::Constant(value.to_word()), words);
    }

    fn pool_constant(&mut self, index: u16, words: u16) -> Result<(), FormatError> {
        match self.code.pool.constant(index)? {
            Constant::Int(value) => self.push_constant(value, words),
            Constant::Long(value) => self.push_constant(value, words),
            Constant::Float(value) => self.push_constant(value, words),
            Constant::Double(value) => self.push_constant(value, words),
            _ => self.out.produce(Op::new(link, []), 0, words),
        }
        Ok(())
    }

    fn unary(&mut self, handler: Handler, pops: u16, pushes: u16) {
        let op = Op::new(handler, [0, self.out.operand(pops)]);
        self.out.produce(op, pops, pushes);
    }

    fn binary(&mut self, forms: &Forms, pops: u16, right_words: u16, pushes: u16) {
        let left = self.out.operand(pops);
        let op = match self.out.constant(right_words) {
            Some(bits) => Op::new(forms.constant, [0, left]).with_data(bits),
            None => Op::new(forms.registers, [0, left, self.out.operand(right_words)]),
        };
        self.out.produce(op, pops, pushes);
    }

    fn consume_object(&mut self, handler: Handler) {
        let op = Op::new(handler, [0, self.out.operand(1)]);
        self.out.emit(op, 1);
    }

    fn call(&mut self, pops: u16, pushes: u16) {
        let mut op = Op::new(link, []).with_imm((self.register_count() + HEADER_WORDS) as i32);
        if usize::from(pops) > calls::NAMED_ARGUMENTS {
            op.r[1] = self.out.consecutive_operands(pops);
        } else {
            for word in 0..pops {
                op.r[usize::from(1 + word)] = self.out.operand(pops - word);
            }
        }
        self.out.produce(op, pops, pushes);
    }

    fn return_(&mut self, pops: u16) {
        if !self.has_paired_locks {
            self.out.emit(Op::new(unpaired_locks::check, []), 0);
        }
        if self.method.is_synchronized() {
            self.out.emit(Op::new(objects::unlock_method, []), 0);
        }
        let handler: Handler = match self.method.descriptor.as_bytes() {
            _ if pops == 0 => return self.out.emit(Op::new(calls::return_void, []), 0),
            [.., b')', b'Z'] => calls::return_value::<bool>,
            [.., b')', b'B'] => calls::return_value::<i8>,
            [.., b')', b'C'] => calls::return_value::<u16>,
            [.., b')', b'S'] => calls::return_value::<i16>,
            _ => calls::return_value::<u64>,
        };
        let op = Op::new(handler, [self.out.operand(pops)]);
        self.out.emit(op, pops);
    }
}

fn load_element(element: Element) -> Handler {
    match element {
        Element::Byte => memory::load_element::<i8>,
        Element::Char => memory::load_element::<u16>,
        Element::Short => memory::load_element::<i16>,
        Element::Int | Element::Float | Element::Reference => memory::load_element::<i32>,
        Element::Long | Element::Double => memory::load_element::<i64>,
    }
}

fn store_element(element: Element, is_watched: bool) -> Handler {
    match element {
        Element::Byte => memory::store_byte_element,
        Element::Char | Element::Short => memory::store_element::<u16>,
        Element::Int | Element::Float => memory::store_element::<i32>,
        Element::Long | Element::Double => memory::store_element::<i64>,
        Element::Reference if is_watched => super::handlers::watched::store_reference_element,
        Element::Reference => memory::store_reference_element,
    }
}
