//! Writes the instructions out again, with short jumps and aligned loops, and moves every offset that refers to them.

use super::program::{Program, What};
use crate::machine_code::MachineCode;

const SHORT_JUMP: u32 = 2;
/// The processor fetches this many bytes at once, and a small loop is slower for each more that it touches.
const LINE: u32 = 64;
const LARGEST_ALIGNED_LOOP: u32 = 2 * LINE;
const CONSTANT_ALIGNMENT: u32 = 16;
const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];
/// The padding runs each time that its loop is entered.
const MOST_PADDING: u32 = 2 * NOPS.len() as u32;

struct Layout<'a> {
    program: &'a Program,
    sizes: Vec<u32>,
    /// The index of each jump, and that of its target.
    jumps: Vec<(usize, usize)>,
    /// The first and last index of each innermost loop that makes no call, in order.
    loops: Vec<(usize, usize)>,
    /// Where each item starts, and then where the last one ends.
    starts: Vec<u32>,
}

impl<'a> Layout<'a> {
    fn new(program: &'a Program) -> Self {
        let (sizes, jumps, loops, starts) = Default::default();
        let mut layout = Self { program, sizes, jumps, loops, starts };
        let mut free_from = 0;
        for (index, item) in program.items.iter().enumerate() {
            layout.sizes.push(match item.what {
                What::Form(form) => form.encode().len() as u32,
                What::Jump { .. } => SHORT_JUMP,
                What::Deleted => 0,
                _ => item.bytes.len() as u32,
            });
            match item.what {
                What::Jump { target, .. } => {
                    let target = program.index_at(target);
                    layout.jumps.push((index, target));
                    if (free_from..=index).contains(&target) {
                        layout.loops.push((target, index));
                        free_from = index + 1;
                    }
                }
                What::Other(other) if other.is_call => free_from = index + 1,
                _ => {}
            }
        }
        layout.place();
        while layout.lengthen_jumps() {
            layout.place();
        }
        layout
    }

    fn place(&mut self) {
        let (mut loops, mut offset) = (self.loops.iter().peekable(), 0);
        self.starts.clear();
        for (index, &size) in self.sizes.iter().enumerate() {
            if let Some(&(first, last)) = loops.next_if(|found| found.0 == index) {
                let (length, into_line) = (self.sizes[first..=last].iter().sum::<u32>(), offset % LINE);
                let touches_more = (into_line + length).div_ceil(LINE) > length.div_ceil(LINE);
                if touches_more && length <= LARGEST_ALIGNED_LOOP && LINE - into_line <= MOST_PADDING {
                    offset += LINE - into_line;
                }
            }
            self.starts.push(offset);
            offset += size;
        }
        self.starts.push(offset);
    }

    /// No jump ever shrinks again, so this settles.
    fn lengthen_jumps(&mut self) -> bool {
        let mut changed = false;
        for &(index, target) in &self.jumps {
            let distance = self.starts[target].wrapping_sub(self.end(index)) as i32;
            if self.sizes[index] == SHORT_JUMP && i8::try_from(distance).is_err() {
                let is_conditional = matches!(self.program.items[index].what, What::Jump { condition: Some(_), .. });
                self.sizes[index] = 5 + u32::from(is_conditional);
                changed = true;
            }
        }
        changed
    }

    fn end(&self, index: usize) -> u32 {
        self.starts[index] + self.sizes[index]
    }

    fn old_end(&self) -> u32 {
        self.program.items.last().map_or(0, |item| item.bytes.end)
    }

    /// Where what follows the instructions goes. It keeps its alignment.
    fn constants(&self) -> u32 {
        let end = self.starts[self.sizes.len()];
        end + self.old_end().wrapping_sub(end) % CONSTANT_ALIGNMENT
    }

    /// The new offset of the byte that was at `offset`.
    fn moved(&self, offset: u32) -> u32 {
        let index = self.program.index_at(offset);
        match self.program.items.get(index) {
            Some(item) => self.starts[index] + (offset - item.bytes.start),
            None => self.constants() + (offset - self.old_end()),
        }
    }

    /// The new end of what ended at `offset`, before any padding.
    fn moved_end(&self, offset: u32) -> u32 {
        self.program.index_at(offset).checked_sub(1).map_or(0, |previous| self.end(previous))
    }

    fn emit(&self, old: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(old.len());
        for (index, item) in self.program.items.iter().enumerate() {
            while let Some(missing) = (self.starts[index] as usize - bytes.len()).checked_sub(1) {
                bytes.extend_from_slice(NOPS[missing.min(NOPS.len() - 1)]);
            }
            let distance = |target: u32, from: u32| self.moved(target).wrapping_sub(from).to_le_bytes();
            match item.what {
                What::Deleted => {}
                What::Form(form) => bytes.extend_from_slice(&form.encode()),
                What::Case { table, target } => bytes.extend(distance(target, self.moved(table))),
                What::Jump { condition, target } => {
                    let [a, b, c, d] = distance(target, self.end(index));
                    match (condition, self.sizes[index]) {
                        (None, SHORT_JUMP) => bytes.extend([0xeb, a]),
                        (None, _) => bytes.extend([0xe9, a, b, c, d]),
                        (Some(condition), SHORT_JUMP) => bytes.extend([0x70 | condition, a]),
                        (Some(condition), _) => bytes.extend([0x0f, 0x80 | condition, a, b, c, d]),
                    }
                }
                What::Other(other) => {
                    bytes.extend_from_slice(&old[item.bytes.start as usize..item.bytes.end as usize]);
                    if let Some((at, target)) = other.relative {
                        let at = self.starts[index] as usize + usize::from(at);
                        bytes[at..at + 4].copy_from_slice(&distance(target, self.end(index)));
                    }
                }
            }
        }
        if let constants @ [_, ..] = &old[self.old_end() as usize..] {
            bytes.resize(self.constants() as usize, 0);
            bytes.extend_from_slice(constants);
        }
        bytes
    }
}

pub(super) fn write(program: &Program, code: &mut MachineCode) {
    let layout = Layout::new(program);
    code.bytes = layout.emit(&code.bytes);
    for relocation in &mut code.relocations {
        relocation.offset = layout.moved(relocation.offset);
    }
    for site in &mut code.metadata.sites {
        site.return_offset = layout.moved_end(site.return_offset);
        site.landing = site.landing.map(|landing| layout.moved(landing));
    }
    code.spans.retain_mut(|(span, _)| {
        *span = layout.moved_end(span.start)..layout.moved_end(span.end);
        span.start < span.end
    });
}
