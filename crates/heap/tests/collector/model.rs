//! Mutates a random object graph both in the heap and in plain Rust, and compares the two.

use std::collections::HashMap;

use cortado_heap::{Cause, Config, Kind, Ref, RootSlot};

use crate::vm::{KIB, MIB, Vm, bytes, get, slot_count, slot_offset};

const STACK_ROOTS: usize = 24;
const SLOT_ROOTS: usize = 8;

/// An index into [`World::twins`], or `None` for null.
type Id = Option<usize>;

/// What an object should look like.
struct Twin {
    hub: u32,
    slots: Vec<Id>,
    /// The contents of a byte array or a string.
    text: Vec<u8>,
    hash: Option<i32>,
    held: bool,
}

struct World {
    vm: Vm,
    root_slots: Vec<RootSlot>,
    twins: Vec<Twin>,
    /// The stack's roots, then the root slots.
    roots: Vec<Id>,
    random: fastrand::Rng,
}

impl World {
    fn new(seed: u64, stress: bool) -> Self {
        let mut vm =
            Vm::with_config(&Config { max_size: 8 * MIB, stress_seed: stress.then_some(seed), ..Config::default() });
        vm.stack = vec![Ref::NULL; STACK_ROOTS];
        let root_slots = (0..SLOT_ROOTS).map(|_| vm.heap.new_root(Ref::NULL).unwrap()).collect();
        let roots = vec![None; STACK_ROOTS + SLOT_ROOTS];
        Self { vm, root_slots, twins: Vec::new(), roots, random: fastrand::Rng::with_seed(seed) }
    }

    fn root(&self, index: usize) -> (Ref, Id) {
        let object = self.vm.stack.get(index).copied().unwrap_or_else(|| self.root_slots[index - STACK_ROOTS].get());
        (object, self.roots[index])
    }

    fn set_random_root(&mut self, (object, id): (Ref, Id)) {
        let index = self.random.usize(..self.roots.len());
        self.roots[index] = id;
        match self.vm.stack.get_mut(index) {
            Some(root) => *root = object,
            None => self.root_slots[index - STACK_ROOTS].set(&self.vm.heap.barrier(), object),
        }
    }

    /// A short random walk from a root.
    fn pick(&mut self) -> (Ref, Id) {
        let index = self.random.usize(..self.roots.len());
        let (mut object, mut id) = self.root(index);
        for _ in 0..self.random.usize(..6) {
            let Some(slots) = id.map(|id| &self.twins[id].slots).filter(|slots| !slots.is_empty()) else { break };
            let index = self.random.usize(..slots.len());
            if slots[index].is_some() {
                (object, id) = (get(object, index), slots[index]);
            }
        }
        (object, id)
    }

    fn create(&mut self) -> (Ref, Id) {
        let classes = self.vm.classes;
        let (hub, length) = match self.random.u32(..2000) {
            0 => (classes.objects, self.random.usize(..150 * KIB)),
            1..100 => (classes.objects, self.random.usize(..400)),
            100..200 => (classes.wide, 0),
            200..300 => (classes.empty, 0),
            300..500 => (classes.bytes, self.random.usize(..1500)),
            500..800 => (classes.string, self.random.usize(..30)),
            _ => (classes.node, 0),
        };
        let text = vec![self.random.u8(..3); length];
        let (object, slot_count, text) = match hub.shape.kind() {
            Kind::String { .. } => (self.vm.try_string(&text).unwrap(), 0, text),
            Kind::PrimitiveArray => {
                let array = self.vm.allocate(hub, length);
                assert!(bytes(array).iter().all(|&byte| byte == 0));
                bytes(array).copy_from_slice(&text);
                (array, 0, text)
            }
            _ if self.random.u8(..50) == 0 && length < KIB => {
                let object = self.vm.heap.allocate_without_collecting(&mut self.vm.buffer, hub, length as u32).unwrap();
                (object, slot_count(object), Vec::new())
            }
            _ => {
                let object = self.vm.allocate(hub, length);
                (object, slot_count(object), Vec::new())
            }
        };
        let mut slots = vec![None; slot_count];
        for _ in 0..slot_count.min(3) {
            let (index, (value, id)) = (self.random.usize(..slot_count), self.pick());
            // SAFETY: a reference lies there, and a fresh object needs no barrier.
            unsafe { object.store(slot_offset(object, index), value) };
            slots[index] = id;
        }
        self.twins.push(Twin { hub: hub.address(), slots, text, hash: None, held: false });
        (object, Some(self.twins.len() - 1))
    }

    fn store_somewhere(&mut self, (value, value_id): (Ref, Id)) {
        if let (holder, Some(id)) = self.pick()
            && let Some(index) = self.random.choice(0..self.twins[id].slots.len())
        {
            self.vm.set(holder, index, value);
            self.twins[id].slots[index] = value_id;
        }
    }

    fn copy_range(&mut self) {
        let ((source, Some(source_id)), (target, Some(target_id))) = (self.pick(), self.pick()) else { return };
        let lengths = [source_id, target_id].map(|id| self.twins[id].slots.len());
        let Some(count) = self.random.choice(1..lengths[0].min(lengths[1]).min(1000)) else { return };
        let [from, to] = lengths.map(|length| self.random.usize(..=length - count));
        let (from_offset, to_offset) = (slot_offset(source, from), slot_offset(target, to));
        // SAFETY: both objects hold `count` references from those offsets on.
        unsafe {
            std::ptr::copy(source.pointer::<Ref>(from_offset), target.pointer(to_offset), count);
            self.vm.heap.barrier().record_range(target, to_offset, 4 * count as u32);
        }
        let copied = self.twins[source_id].slots[from..from + count].to_vec();
        self.twins[target_id].slots[to..to + count].copy_from_slice(&copied);
    }

    fn step(&mut self) {
        let value = if self.random.u8(..3) == 0 { self.pick() } else { self.create() };
        match (self.random.u8(..20), value) {
            (0, _) => self.copy_range(),
            (1, (object, Some(id))) => {
                let hash = self.vm.heap.identity_hash(object);
                assert_eq!(*self.twins[id].hash.get_or_insert(hash), hash);
            }
            (2, (object, Some(id))) => {
                self.twins[id].held ^= true;
                object.set_held(self.twins[id].held);
            }
            (3, _) => self.set_random_root(value),
            (4, _) => _ = self.vm.allocate(self.vm.classes.bytes, self.random.usize(..8 * KIB)),
            _ => self.store_somewhere(value),
        }
    }

    /// Walks both graphs in step, and returns the objects reached.
    fn compare(&mut self) -> HashMap<Ref, usize> {
        self.vm.check().unwrap();
        let (mut objects, mut ids) = (HashMap::new(), HashMap::new());
        let mut pending: Vec<_> = (0..self.roots.len()).map(|index| self.root(index)).collect();
        while let Some((object, id)) = pending.pop() {
            assert_eq!(object.is_null(), id.is_none());
            let Some(id) = id else { continue };
            assert_eq!(*objects.entry(id).or_insert(object), object, "one object became two");
            if let Some(seen) = ids.insert(object, id) {
                assert_eq!(seen, id, "two objects became one");
                continue;
            }
            let twin = &self.twins[id];
            assert_eq!(
                (object.hub_address(), object.assigned_hash(), object.is_held()),
                (twin.hub, twin.hash, twin.held)
            );
            match object.hub().shape.kind() {
                Kind::PrimitiveArray => assert_eq!(bytes(object), twin.text),
                Kind::String { .. } => assert_eq!(bytes(get(object, 0)), twin.text),
                _ => assert_eq!(slot_count(object), twin.slots.len()),
            }
            pending.extend(twin.slots.iter().enumerate().map(|(index, &id)| (get(object, index), id)));
        }
        ids
    }

    fn run(mut self, rounds: usize) {
        for round in 1..=rounds {
            (0..4000).for_each(|_| self.step());
            self.compare();
            if round % 5 == 0 {
                self.vm.collect(if self.random.bool() { Cause::Requested } else { Cause::LastResort });
                let reached = self.compare();
                let is_byte_array = |object: &Ref| object.hub().shape.kind() == Kind::PrimitiveArray;
                let mut others = self.vm.heap.objects(&self.vm.buffer).filter(|object| !is_byte_array(object));
                assert!(others.all(|object| reached.contains_key(&object)), "garbage survived a full collection");
            }
        }
        assert!(self.vm.heap.statistics(&self.vm.buffer).minor_collections > 0);
    }
}

#[test]
fn a_random_graph_survives_collections() {
    (0..6).for_each(|seed| World::new(seed, false).run(20));
}

#[test]
fn a_random_graph_survives_stress() {
    (0..6).for_each(|seed| World::new(seed, true).run(10));
}
