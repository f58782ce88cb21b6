//! Machine code as a list of instructions in basic blocks.

use std::ops::{BitOr, Range};

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register as Named};
use smallvec::SmallVec;

use super::form::{Form, RSP, Registers, bit};
use crate::decode::{self, decode};
use crate::machine_code::MachineCode;
use crate::metadata::SiteKind;

const RAX: Registers = 1;
const RDX: Registers = 1 << 2;
const ALL: Registers = Registers::MAX;
const ARGUMENTS: [u8; 6] = [7, 6, 2, 1, 8, 9];

#[derive(Clone, Copy)]
pub(super) enum What {
    Form(Form),
    /// The condition is the low half of the opcode.
    Jump {
        condition: Option<u8>,
        target: u32,
    },
    /// An entry of the jump table that starts at `table`.
    Case {
        table: u32,
        target: u32,
    },
    Other(Other),
    Deleted,
}

/// An instruction that is kept as it is.
#[derive(Clone, Copy, Default)]
pub(super) struct Other {
    pub reads: Registers,
    pub may_write: Registers,
    /// The registers whose values nothing uses afterwards.
    pub kills: Registers,
    pub is_call: bool,
    ends_path: bool,
    /// Where its displacement is within it, and what that refers to, if it is relative to `rip`.
    pub relative: Option<(u8, u32)>,
}

pub(super) struct Item {
    /// Where Cranelift put it. Jumps name their targets so too.
    pub bytes: Range<u32>,
    pub what: What,
}

pub(super) struct Block {
    pub items: Range<usize>,
    pub successors: SmallVec<[usize; 2]>,
    /// Whether the runtime sends control here, with nothing known about the registers.
    pub is_entry: bool,
}

pub(super) struct Program {
    pub items: Vec<Item>,
    pub blocks: Vec<Block>,
}

fn general(register: Named) -> Registers {
    let number = |first: Named| register as u8 - first as u8;
    match register {
        Named::None => 0,
        _ if register < Named::SPL => bit(number(Named::AL) & 3),
        _ if register < Named::AX => bit(number(Named::SPL) + 4),
        _ if register <= Named::R15 => bit(number(Named::AX) & 15),
        _ => 0,
    }
}

fn arguments(count: usize) -> Registers {
    ARGUMENTS.iter().take(count).fold(0, |set, &register| set | bit(register))
}

fn classify(code: &MachineCode, inst: &Instruction) -> What {
    let bytes = &code.bytes[inst.ip() as usize..inst.next_ip() as usize];
    match *bytes {
        [0xe9 | 0xeb, ..] => return What::Jump { condition: None, target: inst.near_branch_target() as u32 },
        [0x0f, opcode @ 0x80..=0x8f, ..] | [opcode @ 0x70..=0x7f, _] => {
            return What::Jump { condition: Some(opcode & 15), target: inst.near_branch_target() as u32 };
        }
        _ if let Some(form) = Form::parse(bytes) => return What::Form(form),
        _ => {}
    }
    let operands = || {
        let is_register = |&operand: &u32| inst.op_kind(operand) == OpKind::Register;
        (0..inst.op_count()).filter(is_register).map(|operand| inst.op_register(operand))
    };
    let named = operands().map(general).fold(0, BitOr::bitor);
    let addressing = general(inst.memory_base()) | general(inst.memory_index());
    let relative = inst.is_ip_rel_memory_operand().then(|| {
        let mut decoder = Decoder::new(64, bytes, DecoderOptions::NONE);
        let again = decoder.decode();
        (decoder.get_constant_offsets(&again).displacement_offset() as u8, inst.memory_displacement32())
    });
    let plain = Other { reads: named | addressing, may_write: named, relative, ..Other::default() };
    What::Other(match inst.mnemonic() {
        Mnemonic::Call => {
            let (count, may_write, kills) = match code.metadata.site_at(inst.next_ip32()) {
                Some(site) if site.kind.is_call() => (site.integer_arguments.into(), ALL, ALL),
                Some(site) if matches!(site.kind, SiteKind::Trap(_) | SiteKind::Throw) => (0, ALL, ALL),
                Some(_) => (0, 0, 0),
                None => (ARGUMENTS.len(), ALL, 0),
            };
            Other { reads: plain.reads | arguments(count), may_write, kills, is_call: true, ..plain }
        }
        Mnemonic::Ret => Other { reads: RAX, ends_path: true, ..plain },
        Mnemonic::Ud2 => Other { ends_path: true, ..plain },
        Mnemonic::Push | Mnemonic::Pop => Other { may_write: named | bit(RSP), ..plain },
        Mnemonic::Mov | Mnemonic::Shlx | Mnemonic::Shrx | Mnemonic::Sarx | Mnemonic::Rorx | Mnemonic::Andn
            if inst.op0_kind() == OpKind::Register && (Named::EAX..=Named::R15).contains(&inst.op0_register()) =>
        {
            let (result, reads) = (general(inst.op0_register()), operands().skip(1).map(general).fold(0, BitOr::bitor));
            Other { reads: reads | addressing, may_write: result, kills: result, ..plain }
        }
        // The jump through a table goes on to its entries.
        Mnemonic::Jmp => plain,
        _ if operands().any(|register| (Named::XMM0..=Named::XMM15).contains(&register)) => plain,
        // Multiplication and division use these two without naming them.
        _ => Other { reads: plain.reads | RAX | RDX, may_write: named | RAX | RDX, ..plain },
    })
}

impl Program {
    pub fn read(code: &MachineCode) -> Self {
        let item = |(offset, item)| match item {
            decode::Item::Instruction(inst) => Item { bytes: offset..inst.next_ip32(), what: classify(code, &inst) },
            decode::Item::Case { table, target } => {
                Item { bytes: offset..offset + 4, what: What::Case { table, target } }
            }
        };
        let mut program = Self { items: decode(code).map(item).collect(), blocks: Vec::new() };
        program.find_blocks(code);
        program
    }

    /// The item that holds the byte at `offset`, or the number of items if it lies beyond them.
    pub fn index_at(&self, offset: u32) -> usize {
        self.items.partition_point(|item| item.bytes.end <= offset)
    }

    fn find_blocks(&mut self, code: &MachineCode) {
        let landings = code.metadata.sites.iter().filter_map(|site| site.landing);
        let entries: Vec<usize> = landings.chain([0]).map(|offset| self.index_at(offset)).collect();
        let mut starts = entries.clone();
        for (index, item) in self.items.iter().enumerate() {
            match item.what {
                What::Jump { target, .. } | What::Case { target, .. } => {
                    starts.extend([index + 1, self.index_at(target)])
                }
                What::Other(other) if other.ends_path => starts.push(index + 1),
                _ => {}
            }
        }
        starts.push(self.items.len());
        starts.sort_unstable();
        starts.dedup();

        let block_at = |index| starts.binary_search(&index).expect("a block starts there");
        let block = |(number, bounds): (usize, &[usize])| {
            let next_is_case = self.items.get(bounds[1]).is_some_and(|next| matches!(next.what, What::Case { .. }));
            let (target, goes_on) = match self.items[bounds[1] - 1].what {
                What::Jump { condition, target } => (Some(target), condition.is_some()),
                What::Case { target, .. } => (Some(target), next_is_case),
                What::Other(other) => (None, !other.ends_path),
                _ => (None, true),
            };
            let next = (goes_on && bounds[1] < self.items.len()).then_some(number + 1);
            let successors = target.map(|target| block_at(self.index_at(target))).into_iter().chain(next).collect();
            Block { items: bounds[0]..bounds[1], successors, is_entry: false }
        };
        let mut blocks: Vec<Block> = starts.windows(2).enumerate().map(block).collect();
        entries.into_iter().for_each(|entry| blocks[block_at(entry)].is_entry = true);
        self.blocks = blocks;
    }
}
