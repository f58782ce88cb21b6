//! The integer instructions with a ModRM byte, taken apart so that their registers can be changed.

use smallvec::SmallVec;

/// A general register, by its number in the encoding.
pub(super) type Register = u8;
/// A bit for each register.
pub(super) type Registers = u16;

pub(super) const RSP: Register = 4;
pub(super) const RBP: Register = 5;

pub(super) const LOAD: u16 = 0x8b;
const STORE: u16 = 0x89;
const STORE_BYTE: u16 = 0x88;
pub(super) const SIGN_EXTEND: u16 = 0x63;
const LEA: u16 = 0x8d;
pub(super) const MOVE_IMMEDIATE: u16 = 0xc7;
/// `cmp r/m, reg`
pub(super) const COMPARE_RM: u16 = 0x39;
/// `cmp reg, r/m`
pub(super) const COMPARE_REG: u16 = 0x3b;
/// `reg` selects the operator.
const WITH_IMMEDIATE: u16 = 0x81;
const WITH_SHORT_IMMEDIATE: u16 = 0x83;
const ADD: u8 = 0;
const AND: u8 = 4;
const COMPARE: u8 = 7;

pub(super) fn bit(register: Register) -> Registers {
    1 << register
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    /// The index comes with its shift.
    Memory {
        base: Option<Register>,
        index: Option<(Register, u8)>,
        displacement: i32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Form {
    /// Whether it works on 64 bits.
    pub wide: bool,
    /// One byte, or `0x0f` and one byte.
    pub opcode: u16,
    pub reg: Register,
    pub rm: Operand,
    pub immediate: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// The field is part of the opcode.
    None,
    Read,
    Write,
    Update,
}

/// What an opcode does with `reg` and with `rm`, and the size of its immediate.
fn describe(opcode: u16, reg: Register) -> Option<(Access, Access, usize)> {
    use Access::{Read, Update, Write};
    let operated_on = if reg == COMPARE { Read } else { Update };
    Some(match opcode {
        0x01 | 0x09 | 0x21 | 0x29 | 0x31 => (Read, Update, 0),
        0x03 | 0x0b | 0x23 | 0x2b | 0x33 | 0x0faf | 0x0f40..=0x0f4f => (Update, Read, 0),
        COMPARE_RM | COMPARE_REG | 0x85 => (Read, Read, 0),
        STORE | STORE_BYTE => (Read, Write, 0),
        LOAD | LEA | SIGN_EXTEND | 0x0fb6 | 0x0fb7 | 0x0fbe | 0x0fbf => (Write, Read, 0),
        WITH_IMMEDIATE => (Access::None, operated_on, 4),
        WITH_SHORT_IMMEDIATE => (Access::None, operated_on, 1),
        MOVE_IMMEDIATE => (Access::None, Write, 4),
        0xc6 => (Access::None, Write, 1),
        0xc1 => (Access::None, Update, 1),
        0xd1 => (Access::None, Update, 0),
        _ => return None,
    })
}

fn signed(bytes: &[u8]) -> Option<i32> {
    match *bytes {
        [] => Some(0),
        [byte] => Some((byte as i8).into()),
        _ => bytes.try_into().ok().map(i32::from_le_bytes),
    }
}

impl Form {
    /// None unless the bytes are one instruction of a kind that is understood.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (rex, bytes) = if bytes[0] & 0xf0 == 0x40 { (bytes[0], &bytes[1..]) } else { (0, bytes) };
        let (wide, extend) = (rex & 8 != 0, |field: u8, rex_bit: u8| field & 7 | (rex >> rex_bit & 1) << 3);
        let on_register = |opcode, reg, register| {
            Some(Self { wide, opcode, reg, rm: Operand::Register(register), immediate: signed(&bytes[1..])? })
        };
        let (opcode, modrm, mut rest) = match *bytes {
            [opcode @ 0xb8..=0xbf, ..] if !wide => return on_register(MOVE_IMMEDIATE, 0, extend(opcode, 0)),
            [opcode @ (0x05 | 0x0d | 0x25 | 0x2d | 0x35 | 0x3d), ..] => {
                return on_register(WITH_IMMEDIATE, opcode >> 3, 0);
            }
            [0x0f, opcode, modrm, ref rest @ ..] => (0x0f00 | u16::from(opcode), modrm, rest),
            [opcode, modrm, ref rest @ ..] => (opcode.into(), modrm, rest),
            _ => return None,
        };
        let (mode, reg) = (modrm >> 6, extend(modrm >> 3, 2));
        let (_, _, immediate_size) = describe(opcode, reg)?;
        let (mut base, mut index) = (Some(extend(modrm, 0)), None);
        if mode != 3 && modrm & 7 == RSP {
            let sib = *rest.split_off_first()?;
            index = Some((extend(sib >> 3, 1), sib >> 6)).filter(|index| index.0 != RSP);
            base = (mode != 0 || sib & 7 != RBP).then(|| extend(sib, 0));
        }
        let (displacement, immediate) = rest.split_at_checked(rest.len().checked_sub(immediate_size)?)?;
        let is_relative_to_rip = mode == 0 && modrm & 7 == RBP;
        let has_byte_register = mode == 3 && matches!(opcode, STORE_BYTE | 0xc6 | 0x0fb6 | 0x0fbe);
        let rm = match mode {
            _ if is_relative_to_rip || has_byte_register => return None,
            3 => Operand::Register(base?),
            _ => Operand::Memory { base, index, displacement: signed(displacement)? },
        };
        Some(Self { wide, opcode, reg, rm, immediate: signed(immediate)? }.normalized())
    }

    /// Spells every move between registers in one way.
    fn normalized(self) -> Self {
        match (self.opcode, self.rm) {
            (STORE, Operand::Register(to)) => Self { opcode: LOAD, reg: to, rm: Operand::Register(self.reg), ..self },
            (LEA, Operand::Memory { base: Some(base), index: None, displacement: 0 }) => {
                Self { opcode: LOAD, rm: Operand::Register(base), ..self }
            }
            _ => self,
        }
    }

    /// The shortest encoding.
    pub fn encode(mut self) -> SmallVec<[u8; 16]> {
        if self.opcode == WITH_IMMEDIATE && i8::try_from(self.immediate).is_ok() {
            self.opcode = WITH_SHORT_IMMEDIATE;
        }
        let (base, index) = match self.rm {
            Operand::Register(register) => (Some(register), None),
            Operand::Memory { base, index, .. } => (base, index),
        };
        let high = |register: Option<Register>| register.map_or(0, |register| register >> 3);
        let rex = u8::from(self.wide) << 3 | self.reg >> 3 << 2 | high(index.map(|index| index.0)) << 1 | high(base);
        let mut bytes = SmallVec::new();
        bytes.extend((rex != 0 || self.opcode == STORE_BYTE && self.reg >= RSP).then_some(0x40 | rex));
        if let (MOVE_IMMEDIATE, Operand::Register(register), false) = (self.opcode, self.rm, self.wide) {
            bytes.push(0xb8 | register & 7);
        } else {
            bytes.extend_from_slice(&self.opcode.to_be_bytes()[usize::from(self.opcode <= 0xff)..]);
            self.encode_operands(&mut bytes);
        }
        bytes.extend_from_slice(&self.immediate.to_le_bytes()[..self.description().2]);
        bytes
    }

    fn encode_operands(self, bytes: &mut SmallVec<[u8; 16]>) {
        let pack = |high: u8, middle: u8, low: u8| high << 6 | (middle & 7) << 3 | low & 7;
        let (base, index, displacement) = match self.rm {
            Operand::Register(register) => return bytes.push(pack(3, self.reg, register)),
            Operand::Memory { base, index, displacement } => (base, index, displacement),
        };
        let (mode, size) = match base {
            None => (0, 4),
            Some(base) if displacement == 0 && base & 7 != RBP => (0, 0),
            Some(_) if i8::try_from(displacement).is_ok() => (1, 1),
            Some(_) => (2, 4),
        };
        match base {
            Some(base) if index.is_none() && base & 7 != RSP => bytes.push(pack(mode, self.reg, base)),
            _ => {
                let (index, shift) = index.unwrap_or((RSP, 0));
                bytes.extend([pack(mode, self.reg, RSP), pack(shift, index, base.unwrap_or(RBP))]);
            }
        }
        bytes.extend_from_slice(&displacement.to_le_bytes()[..size]);
    }

    fn description(self) -> (Access, Access, usize) {
        let (reg, rm, immediate_size) = describe(self.opcode, self.reg).expect("a form has a known opcode");
        match (self.opcode, self.rm == Operand::Register(self.reg)) {
            // `xor r, r` only writes.
            (0x31 | 0x33, true) => (Access::Write, Access::Write, 0),
            _ => (reg, rm, immediate_size),
        }
    }

    /// The registers that it reads, and those that it replaces.
    pub fn reads_and_writes(self) -> (Registers, Registers) {
        let (reg_access, rm_access, _) = self.description();
        let effect = |access, register| match access {
            Access::None => (0, 0),
            Access::Read => (bit(register), 0),
            Access::Write => (0, bit(register)),
            Access::Update => (bit(register), bit(register)),
        };
        let (reads, writes) = match self.rm {
            Operand::Register(register) => effect(rm_access, register),
            Operand::Memory { base, index, .. } => (base.map_or(0, bit) | index.map_or(0, |index| bit(index.0)), 0),
        };
        let of_reg = effect(reg_access, self.reg);
        (reads | of_reg.0, writes | of_reg.1)
    }

    /// Replaces each register that is only read with one that holds the same.
    pub fn substitute(&mut self, same: impl Fn(Register) -> Register) {
        let (reg_access, rm_access, _) = self.description();
        if reg_access == Access::Read {
            self.reg = same(self.reg);
        }
        match &mut self.rm {
            Operand::Register(register) if rm_access == Access::Read => *register = same(*register),
            Operand::Register(_) => {}
            Operand::Memory { base, index, .. } => {
                *base = base.map(&same);
                *index = index.map(|(index, shift)| (if same(index) == RSP { index } else { same(index) }, shift));
            }
        }
    }

    /// The target and the source, if it copies a whole register.
    pub fn as_copy(self) -> Option<(Register, Register)> {
        match self.rm {
            Operand::Register(source) if self.opcode == LOAD && self.wide => Some((self.reg, source)),
            _ => None,
        }
    }

    /// The register that it sets, if it does nothing else, not even to the flags.
    pub fn result(&mut self) -> Option<&mut Register> {
        let description = self.description();
        match (description, &mut self.rm) {
            ((Access::Write, Access::Read, _), _) => Some(&mut self.reg),
            ((Access::None, Access::Write, _), Operand::Register(register)) => Some(register),
            _ => None,
        }
    }

    /// The two as one, if this loads a byte or a short with its sign and `next` masks the sign off again. Cranelift
    /// never uses the flags of an `and`.
    pub fn masked_by(self, next: Self) -> Option<Self> {
        let (opcode, mask) = match self.opcode {
            0x0fbe => (0x0fb6, 0xff),
            0x0fbf => (0x0fb7, 0xffff),
            _ => return None,
        };
        let masks = Self {
            wide: next.wide,
            opcode: WITH_IMMEDIATE,
            reg: AND,
            rm: Operand::Register(self.reg),
            immediate: mask,
        };
        (next == masks).then_some(Self { wide: false, opcode, ..self })
    }

    /// An operation on two registers, spelled so that it updates `reg` and reads `rm`.
    pub fn with_source_in_rm(self) -> Option<Self> {
        match (self.description(), self.rm) {
            (_, Operand::Memory { .. }) => None,
            ((Access::Update, Access::Read, _), _) => Some(self),
            ((Access::Read, Access::Update, _), Operand::Register(target)) => {
                Some(Self { opcode: self.opcode + 2, reg: target, rm: Operand::Register(self.reg), ..self })
            }
            _ => None,
        }
    }

    pub fn pops_frame(self) -> bool {
        matches!(self.opcode, WITH_IMMEDIATE | WITH_SHORT_IMMEDIATE)
            && self.reg == ADD
            && self.rm == Operand::Register(RSP)
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions, Instruction};

    use super::*;

    fn decode(bytes: &[u8]) -> Instruction {
        Decoder::new(64, bytes, DecoderOptions::NONE).decode()
    }

    #[test]
    fn every_operand_is_encoded_as_the_disassembler_reads_it() {
        let number = |register: iced_x86::Register| {
            (register != iced_x86::Register::None).then(|| (register as u32 - iced_x86::Register::RAX as u32) as u8)
        };
        let registers = || (0..16).map(Some).chain([None]);
        for (base, index) in registers().flat_map(|base| registers().map(move |index| (base, index))) {
            for displacement in [0, -128, 128, i32::MAX].into_iter().filter(|_| index != Some(RSP)) {
                let rm = Operand::Memory { base, index: index.map(|index| (index, 2)), displacement };
                let form = Form { wide: true, opcode: LOAD, reg: base.unwrap_or(9) ^ 6, rm, immediate: 0 };
                let (bytes, inst) = (form.encode(), decode(&form.encode()));
                assert_eq!((inst.len(), number(inst.op0_register())), (bytes.len(), Some(form.reg)));
                assert_eq!((number(inst.memory_base()), number(inst.memory_index())), (base, index));
                assert_eq!(inst.memory_displacement64() as i32, displacement);
                assert_eq!(Form::parse(&bytes), Some(form));
            }
        }
    }

    #[test]
    fn a_small_immediate_takes_one_byte() {
        let shortest = |bytes: &[u8]| Form::parse(bytes).unwrap().encode().to_vec();
        assert_eq!(shortest(&[0x81, 0xc1, 8, 0, 0, 0]), [0x83, 0xc1, 8]);
        assert_eq!(shortest(&[0x3d, 0xff, 0xff, 0xff, 0xff]), [0x83, 0xf8, 0xff]);
        assert_eq!(shortest(&[0x81, 0xc1, 0x80, 0, 0, 0]), [0x81, 0xc1, 0x80, 0, 0, 0]);
        assert_eq!(shortest(&[0x41, 0xb9, 1, 0, 0, 0]), [0x41, 0xb9, 1, 0, 0, 0]);
    }
}
