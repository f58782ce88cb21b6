//! The least that a VM needs: a few classes, a stack of roots, and checked access to references.

use cortado_heap::{
    AllocationBuffer, Cause, Config, Corruption, FieldKind, Heap, Hub, InstanceLayout, Kind, OutOfMemory, Ref, Report,
    Roots, Shape,
};

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;

/// Nodes, strings and reference objects all have two references and then eight bytes. The first reference is a string's
/// array, or a referent.
pub const NODE_SIZE: usize = 24;
const FIRST_FIELD: u16 = 8;
const CODER: u16 = 16;
/// More than a shape's bitmap covers.
const WIDE_FIELDS: usize = 70;

#[derive(Clone, Copy)]
pub struct Classes {
    pub empty: &'static Hub,
    pub node: &'static Hub,
    pub wide: &'static Hub,
    pub string: &'static Hub,
    pub soft: &'static Hub,
    pub weak: &'static Hub,
    pub phantom: &'static Hub,
    pub bytes: &'static Hub,
    pub objects: &'static Hub,
}

pub struct Vm {
    pub heap: Heap,
    pub buffer: AllocationBuffer,
    pub classes: Classes,
    pub stack: Vec<Ref>,
    pub reports: Vec<Report>,
}

impl Vm {
    pub fn new(max_size: usize) -> Self {
        Self::with_config(&Config { max_size, ..Config::default() })
    }

    pub fn with_config(config: &Config) -> Self {
        let (mut heap, buffer) = Heap::new(config).unwrap();
        let root = InstanceLayout::default();
        let node = root.extend(&[FieldKind::Reference; 2]).0.extend(&[FieldKind::Bits64]).0;
        let mut hub = |shape| heap.new_hub(shape).unwrap();
        let string = Kind::String { value_offset: FIRST_FIELD, coder_offset: Some(CODER) };
        let classes = Classes {
            empty: hub(Shape::instance(&root, Kind::Plain)),
            node: hub(Shape::instance(&node, Kind::Plain)),
            wide: hub(Shape::instance(&root.extend(&[FieldKind::Reference; WIDE_FIELDS]).0, Kind::Plain)),
            string: hub(Shape::instance(&node, string)),
            soft: hub(Shape::instance(&node, Kind::Soft { referent_offset: FIRST_FIELD })),
            weak: hub(Shape::instance(&node, Kind::Weak { referent_offset: FIRST_FIELD })),
            phantom: hub(Shape::instance(&node, Kind::Phantom { referent_offset: FIRST_FIELD })),
            bytes: hub(Shape::array(FieldKind::Bits8)),
            objects: hub(Shape::array(FieldKind::Reference)),
        };
        Self { heap, buffer, classes, stack: Vec::new(), reports: Vec::new() }
    }

    /// A failure is followed by opening the reserve, as it is when an error is thrown.
    pub fn try_allocate(&mut self, hub: &Hub, length: usize) -> Result<Ref, OutOfMemory> {
        self.allocate_or_stall(hub, length).inspect_err(|_| self.heap.open_reserve(&mut self.buffer))
    }

    pub fn allocate_or_stall(&mut self, hub: &Hub, length: usize) -> Result<Ref, OutOfMemory> {
        let roots: &mut Roots = &mut |visit| self.stack.iter_mut().for_each(visit);
        let object = self.heap.allocate(&mut self.buffer, hub, length as u32, roots);
        self.reports.extend(self.heap.take_reports());
        object
    }

    pub fn allocate(&mut self, hub: &Hub, length: usize) -> Ref {
        self.try_allocate(hub, length).unwrap()
    }

    /// Allocates an object, and returns its index on the stack.
    pub fn push(&mut self, hub: &Hub, length: usize) -> usize {
        let object = self.allocate(hub, length);
        self.stack.push(object);
        self.stack.len() - 1
    }

    /// Allocates an object whose first field is `first`.
    pub fn try_wrap(&mut self, hub: &Hub, first: Ref) -> Result<Ref, OutOfMemory> {
        self.stack.push(first);
        let holder = self.try_allocate(hub, 0);
        let first = self.stack.pop().unwrap();
        holder.inspect(|&holder| self.set(holder, 0, first))
    }

    pub fn try_string(&mut self, text: &[u8]) -> Result<Ref, OutOfMemory> {
        let array = self.try_allocate(self.classes.bytes, text.len())?;
        bytes(array).copy_from_slice(text);
        self.try_wrap(self.classes.string, array)
    }

    /// Adds a node that holds `item` to the front of the list at `stack[0]`.
    pub fn try_keep(&mut self, item: Ref) -> Result<(), OutOfMemory> {
        let node = self.try_wrap(self.classes.node, item)?;
        self.set(node, 1, self.stack[0]);
        self.stack[0] = node;
        Ok(())
    }

    /// The items of that list, newest first.
    pub fn kept(&self) -> impl Iterator<Item = Ref> + use<> {
        std::iter::successors(self.stack[0].non_null(), |&node| get(node, 1).non_null()).map(|node| get(node, 0))
    }

    pub fn set(&self, holder: Ref, index: usize, value: Ref) {
        // SAFETY: `slot_offset` checks that a reference lies there.
        unsafe { self.heap.barrier().store_ref(holder, slot_offset(holder, index), value) }
    }

    pub fn collect(&mut self, cause: Cause) {
        self.heap.collect(&mut self.buffer, cause, &mut |visit| self.stack.iter_mut().for_each(visit));
        self.reports.extend(self.heap.take_reports());
    }

    /// Makes garbage until `count` more collections have run.
    pub fn churn(&mut self, count: usize) {
        let wanted = self.reports.len() + count;
        while self.reports.len() < wanted {
            self.allocate(self.classes.bytes, 4 * KIB);
        }
    }

    pub fn check(&mut self) -> Result<(), Corruption> {
        self.heap.check(&self.buffer, &mut |visit| self.stack.iter_mut().for_each(visit))
    }

    pub fn used(&self) -> usize {
        self.heap.used_size(&self.buffer)
    }

    pub fn is_young(&self, object: Ref) -> bool {
        object.raw() >= self.heap.barrier().young_start()
    }
}

/// How many references an object holds. In every class here they are adjacent.
pub fn slot_count(object: Ref) -> usize {
    let shape = &object.hub().shape;
    let mut count = if shape.kind() == Kind::ReferenceArray { object.array_length() as usize } else { 0 };
    shape.for_each_reference_offset(|_| count += 1);
    count
}

pub fn slot_offset(holder: Ref, index: usize) -> u32 {
    assert!(index < slot_count(holder));
    let shape = &holder.hub().shape;
    (if shape.is_array() { shape.base_size() } else { FIRST_FIELD.into() }) + 4 * index as u32
}

pub fn get(holder: Ref, index: usize) -> Ref {
    // SAFETY: `slot_offset` checks that a reference lies there.
    unsafe { holder.load(slot_offset(holder, index)) }
}

pub fn bytes<'a>(array: Ref) -> &'a mut [u8] {
    assert_eq!(array.hub().shape.element_size(), 1);
    // SAFETY: it is an array of bytes, and the tests use the slice at once.
    unsafe { array.elements_mut() }
}

pub fn set_coder(string: Ref, coder: u8) {
    assert!(matches!(string.hub().shape.kind(), Kind::String { .. }));
    // SAFETY: it is a string.
    unsafe { string.store(CODER.into(), coder) }
}
