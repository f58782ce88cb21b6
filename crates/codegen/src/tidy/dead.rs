//! Deletes the moves that nothing reads, and merges a move into the one instruction that does.

use super::form::{
    COMPARE_REG, COMPARE_RM, Form, LOAD, MOVE_IMMEDIATE, Operand, RBP, RSP, Registers, SIGN_EXTEND, bit,
};
use super::program::{Item, Program, What};

/// `r15` holds the context.
const ALWAYS_LIVE: Registers = 1 << RSP | 1 << RBP | 1 << 15;

fn is_dead(what: What, live_after: Registers) -> bool {
    let What::Form(mut form) = what else { return false };
    form.result().is_some_and(|result| live_after & bit(*result) == 0)
}

fn live_before(what: What, live_after: Registers) -> Registers {
    let (reads, kills) = match what {
        What::Form(form) if !is_dead(what, live_after) => form.reads_and_writes(),
        What::Other(other) => (other.reads, other.kills),
        _ => (0, 0),
    };
    live_after & !kills | reads | ALWAYS_LIVE
}

/// The registers that are live at the end of each block.
fn analyse(program: &Program) -> Vec<Registers> {
    let (mut at_start, mut at_end) = (vec![0; program.blocks.len()], vec![0; program.blocks.len()]);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (number, block) in program.blocks.iter().enumerate().rev() {
            let live = block.successors.iter().fold(ALWAYS_LIVE, |live, &successor| live | at_start[successor]);
            if std::mem::replace(&mut at_end[number], live) != live {
                let items = program.items[block.items.clone()].iter();
                at_start[number] = items.rfold(live, |live, item| live_before(item.what, live));
                changed = true;
            }
        }
    }
    at_end
}

/// One instruction that does the work of two.
fn merge(mut first: Form, mut second: Form, live_after: Registers) -> Option<Form> {
    if first.pops_frame() && second.as_copy().is_some_and(|(target, _)| target == RSP) {
        return Some(second);
    }
    if let Some(unsigned) = first.masked_by(second) {
        return Some(unsigned);
    }
    let passed = *first.result()?;
    if live_after & !second.reads_and_writes().1 & bit(passed) != 0 {
        return None;
    }
    let loads = first.opcode == LOAD && matches!(first.rm, Operand::Memory { .. });
    let (is_load, is_narrow_load) = (loads && first.wide == second.wide, loads && !first.wide);
    let merged = match second.rm {
        _ if second.as_copy().is_some_and(|(_, source)| source == passed) => {
            *first.result()? = second.reg;
            return Some(first);
        }
        Operand::Register(other) if is_load && matches!(second.opcode, COMPARE_REG | COMPARE_RM) => {
            let is_in_rm = other == passed;
            if is_in_rm == (second.reg == passed) {
                return None;
            }
            let opcode = if is_in_rm { second.opcode } else { COMPARE_REG + COMPARE_RM - second.opcode };
            return Some(Form { opcode, reg: if is_in_rm { second.reg } else { other }, rm: first.rm, ..second });
        }
        Operand::Register(source) if second.opcode == SIGN_EXTEND && source == passed && is_narrow_load => {
            return Some(Form { rm: first.rm, ..second });
        }
        _ if is_load && let Some(operation) = second.with_source_in_rm() => {
            let only_reads_it = operation.rm == Operand::Register(passed) && operation.reg != passed;
            return only_reads_it.then_some(Form { rm: first.rm, ..operation });
        }
        // An address in the low 2 GiB needs no register.
        Operand::Memory { base, index, displacement } if first.opcode == MOVE_IMMEDIATE && base == Some(passed) => {
            let displacement = displacement.checked_add(first.immediate).filter(|_| first.immediate >= 0)?;
            second.rm = Operand::Memory { base: None, index, displacement };
            second
        }
        _ => return None,
    };
    (merged.reads_and_writes().0 & bit(passed) == 0).then_some(merged)
}

fn tidy_block(items: &mut [Item], mut live: Registers) {
    for index in (0..items.len()).rev() {
        if is_dead(items[index].what, live) {
            items[index].what = What::Deleted;
        }
        let What::Form(second) = items[index].what else {
            live = live_before(items[index].what, live);
            continue;
        };
        let mut before = live_before(items[index].what, live);
        for earlier in (0..index).rev() {
            match items[earlier].what {
                what if matches!(what, What::Deleted) || is_dead(what, before) => {}
                What::Form(first) if let Some(merged) = merge(first, second, live) => {
                    (items[earlier].what, items[index].what) = (What::Deleted, What::Form(merged));
                    before = live_before(items[index].what, live);
                    break;
                }
                _ => break,
            }
            items[earlier].what = What::Deleted;
        }
        live = before;
    }
}

pub(super) fn remove(program: &mut Program) {
    for (live, block) in analyse(program).into_iter().zip(&program.blocks) {
        tidy_block(&mut program.items[block.items.clone()], live);
    }
}
