//! Makes each instruction read the register that a value was first in, so that copies of it go unused.

use super::form::{Form, RBP, RSP, Register, Registers, bit};
use super::program::{Program, What};

/// What is known about the registers at one place.
#[derive(Clone, Copy, PartialEq)]
struct Known {
    /// For each register, the one that it is a copy of, or else itself.
    originals: [Register; 16],
    /// Those whose upper half is zero.
    narrow: Registers,
}

impl Known {
    const NOTHING: Self = Self { originals: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], narrow: 0 };

    fn original(self, register: Register) -> Register {
        self.originals[usize::from(register)]
    }

    fn keep_copies(&mut self, holds: impl Fn(Register, Register) -> bool) {
        for (original, register) in self.originals.iter_mut().zip(0..) {
            if !holds(register, *original) {
                *original = register;
            }
        }
    }

    fn meet(mut self, other: Self) -> Self {
        self.keep_copies(|register, original| other.original(register) == original);
        Self { narrow: self.narrow & other.narrow, ..self }
    }

    fn overwrite(&mut self, written: Registers, is_narrow: bool) {
        self.narrow = if is_narrow { self.narrow | written } else { self.narrow & !written };
        if written != 0 && self.originals != Self::NOTHING.originals {
            self.keep_copies(|register, original| (bit(register) | bit(original)) & written == 0);
        }
    }

    /// The target and the source, if the instruction leaves the two the same.
    fn as_copy(self, form: Form) -> Option<(Register, Register)> {
        Form { wide: true, ..form }.as_copy().filter(|&(_, source)| form.wide || self.narrow & bit(source) != 0)
    }

    /// Returns whether the instruction copies a value to where it already is.
    fn step(&mut self, what: What) -> bool {
        match what {
            What::Form(form) if let Some((target, source)) = self.as_copy(form) => {
                let original = self.original(source);
                if self.original(target) == original {
                    return true;
                }
                self.overwrite(bit(target), self.narrow & bit(source) != 0);
                // The frame and stack pointers are no copies of each other, whatever they hold.
                if !matches!(target, RSP | RBP) {
                    self.originals[usize::from(target)] = original;
                }
            }
            What::Form(form) => self.overwrite(form.reads_and_writes().1, !form.wide),
            What::Other(other) => self.overwrite(other.may_write, false),
            _ => {}
        }
        false
    }
}

/// What holds on entry to each block, on every path. None for a block that nothing reaches.
fn analyse(program: &Program) -> Vec<Option<Known>> {
    let mut on_entry: Vec<_> = program.blocks.iter().map(|block| block.is_entry.then_some(Known::NOTHING)).collect();
    let mut is_due: Vec<bool> = on_entry.iter().map(Option::is_some).collect();
    while is_due.contains(&true) {
        for (number, block) in program.blocks.iter().enumerate() {
            let Some(mut state) = on_entry[number].filter(|_| std::mem::take(&mut is_due[number])) else { continue };
            for item in &program.items[block.items.clone()] {
                state.step(item.what);
            }
            for &successor in &block.successors {
                let met = on_entry[successor].unwrap_or(state).meet(state);
                is_due[successor] |= on_entry[successor].replace(met) != Some(met);
            }
        }
    }
    on_entry
}

pub(super) fn propagate(program: &mut Program) {
    for (state, block) in analyse(program).into_iter().zip(&program.blocks) {
        let mut state = state.unwrap_or(Known::NOTHING);
        for item in &mut program.items[block.items.clone()] {
            let before = state;
            if state.step(item.what) {
                item.what = What::Deleted;
            } else if let What::Form(form) = &mut item.what {
                form.substitute(|register| before.original(register));
            }
        }
    }
}
