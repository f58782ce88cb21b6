//! Packs a class's instance fields after, and between, those of its superclasses.

use std::cmp::Reverse;
use std::ops::Range;

use super::layout::{HEADER_SIZE, OBJECT_ALIGNMENT, REFERENCE_SIZE};

/// All that layout needs to know about the type of a field or an array element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Bits8,
    Bits16,
    Bits32,
    Bits64,
    Reference,
}

impl FieldKind {
    /// The size in bytes, which is also the alignment.
    pub const fn size(self) -> u32 {
        match self {
            Self::Bits8 => 1,
            Self::Bits16 => 2,
            Self::Bits32 => 4,
            Self::Bits64 => 8,
            Self::Reference => REFERENCE_SIZE,
        }
    }
}

/// The bytes that a class's instances use, inherited fields included. The default is a bare header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstanceLayout {
    end: u32,
    holes: Vec<Range<u32>>,
    reference_offsets: Vec<u32>,
}

impl Default for InstanceLayout {
    fn default() -> Self {
        Self { end: HEADER_SIZE, holes: Vec::new(), reference_offsets: Vec::new() }
    }
}

impl InstanceLayout {
    /// Lays out a subclass that declares `fields`. Returns its layout, and the fields' offsets in the order given.
    pub fn extend(&self, fields: &[FieldKind]) -> (Self, Vec<u32>) {
        // Widest first leaves the fewest holes; references go together so that they share cache lines.
        let mut order: Vec<usize> = (0..fields.len()).collect();
        order.sort_by_key(|&index| (Reverse(fields[index].size()), fields[index] != FieldKind::Reference));

        let mut layout = self.clone();
        let mut offsets = vec![0; fields.len()];
        for index in order {
            offsets[index] = layout.place(fields[index].size());
            if fields[index] == FieldKind::Reference {
                layout.reference_offsets.push(offsets[index]);
            }
        }
        layout.reference_offsets.sort_unstable();
        (layout, offsets)
    }

    /// The size of an instance in bytes, with its header and padding.
    pub fn size(&self) -> u32 {
        self.end.next_multiple_of(OBJECT_ALIGNMENT)
    }

    /// The offsets of all reference fields, ascending.
    pub fn reference_offsets(&self) -> &[u32] {
        &self.reference_offsets
    }

    fn place(&mut self, size: u32) -> u32 {
        let fitting = self.holes.iter().position(|hole| hole.start.next_multiple_of(size) + size <= hole.end);
        let room = match fitting {
            Some(index) => self.holes.remove(index),
            None => self.end..self.end.next_multiple_of(size) + size,
        };
        let offset = room.start.next_multiple_of(size);
        self.holes.extend([room.start..offset, offset + size..room.end].into_iter().filter(|hole| !hole.is_empty()));
        self.end = self.end.max(room.end);
        offset
    }
}

#[cfg(test)]
mod tests {
    use super::FieldKind::*;
    use super::*;

    #[test]
    fn a_subclass_fills_the_holes_of_its_superclasses() {
        let (first, _) = InstanceLayout::default().extend(&[Bits8]);
        let (second, offsets) = first.extend(&[Bits64]);
        assert_eq!(offsets, [16]);
        let (third, offsets) = second.extend(&[Bits8, Reference, Bits16]);
        assert_eq!(offsets, [9, 12, 10]);
        assert_eq!((third.size(), third.reference_offsets()), (24, &[12][..]));
    }

    #[test]
    fn fields_are_aligned_and_never_overlap() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut layout = InstanceLayout::default();
            let mut taken = std::collections::HashSet::<u32>::from_iter(0..HEADER_SIZE);
            for _ in 0..5 {
                let kinds = [Bits8, Bits16, Bits32, Bits64, Reference];
                let fields: Vec<_> = (0..random.usize(..5)).map(|_| kinds[random.usize(..5)]).collect();
                let offsets;
                (layout, offsets) = layout.extend(&fields);
                for (field, offset) in fields.iter().zip(offsets) {
                    assert_eq!(offset % field.size(), 0);
                    assert!((offset..offset + field.size()).all(|byte| byte < layout.size() && taken.insert(byte)));
                }
            }
            assert!(layout.size() < taken.len() as u32 + 16);
        }
    }
}
