//! Allocation and collection: the heap, with the VM's roots supplied.

use cortado_classfile::Primitive;
use cortado_heap::{AllocationBuffer, Cause, Heap, Hub, OutOfMemory, Ref, RootSlot, RootVisitor, Roots};

use crate::{ClassRef, Event, JavaResult, Obj, Vm};

impl Vm {
    #[inline(always)]
    fn buffer(&self) -> AllocationBuffer {
        AllocationBuffer { top: self.context.allocation_top.get(), end: self.context.allocation_end.get() }
    }

    /// Allocates a zeroed object if it fits in the nursery. `length` counts only for an array.
    #[inline(always)]
    pub(crate) fn try_allocate(&self, hub: &Hub, length: u32) -> Option<Ref> {
        let mut buffer = self.buffer();
        let object = buffer.allocate(hub, length)?;
        self.context.allocation_top.set(buffer.top);
        Some(object)
    }

    /// Allocates a zeroed object, collecting if need be.
    #[inline]
    pub(crate) fn allocate(&self, class: ClassRef, length: u32) -> JavaResult<Ref> {
        self.check_may_move();
        if class.group().is_some() {
            self.stop_inlining(class, "an instance was made by reflection");
        }
        self.try_allocate(class.hub, length).map_or_else(|| self.collect_and_allocate(class.hub, length), Ok)
    }

    #[cold]
    fn collect_and_allocate(&self, hub: &Hub, length: u32) -> JavaResult<Ref> {
        self.allocate_or_fail(hub, length).map_err(|shortage| self.out_of_memory(shortage))
    }

    /// Like [`Vm::allocate`], but a failure builds no error.
    pub(crate) fn allocate_or_fail(&self, hub: &Hub, length: u32) -> Result<Ref, OutOfMemory> {
        self.with_heap(|heap, buffer, roots| heap.allocate(buffer, hub, length, roots))
    }

    pub(crate) fn allocate_without_collecting(&self, class: ClassRef, length: u32) -> Result<Ref, OutOfMemory> {
        let allocate =
            |hub: &Hub, length| self.with_heap(|heap, buffer, _| heap.allocate_without_collecting(buffer, hub, length));
        let Some(group) = class.group() else { return allocate(class.hub, length) };
        self.allocate_group(class, group, allocate).inspect(|&container| self.heap.borrow_mut().note_group(container))
    }

    pub(crate) fn open_reserve(&self) {
        self.with_heap(|heap, buffer, _| heap.open_reserve(buffer));
    }

    /// An instance whose constructor has not run. Its class is initialised first.
    pub fn new_instance(&self, class: ClassRef) -> JavaResult<Obj> {
        class.check_instantiable().map_err(|error| self.raise(error))?;
        self.initialise(class)?;
        self.non_null(self.allocate(class, 0)?)
    }

    /// An instance of a concrete class that may not be initialised yet. No code must see it until that is.
    pub fn new_uninitialised(&self, class: ClassRef) -> JavaResult<Obj> {
        self.non_null(self.allocate(class, 0)?)
    }

    /// Runs a full collection, as `System.gc` does.
    pub fn collect(&self) {
        self.with_heap(|heap, buffer, roots| heap.collect(buffer, Cause::Requested, roots));
    }

    /// Throws `OutOfMemoryError` now, ahead of work that could not recover from one halfway.
    pub fn ensure_free_heap(&self, bytes: usize) -> JavaResult<()> {
        if self.inspect_heap(|heap, buffer| heap.used_size(buffer) + 2 * bytes < heap.max_size() / 8 * 7) {
            return Ok(());
        }
        self.allocate(self.primitive_array_class(Primitive::Byte), bytes as u32).map(drop)
    }

    /// Lends the heap, for its sizes, statistics and objects.
    pub fn inspect_heap<T>(&self, look: impl FnOnce(&Heap, &AllocationBuffer) -> T) -> T {
        look(&self.heap.borrow(), &self.buffer())
    }

    pub fn identity_hash(&self, object: &Obj) -> i32 {
        self.identity_hash_of(object.raw())
    }

    /// Zero for null.
    #[inline]
    pub(crate) fn identity_hash_of(&self, object: Ref) -> i32 {
        let Some(object) = object.non_null() else { return 0 };
        object.assigned_hash().unwrap_or_else(|| self.heap.borrow_mut().identity_hash(object))
    }

    /// The next soft, weak or phantom reference whose referent a collection has cleared.
    pub fn pop_cleared_reference(&self) -> Option<Obj> {
        self.handle(self.heap.borrow_mut().pop_cleared_reference()?)
    }

    /// Keeps `object` for as long as the VM lives, at a fixed address.
    pub(crate) fn new_root(&self, object: Ref) -> JavaResult<RootSlot> {
        self.new_metadata(|heap| heap.new_root(object))
    }

    pub(crate) fn new_metadata<T>(&self, make: impl FnOnce(&mut Heap) -> Result<T, OutOfMemory>) -> JavaResult<T> {
        let made = make(&mut self.heap.borrow_mut());
        made.map_err(|shortage| self.out_of_memory(shortage))
    }

    fn with_heap<T>(&self, work: impl FnOnce(&mut Heap, &mut AllocationBuffer, &mut Roots<'_>) -> T) -> T {
        let (mut heap, mut buffer) = (self.heap.borrow_mut(), self.buffer());
        let result = work(&mut heap, &mut buffer, &mut |visit| self.visit_roots(visit));
        self.context.allocation_top.set(buffer.top);
        self.context.allocation_end.set(buffer.end);

        let reports: Vec<_> = heap.take_reports().collect();
        let cleared = !reports.is_empty() && heap.has_cleared_references();
        drop(heap);
        reports.iter().for_each(|report| self.announce(Event::Collected(report)));
        if cleared {
            self.library.references_cleared(self);
        }
        result
    }

    fn visit_roots(&self, visit: &mut RootVisitor<'_>) {
        self.handles.visit_roots(visit);
        self.for_each_thread(|thread| thread.visit_roots(self, visit));
    }
}
