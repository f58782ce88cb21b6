//! The heap as the rest of the VM sees it.

mod collection;

use crate::collector::check::check;
use crate::collector::policy::Policy;
use crate::collector::stress::Stress;
use crate::config::Config;
use crate::error::{Corruption, CreateError, OutOfMemory};
use crate::memory::region::Region;
use crate::object::{Hub, Ref, Roots, Shape};
use crate::report::{Report, Statistics};
use crate::spaces::Spaces;
use crate::spaces::buffer::AllocationBuffer;
use crate::spaces::cards::Barrier;
use crate::spaces::slots::{RootSlot, StaticSlot};
use crate::spaces::tags::{Tag, Tags};
use crate::strings::{Deduplicator, InternTable, StringTables};

/// HotSpot's limit, which programs know.
const MAX_ARRAY_LENGTH: u32 = i32::MAX as u32 - 2;

/// One VM's objects. Only the methods that take [`Roots`] move them.
pub struct Heap {
    spaces: Spaces,
    strings: StringTables,
    policy: Policy,
    /// Whether an allocation has failed for want of any room, and the caller has not yet asked for the reserve.
    is_stalled: bool,
    stress: Option<Stress>,
    identity_hashes: fastrand::Rng,
    /// Its count of allocated bytes leaves out the current nursery.
    statistics: Statistics,
    reports: Vec<Report>,
}

impl Heap {
    /// Creates a heap, and the buffer that must be passed to it from then on.
    pub fn new(config: &Config) -> Result<(Self, AllocationBuffer), CreateError> {
        let spaces = Spaces::reserve(config.max_size)?;
        let mut heap = Self {
            strings: StringTables {
                interned: InternTable::new(spaces.cards.barrier().young_start()),
                deduplicator: config.deduplicate_strings.then(Deduplicator::default),
            },
            policy: Policy::new(spaces.max_size, config.initial_size),
            is_stalled: false,
            stress: config.stress_seed.map(Stress::new),
            identity_hashes: fastrand::Rng::with_seed(0),
            statistics: Statistics::default(),
            reports: Vec::new(),
            spaces,
        };
        let mut buffer = AllocationBuffer::default();
        heap.open_nursery(&mut buffer, 0);
        Ok((heap, buffer))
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
    pub fn current_size(&self, buffer: &AllocationBuffer) -> usize {
        let old_size = self.policy.full_threshold().max(self.spaces.retained());
        (old_size + self.spaces.young.nursery(buffer).capacity()).min(self.max_size())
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
    /// counts only for an array. After a failure, see [`Heap::open_reserve`].
    pub fn allocate(
        &mut self,
        buffer: &mut AllocationBuffer,
        hub: &Hub,
        length: u32,
        roots: &mut Roots<'_>,
    ) -> Result<Ref, OutOfMemory> {
        let size = checked_size(hub, length)?;
        let fits_nursery = buffer.top + size <= buffer.end;
        if !fits_nursery && self.policy.is_large(size) {
            self.policy.after_large(size);
        }
        let fits_old_space = self.policy.is_large(size)
            && !self.is_stalled
            && self.spaces.retained() + size <= self.policy.full_threshold()
            && size <= self.policy.room(self.used_size(buffer));
        if !fits_nursery && !fits_old_space {
            self.make_room(buffer, size, roots)?;
        }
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
        let size = checked_size(hub, length)?;
        let used = self.used_size(buffer) + size;
        if used > self.max_size() {
            return Err(OutOfMemory::Heap);
        }
        buffer.end = buffer.end.min(buffer.top + self.policy.room(used));
        self.statistics.allocated_bytes += size as u64;
        self.spaces.tags.iter_mut().for_each(|tags| tags.allocated_objects += 1);
        let object = self.spaces.old.allocate_zeroed(size);
        object.write_header(hub, length);
        // Stores into a fresh object skip the barrier, wherever it lies.
        if hub.shape.has_references() {
            self.barrier().dirty_range(object.raw()..object.raw() + size as u32);
        }
        Ok(object)
    }

    /// Follows the cutting up of an array from [`Heap::allocate_without_collecting`] into a group, since that may be old.
    pub fn note_group(&mut self, container: Ref) {
        if self.spaces.old.region().in_use().contains(&container.raw()) {
            self.spaces.old.record_group(container);
        }
    }

    /// The object's identity hash: positive, and the same wherever the object moves.
    pub fn identity_hash(&mut self, object: Ref) -> i32 {
        loop {
            if let Some(hash) = object.assigned_hash() {
                return hash;
            }
            object.assign_hash(self.identity_hashes.u32(..));
        }
    }

    /// The canonical string equal to `string`, which becomes that if there is none. The table keeps no string alive.
    pub fn intern(&mut self, string: Ref) -> Ref {
        self.strings.interned.intern(string)
    }

    /// The canonical string with these array bytes and this coder (zero if the class has none), if there is one.
    pub fn find_interned(&self, bytes: &[u8], coder: u8) -> Option<Ref> {
        self.strings.interned.find(bytes, coder)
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
        let in_nursery = self.spaces.young.nursery(buffer).used() as u64;
        Statistics { allocated_bytes: self.statistics.allocated_bytes + in_nursery, ..self.statistics }
    }

    /// Lets objects have tags, and starts counting them.
    pub fn start_tagging(&mut self) {
        self.spaces.tags = Some(Tags::new(self.barrier().young_start()));
    }

    /// # Panics
    /// Before [`Heap::start_tagging`].
    pub fn tag(&mut self, object: Ref) -> Tag {
        self.spaces.tags.as_mut().expect("tagging has started").of(object)
    }

    /// Zero unless tagging has started.
    pub fn allocated_objects(&self, buffer: &AllocationBuffer) -> u64 {
        let in_nursery = || self.spaces.young.nursery(buffer).objects().count() as u64;
        self.spaces.tags.as_ref().map_or(0, |tags| tags.allocated_objects + in_nursery())
    }

    /// Every object in the heap. Straight after a requested [`Heap::collect`] these are exactly the live ones.
    pub fn objects(&self, buffer: &AllocationBuffer) -> impl Iterator<Item = Ref> {
        self.spaces
            .regions(buffer)
            .into_iter()
            .flat_map(Region::objects)
            .filter(|&object| !self.spaces.old.is_filler(object))
    }

    /// Checks every header, reference, root and card.
    pub fn check(&self, buffer: &AllocationBuffer, roots: &mut Roots<'_>) -> Result<(), Corruption> {
        check(&self.spaces, &self.strings, buffer, roots)
    }
}

fn checked_size(hub: &Hub, length: u32) -> Result<usize, OutOfMemory> {
    if hub.shape.is_array() && length > MAX_ARRAY_LENGTH {
        return Err(OutOfMemory::ArrayLength);
    }
    Ok(hub.shape.size(length))
}
