//! Bytecode under construction: labels, jumps and exception handlers. It knows nothing of the constant pool.

use super::buffer::{AttributeTable, Put, count};
use crate::Bci;
use crate::bytecode::{Format, Opcode};
use crate::error::{CodeError, CodeProblem, FormatError};
use crate::read::Code;

/// A place in a method's code. It can be used before it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u32);

/// An offset to fill in once its label is bound.
struct Jump {
    from: Bci,
    operand: usize,
    is_wide: bool,
    target: Label,
}

#[derive(Default)]
pub(crate) struct CodeBuffer {
    pub bytes: Vec<u8>,
    labels: Vec<Option<Bci>>,
    jumps: Vec<Jump>,
    /// The start, end and target of each handler, and the pool index of what it catches.
    handlers: Vec<([Label; 3], u16)>,
}

impl CodeBuffer {
    pub fn here(&self) -> Bci {
        self.bytes.len() as Bci
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0 as usize] = Some(self.here());
    }

    pub fn position(&self, label: Label) -> Option<Bci> {
        self.labels[label.0 as usize]
    }

    pub fn jump(&mut self, opcode: Opcode, target: Label) {
        let from = self.here();
        self.bytes.push(opcode as u8);
        self.offset(from, opcode.format() == Format::WideBranch, target);
    }

    fn offset(&mut self, from: Bci, is_wide: bool, target: Label) {
        self.jumps.push(Jump { from, operand: self.bytes.len(), is_wide, target });
        self.bytes.extend_from_slice(if is_wide { &[0; 4] } else { &[0; 2] });
    }

    fn start_switch(&mut self, opcode: Opcode, default: Label) -> Bci {
        let from = self.here();
        self.bytes.push(opcode as u8);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.offset(from, true, default);
        from
    }

    pub fn table_switch(&mut self, low: i32, targets: &[Label], default: Label) {
        let from = self.start_switch(Opcode::Tableswitch, default);
        self.bytes.put_u32(low as u32);
        self.bytes.put_u32(low.wrapping_add(targets.len() as i32 - 1) as u32);
        targets.iter().for_each(|&target| self.offset(from, true, target));
    }

    pub fn lookup_switch(&mut self, cases: &[(i32, Label)], default: Label) {
        let from = self.start_switch(Opcode::Lookupswitch, default);
        let mut cases = cases.to_vec();
        cases.sort_by_key(|&(key, _)| key);
        self.bytes.put_u32(cases.len() as u32);
        for (key, target) in cases {
            self.bytes.put_u32(key as u32);
            self.offset(from, true, target);
        }
    }

    pub fn catch(&mut self, start: Label, end: Label, target: Label, catch_type: u16) {
        self.handlers.push(([start, end, target], catch_type));
    }

    /// Fills in the offset of every jump.
    pub fn resolve(&mut self) -> Result<(), CodeError> {
        if self.bytes.len() > Code::MAX_LENGTH {
            return Err(CodeProblem::rule("the method's code is longer than 65535 bytes").at(Code::MAX_LENGTH as Bci));
        }
        let unbound = |bci| CodeProblem::rule("a label is never bound").at(bci);
        for jump in &self.jumps {
            let offset = self.position(jump.target).ok_or_else(|| unbound(jump.from))? as i32 - jump.from as i32;
            let operand = &mut self.bytes[jump.operand..];
            match i16::try_from(offset) {
                _ if jump.is_wide => operand[..4].copy_from_slice(&offset.to_be_bytes()),
                Ok(offset) => operand[..2].copy_from_slice(&offset.to_be_bytes()),
                Err(_) => return Err(CodeProblem::rule("only goto_w can jump more than 32767 bytes").at(jump.from)),
            }
        }
        let mut handler_labels = self.handlers.iter().flat_map(|&(labels, _)| labels);
        if handler_labels.all(|label| self.position(label).is_some()) { Ok(()) } else { Err(unbound(0)) }
    }

    /// The data of a `Code` attribute. The jumps must have been resolved.
    pub fn to_attribute(
        &self,
        max_stack: u16,
        max_locals: u16,
        attributes: &AttributeTable,
    ) -> Result<Vec<u8>, FormatError> {
        let mut out = Vec::with_capacity(self.bytes.len() + 128);
        out.put_u16s(&[max_stack, max_locals]);
        out.put_u32(self.here());
        out.extend_from_slice(&self.bytes);
        out.put_u16(count(self.handlers.len())?);
        for &(labels, catch_type) in &self.handlers {
            out.put_u16s(&labels.map(|label| self.position(label).unwrap_or_default() as u16));
            out.put_u16(catch_type);
        }
        attributes.0.write(&mut out).map(|()| out)
    }
}
