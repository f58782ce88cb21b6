//! Allocation, cloning and copying.
//!
//! The nursery is not zeroed beforehand, so each byte of a new object is written about once: with its
//! first value if it has one, and with zero if not.

use std::mem::offset_of;
use std::ops::Range;

use cortado_heap::layout::{
    ARRAY_LENGTH_OFFSET, HEADER_SIZE, OBJECT_ALIGNMENT, STATUS_OFFSET, align_size, array_base, fresh_status,
};
use cortado_ir::{Child, ClassId, Constant, Element, FieldId, Kind, Op, ShapeId, Value};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32, I64, I64X2};
use cranelift_codegen::ir::{self as clif, ConstantData, InstBuilder};
use smallvec::{SmallVec, smallvec};

use super::Lowering;
use super::emit::Address;
use crate::abi::{Context, Routine};
use crate::metadata::SiteKind;

/// Up to this many bytes are copied or zeroed by moves in line.
const INLINE_BYTES: u32 = 256;
/// Ranges that may overlap are loaded whole before they are stored, which takes a register for each move.
const INLINE_OVERLAPPING_BYTES: u32 = 64;

/// The widest moves that cover `bytes`, as offsets and a type. The last may overlap the one before it.
fn moves(bytes: u32) -> impl Iterator<Item = (u32, clif::Type)> {
    let ty = [I64X2, I64, I32, I16].into_iter().find(|ty| ty.bytes() <= bytes).unwrap_or(I8);
    (0..bytes).step_by(ty.bytes() as usize).map(move |offset| (offset.min(bytes - ty.bytes()), ty))
}

impl Lowering<'_> {
    /// Takes `size` bytes from the nursery and writes the header's first word.
    fn allocate(
        &mut self,
        inst: Value,
        size: clif::Value,
        hub: impl Fn(&mut Self) -> clif::Value,
        length: Option<Value>,
    ) -> clif::Value {
        let object = self.load_context(offset_of!(Context, allocation_top));
        let top = self.builder.ins().iadd(object, size);
        let (end, slow) = (self.load_context(offset_of!(Context, allocation_end)), self.cold_block());
        self.leave_if_compared(IntCC::UnsignedGreaterThan, top, end, slow);
        self.store_context(top, offset_of!(Context, allocation_top));
        let operands = |this: &mut Self| {
            let mut operands = smallvec![hub(this)];
            operands.extend(length.map(|length| this.operand(length)));
            operands
        };
        let object = self.rejoin_safepoint(inst, slow, SiteKind::Allocate, operands, Some(object));
        let (object, header) = (object.expect("the fast path gave a result"), hub(self));
        self.store(header, Address::new(object, 0));
        object
    }

    fn allocate_instance(&mut self, inst: Value, class: ClassId) -> clif::Value {
        let info = &self.graph.symbols[class];
        let size = self.word(info.size);
        self.allocate(inst, size, |this| this.word(info.hub), None)
    }

    /// The bytes that so many elements take, if that is a constant and small.
    fn small_size(&self, count: Value, element: Element, limit: u32) -> Option<u32> {
        let bytes = self.graph.as_integer(count)? * i64::from(element.size());
        u32::try_from(bytes).ok().filter(|&bytes| bytes <= limit)
    }

    /// Allocates the array that the first two operands describe, and returns it with its size. Its length is not set.
    fn reserve_array(&mut self, inst: Value, element: Element) -> (clif::Value, clif::Value) {
        let (hub, length) = (self.graph[inst].args[0], self.graph[inst].args[1]);
        let base = array_base(element.size());
        let size = match self.small_size(length, element, INLINE_BYTES) {
            Some(bytes) => self.word(align_size((base + bytes) as usize) as u64),
            None => {
                let count = self.wide_operand(length);
                let bytes = self.scale(count, element);
                let unaligned = self.builder.ins().iadd_imm_u(bytes, i64::from(base + OBJECT_ALIGNMENT - 1));
                self.builder.ins().band_imm_s(unaligned, -i64::from(OBJECT_ALIGNMENT))
            }
        };
        (self.allocate(inst, size, |this| this.operand(hub), Some(length)), size)
    }

    fn set_length(&mut self, array: clif::Value, length: Value, element: Element) {
        let length = if array_base(element.size()) == 16 { self.wide_operand(length) } else { self.operand(length) };
        self.store(length, Address::new(array, ARRAY_LENGTH_OFFSET));
    }

    /// Allocates an array, and writes all but its elements.
    fn allocate_array(&mut self, inst: Value, element: Element) -> clif::Value {
        let (array, size) = self.reserve_array(inst, element);
        let (base, length) = (array_base(element.size()), self.graph[inst].args[1]);
        let small = self.small_size(length, element, INLINE_BYTES);
        if element.size() < OBJECT_ALIGNMENT && small.is_none_or(|bytes| (base + bytes) % OBJECT_ALIGNMENT != 0) {
            let (end, zero) = (self.builder.ins().iadd(array, size), self.word(0u32));
            self.store(zero, Address { base: end, offset: -8 });
        }
        self.set_length(array, length, element);
        array
    }

    /// Allocates an array of any length that is all zeros, or the twin of `source`. The shortest take three vector moves,
    /// which cover the header too, and the rest take a routine.
    fn allocate_whole_array(&mut self, inst: Value, element: Element, source: Option<Value>) -> clif::Value {
        let (array, size) = self.reserve_array(inst, element);
        let (hub, source) = (self.operand(self.graph[inst].args[0]), source.map(|source| self.operand(source)));
        let (long, done, most) = (self.new_block(), self.new_block(), self.word(3 * I64X2.bytes()));
        self.leave_if_compared(IntCC::UnsignedGreaterThan, size, most, long);
        let last = self.builder.ins().iadd_imm_s(size, -i64::from(I64X2.bytes()));
        for offset in [None, Some(self.builder.ins().ushr_imm_u(last, 1)), Some(last)] {
            let at =
                |this: &mut Self, start| Address::new(offset.map_or(start, |by| this.builder.ins().iadd(start, by)), 0);
            let value = match source.map(|source| at(self, source)) {
                Some(from) => self.load(I64X2, from),
                None => self.zero_of(I64X2),
            };
            let to = at(self, array);
            self.store(value, to);
        }
        self.store(hub, Address::new(array, 0));
        self.go_to(done, &[]);

        self.builder.switch_to_block(long);
        let (to, bytes) =
            (Address::new(array, HEADER_SIZE), self.builder.ins().iadd_imm_s(size, -i64::from(HEADER_SIZE)));
        match source {
            Some(source) => self.call_copy(to, Address::new(source, HEADER_SIZE), bytes),
            None => {
                let to = self.materialize(to);
                self.call_routine(Routine::Zero, &[to, bytes], Kind::Void);
            }
        }
        self.go_to(done, &[]);
        self.builder.switch_to_block(done);
        if source.is_none() {
            self.set_length(array, self.graph[inst].args[1], element);
        }
        array
    }

    /// Writes `range` of a new object: the values, which come in order of offset, and zeros between them.
    fn initialize(&mut self, object: clif::Value, range: Range<u32>, values: &[(u32, Element, Value)]) {
        let is_zero = |value| self.graph.as_constant(value).is_some_and(Constant::is_zero);
        let values: SmallVec<[_; 8]> = values.iter().copied().filter(|&(_, _, value)| !is_zero(value)).collect();
        let mut written = range.start;
        for (offset, element, value) in values {
            self.zero(Address::new(object, written), offset - written);
            self.store_element(value, element, Address::new(object, offset));
            written = offset + element.size();
        }
        self.zero(Address::new(object, written), range.end - written);
    }

    fn zero(&mut self, start: Address, bytes: u32) {
        if bytes > INLINE_BYTES {
            let (start, bytes) = (self.materialize(start), self.word(bytes));
            self.call_routine(Routine::Zero, &[start, bytes], Kind::Void);
            return;
        }
        let mut zero = None;
        for (offset, ty) in moves(bytes) {
            let zero = *zero.get_or_insert_with(|| self.zero_of(ty));
            self.store(zero, start.plus(offset));
        }
    }

    fn zero_of(&mut self, ty: clif::Type) -> clif::Value {
        if !ty.is_vector() {
            return self.builder.ins().iconst(ty, 0);
        }
        let constant = self.builder.func.dfg.constants.insert(ConstantData::from(&[0; 16][..]));
        self.builder.ins().vconst(ty, constant)
    }

    /// Zeroes a new array from element `first` on.
    fn zero_elements(&mut self, array: clif::Value, first: clif::Value, length: Value, element: Element) {
        let length = self.wide_operand(length);
        let (skipped, count) = (self.scale(first, element), self.builder.ins().isub(length, first));
        let start = self.builder.ins().iadd(array, skipped);
        let start = self.materialize(Address::new(start, array_base(element.size())));
        let bytes = self.scale(count, element);
        self.call_routine(Routine::Zero, &[start, bytes], Kind::Void);
    }

    pub(super) fn new_instance(&mut self, inst: Value, shape: ShapeId) -> clif::Value {
        let graph = self.graph;
        let shape = &graph[shape];
        let object = self.allocate_instance(inst, shape.class);
        let fields = shape.fields.iter().map(|&field| &graph.symbols[field]);
        let mut values: SmallVec<[_; 8]> =
            fields.zip(&graph[inst].args).map(|(field, &value)| (field.offset, field.element, value)).collect();
        values.sort_unstable_by_key(|&(offset, ..)| offset);
        self.initialize(object, HEADER_SIZE..graph.symbols[shape.class].size, &values);
        object
    }

    pub(super) fn new_array(&mut self, inst: Value, element: Element) -> clif::Value {
        let args = &self.graph[inst].args;
        if args.len() == 2 && self.graph.as_constant(args[1]).is_none() {
            return self.allocate_whole_array(inst, element, None);
        }
        let array = self.allocate_array(inst, element);
        let (base, size) = (array_base(element.size()), element.size());
        let values: SmallVec<[_; 8]> =
            (0..).zip(&args[2..]).map(|(index, &value)| (base + index * size, element, value)).collect();
        let small = self.small_size(args[1], element, INLINE_BYTES);
        self.initialize(array, base..base + small.unwrap_or(values.len() as u32 * size), &values);
        if small.is_none() {
            let first = self.word(values.len() as u64);
            self.zero_elements(array, first, args[1], element);
        }
        array
    }

    pub(super) fn new_group(&mut self, inst: Value, class: ClassId) -> clif::Value {
        let info = &self.graph.symbols[class];
        let size = self.word(info.group_size);
        let group = self.allocate(inst, size, |this| this.word(info.hub), None);
        self.format_body(Address::new(group, 0), class, 0);
        self.format_children(Address::new(group, 0), class);
        group
    }

    fn children_of(&self, class: ClassId) -> SmallVec<[(u32, Child); 4]> {
        let own = self.graph.symbols.fields.values().filter(|field| field.holder == class);
        own.filter_map(|field| Some((field.offset, field.child?))).collect()
    }

    /// Writes what follows the header of a group's member: zeros, an array's length, and the links to its children.
    fn format_body(&mut self, member: Address, class: ClassId, length: u32) {
        let info = &self.graph.symbols[class];
        let array_size =
            |element: Element| align_size((array_base(element.size()) + length * element.size()) as usize) as u32;
        self.zero(member.plus(HEADER_SIZE), info.element.map_or(info.size, array_size) - HEADER_SIZE);
        if info.element.is_some() {
            let length = self.builder.ins().iconst(I32, i64::from(length));
            self.store(length, member.plus(ARRAY_LENGTH_OFFSET));
        }
        for (field_offset, child) in self.children_of(class) {
            let link = self.materialize(member.plus(child.offset));
            let link = self.builder.ins().ireduce(I32, link);
            self.store(link, member.plus(field_offset));
        }
    }

    fn format_children(&mut self, container: Address, class: ClassId) {
        for (_, Child { class, length, offset }) in self.children_of(class) {
            let status = u64::from(fresh_status(offset)) << (8 * STATUS_OFFSET);
            let (member, header) =
                (container.plus(offset), self.word(status | u64::from(self.graph.symbols[class].hub)));
            self.store(header, member);
            self.format_body(member, class, length);
            self.format_children(member, class);
        }
    }

    pub(super) fn child(&mut self, inst: Value, field: FieldId) -> clif::Value {
        let ([container], child) = (self.operands(inst), self.graph.symbols[field].child.expect("an inlined field"));
        self.builder.ins().iadd_imm_u(container, i64::from(child.offset))
    }

    pub(super) fn renew_child(&mut self, inst: Value, field: FieldId) -> clif::Value {
        let (object, child) = (self.child(inst, field), self.graph.symbols[field].child.expect("an inlined field"));
        self.format_body(Address::new(object, 0), child.class, child.length);
        object
    }

    pub(super) fn clone_instance(&mut self, inst: Value, class: ClassId) -> clif::Value {
        let copy = self.allocate_instance(inst, class);
        let [original] = self.operands(inst);
        let (to, from) = (Address::new(copy, HEADER_SIZE), Address::new(original, HEADER_SIZE));
        match self.graph.symbols[class].size - HEADER_SIZE {
            bytes @ ..=INLINE_BYTES => self.copy_disjoint(to, from, bytes),
            bytes => {
                let bytes = self.word(bytes);
                self.call_copy(to, from, bytes);
            }
        }
        copy
    }

    pub(super) fn copy_of(&mut self, inst: Value, element: Element) -> clif::Value {
        let &[_, length, source, from, count] = &self.graph[inst].args[..] else { unreachable!("five operands") };
        // Copying as many elements as the source has, it can only start at the first.
        if count == length && self.graph[length].op == Op::Length && self.graph[length].args[0] == source {
            return self.allocate_whole_array(inst, element, Some(source));
        }
        let array = self.allocate_array(inst, element);
        let to = Address::new(array, array_base(element.size()));
        let source = self.operand(source);
        let from = self.element_address(source, from, element);
        let sizes = [count, length].map(|count| self.small_size(count, element, INLINE_BYTES));
        match sizes[0] {
            Some(bytes) => self.copy_disjoint(to, from, bytes),
            None => self.copy_elements(to, from, count, element),
        }
        match sizes {
            _ if count == length => {}
            [Some(copied), Some(total)] => self.zero(to.plus(copied), total.saturating_sub(copied)),
            _ => {
                let first = self.wide_operand(count);
                self.zero_elements(array, first, length, element);
            }
        }
        array
    }

    fn copy_disjoint(&mut self, to: Address, from: Address, bytes: u32) {
        for (offset, ty) in moves(bytes) {
            let value = self.load(ty, from.plus(offset));
            self.store(value, to.plus(offset));
        }
    }

    /// Copies with no barrier. The ranges may overlap.
    pub(super) fn copy_elements(&mut self, to: Address, from: Address, count: Value, element: Element) {
        match self.small_size(count, element, INLINE_OVERLAPPING_BYTES) {
            Some(bytes) => {
                let values: SmallVec<[_; 4]> =
                    moves(bytes).map(|(offset, ty)| (offset, self.load(ty, from.plus(offset)))).collect();
                values.into_iter().for_each(|(offset, value)| self.store(value, to.plus(offset)));
            }
            None => {
                let count = self.wide_operand(count);
                let bytes = self.scale(count, element);
                self.call_copy(to, from, bytes);
            }
        }
    }

    fn call_copy(&mut self, to: Address, from: Address, bytes: clif::Value) {
        let args = [self.materialize(to), self.materialize(from), bytes];
        self.call_routine(Routine::Copy, &args, Kind::Void);
    }
}
