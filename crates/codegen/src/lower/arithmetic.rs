//! Arithmetic and conversions, on scalars and on vectors.

use cortado_ir::{BinaryOp, Condition, Element, Kind, UnaryOp, Value};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I8X16, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, ConstantData, Endianness, InstBuilder, MemFlagsData};

use super::Lowering;
use super::emit::machine_type;

impl Lowering<'_> {
    pub(super) fn unary(&mut self, inst: Value, op: UnaryOp) -> clif::Value {
        let [x] = self.operands(inst);
        let (from, to) = (self.type_of(x), machine_type(self.graph.kind(inst)));
        let is_float = from.lane_type().is_float();
        let ins = self.builder.ins();
        match op {
            UnaryOp::Neg if is_float => ins.fneg(x),
            UnaryOp::Neg => ins.ineg(x),
            UnaryOp::Abs if is_float => ins.fabs(x),
            UnaryOp::Abs => ins.iabs(x),
            UnaryOp::Sqrt => ins.sqrt(x),
            UnaryOp::Floor => ins.floor(x),
            UnaryOp::Ceil => ins.ceil(x),
            UnaryOp::Rint => ins.nearest(x),
            UnaryOp::BitCount => ins.popcnt(x),
            UnaryOp::LeadingZeros => ins.clz(x),
            UnaryOp::TrailingZeros => ins.ctz(x),
            UnaryOp::ReverseBytes => ins.bswap(x),
            UnaryOp::ZeroExtend => ins.uextend(I64, x),
            UnaryOp::Reinterpret => self.reinterpret(to, x),
            UnaryOp::Convert => self.convert(x, to),
            UnaryOp::ToByte => self.truncate(x, I8, true),
            UnaryOp::ToShort => self.truncate(x, I16, true),
            UnaryOp::ToChar => self.truncate(x, I16, false),
        }
    }

    fn reinterpret(&mut self, to: clif::Type, x: clif::Value) -> clif::Value {
        self.builder.ins().bitcast(to, MemFlagsData::new().with_endianness(Endianness::Little), x)
    }

    fn convert(&mut self, x: clif::Value, to: clif::Type) -> clif::Value {
        let from = self.type_of(x);
        let (widens, ins) = (to.bits() > from.bits(), self.builder.ins());
        match (from.lane_type().is_float(), to.lane_type().is_float()) {
            _ if from == to => x,
            (false, false) if widens => ins.sextend(to, x),
            (false, false) => ins.ireduce(to, x),
            (false, true) => ins.fcvt_from_sint(to, x),
            (true, false) => ins.fcvt_to_sint_sat(to, x),
            (true, true) if widens => ins.fpromote(to, x),
            (true, true) => ins.fdemote(to, x),
        }
    }

    /// Keeps the low bits of an `int`, or of each lane.
    fn truncate(&mut self, x: clif::Value, width: clif::Type, signed: bool) -> clif::Value {
        let ty = self.type_of(x);
        if ty.is_vector() {
            let excess = self.half_word(ty.lane_bits().saturating_sub(width.bits()));
            let top = self.builder.ins().ishl(x, excess);
            return if signed { self.builder.ins().sshr(top, excess) } else { self.builder.ins().ushr(top, excess) };
        }
        let low = self.builder.ins().ireduce(width, x);
        if signed { self.builder.ins().sextend(I32, low) } else { self.builder.ins().uextend(I32, low) }
    }

    pub(super) fn binary(&mut self, inst: Value, op: BinaryOp) -> clif::Value {
        let [x, y] = self.operands(inst);
        let args = &self.graph[inst].args;
        let kind = self.graph.kind(args[0]);
        if op == BinaryOp::Div && kind.is_integer() && self.graph.as_integer(args[1]).is_none_or(|y| y == -1) {
            // The machine faults on `MIN / -1`, where Java wraps.
            let negate = self.cold_block();
            let is_minus_one = self.builder.ins().icmp_imm_s(IntCC::Equal, y, -1);
            self.leave_if(is_minus_one, negate);
            let quotient = self.builder.ins().sdiv(x, y);
            return self.join_with(quotient, negate, |this| this.builder.ins().ineg(x));
        }
        if matches!(op, BinaryOp::Min | BinaryOp::Max) && matches!(kind, Kind::Float | Kind::Double) {
            return self.float_extreme(op, kind, x, y);
        }
        self.apply(op, kind, x, y)
    }

    /// The machine's minimum and maximum are Java's, except for NaN and between zeros of different signs.
    fn float_extreme(&mut self, op: BinaryOp, kind: Kind, x: clif::Value, y: clif::Value) -> clif::Value {
        let (special, is_special) = (self.cold_block(), self.builder.ins().fcmp(FloatCC::UnorderedOrEqual, x, y));
        self.leave_if(is_special, special);
        let (lesser, greater) = if op == BinaryOp::Min { (x, y) } else { (y, x) };
        let takes_x = self.builder.ins().fcmp(FloatCC::LessThan, lesser, greater);
        let usual = self.builder.ins().select(takes_x, x, y);
        self.join_with(usual, special, |this| this.apply(op, kind, x, y))
    }

    fn apply(&mut self, op: BinaryOp, kind: Kind, x: clif::Value, y: clif::Value) -> clif::Value {
        let is_float = self.type_of(x).lane_type().is_float();
        let is_unsigned = kind == Kind::Vector(Element::Char);
        let ins = self.builder.ins();
        match op {
            BinaryOp::Add if is_float => ins.fadd(x, y),
            BinaryOp::Sub if is_float => ins.fsub(x, y),
            BinaryOp::Mul if is_float => ins.fmul(x, y),
            BinaryOp::Div if is_float => ins.fdiv(x, y),
            BinaryOp::Min if is_float => ins.fmin(x, y),
            BinaryOp::Max if is_float => ins.fmax(x, y),
            BinaryOp::Min if is_unsigned => ins.umin(x, y),
            BinaryOp::Max if is_unsigned => ins.umax(x, y),
            BinaryOp::Shr if is_unsigned => ins.ushr(x, y),
            BinaryOp::Add => ins.iadd(x, y),
            BinaryOp::Sub => ins.isub(x, y),
            BinaryOp::Mul => ins.imul(x, y),
            BinaryOp::Div => ins.sdiv(x, y),
            BinaryOp::Rem => ins.srem(x, y),
            BinaryOp::MulHigh => ins.smulhi(x, y),
            BinaryOp::UnsignedMulHigh => ins.umulhi(x, y),
            BinaryOp::And => ins.band(x, y),
            BinaryOp::Or => ins.bor(x, y),
            BinaryOp::Xor => ins.bxor(x, y),
            BinaryOp::Shl => ins.ishl(x, y),
            BinaryOp::Shr => ins.sshr(x, y),
            BinaryOp::UnsignedShr => ins.ushr(x, y),
            BinaryOp::RotateLeft => ins.rotl(x, y),
            BinaryOp::Min => ins.smin(x, y),
            BinaryOp::Max => ins.smax(x, y),
            BinaryOp::Order if is_float => self.order(Condition::Gt, Condition::ULt, x, y),
            BinaryOp::OrderNanGreater if is_float => self.order(Condition::UGt, Condition::Lt, x, y),
            BinaryOp::Order | BinaryOp::OrderNanGreater => self.order(Condition::Gt, Condition::Lt, x, y),
        }
    }

    fn order(&mut self, greater: Condition, less: Condition, x: clif::Value, y: clif::Value) -> clif::Value {
        let (greater, less) = (self.compare(greater, x, y), self.compare(less, x, y));
        let difference = self.builder.ins().isub(greater, less);
        self.builder.ins().sextend(I32, difference)
    }

    pub(super) fn fused_multiply_add(&mut self, inst: Value) -> clif::Value {
        let [x, y, z] = self.operands(inst);
        self.builder.ins().fma(x, y, z)
    }

    pub(super) fn splat(&mut self, inst: Value) -> clif::Value {
        let vector = machine_type(self.graph.kind(inst));
        let lane = self.lane_operand(self.graph[inst].args[0], vector);
        self.builder.ins().splat(vector, lane)
    }

    /// The integer constants come from the constant pool, and the other lanes are inserted.
    pub(super) fn lanes(&mut self, inst: Value) -> clif::Value {
        let (graph, ty) = (self.graph, machine_type(self.graph.kind(inst)));
        let size = ty.lane_type().bytes() as usize;
        let bytes = |&lane| graph.as_integer(lane).unwrap_or(0).to_le_bytes().into_iter().take(size);
        let pooled = self.builder.func.dfg.constants.insert(graph[inst].args.iter().flat_map(bytes).collect());
        let mut vector = self.builder.ins().vconst(ty, pooled);
        for (index, &lane) in (0..).zip(&graph[inst].args).filter(|(_, lane)| graph.as_integer(**lane).is_none()) {
            let lane = self.lane_operand(lane, ty);
            vector = self.builder.ins().insertlane(vector, lane, index);
        }
        vector
    }

    fn lane_operand(&mut self, scalar: Value, vector: clif::Type) -> clif::Value {
        let lane = self.operand(scalar);
        if self.type_of(lane) == vector.lane_type() {
            lane
        } else {
            self.builder.ins().ireduce(vector.lane_type(), lane)
        }
    }

    pub(super) fn widen_lanes(&mut self, inst: Value, high: bool) -> clif::Value {
        let [vector] = self.operands(inst);
        let is_unsigned =
            matches!(self.graph.kind(self.graph[inst].args[0]), Kind::Vector(Element::Boolean | Element::Char));
        match (is_unsigned, high) {
            (true, true) => self.builder.ins().uwiden_high(vector),
            (true, false) => self.builder.ins().uwiden_low(vector),
            (false, true) => self.builder.ins().swiden_high(vector),
            (false, false) => self.builder.ins().swiden_low(vector),
        }
    }

    pub(super) fn blend(&mut self, inst: Value, condition: Condition) -> clif::Value {
        let [x, y, if_true, if_false] = self.operands(inst);
        let (mut mask, ty) = (self.compare(condition, x, y), self.type_of(if_true));
        if self.type_of(mask) != ty {
            mask = self.reinterpret(ty, mask);
        }
        self.builder.ins().bitselect(mask, if_true, if_false)
    }

    /// Folds the upper half of the vector onto the lower until one lane is left.
    pub(super) fn reduce(&mut self, inst: Value, op: BinaryOp) -> clif::Value {
        let [mut vector] = self.operands(inst);
        let (kind, ty) = (self.graph.kind(self.graph[inst].args[0]), self.type_of(vector));
        for half in [8, 4, 2, 1].into_iter().filter(|&half| u32::from(half) >= ty.lane_type().bytes()) {
            let swap: Vec<u8> = (0..16).map(|byte| byte ^ half).collect();
            let swap = self.builder.func.dfg.immediates.push(ConstantData::from(swap));
            let bytes = self.reinterpret(I8X16, vector);
            let swapped = self.builder.ins().shuffle(bytes, bytes, swap);
            let swapped = self.reinterpret(ty, swapped);
            vector = self.apply(op, kind, vector, swapped);
        }
        let lane = self.builder.ins().extractlane(vector, 0);
        match kind {
            Kind::Vector(Element::Char) => self.builder.ins().uextend(I32, lane),
            _ if ty.lane_bits() < 32 => self.builder.ins().sextend(I32, lane),
            _ => lane,
        }
    }
}
