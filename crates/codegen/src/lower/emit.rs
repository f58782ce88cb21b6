//! Short ways to say the Cranelift instructions that every part of lowering needs.

use std::mem::offset_of;

use cortado_ir::{Element, Kind};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F32X4, F64, F64X2, I8X16, I16X8, I32, I32X4, I64, I64X2};
use cranelift_codegen::ir::{
    self as clif, AbiParam, ExtFuncData, ExternalName, InstBuilder, MemFlagsData, Signature, TrapCode, UserExternalName,
};
use cranelift_codegen::isa::CallConv;
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::abi::{Context, Routine};

/// No access faults, and none is promised to be aligned.
pub(super) const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

/// References and hubs are held zero-extended, so that they serve as addresses with no move.
pub(super) fn machine_type(kind: Kind) -> clif::Type {
    match kind {
        Kind::Int => I32,
        Kind::Long | Kind::Ref | Kind::Hub => I64,
        Kind::Float => F32,
        Kind::Double => F64,
        Kind::Vector(Element::Boolean | Element::Byte) => I8X16,
        Kind::Vector(Element::Char | Element::Short) => I16X8,
        Kind::Vector(Element::Int | Element::Ref) => I32X4,
        Kind::Vector(Element::Long) => I64X2,
        Kind::Vector(Element::Float) => F32X4,
        Kind::Vector(Element::Double) => F64X2,
        Kind::Void => unreachable!("a void instruction is used as a value"),
    }
}

pub(super) fn signature(convention: CallConv, params: impl Iterator<Item = clif::Type>, result: Kind) -> Signature {
    let mut signature = Signature::new(convention);
    signature.params.extend(params.map(AbiParam::new));
    signature.returns.extend((result != Kind::Void).then(|| AbiParam::new(machine_type(result))));
    signature
}

/// The routines that the function has declared. All but the call stub have one signature.
#[derive(Default)]
pub(super) struct Imports(FxHashMap<Routine, clif::FuncRef>);

/// A base register and a displacement. Cranelift folds a sum or a shift in the base.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub base: clif::Value,
    pub offset: i32,
}

impl Address {
    pub fn new(base: clif::Value, offset: u32) -> Self {
        Self { base, offset: offset as i32 }
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

impl Lowering<'_> {
    pub(super) fn type_of(&self, value: clif::Value) -> clif::Type {
        self.builder.func.dfg.value_type(value)
    }

    pub(super) fn word(&mut self, bits: impl Into<u64>) -> clif::Value {
        self.builder.ins().iconst(I64, bits.into() as i64)
    }

    pub(super) fn half_word(&mut self, bits: u32) -> clif::Value {
        self.builder.ins().iconst(I32, i64::from(bits))
    }

    /// The low half of a word, which costs no instruction.
    pub(super) fn narrow(&mut self, value: clif::Value) -> clif::Value {
        if self.type_of(value) == I64 { self.builder.ins().ireduce(I32, value) } else { value }
    }

    pub(super) fn widen(&mut self, value: clif::Value) -> clif::Value {
        if self.type_of(value) == I32 { self.builder.ins().uextend(I64, value) } else { value }
    }

    pub(super) fn absolute(&mut self, address: impl Into<u64>) -> Address {
        Address::new(self.word(address), 0)
    }

    pub(super) fn materialize(&mut self, address: Address) -> clif::Value {
        if address.offset == 0 {
            address.base
        } else {
            self.builder.ins().iadd_imm_s(address.base, i64::from(address.offset))
        }
    }

    pub(super) fn load(&mut self, ty: clif::Type, address: Address) -> clif::Value {
        self.builder.ins().load(ty, ACCESS, address.base, address.offset)
    }

    /// Loads a reference, a hub or an index.
    pub(super) fn load_extended(&mut self, address: Address) -> clif::Value {
        self.builder.ins().uload32(ACCESS, address.base, address.offset)
    }

    pub(super) fn store(&mut self, value: clif::Value, address: Address) {
        self.builder.ins().store(ACCESS, value, address.base, address.offset);
    }

    /// A field of the [`Context`], for one access: Cranelift copies `r15`, and a shared copy would hold a register.
    pub(super) fn context(&mut self, offset: usize) -> Address {
        Address::new(self.builder.ins().get_pinned_reg(I64), offset as u32)
    }

    pub(super) fn load_context(&mut self, offset: usize) -> clif::Value {
        let field = self.context(offset);
        self.load(I64, field)
    }

    pub(super) fn store_context(&mut self, value: clif::Value, offset: usize) {
        let field = self.context(offset);
        self.store(value, field);
    }

    /// What the runtime has left in the first exchange word.
    pub(super) fn exchanged(&mut self) -> clif::Value {
        self.load_context(offset_of!(Context, exchange))
    }

    /// A block that is laid out with the current one.
    pub(super) fn new_block(&mut self) -> clif::Block {
        let current = self.builder.current_block();
        if current.is_some_and(|current| self.builder.func.layout.is_cold(current)) {
            self.cold_block()
        } else {
            self.builder.create_block()
        }
    }

    pub(super) fn cold_block(&mut self) -> clif::Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    /// Goes to `target` if the condition holds, and otherwise falls through to what is emitted next.
    pub(super) fn leave_if(&mut self, condition: clif::Value, target: clif::Block) {
        let next = self.new_block();
        self.builder.ins().brif(condition, target, [], next, []);
        self.builder.switch_to_block(next);
    }

    pub(super) fn leave_if_compared(&mut self, code: IntCC, x: clif::Value, y: clif::Value, target: clif::Block) {
        let condition = self.builder.ins().icmp(code, x, y);
        self.leave_if(condition, target);
    }

    pub(super) fn leave_if_zero(&mut self, value: clif::Value, target: clif::Block) {
        let condition = self.builder.ins().icmp_imm_u(IntCC::Equal, value, 0);
        self.leave_if(condition, target);
    }

    pub(super) fn go_to(&mut self, target: clif::Block, args: &[clif::Value]) {
        let args: smallvec::SmallVec<[clif::BlockArg; 8]> = args.iter().map(|&arg| arg.into()).collect();
        self.builder.ins().jump(target, &args);
    }

    /// Ends the current block with `usual` and the block `other` with what `unusual` computes, and joins the two.
    pub(super) fn join_with(
        &mut self,
        usual: clif::Value,
        other: clif::Block,
        unusual: impl FnOnce(&mut Self) -> clif::Value,
    ) -> clif::Value {
        let join = self.new_block();
        let result = self.builder.append_block_param(join, self.type_of(usual));
        self.go_to(join, &[usual]);
        self.builder.switch_to_block(other);
        let unusual = unusual(self);
        self.go_to(join, &[unusual]);
        self.builder.switch_to_block(join);
        result
    }

    /// Runs `rare` out of line if the condition holds. It may skip its own end by leaving for the block it is given.
    pub(super) fn rarely(&mut self, condition: clif::Value, rare: impl FnOnce(&mut Self, clif::Block)) {
        let (cold, next) = (self.cold_block(), self.new_block());
        self.builder.ins().brif(condition, cold, [], next, []);
        self.builder.switch_to_block(cold);
        rare(self, next);
        self.go_to(next, &[]);
        self.builder.switch_to_block(next);
    }

    pub(super) fn unreachable(&mut self) {
        self.builder.ins().trap(TrapCode::unwrap_user(1));
    }

    pub(super) fn declare(&mut self, routine: Routine, signature: Signature) -> clif::FuncRef {
        let name = UserExternalName::new(0, routine.index() as u32);
        let name = ExternalName::user(self.builder.func.declare_imported_user_function(name));
        let signature = self.builder.import_signature(signature);
        self.builder.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
    }

    /// Calls a routine that is not a Java method. Unless it is a leaf, it keeps every register.
    pub(super) fn call_routine(&mut self, routine: Routine, args: &[clif::Value], result: Kind) -> clif::Inst {
        let function = self.imports.0.get(&routine).copied().unwrap_or_else(|| {
            let convention = if matches!(routine, Routine::Leaf(_) | Routine::Kernel(_)) {
                CallConv::SystemV
            } else {
                CallConv::PreserveAll
            };
            let signature = signature(convention, args.iter().map(|&arg| self.type_of(arg)), result);
            let function = self.declare(routine, signature);
            self.imports.0.insert(routine, function);
            function
        });
        self.builder.ins().call(function, args)
    }
}
