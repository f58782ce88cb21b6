//! Makes each instruction read the register that a value was first in, so that copies of it go unused.

use super::form::{Register, Registers, bit};
use super::program::{Program, What};

/// For each register, the one that it is a copy of, or else itself.
#[derive(Clone, Copy, PartialEq)]
struct Originals([Register; 16]);

impl Originals {
    const NONE: Self = Self([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

    fn of(self, register: Register) -> Register {
        self.0[usize::from(register)]
    }

    fn keep_if(&mut self, holds: impl Fn(Register, Register) -> bool) {
        for (original, register) in self.0.iter_mut().zip(0..) {
            if !holds(register, *original) {
                *original = register;
            }
        }
    }

    fn overwrite(&mut self, written: Registers) {
        if written != 0 && *self != Self::NONE {
            self.keep_if(|register, original| (bit(register) | bit(original)) & written == 0);
        }
    }

    /// Returns whether the instruction copies a value to where it already is.
    fn step(&mut self, what: What) -> bool {
        match what {
            What::Form(form) if let Some((target, source)) = form.as_copy() => {
                let source = self.of(source);
                if self.of(target) == source {
                    return true;
                }
                self.overwrite(bit(target));
                // The frame and stack pointers are no copies of each other, whatever they hold.
                if !matches!(target, 4 | 5) {
                    self.0[usize::from(target)] = source;
                }
            }
            What::Form(form) => self.overwrite(form.reads_and_writes().1),
            What::Other(other) => self.overwrite(other.may_write),
            _ => {}
        }
        false
    }
}

/// What holds on entry to each block, on every path. None for a block that nothing reaches.
fn analyse(program: &Program) -> Vec<Option<Originals>> {
    let mut on_entry: Vec<_> = program.blocks.iter().map(|block| block.is_entry.then_some(Originals::NONE)).collect();
    let mut is_due: Vec<bool> = on_entry.iter().map(Option::is_some).collect();
    while is_due.contains(&true) {
        for (number, block) in program.blocks.iter().enumerate() {
            let Some(mut state) = on_entry[number].filter(|_| std::mem::take(&mut is_due[number])) else { continue };
            for item in &program.items[block.items.clone()] {
                state.step(item.what);
            }
            for &successor in &block.successors {
                let mut met = on_entry[successor].unwrap_or(state);
                met.keep_if(|register, original| state.of(register) == original);
                is_due[successor] |= on_entry[successor].replace(met) != Some(met);
            }
        }
    }
    on_entry
}

pub(super) fn propagate(program: &mut Program) {
    for (state, block) in analyse(program).into_iter().zip(&program.blocks) {
        let mut state = state.unwrap_or(Originals::NONE);
        for item in &mut program.items[block.items.clone()] {
            let before = state;
            if state.step(item.what) {
                item.what = What::Deleted;
            } else if let What::Form(form) = &mut item.what {
                form.substitute(|register| before.of(register));
            }
        }
    }
}
