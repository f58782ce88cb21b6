//! Object inlining: a *container* and the *children* that its constructor makes are allocated as one *group*.
//!
//! ```text
//! class Pair { final Complex x = new Complex(), y = new Complex(); }
//!
//! | Pair: header, x, y | Complex: header, re, im | Complex: header, re, im |
//! ```
//!
//! `new Pair` makes all three, zeroed and linked, and each `new Complex` in the constructor takes the child that is already
//! there. The collector moves a group as one, so compiled code finds a child by adding a constant. Each member keeps its
//! header, and is an ordinary object to everything else.
//!
//! A class is looked at just before it is initialised, when it has no instance. So while it has a [`Group`], *every*
//! instance is one. Whatever would make that untrue calls [`Vm::stop_inlining`] first.

use std::cell::Cell;

use cortado_classfile::{Bci, Instruction, Opcode, Primitive};
use cortado_heap::layout::{FARTHEST_CHILD, HEADER_SIZE, array_base};
use cortado_heap::{Hub, Kind, OutOfMemory, Ref};

use super::constructors::{Summary, Word};
use super::{Change, Class, ClassRef, FieldRef, MethodRef};
use crate::{Options, Vm};

/// A group takes at most this many bytes, so that its container is cheap to copy and to allocate in vain.
const LARGEST_GROUP: u32 = 256;

pub struct Group {
    /// In order of offset.
    pub children: &'static [Child],
    /// Each constructor's allocation of a child, with the field that the child is for.
    sites: &'static [(MethodRef, Bci, FieldRef)],
    pub size: u32,
}

#[derive(Clone, Copy)]
pub struct Child {
    pub field: FieldRef,
    pub class: ClassRef,
    /// Zero unless it is an array.
    pub length: u32,
    /// From the start of its container.
    pub offset: u32,
}

#[derive(Clone, Copy, Default)]
enum Decision {
    #[default]
    NotMade,
    BeingMade,
    Separate(Refusal),
    Inlined(&'static Group),
    Stopped(&'static Group, Refusal),
}

#[derive(Default)]
pub(super) struct Inlining {
    decision: Cell<Decision>,
    /// The containers whose groups hold this class's.
    outer: std::cell::RefCell<Vec<ClassRef>>,
}

/// Why a field's object is not inlined, to follow "because".
pub type Refusal = &'static str;

const NO_CHILD: Refusal = "not every constructor gives it one new object or array of a fixed size";

impl Group {
    pub fn child_in(&self, field: FieldRef) -> Option<&Child> {
        self.children.iter().find(|child| child.field == field)
    }
}

impl Class {
    /// The layout that all its instances have with their children, if they do.
    #[inline]
    pub fn group(&self) -> Option<&'static Group> {
        if let Decision::Inlined(group) = self.inlining.decision.get() { Some(group) } else { None }
    }
}

impl MethodRef {
    /// The field that may already hold the object which this constructor allocates at `bci`.
    pub(crate) fn child_site(self, bci: Bci) -> Option<FieldRef> {
        let (Decision::Inlined(group) | Decision::Stopped(group, _)) = self.class.inlining.decision.get() else {
            return None;
        };
        group.sites.iter().find(|site| (site.0, site.1) == (self, bci)).map(|site| site.2)
    }
}

impl FieldRef {
    /// Why the object in a reference field is not part of its container. `None` if it is, or if that was never considered.
    pub fn inlining_refusal(self) -> Option<Refusal> {
        match self.class.inlining.decision.get() {
            Decision::Stopped(group, refusal) if group.child_in(self).is_some() => Some(refusal),
            Decision::Separate(refusal) => Some(refusal),
            _ => self.refusal.get(),
        }
    }
}

impl Vm {
    /// Decides whether the class is a container. This may load its children's classes, if no program can tell.
    pub(super) fn decide_inlining(&self, class: ClassRef) {
        let decision = &class.inlining.decision;
        let disabled = || self.options.disabled.iter().any(|name| name == Options::OBJECT_INLINING);
        // The library's natives make and change its own objects in too many ways.
        if class.is_trusted() || !matches!(decision.get(), Decision::NotMade) || disabled() {
            return;
        }
        decision.set(Decision::BeingMade);
        match self.lay_out_group(class) {
            Err(refusal) => decision.set(Decision::Separate(refusal)),
            Ok(group) => {
                group.children.iter().for_each(|child| child.class.inlining.outer.borrow_mut().push(class));
                decision.set(Decision::Inlined(group));
                class.hub.group_size.set(group.size);
            }
        }
    }

    fn lay_out_group(&self, class: ClassRef) -> Result<&'static Group, Refusal> {
        let fields = class.fields().iter().copied().filter(|field| !field.is_static() && field.primitive().is_none());
        let allocations = [Opcode::New, Opcode::Newarray, Opcode::Anewarray].map(|opcode| opcode as u8);
        let declared = class.class_file().methods().filter(|method| method.name() == "<init>");
        let may_allocate = declared
            .filter_map(|method| method.code())
            .any(|code| code.bytes.iter().any(|byte| allocations.contains(byte)));
        if !may_allocate || fields.clone().next().is_none() {
            return Err(NO_CHILD);
        }
        let constructors = self.constructors_of(class).ok_or("a constructor is too intricate to follow")?;
        let mut found = Vec::new();
        for field in fields {
            match self.child_for(field, &constructors) {
                Ok(child) => found.push(child),
                Err(refusal) => field.refusal.set(Some(refusal)),
            }
        }
        // Asked last, since a child may have been a subclass.
        self.check_container(class)?;

        let (mut children, mut sites, mut size) = (Vec::new(), Vec::new(), class.hub.shape.base_size());
        for (child, own_sites) in found {
            let extent =
                child.class.group().map_or(child.class.hub.shape.size(child.length), |group| group.size as usize);
            if size > FARTHEST_CHILD || extent > (LARGEST_GROUP - size) as usize {
                child.field.refusal.set(Some("the group would be too large"));
                continue;
            }
            children.push(Child { offset: size, ..child });
            sites.extend(own_sites.into_iter().map(|(constructor, bci)| (constructor, bci, child.field)));
            size += extent as u32;
        }
        let (children, sites) = (self.arena.keep_all(children.into_iter()), self.arena.keep_all(sites.into_iter()));
        if children.is_empty() {
            return Err(class.fields().iter().find_map(|field| field.refusal.get()).unwrap_or(NO_CHILD));
        }
        Ok(self.arena.keep(Group { children, sites, size }).get())
    }

    fn check_container(&self, class: ClassRef) -> Result<(), Refusal> {
        match () {
            () if !class.is_concrete() || !class.direct_subtypes().is_empty() => Err("its class has subclasses"),
            () if class.is_subtype_of(self.core().cloneable) => Err("a clone would share the child"),
            () if class.hub.shape.kind() != Kind::Plain => Err("the collector treats its class specially"),
            () => Ok(()),
        }
    }

    /// The child that every constructor makes for the field, and where.
    fn child_for(
        &self,
        field: FieldRef,
        constructors: &[(MethodRef, std::rc::Rc<Summary>)],
    ) -> Result<(Child, Vec<(MethodRef, Bci)>), Refusal> {
        let (mut child, mut sites) = (None::<Child>, Vec::new());
        for &(constructor, ref summary) in constructors {
            let mut stores = summary.stores.iter().filter(|(_, store)| store.field == field);
            let (site, length) = match (stores.next(), stores.next(), summary.delegates) {
                (None, _, true) => continue,
                (Some((&at, store)), None, false) => match store.value {
                    Word::Allocated(site, length)
                        if summary.stores.values().filter(|other| other.value == store.value).count() == 1
                            && runs_at_most_once(constructor, site.min(at)..=site.max(at)) =>
                    {
                        (site, length.unwrap_or(0))
                    }
                    _ => return Err(NO_CHILD),
                },
                _ => return Err(NO_CHILD),
            };
            let class = self.class_allocated_at(constructor, site)?;
            if child
                .replace(Child { field, class, length, offset: 0 })
                .is_some_and(|other| (other.class, other.length) != (class, length))
            {
                return Err(NO_CHILD);
            }
            sites.push((constructor, site));
        }
        let child = child.ok_or(NO_CHILD)?;
        if !constructors.iter().all(|(_, summary)| summary.stored_in_time.contains(field)) {
            return Err("the container may be seen before the field is set");
        }
        if !self.is_written_once(field) {
            return Err("the field is volatile, or is stored to again");
        }
        if self.machine_stack_exhausted() {
            return Err("its children nest too deeply");
        }
        self.decide_inlining(child.class);
        if matches!(child.class.inlining.decision.get(), Decision::BeingMade) {
            return Err("the container would be inside itself");
        }
        Ok((child, sites))
    }

    fn class_allocated_at(&self, constructor: MethodRef, site: Bci) -> Result<ClassRef, Refusal> {
        let from = constructor.class;
        let named = |index| {
            let name = from.class_file().pool().class_name(index).ok()?;
            let load = || {
                self.library
                    .loads_unobserved(self, from.loader, name)
                    .then(|| self.try_load_class(from.loader, name).ok())??
            };
            self.peek_class(from.loader, name).or_else(load)
        };
        let class = match constructor.code().and_then(|code| code.decode(site).ok()).map(|decoded| decoded.instruction)
        {
            Some(Instruction::New(index)) => named(index).filter(|class| class.check_instantiable().is_ok()),
            Some(Instruction::NewReferenceArray(index)) => {
                named(index).and_then(|component| self.array_class(component).ok())
            }
            Some(Instruction::NewArray(primitive)) => Some(self.primitive_array_class(primitive)),
            _ => None,
        };
        let class = class
            .filter(|&class| class != self.core().class)
            .ok_or("the child's class was not loaded before the container's was initialised")?;
        let is_ordinary = class.is_array() || class.hub.shape.kind() == Kind::Plain;
        if is_ordinary { Ok(class) } else { Err("the collector treats the child specially") }
    }

    /// From now on the class's instances and their children are separate objects. Moves no object.
    #[cold]
    pub fn stop_inlining(&self, class: ClassRef, cause: Refusal) {
        let Some(group) = class.group() else { return };
        class.inlining.decision.set(Decision::Stopped(group, cause));
        class.hub.group_size.set(0);
        self.classes_changed(Change::InliningStopped(class));
        for container in class.inlining.outer.take() {
            self.stop_inlining(container, "its child is no longer a group itself");
        }
    }

    /// Allocates a container with its children. `allocate` is given the hub and the length of an array of the same size.
    #[inline]
    pub(crate) fn allocate_group<E>(
        &self,
        class: ClassRef,
        group: &Group,
        allocate: impl FnOnce(&Hub, u32) -> Result<Ref, E>,
    ) -> Result<Ref, E> {
        let room = allocate(self.primitive_array_class(Primitive::Byte).hub, group.size - array_base(1))?;
        // SAFETY: the array is zeroed, is as large as the group, and nothing else refers to it.
        unsafe { format(room, class, 0, 0) };
        Ok(room)
    }

    /// What `new` makes: an object, or a whole group.
    pub(crate) fn allocate_as_bytecode(&self, class: ClassRef, length: u32) -> Result<Ref, OutOfMemory> {
        match class.group() {
            Some(group) => self.allocate_group(class, group, |hub, length| self.allocate_or_fail(hub, length)),
            None => self.allocate_or_fail(class.hub, length),
        }
    }
}

/// Makes a child as good as new, short of its own children. Compiled code may have begun on it and then deoptimised to a
/// place before its allocation.
#[inline(never)]
pub(crate) fn renew(child: Ref) {
    let class = ClassRef::of(child);
    let start = if class.is_array() { class.hub.shape.base_size() } else { HEADER_SIZE };
    // SAFETY: these are the object's fields or elements, and a group's members are all of one age.
    unsafe {
        child.pointer::<u8>(start).write_bytes(0, child.size() - start as usize);
        for inner in class.group().map_or(&[][..], |group| group.children) {
            child.store(inner.field.offset, child.raw() + inner.offset);
        }
    }
}

/// # Safety
/// `object` is the start of zeroed room for an instance of `class` with all its children, apart from an array's header.
unsafe fn format(object: Ref, class: ClassRef, length: u32, offset: u32) {
    // SAFETY: the caller's promise. Members are all of one age, so the links need no barrier.
    unsafe {
        object.become_member(class.hub, length, offset);
        for child in class.group().map_or(&[][..], |group| group.children) {
            let member = Ref::from_raw(object.raw() + child.offset);
            format(member, child.class, child.length, child.offset);
            object.store(child.field.offset, member);
        }
    }
}

/// Whether no loop or exception handler can run any of these instructions again.
fn runs_at_most_once(constructor: MethodRef, span: std::ops::RangeInclusive<Bci>) -> bool {
    constructor.code().is_some_and(|code| {
        let jumps = code
            .instructions()
            .flatten()
            .flat_map(|decoded| decoded.instruction.targets().map(|target| (decoded.bci, target)).collect::<Vec<_>>());
        let mut edges = jumps.chain(code.handlers().map(|handler| (handler.end, handler.target)));
        !edges.any(|(from, to)| to <= *span.end() && from >= *span.start() && to <= from)
    })
}
