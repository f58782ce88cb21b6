//! Writes a `StackMapTable` attribute.

use super::buffer::{Put, Table, count};
use super::pool::PoolBuilder;
use crate::error::FormatError;
use crate::read::{StackMapFrame, VerificationType};

/// The attribute's data for `frames`, whose bcis must be strictly ascending.
pub(crate) fn stack_map_table(pool: &mut PoolBuilder, frames: &[StackMapFrame<'_>]) -> Result<Vec<u8>, FormatError> {
    let mut table = Table::default();
    let mut previous: Option<&StackMapFrame<'_>> = None;
    for frame in frames {
        let distance = frame.bci - previous.map_or(0, |previous| previous.bci + 1);
        let has_same_locals = previous.is_some_and(|previous| previous.locals == frame.locals);
        let row = table.row();
        if has_same_locals && frame.stack.len() <= 1 && distance < StackMapFrame::SAME_WITH_ONE.into() {
            row.push(distance as u8 + StackMapFrame::SAME_WITH_ONE * frame.stack.len() as u8);
            write_types(pool, &frame.stack, row);
        } else {
            row.push(StackMapFrame::FULL);
            row.put_u16(distance as u16);
            for types in [&frame.locals, &frame.stack] {
                row.put_u16(count(types.len())?);
                write_types(pool, types, row);
            }
        }
        previous = Some(frame);
    }
    table.to_bytes()
}

fn write_types(pool: &mut PoolBuilder, types: &[VerificationType<'_>], out: &mut Vec<u8>) {
    for &entry in types {
        match entry {
            VerificationType::Object(name) => {
                out.push(VerificationType::OBJECT_TAG);
                out.put_u16(pool.class(name));
            }
            VerificationType::Uninitialized(bci) => {
                out.push(VerificationType::UNINITIALIZED_TAG);
                out.put_u16(bci as u16);
            }
            _ => out.extend(VerificationType::SIMPLE.iter().position(|row| row.0 == entry).map(|tag| tag as u8)),
        }
    }
}
