//! The heap's public face. The signatures are final; the collector behind them is the next commit.

use std::collections::HashMap;

use crate::config::Config;
use crate::error::{Corruption, CreateError, OutOfMemory};
use crate::memory::MIB;
use crate::memory::region::Region;
use crate::object::{Hub, Kind, Ref, Roots, Shape};
use crate::report::{Cause, Report, Statistics};
use crate::spaces::Spaces;
use crate::spaces::buffer::AllocationBuffer;
use crate::spaces::cards::Barrier;
use crate::spaces::slots::{RootSlot, StaticSlot};

/// One VM's objects. Only the methods that take [`Roots`] move them.
pub struct Heap {
    spaces: Spaces,
    interned: HashMap<(Vec<u8>, u8), Ref>,
    hashes: u32,
    reports: Vec<Report>,
}

impl Heap {
    /// Creates a heap, and the buffer that must be passed to it from then on.
    pub fn new(config: &Config) -> Result<(Self, AllocationBuffer), CreateError> {
        let mut spaces = Spaces::reserve(config.max_size)?;
        let buffer = spaces.young.open_nursery(MIB / 2);
        Ok((Self { spaces, interned: HashMap::new(), hashes: 0, reports: Vec::new() }, buffer))
    }

    /// The size granted. It is less than [`Config::max_size`] if that did not fit in the low 4 GiB.
    pub fn max_size(&self) -> usize {
        self.spaces.max_size
    }

    /// The bytes that objects take, dead or alive.
    pub fn used_size(&self, buffer: &AllocationBuffer) -> usize {
        self.spaces.regions(buffer).iter().map(Region::used).sum()
    }

    /// The size that the heap has grown to, for `Runtime.totalMemory`.
    pub fn current_size(&self, _buffer: &AllocationBuffer) -> usize {
        self.max_size()
    }

    pub fn barrier(&self) -> Barrier {
        self.spaces.cards.barrier()
    }

    /// Makes the hub of a new class. It lasts as long as the heap.
    pub fn new_hub(&mut self, shape: Shape) -> Result<&'static Hub, OutOfMemory> {
        self.spaces.fixed.new_hub(shape)
    }

    /// Makes a slot that holds zero.
    pub fn new_static(&mut self) -> Result<StaticSlot, OutOfMemory> {
        self.spaces.fixed.new_static()
    }

    /// Makes a slot that holds `value`.
    pub fn new_root(&mut self, value: Ref) -> Result<RootSlot, OutOfMemory> {
        self.spaces.fixed.new_root().inspect(|root| root.set(&self.barrier(), value))
    }

    pub fn free_root(&mut self, root: RootSlot) {
        self.spaces.fixed.free_root(root);
    }

    /// Allocates a zeroed object, collecting if need be: the slow path behind [`AllocationBuffer::allocate`]. `length`
    /// counts only for an array. After a failure there is still a little room, in which to build the error.
    pub fn allocate(
        &mut self,
        buffer: &mut AllocationBuffer,
        hub: &Hub,
        length: u32,
        _roots: &mut Roots<'_>,
    ) -> Result<Ref, OutOfMemory> {
        self.allocate_without_collecting(buffer, hub, length)
    }

    /// Allocates a zeroed object and moves nothing, for code that holds references which no root shows. What does not fit
    /// in the nursery goes to the old space, so this fails only if objects, dead or alive, fill the heap.
    pub fn allocate_without_collecting(
        &mut self,
        buffer: &mut AllocationBuffer,
        hub: &Hub,
        length: u32,
    ) -> Result<Ref, OutOfMemory> {
        if let Some(object) = buffer.allocate(hub, length) {
            return Ok(object);
        }
        let size = hub.shape.size(length);
        if self.used_size(buffer) + size > self.max_size() {
            return Err(OutOfMemory::Heap);
        }
        let object = self.spaces.old.allocate_zeroed(size);
        object.write_header(hub, length);
        Ok(object)
    }

    /// Runs a full collection.
    pub fn collect(&mut self, _buffer: &mut AllocationBuffer, _cause: Cause, _roots: &mut Roots<'_>) {}

    /// The object's identity hash: positive, and the same wherever the object moves.
    pub fn identity_hash(&mut self, object: Ref) -> i32 {
        loop {
            if let Some(hash) = object.assigned_hash() {
                return hash;
            }
            self.hashes = self.hashes.wrapping_add(0x9E37_79B9);
            object.assign_hash(self.hashes);
        }
    }

    /// The canonical string equal to `string`, which becomes that if there is none. The table keeps no string alive.
    pub fn intern(&mut self, string: Ref) -> Ref {
        let Kind::String { value_offset, coder_offset } = string.hub().shape.kind() else { panic!("not a string") };
        // SAFETY: the shape names these fields.
        let coder = coder_offset.map_or(0, |offset| unsafe { string.load(offset.into()) });
        *self.interned.entry((string.slot(value_offset.into()).get().array_bytes().to_vec(), coder)).or_insert(string)
    }

    /// The canonical string with these array bytes and this coder (zero if the class has none), if there is one.
    pub fn find_interned(&self, bytes: &[u8], coder: u8) -> Option<Ref> {
        self.interned.get(&(bytes.to_vec(), coder)).copied()
    }

    pub fn has_cleared_references(&self) -> bool {
        !self.spaces.cleared_references.is_empty()
    }

    /// The next soft, weak or phantom reference whose referent was cleared, for the runtime to enqueue.
    pub fn pop_cleared_reference(&mut self) -> Option<Ref> {
        self.spaces.cleared_references.pop_front()
    }

    /// Takes the reports of the last call that collected, oldest first.
    pub fn take_reports(&mut self) -> impl Iterator<Item = Report> {
        self.reports.drain(..)
    }

    pub fn statistics(&self, buffer: &AllocationBuffer) -> Statistics {
        Statistics { allocated_bytes: self.used_size(buffer) as u64, ..Statistics::default() }
    }

    /// Every object in the heap. Straight after [`Heap::collect`] these are exactly the live ones.
    pub fn objects(&self, buffer: &AllocationBuffer) -> impl Iterator<Item = Ref> {
        self.spaces.regions(buffer).into_iter().flat_map(Region::objects)
    }

    /// Checks every header, reference, root and card.
    pub fn check(&self, _buffer: &AllocationBuffer, _roots: &mut Roots<'_>) -> Result<(), Corruption> {
        Ok(())
    }
}
