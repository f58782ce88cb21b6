//! Emits a method's instructions, choosing the shortest encoding of each.

use super::buffer::{AttributeTable, Put};
use super::code::{CodeBuffer, Label};
use super::pool::PoolBuilder;
use crate::Bci;
use crate::bytecode::{InvokeKind, Opcode};
use crate::descriptor::{FieldType, Kind, MethodType, Primitive};
use crate::read::{Constant, MemberRef};

/// The parts of a method that outlive its builder.
#[derive(Default)]
pub(crate) struct MethodBody {
    pub code: CodeBuffer,
    /// Computed when absent, as is `max_locals`.
    pub max_stack: Option<u16>,
    pub max_locals: Option<u16>,
    pub code_attributes: AttributeTable,
    pub attributes: AttributeTable,
}

/// Builds one method. A method given no instructions gets no `Code` attribute.
pub struct MethodBuilder<'c> {
    pub pool: &'c mut PoolBuilder,
    pub(crate) body: MethodBody,
}

/// The opcode with an operand, then the four without, for each [`Kind`].
const LOADS: [[Opcode; 5]; 5] = {
    use Opcode::*;
    [
        [Iload, Iload0, Iload1, Iload2, Iload3],
        [Lload, Lload0, Lload1, Lload2, Lload3],
        [Fload, Fload0, Fload1, Fload2, Fload3],
        [Dload, Dload0, Dload1, Dload2, Dload3],
        [Aload, Aload0, Aload1, Aload2, Aload3],
    ]
};

const STORES: [[Opcode; 5]; 5] = {
    use Opcode::*;
    [
        [Istore, Istore0, Istore1, Istore2, Istore3],
        [Lstore, Lstore0, Lstore1, Lstore2, Lstore3],
        [Fstore, Fstore0, Fstore1, Fstore2, Fstore3],
        [Dstore, Dstore0, Dstore1, Dstore2, Dstore3],
        [Astore, Astore0, Astore1, Astore2, Astore3],
    ]
};

impl MethodBuilder<'_> {
    /// The bci of the next instruction.
    pub fn here(&self) -> Bci {
        self.body.code.here()
    }

    /// Adds an attribute to the method.
    pub fn attribute(&mut self, name: &str, data: &[u8]) -> &mut Self {
        self.body.attributes.add(self.pool.utf8(name), data);
        self
    }

    /// Adds an attribute to the method's `Code`.
    pub fn code_attribute(&mut self, name: &str, data: &[u8]) -> &mut Self {
        self.body.code_attributes.add(self.pool.utf8(name), data);
        self
    }

    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.body.code.bytes.extend_from_slice(bytes);
        self
    }

    /// An instruction with no operands.
    pub fn op(&mut self, opcode: Opcode) -> &mut Self {
        self.bytes(&[opcode as u8])
    }

    /// An instruction with one 16-bit operand, such as a pool index.
    pub fn op_with_index(&mut self, opcode: Opcode, index: u16) -> &mut Self {
        self.op(opcode).body.code.bytes.put_u16(index);
        self
    }

    pub fn int(&mut self, value: i32) -> &mut Self {
        use Opcode::*;
        match value {
            -1..=5 => self.op([IconstM1, Iconst0, Iconst1, Iconst2, Iconst3, Iconst4, Iconst5][(value + 1) as usize]),
            -0x80..0x80 => self.bytes(&[Bipush as u8, value as u8]),
            -0x8000..0x8000 => self.op_with_index(Sipush, value as u16),
            _ => self.constant(Constant::Int(value)),
        }
    }

    pub fn string(&mut self, text: &str) -> &mut Self {
        self.utf16(text.encode_utf16())
    }

    pub fn utf16(&mut self, units: impl IntoIterator<Item = u16>) -> &mut Self {
        let index = self.pool.string(units);
        self.ldc(index)
    }

    /// Pushes a constant, which may have been read from another class unless it is dynamic.
    pub fn constant(&mut self, constant: Constant<'_>) -> &mut Self {
        let index = self.pool.constant(constant);
        if constant.kind().is_ok_and(|kind| kind.words() == 2) {
            self.op_with_index(Opcode::Ldc2W, index)
        } else {
            self.ldc(index)
        }
    }

    pub(crate) fn ldc(&mut self, index: u16) -> &mut Self {
        match u8::try_from(index) {
            Ok(index) => self.bytes(&[Opcode::Ldc as u8, index]),
            Err(_) => self.op_with_index(Opcode::LdcW, index),
        }
    }

    pub fn load(&mut self, kind: Kind, local: u16) -> &mut Self {
        self.shortest_local(&LOADS[kind as usize], local)
    }

    pub fn store(&mut self, kind: Kind, local: u16) -> &mut Self {
        self.shortest_local(&STORES[kind as usize], local)
    }

    fn shortest_local(&mut self, opcodes: &[Opcode; 5], local: u16) -> &mut Self {
        match opcodes.get(usize::from(local) + 1) {
            Some(&opcode) => self.op(opcode),
            None => self.op_with_local(opcodes[0], local),
        }
    }

    pub(crate) fn op_with_local(&mut self, opcode: Opcode, local: u16) -> &mut Self {
        match u8::try_from(local) {
            Ok(local) => self.bytes(&[opcode as u8, local]),
            Err(_) => self.bytes(&[Opcode::WIDE]).op_with_index(opcode, local),
        }
    }

    pub fn increment(&mut self, local: u16, amount: i16) -> &mut Self {
        match (u8::try_from(local), i8::try_from(amount)) {
            (Ok(local), Ok(amount)) => self.bytes(&[Opcode::Iinc as u8, local, amount as u8]),
            _ => self.bytes(&[Opcode::WIDE]).op_with_index(Opcode::Iinc, local).bytes(&amount.to_be_bytes()),
        }
    }

    /// Converts between numeric kinds. It emits nothing if they are the same, or if either is `Reference`.
    pub fn convert(&mut self, from: Kind, to: Kind) -> &mut Self {
        use Opcode::*;
        let table = [[Nop, I2l, I2f, I2d], [L2i, Nop, L2f, L2d], [F2i, F2l, Nop, F2d], [D2i, D2l, D2f, Nop]];
        match table.get(from as usize).and_then(|row| row.get(to as usize)) {
            Some(&opcode) if opcode != Nop => self.op(opcode),
            _ => self,
        }
    }

    /// Discards a value.
    pub fn pop(&mut self, kind: Kind) -> &mut Self {
        self.op(if kind.words() == 2 { Opcode::Pop2 } else { Opcode::Pop })
    }

    /// Returns a value of `kind`, or nothing.
    pub fn ret(&mut self, kind: Option<Kind>) -> &mut Self {
        use Opcode::*;
        self.op(kind.map_or(Return, |kind| [Ireturn, Lreturn, Freturn, Dreturn, Areturn][kind as usize]))
    }

    /// `getfield`, `putfield`, `getstatic` or `putstatic`.
    pub fn field(&mut self, opcode: Opcode, field: MemberRef<'_>) -> &mut Self {
        let index = self.pool.field(field);
        self.op_with_index(opcode, index)
    }

    /// `new`, `anewarray`, `checkcast` or `instanceof`.
    pub fn class(&mut self, opcode: Opcode, name: &str) -> &mut Self {
        let index = self.pool.class(name);
        self.op_with_index(opcode, index)
    }

    /// Makes an array with elements of any type.
    pub fn new_array(&mut self, element: FieldType<'_>) -> &mut Self {
        match element.primitive() {
            Some(primitive) => self.new_primitive_array(primitive),
            None => self.class(Opcode::Anewarray, element.class_name().unwrap_or_default()),
        }
    }

    pub fn new_primitive_array(&mut self, element: Primitive) -> &mut Self {
        self.bytes(&[Opcode::Newarray as u8, element as u8])
    }

    pub fn invoke(&mut self, kind: InvokeKind, method: MemberRef<'_>) -> &mut Self {
        let opcode = match kind {
            InvokeKind::Virtual => Opcode::Invokevirtual,
            InvokeKind::Special => Opcode::Invokespecial,
            InvokeKind::Static => Opcode::Invokestatic,
            InvokeKind::Interface => {
                let words = MethodType::parse(method.descriptor).map_or(0, MethodType::parameter_words) + 1;
                return self.invoke_interface(method, words as u8);
            }
        };
        let index = self.pool.method(method);
        self.op_with_index(opcode, index)
    }

    pub(crate) fn invoke_interface(&mut self, method: MemberRef<'_>, argument_words: u8) -> &mut Self {
        let index = self.pool.method(MemberRef { is_interface: true, ..method });
        self.op_with_index(Opcode::Invokeinterface, index).bytes(&[argument_words, 0])
    }

    /// `call_site` comes from [`PoolBuilder::call_site`].
    pub fn invoke_dynamic(&mut self, call_site: u16) -> &mut Self {
        self.op_with_index(Opcode::Invokedynamic, call_site).bytes(&[0, 0])
    }

    pub fn label(&mut self) -> Label {
        self.body.code.label()
    }

    /// Puts `label` at the next instruction.
    pub fn bind(&mut self, label: Label) -> &mut Self {
        self.body.code.bind(label);
        self
    }

    /// `goto`, or any conditional branch.
    pub fn jump(&mut self, opcode: Opcode, target: Label) -> &mut Self {
        self.body.code.jump(opcode, target);
        self
    }

    /// `targets` must not be empty.
    pub fn table_switch(&mut self, low: i32, targets: &[Label], default: Label) -> &mut Self {
        self.body.code.table_switch(low, targets, default);
        self
    }

    /// The cases may be in any order.
    pub fn lookup_switch(&mut self, cases: &[(i32, Label)], default: Label) -> &mut Self {
        self.body.code.lookup_switch(cases, default);
        self
    }

    /// Adds a handler for exceptions of `class`, or for all of them, thrown from `start` up to `end`.
    pub fn catch(&mut self, class: Option<&str>, start: Label, end: Label, handler: Label) -> &mut Self {
        let catch_type = class.map_or(0, |class| self.pool.class(class));
        self.body.code.catch(start, end, handler, catch_type);
        self
    }
}
