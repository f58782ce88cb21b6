//! Reads machine code back, telling instructions from jump tables and constants.

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind};

use crate::lower::Role;
use crate::machine_code::MachineCode;

pub(crate) enum Item {
    Instruction(Instruction),
    /// An entry of the jump table that starts at `table`, and where it leads.
    Case {
        table: u32,
        target: u32,
    },
}

/// Everything up to the constants, which follow the last instruction, each with its offset.
pub(crate) fn decode(code: &MachineCode) -> impl Iterator<Item = (u32, Item)> {
    let last_marked = code.spans.last().map_or(0, |(span, _)| span.end);
    let table_end = |offset| code.mark_at(offset).filter(|(_, mark)| mark.role == Role::JumpTable).map(|(end, _)| end);
    let mut decoder = Decoder::new(64, &code.bytes, DecoderOptions::NONE);
    let (mut next, mut constants, mut table) = (0, code.bytes.len() as u32, 0..0u32);
    std::iter::from_fn(move || {
        let offset = next;
        let rest = code.bytes.get(offset as usize..constants as usize)?;
        if table.contains(&offset) {
            next += 4;
            let target = table.start.wrapping_add_signed(i32::from_le_bytes(*rest.first_chunk()?));
            return Some((offset, Item::Case { table: table.start, target }));
        }
        if *rest.first()? == 0 && offset >= last_marked {
            return None;
        }
        decoder.set_position(offset as usize).ok()?;
        decoder.set_ip(offset.into());
        let inst = decoder.decode();
        next = inst.next_ip32();
        if inst.mnemonic() == Mnemonic::Jmp && inst.op0_kind() == OpKind::Register {
            table = next..table_end(offset).unwrap_or(next);
        } else if inst.is_ip_rel_memory_operand() && table_end(offset).is_none() {
            constants = constants.min(inst.memory_displacement32());
        }
        Some((offset, Item::Instruction(inst)))
    })
}
